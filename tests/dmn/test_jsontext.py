from decimal import Decimal

import pytest

from dmn import jsontext


def test_nesting_is_taken_up_to_its_limit():
    def nested(depth):
        return b'{"a":' * (depth // 2) + b"[" * (depth - depth // 2) + b"]" * (depth - depth // 2) + b"}" * (depth // 2)

    assert jsontext.read(b"[[]," + nested(jsontext.MAX_NESTING - 1) + b"]")
    with pytest.raises(jsontext.BadValue, match="nested"):
        jsontext.read(nested(jsontext.MAX_NESTING + 1))


def test_a_fault_deep_inside_is_located():
    with pytest.raises(jsontext.BadValue) as raised:
        jsontext.read(b'{"items": [{}, {"a/b": 1, "a/b": 2}]}')
    assert raised.value.pointer == "/items/1/a~1b"


def test_a_whole_surrogate_pair_is_text():
    assert jsontext.read(b'\xef\xbb\xbf["\\ud83d\\ude00", 0.10]') == ["😀", Decimal("0.10")]


def test_equal_values_have_one_canonical_form():
    assert jsontext.canonical({"b": Decimal("2.00E+2"), "a": Decimal("-0.0")}) == jsontext.canonical({"a": 0, "b": 200})
    assert jsontext.canonical(Decimal("0.10")) != jsontext.canonical(Decimal("0.01"))


def test_the_steps_of_a_pointer_are_the_keys_that_made_it():
    keys = ["a/b", "~1", "", "0"]
    assert jsontext.steps("".join(map(jsontext.pointer, keys))) == keys
    assert jsontext.steps("#/$defs/a") == ["$defs", "a"]
    assert jsontext.steps("") == []
