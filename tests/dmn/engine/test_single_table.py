"""Generated tables and facts: the fast path gives exactly the general path's outcome, faults included."""

import math
import random
from collections import Counter, UserString
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from dmn.compiler import runner, single_table
from dmn.compiler.single_table import with_fast_path
from dmn.document import Output
from dmn.naming import key_of
from dmn.tables import index
from tests.dmn.engine.build import fact, model, table

NOW = datetime(2024, 3, 1, 23, 30, tzinfo=UTC)
NUMBERS = ["-1", "0", "0.1", "0.3", "0.30000000000000004", "0.3000000000000000001", "0.29999999999999999999", "1", "2"]
NUMBERS += ["19.99", "9007199254740991", "9007199254740993", "1e30", "1e-400"]
LITERALS = {
    "number": NUMBERS,
    "string": ['""', '"a"', '"b"', '"c"', '"\u00e9"'],
    "boolean": ["true", "false"],
    "date": ['date("2024-01-01")', 'date("2024-01-03")'],
}
FLOATS = [math.nextafter(float(text), side) for text in NUMBERS for side in (-math.inf, float(text), math.inf)]
SENT = {
    "number": [*FLOATS, -0.0, 1e300, -1, 0, 1, 2, 2**53 - 1, 2**53 + 1, 10**30, *map(Decimal, NUMBERS)],
    "string": ["", "a", "ab", "b", "c", "z", "\u00e9", "e\u0301", "\u00fc"],
    "boolean": [True, False],
    "date": ["2024-01-01", "2024-01-02", "2024-01-03", "soon"],
}
STRAYS = [None, math.nan, math.inf, -math.inf, Decimal("NaN"), 10**9000, True, 1, 0.0, "1", UserString("a"), [1], {}]
DECLARED = {
    "number": [{"type": "integer"}, {"decimals": 2}, {"allowed": ">= 0"}, {"optional": True, "default": "1"}],
    "string": [{"allowed": '"a", "b", "z"'}, {"allowed": 'not("b")'}, {"optional": True, "default": '"a"'}],
    "boolean": [{"allowed": "true"}],
    "date": [],
}


def cell(rng, kind):
    a, b = rng.choices(LITERALS[kind], k=2)
    forms = ["-", "-", "-", a, f"{a}, {b}", f"not({a})", "null", "not(null)"]
    if kind != "boolean":
        forms += [f"{rng.choice(['<', '<=', '>', '>='])} {a}", f"{rng.choice('[(')}{a}..{b}{rng.choice('])')}"] * 2
    return rng.choice(forms)


def random_parts(rng):
    kinds = {
        name: rng.choice([*LITERALS, "number"]) for name in rng.sample(["a", "b", "Order Total"], rng.randint(1, 3))
    }
    options = {kind: [{}, {}, {}, {"type": ""}, {"optional": True}, *more] for kind, more in DECLARED.items()}
    facts = [fact(name, **{"type": kind, **rng.choice(options[kind])}) for name, kind in kinds.items()]
    columns = rng.choices(list(kinds), k=rng.randint(1, 3))
    defaults = ["", "", "", "7", columns[0]]
    outputs = [Output(id=name, name=name, default=rng.choice(defaults)) for name in "xy"[: rng.randint(1, 2)]]
    results = ["1", '"no"', "", "today()", *kinds, f"1 / {columns[0]}"]
    rows = [
        [cell(rng, kinds[name]) for name in columns] + rng.choices(results, k=len(outputs))
        for _ in range(rng.randint(1, 7))
    ]
    decision = table(columns, rows, outputs, policy=rng.choice(["FIRST", "FIRST", "UNIQUE", "ANY", "PRIORITY"]))
    decision.requires = [one.id for one in facts]
    return kinds, [*facts, decision]


def random_facts(rng, kinds):
    spellings = [(name, rng.choice([[name]] * 9 + [[key_of(name)]] * 9 + [[], [name, key_of(name)]])) for name in kinds]
    return {
        key: rng.choice(STRAYS if rng.random() < 0.08 else SENT[kinds[name]])
        for name, keys in spellings
        for key in keys
    }


@pytest.mark.parametrize("seed", range(3))
def test_the_fast_path_agrees_with_the_general_one(seed, monkeypatch):
    rng, taken = random.Random(seed), Counter()

    def comparing(general, *arguments):
        fast = with_fast_path(lambda facts, now: None, *arguments)

        def evaluate(facts, now):
            expected, outcome = general(facts, now), fast(facts, now)
            assert outcome is None or repr(outcome) == repr(expected)
            taken["general" if outcome is None else outcome.matched] += 1
            return expected

        return evaluate

    monkeypatch.setattr(runner, "with_fast_path", comparing)
    for _ in range(200):
        monkeypatch.setattr(index, "BLOCK_RULES", rng.choice([2, 100]))
        monkeypatch.setattr(single_table, "_PACK_ABOVE", rng.choice([0, 100]))
        kinds, parts = random_parts(rng)
        compiled = model(*parts, zone="Asia/Tokyo")
        for _ in range(30):
            compiled.evaluate(random_facts(rng, kinds), now=NOW)
    assert min(taken[True], taken[False], taken["general"]) > 200


def test_a_float_counts_as_it_prints_at_a_bound():
    rows = [["< 0.3", '"below"'], ["0.3", '"at"'], ["< 0.30000000000000004", '"between"'], ["-", '"above"']]
    compiled = model(fact("x", "number"), table(["x"], rows, policy="FIRST"))
    sent = [0.29999999999999993, 0.3, Decimal("0.30000000000000001"), 0.1 + 0.2]
    assert [compiled.evaluate({"x": x}).result for x in sent] == ["below", "at", "between", "above"]


def test_a_caller_may_change_its_outcome():
    compiled = model(fact("x", "number"), table(["x"], [["-", "1", "2"]], ("a", "b")))
    first = compiled.evaluate({"x": 1})
    first.result.clear()
    first.rules.clear()
    again = compiled.evaluate({"x": 1})
    assert (again.result, len(again.rules)) == ({"a": 1, "b": 2}, 1)


def test_a_fact_may_be_spelled_with_a_sign_whose_normal_form_is_ascii():
    compiled = model(fact("K", "number", optional=True), table(["K"], [["> 0", '"warm"'], ["null", '"unknown"']]))
    assert compiled.evaluate({"\N{KELVIN SIGN}": 300}).result == "warm"
    assert compiled.evaluate({}).result == "unknown"


def test_a_result_sees_a_fact_that_a_later_entry_would_hide():
    compiled = model(fact("x", "number"), table(["x"], [["> 0", "{f: function() x, y: f(), x: 1}.y"]]))
    assert compiled.evaluate({"x": 5}).result == 5
