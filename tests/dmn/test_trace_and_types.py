"""What a page learns from the engine: how a call went, and what a type holds."""

from datetime import UTC, datetime

import dmn
from dmn import document as doc
from dmn import types
from tests.dmn.engine.build import fact, literal, model, table

NOW = datetime(2026, 1, 1, tzinfo=UTC)


def traced(compiled, **facts):
    return dmn.Trace(compiled, compiled.signature().read(facts), NOW)


def test_a_trace_marks_every_cell_and_has_the_holds():
    rules = [["> 5", "-", "1"], ["<= 5", "> 1 / a", "2"]]
    parts = fact("a", "number"), fact("b", "number"), table(["a", "b"], rules, policy="FIRST")
    trace = traced(model(*parts, holds=[doc.Hold(when="result = 1")]), a=6, b=1)
    (decision,) = trace.decisions
    assert (decision.finished, decision.result, len(trace.holds)) == (True, 1, 1)
    assert decision.table.values == [6, 1]
    assert decision.table.marks([0, 1]) == {0: ["passed", "any"], 1: ["failed", "passed"]}
    assert traced(model(*parts), a=0, b=1).decisions[0].table.marks([1]) == {1: ["passed", "error"]}


def test_a_trace_ends_at_the_decision_that_failed():
    parts = literal("First", "a + 1"), literal("Second", "1 / First"), literal("Third", "Second")
    trace = traced(model(fact("a", "number"), *parts), a=-1)
    assert [(one.name, one.finished) for one in trace.decisions] == [("First", True), ("Second", False)]
    assert ([one.code for one in trace.outcome.errors], trace.holds) == (["division_by_zero"], [])


def part_type():
    fields = [
        doc.ItemDefinition(id="price", name="unit price", type="number"),
        doc.ItemDefinition(id="parts", name="parts", type="Part", collection=True),
    ]
    part = doc.ItemDefinition(id="Part", name="Part", fields=fields)
    (spec,) = model(fact("part", "Part"), literal("Price", "part.unit price"), types=[part]).signature().facts
    return spec.feel_type


def test_members_have_keys_and_are_required_where_the_logic_reads_them():
    found = [(one.name, one.key, one.required) for one in types.members(part_type())]
    assert found == [("unit price", "unit_price", True), ("parts", "parts", False)]


def test_the_paths_of_a_type_that_contains_itself_end():
    paths = [path for path, _ in types.field_paths(part_type())]
    assert paths[:2] == ["unit price", "parts"]
    assert "parts.parts.parts" not in paths


def test_json_is_read_as_strictly_as_facts():
    assert types.read_json(part_type(), {"unit_price": 2}) == ({"unit price": 2, "parts": None}, [])
    value, flaws = types.read_json(part_type(), {"unit_price": "2", "colour": "red"})
    assert (value, len(flaws)) == (None, 2)
