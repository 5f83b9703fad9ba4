"""Generated tables: the index agrees with the plain evaluator, on results, rules, nulls and errors alike."""

import random
from decimal import Decimal

import pytest

from dmn import feel
from dmn.document import Output
from dmn.tables import index
from dmn.tables.sets import value_set
from tests.dmn.engine import plain
from tests.dmn.engine.build import fact, fired, model, table

VALUES = {
    "number": ["-1", "0", "1", "1.0", "1.5", "2", "3"],
    "string": ['""', '"a"', '"ab"', '"b"', '"c"'],
    "boolean": ["true", "false"],
    "date": [f'date("2024-01-0{day}")' for day in (1, 2, 3, 4)],
    "duration": ['@"PT1H"', '@"PT60M"', '@"P1D"', '@"P1M"'],
    "time": ['time("09:00:00")', 'time("10:00:00")', 'time("10:00:00Z")', 'time("11:00:00+01:00")'],
}
POLICIES = [
    (policy, None) for policy in ("UNIQUE", "FIRST", "PRIORITY", "ANY", "COLLECT", "RULE ORDER", "OUTPUT ORDER")
]
POLICIES += [("COLLECT", aggregation) for aggregation in ("SUM", "MIN", "MAX", "COUNT")]


def some_value(rng, kind, *, strays=0.04):
    if rng.random() < strays:
        kind = rng.choice(list(VALUES))
    return "null" if rng.random() < 0.1 else rng.choice(VALUES[kind])


def constant_test(rng, kind):
    a, b = rng.choice(VALUES[kind]), rng.choice(VALUES[kind])
    forms = [some_value(rng, kind), some_value(rng, kind), f"{rng.choice(['=', '!='])} {some_value(rng, kind)}"]
    if kind != "boolean":
        forms += [f"{rng.choice(['<', '<=', '>', '>='])} {a}"] * 2
    if kind in ("number", "string", "date"):
        forms += [f"{rng.choice('[(]')}{a}..{b}{rng.choice('])')}"] * 2
    return rng.choice(forms)


def cell(rng, kind):
    if rng.random() < 0.3:
        return rng.choice(["-", ""])
    items = [constant_test(rng, kind) for _ in range(rng.choice([1, 1, 2, 3]))]
    if rng.random() < 0.15:
        items.append(rng.choice(["< n", "n", "? = n", "1 / n > 0", "n > 1", f"[{some_value(rng, kind)}]"]))
    return f"not({', '.join(items)})" if rng.random() < 0.25 else ", ".join(items)


def random_table(rng, policy, aggregation):
    kinds = rng.choices(list(VALUES), k=rng.randint(0, 3))
    allowed = "3, 1, 2" if policy in ("PRIORITY", "OUTPUT ORDER") else ""
    outputs = [
        Output(id=name, name=name, allowed=allowed, default=rng.choice(["", "", "2", "n"]))
        for name in ["x", "y"][: 1 if aggregation else rng.randint(1, 2)]
    ]
    results = ["1", "1", "2", "3"] * 3 + ["", "null", "n", "2 / n"]
    rows = [
        [cell(rng, kind) for kind in kinds] + rng.choices(results, k=len(outputs)) for _ in range(rng.randint(0, 9))
    ]
    names = [f"c{n}" for n in range(len(kinds))]
    return dict(zip(names, kinds, strict=True)), table(names, rows, outputs, policy=policy, aggregation=aggregation)


@pytest.mark.parametrize(("policy", "aggregation"), POLICIES)
def test_the_index_agrees_with_the_plain_evaluator(policy, aggregation, monkeypatch):
    rng, endings = random.Random(f"{policy}{aggregation}"), set()
    for _ in range(120):
        monkeypatch.setattr(index, "BLOCK_RULES", rng.choice([1, 3, 100]))
        monkeypatch.setattr(index, "BLOCK_BOUNDS", rng.choice([4, 100]))
        kinds, decision = random_table(rng, policy, aggregation)
        compiled = model(*map(fact, [*kinds, "n"]), decision)
        assert compiled.problems == []
        for _ in range(10):
            facts = {name: feel.evaluate(some_value(rng, kind, strays=0.08)) for name, kind in kinds.items()}
            facts["n"] = rng.choice([None, *map(Decimal, (0, 1, 2))])
            outcome, expected = compiled.evaluate(facts), plain.decide(decision.logic, facts)
            assert (plain.FAILS if outcome.errors else (outcome.result, fired(outcome))) == expected, (decision, facts)
            assert not outcome.errors or (outcome.result is None and outcome.errors[0].place.decision == decision.id)
            endings.add("error" if outcome.errors else bool(outcome.rules))
    assert endings == {"error", True, False}


def test_a_value_set_holds_exactly_what_its_cell_matches():
    rng, reduced = random.Random(1), 0
    for _ in range(3_000):
        kind = rng.choice(list(VALUES))
        tests = feel.parse_tests(cell(rng, kind))
        if (values := value_set(tests)) is None:
            continue
        reduced += 1
        test = feel.compile_tests(tests)
        for value in map(feel.evaluate, ["null", *VALUES[kind]]):
            if value is None or values.family in (None, feel.family(value)):
                assert (value in values) == test(value, feel.Scope({})), (tests, value)
    assert reduced > 2_000


def test_a_table_of_many_blocks_finds_its_first_and_its_last_rule():
    rows = [[f"[{n}..{n}.5)", str(n)] for n in range(12_000)]
    compiled = model(fact("x", "number"), table(["x"], rows))
    assert [compiled.evaluate({"x": x}).result for x in (0, 6_000.25, 6_000.5, 11_999)] == [0, 6_000, None, 11_999]
