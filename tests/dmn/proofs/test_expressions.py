"""For facts that are pinned by a claim, and so stay symbols, the formulas must allow just what the evaluator gives."""

from random import Random

import pytest

from dmn import feel
from dmn.analysis.proofs import claims as p
from dmn.analysis.proofs.prover import Prover
from dmn.document import ItemDefinition
from tests.dmn.proofs.models import fact, formula

VALUES = {
    "n": ("number", ["null", "-2.5", "0", "1.005", "7"]),
    "i": ("integer", ["-3", "0", "14"]),
    "s": ("string", ["null", '""', '"m"', '"zebra"']),
    "f": ("boolean", ["null", "true", "false"]),
    "d": ("date", ['@"2024-02-29"', '@"2023-12-31"', '@"2100-03-01"']),
    "e": ("date", ["null", '@"2025-02-28"', '@"1999-01-31"']),
    "t": ("time", ['@"00:00:00"', '@"17:30:00"']),
    "m": ("date and time", ['@"2024-02-29T23:30:00"', '@"2025-01-01T00:00:00"']),
    "w": ("days and time duration", ['@"-P1DT5H"', '@"PT90M"', '@"P0D"']),
    "y": ("years and months duration", ['@"-P1Y1M"', '@"P11M"', '@"P1Y"']),
    "any": ("Any", ["null", "3", '"m"', "true"]),
}
EXPRESSIONS = """
n + i; n - 1; -n * 3; i / 4; 1 / n; n * i; n / 3; abs(n); min(n, i, 1); max([n, 2]); sum(n, i); modulo(i, -4); odd(i)
even(n); floor(n); ceiling(n, 1); decimal(n, 2); round half up(n); round half down(n); round up(n); round down(n)
n between i and 7; n in (< 0, [1..i], null); n in [0, 7]; i in n; not(n > 0); n > 0 and f; f or 1 / n > 0; n and f
if f then n else s; if n then 1 else 2; s < "n"; s = "m"; s != null; s + 1; s > n; any = 3; any > 1; any in (3, "m")
any + 1; any.x; is defined(any); get or else(n, i); {p: n, q: p + 1}; {p: n}.p; {p: n, q: s} = {p: 7, q: "m"}
[n, i]; [n, i] = [0, 0]; list contains([n, s], "m"); count([n]); n in (? > i); f = null; i in [n..14); n in (!= 0)
d - e; (d - e).days; d + w; d - w; d + y; e - y; d.year; d.month; d.day; d.weekday; d < e; d + 1; d = m; date(m)
years and months duration(e, d).years; t > @"09:00:00"; t + w; t - @"01:00:00"; t.hour; t.minute; m + w; m.day
m - @"2024-01-01T12:00:00"; m.hour; w.hours; w.days; w.minutes; w * n; w / i; w / @"PT1H"; y * n; y.months; -w; w + y
upper case(s); string length(s) + i; s + "!"; n ** 2; sqrt(n); some k in [1, 7] satisfies k = n; w.seconds; time(m)
"""


@pytest.mark.parametrize(
    "text", [text.strip() for line in EXPRESSIONS.strip().splitlines() for text in line.split(";")]
)
def test_the_formulas_give_what_the_evaluator_does(text):
    used = dict.fromkeys(name.name for name in feel.free_names(feel.parse(text, feel.Names(list(VALUES)))))
    model = formula(text, [fact(name, VALUES[name][0], optional=True) for name in used])
    assert not model.problems
    random = Random(text)
    cases = dict.fromkeys(tuple(random.choice(VALUES[name][1]) for name in used) for _ in range(6))
    with Prover(model, seconds=30) as prover:
        for case in cases:
            pinned = p.AllOf([p.Condition(f"{name} = {value}") for name, value in zip(used, case, strict=True)])
            outcome = model.evaluate({name: feel.evaluate(value) for name, value in zip(used, case, strict=True)})
            right = p.Fails() if outcome.errors else p.Gives(outcome.result)
            assert prover.find(pinned & right).status == "found", case
            # Times compare to the millisecond, so they cannot be pinned to the nanosecond.
            if not {"t", "m"} & used.keys() or type(outcome.result) is not feel.DaysDuration:
                assert prover.find(pinned & ~right).status == "none", case


def test_fields_of_a_structure_are_null_only_if_optional_and_have_allowed_values():
    age = ItemDefinition(id="age", name="age", type="integer", allowed="[0..120]")
    types = [ItemDefinition(id="person", name="Person", fields=[age])]
    with Prover(formula("person.age + 1", [fact("person", "Person")], types=types)) as prover:
        assert prover.find(p.Gives(None)).status == "none"
    model = formula("person.age + 1", [fact("person", "Person", optional_fields=["age"])], types=types)
    with Prover(model) as prover:
        assert prover.find(p.Condition("result > 121")).status == "none"
        assert prover.find(p.Condition("result > 120")).example == {"person": {"age": 120}}
        assert prover.find(p.Gives(None)).example == {"person": {"age": None}}


def test_an_open_structure_may_have_further_fields_or_none():
    types = [ItemDefinition(id="t", name="T", open=True, fields=[ItemDefinition(id="age", name="age", type="number")])]
    with Prover(formula("person = {age: 1}", [fact("person", "T")], types=types)) as prover:
        assert prover.find(p.Gives(True) & p.Condition("person.age = 1")).example == {"person": {"age": 1}}


def test_a_filter_sees_a_fact_that_has_the_name_of_a_field():
    types = [ItemDefinition(id="t", name="T", fields=[ItemDefinition(id="f", name="limit", type="number")])]
    model = formula("count([1, 2, 3][item > limit])", [fact("limit", "integer", allowed="[0..3]")], types=types)
    with Prover(model) as prover:
        assert prover.find(p.Condition("result = 2")).example == {"limit": 1}


def test_months_added_to_a_moment_keep_its_time_of_day():
    with Prover(formula('m + @"P1Y"', [fact("m", "date and time")]), seconds=30) as prover:
        leap_day = p.Condition('m >= @"2024-02-29T23:30:00" and m < @"2024-02-29T23:31:00"')
        assert prover.find(leap_day & p.Condition('result >= @"2025-02-28T23:30:00"')).status == "found"
        assert prover.find(leap_day & p.Condition('result >= @"2025-02-28T23:31:00"')).status == "none"
