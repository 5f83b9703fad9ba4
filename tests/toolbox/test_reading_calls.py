"""What models emit, and what schemas make of it."""

import itertools
import json
import random
import subprocess
import time
from collections import Counter
from decimal import Decimal
from functools import partial

import pytest
from deno import find_deno_bin
from jsonschema import Draft202012Validator, FormatChecker, validators

from dmn import jsontext
from tests.toolbox import random_schemas
from toolbox.guard import arguments, call_parser, fast_path, json_schema, patterns, validation
from toolbox.guard.call_parser import Denial
from toolbox.guard.validation import Budget

CALL = '{"tool": "pay", "args": {"to": "} {\\"x"}}'
ARGS = {"to": '} {"x'}
OPENAI = {"id": "c1", "type": "function", "function": {"name": "pay", "arguments": json.dumps(ARGS)}}


@pytest.mark.parametrize(
    "emitted",
    [
        CALL,
        f"\ufeff```json\r\n{CALL}\r\n```",
        f'I will pay {{name}} [1], given {{"total": 3}}:\n{CALL}, then say "done".',
        f"<think>Maybe {{'tool': 'other'</think><tool_call>{CALL}</tool_call>",
        f"[TOOL_CALLS][{CALL}]",
        OPENAI,
        {"choices": [{"message": {"tool_calls": [OPENAI]}}]},
        json.dumps({"role": "assistant", "name": "helper", "content": None, "tool_calls": [OPENAI]}),
        [{"type": "text", "text": "Paying."}, {"type": "tool_use", "id": "t", "name": "pay", "input": ARGS}],
        {"toolUse": {"toolUseId": "t", "name": "pay", "input": ARGS}},
        {"functionCall": {"name": "pay", "args": ARGS}},
    ],
)
def test_one_call_is_found(emitted):
    assert call_parser.read(emitted) == ("pay", ARGS)


@pytest.mark.parametrize(
    ("emitted", "cause"),
    [
        ("", "no tool call"),
        ("I have paid.", "no tool call"),
        (f"{CALL}\n{CALL}", "2 tool calls"),
        ({"tool_calls": [OPENAI, OPENAI]}, "2 tool calls"),
        (f'{CALL} and {{"tool": "pay", "args": {{', "cut off"),
        (f"[{CALL},", "cut off"),
        (f'{{"tool": "wrap", "args": {CALL}', "cut off"),
        (f'{CALL}, "amount": 5}}', "goes on"),
        ("{'tool': 'pay', 'args': {}}", "double quotes"),
        ('{"tool": "pay", "args": {"a": 1,}}', "line 1, column"),
        ('{"tool": "pay", "args": {"a": 1, "\\u0061": 2}}', "Duplicate key"),
        ({"name": "pay", "arguments": '{"a": NaN}'}, "NaN"),
        ('{"tool": "pay", "args": {"a": "\\ud800"}}', "surrogate"),
        ('{"tool": "pay", "args": {"a": ' + "9" * 5000 + "}}", "too large"),
        ('{"a":' * 50_000, "nested"),
        ({"tool": "pay", "name": "look", "args": {}}, "one tool"),
        ({"tool": "pay", "args": {}, "input": {"a": 1}}, "more than once"),
        ({"tool": "pay", "amount": 5}, "no `args`"),
        ({"tool": "pay", "args": []}, "one JSON object"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_is_broken_or_ambiguous_is_denied(emitted, cause):
    with pytest.raises(Denial, match=cause):
        call_parser.read(emitted)


def one(schema, **more):
    return {"type": "object", "properties": {"a": schema}, **more}


TREE = one({"type": "array", "items": {"$ref": "#"}}, **{"$schema": "http://json-schema.org/draft-07/schema#"})
DIGITS = {"patternProperties": {r"^\d$": {"type": "integer"}}}


@pytest.mark.parametrize(
    ("schema", "good", "bad", "cause"),
    [
        ({}, {}, {"a": 1}, "`a` is not an argument"),
        (one({"properties": {"b": {}}}), {"a": {"b": 1}}, {"a": {"c": 1}}, "`a.c` is not"),
        (one({"type": "object"}), {"a": {"free": 1}}, {"b": 1}, "can have only: a"),
        ({"additionalProperties": {"type": "string"}}, {"x": ""}, {"x": 1}, "`x` must be text"),
        ({"allOf": [one({}), {"properties": {"b": {}}}]}, {"a": 1, "b": 1}, {"c": 1}, "`c` is not"),
        ({"anyOf": [one({"const": 1}), {"properties": {"b": {}}}]}, {"a": 1}, {"a": 2}, "`a` is not"),
        (TREE, {"a": [{"a": []}]}, {"a": [{"b": 1}]}, r"`a\[0\].b` is not"),
        (DIGITS | {"additionalProperties": False}, {"1": 1}, {"1\n": 1}, "is not"),
        ({"allOf": [DIGITS], "unevaluatedProperties": False}, {"1": 1}, {"١": 1}, "is not"),
        (one({"$schema": TREE["$schema"], "pattern": "^a$"}), {"a": "a"}, {"a": "a\n"}, "pattern"),
        (one({"multipleOf": Decimal("0.01")}), {"a": Decimal("19.99")}, {"a": Decimal("1e-40")}, "multiple of 0.01"),
        (one({"maximum": 1}), {"a": 1}, {"a": Decimal("1.00000000000000000001")}, "at most 1"),
        (one({"type": "integer"}), {"a": Decimal("3.0")}, {"a": True}, "whole number"),
        (one({"enum": [1]}), {"a": 1}, {"a": True}, "one of"),
        (one({"uniqueItems": True}), {"a": [1, True]}, {"a": [1, Decimal("1.0")]}, "twice"),
        (one({"format": "date"}), {"a": "2027-02-28"}, {"a": "2027-02-30"}, "valid date"),
        (one({"format": "date"}), {"a": "2027-02-28"}, {"a": "2027-02-28\n"}, "valid date"),
        (one({"anyOf": [{"type": "integer", "minimum": 1}, {"type": "null"}]}), {"a": None}, {"a": 0}, "at least 1"),
        (one({"minimum": 0, "exclusiveMinimum": True}), {"a": 1}, {"a": 0}, "more than 0"),
        (one({"items": [{}], "additionalItems": False}), {"a": [1]}, {"a": [1, 2]}, "`a`"),
        (one({}, dependencies={"a": ["b"]}), {}, {"a": 1}, "dependency"),
        (one(False), {}, {"a": 1}, "forbids"),
    ],
)
def test_arguments_against_a_schema(schema, good, bad, cause):
    assert arguments.read(schema, good) == good
    with pytest.raises(Denial, match=cause):
        arguments.read(schema, bad)


def test_the_normal_form_changes_no_value():
    schema = {"properties": {"n": {"type": "integer"}, "x": {}, "y": {}, "z": {"default": 1}}}
    normal = arguments.read(schema, jsontext.read(b'{"n": 3.0, "x": 1e3, "y": 0.10}'))
    assert jsontext.write(normal) == b'{"n":3,"x":1000,"y":0.10}'


def test_a_check_that_runs_away_is_denied(monkeypatch):
    monkeypatch.setattr(validation, "MAX_STEPS", 100_000)
    nested = {}
    for _ in range(40):
        nested = {"a": nested}
    doubling = {"allOf": [one({"$ref": "#"}), one({"$ref": "#"})]}
    for schema, args in [
        (one({"pattern": r"^(a|aa)+\1$"}), {"a": "a" * 200 + "!"}),
        (doubling, nested),
        (one({"anyOf": [{"type": "string"}] * 100}), {"a": [1] * 5000}),
    ]:
        with pytest.raises(Denial, match="could not be checked"):
            arguments.read(schema, args)


def test_a_check_reads_no_clock(monkeypatch):
    for clock in ("thread_time", "process_time", "monotonic"):
        monkeypatch.setattr(time, clock, partial(next, itertools.count(step=100)))
    schema, args = one({"pattern": r"[a-z]+@[a-z]+\.(com|org)"}), {"a": "a" * 6000 + " b@c.org"}
    assert arguments.read(schema, args) == args
    with pytest.raises(Denial, match="must match"):
        arguments.read(one({"pattern": "^(a|aa)+$"}), {"a": "a" * 200 + "!"})


LAUGHS = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(40)} | {"d40": {}}


@pytest.mark.parametrize(
    ("schema", "pointer", "cause"),
    [
        (one({"$ref": "other.json"}), "/properties/a/$ref", "never fetched"),
        ({"$defs": {"unused": {"not": {"$ref": "other.json"}}}}, "/$defs/unused/not/$ref", "never fetched"),
        (one({"$ref": "#/default"}, default={"$ref": "other.json"}), "/default/$ref", "never fetched"),
        (one({"$dynamicRef": "other.json#x"}), "/properties/a/$dynamicRef", "not supported"),
        (one({"$ref": "#/$defs/gone"}), "/properties/a/$ref", "nothing"),
        ({"$ref": "#"}, "", "circle"),
        ({"$defs": LAUGHS}, "/$defs/d0/allOf/0", "5,000 parts"),
        (one({"type": "text"}), "/properties/a/type", "no valid schema"),
        (one("string"), "/properties/a", "must be a schema"),
        (one({"maximun": 5}), "/properties/a/maximun", "`maximum`"),
        ({"a": {"type": "string"}}, "/a", "under `properties`"),
        ({"type": "array"}, "", "object"),
        *[(one({"pattern": p}), "/properties/a/pattern", "cannot be used") for p in ("(", r"a\Z", "(?i)a", "[z-a]")],
        (one({"pattern": "((a{999}){999}){999}"}), "/properties/a/pattern", "multiply"),
    ],
)
def test_a_bad_schema_is_refused_with_its_place(schema, pointer, cause):
    with pytest.raises(json_schema.BadSchema, match=cause) as caught:
        json_schema.prepare(schema)
    assert caught.value.pointer == pointer


PIECES = r"""
a b é 😀 . ^ $ | \d \D \w \W \s \S \b \B \n \. \u00e9 \u{1F600} \ud83d\ude00 \x61 \cJ \p{L} \P{Lu} [] [^]
[^\W_] [a-c\s] [^\S\n] [[a] [\b-] (a|b)? (?:\d+) (?=a) (?!\d) (?<=a) (?<!\w) (a)?\1 a* b+? .{2} \w{1,2}
"""


def test_patterns_match_as_in_javascript():
    chance = random.Random(6)
    sources = ["".join(chance.choices(PIECES.split(), k=chance.randint(1, 3))) for _ in range(600)]
    # JavaScript engines also try these between the halves of a surrogate pair, which ECMA-262 does not.
    sources = [f"^[^]*?(?:{each})" for each in sources]
    texts = ["".join(chance.choices("aab1١é_A[ \n\r\x1c\x85\ufeff\u2028😀", k=chance.randint(0, 3))) for _ in range(60)]
    script = (
        "const [sources, texts] = await new Response(Deno.stdin.readable).json();"
        "console.log(JSON.stringify(sources.map(s => texts.map(t => new RegExp(s, 'u').test(t)))))"
    )
    ran = subprocess.run(
        [find_deno_bin(), "eval", "--no-config", script],
        input=json.dumps([sources, texts]).encode(),
        capture_output=True,
        check=True,
    )
    for source, expected in zip(sources, json.loads(ran.stdout), strict=True):
        assert [bool(patterns.compiled(source).search(text, lambda _: None)) for text in texts] == expected, source


def test_validation_agrees_with_jsonschema():
    chance, integer = random.Random(1), lambda _, value: validation.is_number(value) and value == int(value)
    types = Draft202012Validator.TYPE_CHECKER.redefine("integer", integer)
    reference, fitting = validators.extend(Draft202012Validator, type_checker=types), Counter()
    for _ in range(300):
        schema = one(random_schemas.schema(chance), **{"$defs": {"d": random_schemas.schema(chance, 1, False)}})
        root, validator = json_schema.prepare(schema), reference(schema, format_checker=FormatChecker(["email"]))
        for args in ({"a": random_schemas.value(chance)} for _ in range(10)):
            fits = validation.Validator(root).fits(args, root)
            assert fits == validator.is_valid(args), (schema, args)
            fitting[fits] += 1
    assert min(fitting[True], fitting[False]) > 500


def test_the_fast_path_accepts_only_what_the_validator_does(monkeypatch):
    chance, accepted, count = random.Random(2), fast_path.accepted, 0
    monkeypatch.setattr(fast_path, "accepted", lambda *_: None)
    for _ in range(600):
        inner = random_schemas.schema(chance, 2)
        inner = chance.choice([inner, inner, {"anyOf": [inner, {"type": "null"}]}, {"$ref": "#/$defs/d"}])
        schema = one(inner, **{"$defs": {"d": random_schemas.schema(chance, 1, False)}})
        for args in ({chance.choice("aaaab"): random_schemas.value(chance)} for _ in range(10)):
            if (normal := accepted(schema, args)) is not None:
                assert jsontext.write(normal) == jsontext.write(arguments.read(schema, args)), (schema, args)
                count += 1
    assert count > 500


def test_the_fast_path_agrees_on_combined_schemas(monkeypatch):
    chance, accepted, count = random.Random(3), fast_path.accepted, 0
    monkeypatch.setattr(fast_path, "accepted", lambda *_: None)
    for _ in range(400):
        schema = one(random_schemas.usual(chance), **{"$defs": {"d": random_schemas.usual(chance, 1, False)}})
        for args in ({"a": random_schemas.value(chance)} for _ in range(10)):
            if (normal := accepted(schema, args)) is not None:
                assert jsontext.write(normal) == jsontext.write(arguments.read(schema, args)), (schema, args)
                count += 1
    assert count > 400


def test_the_fast_path_takes_what_pydantic_writes():
    item = {"type": "object", "properties": {"n": {"anyOf": [{"type": "integer"}, {"type": "string"}]}}}
    optional = {"anyOf": [{"allOf": [{"$ref": "#/$defs/item"}]}, {"type": "null"}]}
    schema = one({"type": "array", "items": optional}, **{"$defs": {"item": item}})
    args = {"a": [{"n": 1}, None, {"n": "x"}]}
    assert fast_path.accepted(schema, args) == args


CHAIN = {f"d{n}": {"$ref": f"#/$defs/d{n + 1}"} for n in range(30)} | {"d30": one({"$ref": "#/$defs/d0"})}


@pytest.mark.parametrize(
    ("schema", "args"),
    [
        (one({"items": {"type": "integer", "minimum": 0}}), {"a": [1] * 1000}),
        (one({"items": {"anyOf": [{"enum": ["x" * 50_000]}, {"type": "null"}]}}), {"a": [None] * 20}),
        (one({"anyOf": [{"type": "null"}, {"type": "string"}]}), {"a": "x" * 500_000}),
        (one({"$ref": "#/$defs/d0"}, **{"$defs": CHAIN}), json.loads('{"a":' * 60 + "{}" + "}" * 60)),
    ],
    ids=["many values", "a long enum", "a long text", "a long chain"],
)
def test_the_fast_path_lifts_no_limit_on_work(monkeypatch, schema, args):
    monkeypatch.setattr(validation, "MAX_STEPS", 100_000)
    with pytest.raises(Denial, match="could not be checked"):
        arguments.read(schema, args)


def test_a_flat_pattern_matches_what_the_counting_search_does():
    chance, compared = random.Random(1), 0
    atoms = ["a", "é", ".", r"\d", r"\w", r"\s", r"\S", "[a-c]", "[^a]", "[^]", r"\p{L}", r"\n", "😀"]
    for _ in range(400):
        pieces = [chance.choice(atoms) + chance.choice(["", "", "*", "+?", "{2}", "{0,2}"]) for _ in range(3)]
        pattern = chance.choice(["", "^", r"\b", r"\B"]) + "".join(pieces) + chance.choice(["", "$", r"\b"])
        for _ in range(20 if (flat := patterns.flat(pattern)) else 0):
            text = "".join(chance.choices("aab1٣é \n😀", k=chance.randrange(6)))
            assert bool(flat.search(text)) == Budget(10**6).matches(pattern, text), (pattern, text)
            compared += 1
    assert compared > 3000
    assert [patterns.flat(each) for each in ("(a+)+$", "a|b", "a*a*a*b", "a" * 201)] == [None] * 4
