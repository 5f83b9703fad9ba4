"""Making a table run for each item of a list, and renaming the fields of its items."""

import pytest

import dmn
from dmn import document as doc
from dmn.cases import run_cases
from dmn.rename import rename
from dmn.repeat import repeat
from tests.dmn.engine.build import definitions, fact, literal, result, table
from tests.dmn.engine.orders import LINES, order, per_line, with_function

EACH = doc.Each(items="order lines", variable="line", combine="SUM")
MOVED = ["fact-kind", "fact-unit price"]


def single(*parts, **fields):
    rules = [['"kind"', "true", "0"], ["-", "-", "unit price * 2"]]
    return definitions(
        fact("kind", "string", allowed='"kind", "toy"', sensitive=True),
        fact("unit price", "number", unit="EUR", decimals=2, description="Net"),
        fact("member", "boolean"),
        table(["kind", "member"], rules, policy="FIRST"),
        *parts,
        **fields,
    )


def repeated(model, each=EACH):
    return repeat(model, "id-Table", each, facts=MOVED, new_list=True)


def test_chosen_facts_become_fields_with_their_settings_and_cases_follow():
    case = doc.Case(name="One", facts={"kind": '"toy"', "unit price": "3", "member": "true"}, result="6")
    model = dmn.Model(changed := repeated(single(cases=[case])))
    lines = [{"kind": "kind", "unit price": 5}, {"kind": "toy", "unit price": 2}]
    assert [result(model, {"order lines": lines, "member": member}) for member in (True, False)] == [4, 14]
    assert [(one.name, one.sensitive) for one in changed.facts] == [("member", False), ("order lines", True)]
    kind, price = changed.types[0].fields
    assert (kind.allowed, price.unit, price.decimals, price.description) == ('"kind", "toy"', "EUR", 2, "Net")
    assert (model.problems, run_cases(model).results[0].passed) == ([], True)


def test_a_fact_that_a_hold_uses_stays_a_fact_too():
    changed = repeated(single(holds=[doc.Hold(when="unit price > 5")]))
    assert [one.name for one in changed.facts] == ["unit price", "member", "order lines"]


def test_running_once_again_gives_the_facts_back():
    case = doc.Case(name="One", facts={"kind": '"toy"', "unit price": "3", "member": "true"}, result="6")
    before = single(cases=[case])
    after = repeat(repeated(before), "id-Table", None)
    assert after.decisions[0].logic.rules == before.decisions[0].logic.rules
    assert {one.name: (one.type, one.unit) for one in after.facts} == {
        one.name: (one.type, one.unit) for one in before.facts
    }
    assert (after.cases, after.types) == (before.cases, [])


def test_the_item_can_be_called_otherwise_and_the_list_renamed():
    changed = repeat(order(per_line()), "id-Table", doc.Each(items="lines", variable="order row", combine="LIST"))
    assert result(dmn.Model(rename(changed, "fact-lines", "rows")), {"rows": LINES}) == [6, 0, 2]


@pytest.mark.parametrize(
    ("items", "variable", "words"),
    [
        ("member", "line", "is taken"),
        ("rows", "member", "is taken"),
        ("rows", "rows", "is taken"),
        ("1,2", "a", "A name"),
    ],
)
def test_names_that_cannot_work_are_refused(items, variable, words):
    with pytest.raises(dmn.Error, match=words):
        repeated(single(), doc.Each(items=items, variable=variable, combine="SUM"))


def test_a_default_is_not_lost():
    model = single()
    model.facts[0].optional, model.facts[0].default = True, '"toy"'
    with pytest.raises(dmn.Error, match="has a default"):
        repeated(model)


def test_a_field_is_renamed_in_cells_formulas_holds_marks_and_cases():
    total = literal(
        "Total", "Table + sum(lines[quantity > 1].quantity) + sum(for one in lines return one.quantity) + quantity"
    )
    case = doc.Case(name="A", facts={"lines": '[{kind: "toy", quantity: 2}]', "quantity": "100"}, result="108")
    before = order(
        fact("quantity", "number"), per_line(), total, holds=[doc.Hold(when="lines[1].quantity > 5")], cases=[case]
    )
    before.facts[0].required_fields = ["quantity"]
    after = rename(before, "field-quantity", "Weight (kg)")
    model = dmn.Model(after)
    assert (model.problems, run_cases(model).results[0].passed) == ([], True)
    assert (after.holds[0].when, after.facts[0].required_fields) == ("lines[1].Weight kg > 5", ["Weight kg"])
    column = after.decisions[0].logic.inputs[1]
    assert (column.expression, column.label, after.types[0].fields[1].unit) == ("line.Weight kg", "Weight (kg)", "kg")


def test_a_field_of_that_name_in_another_list_is_left_alone():
    before = order(fact("returns", "Returns"), per_line(), per_line(name="Other", items="returns"))
    fields = [doc.ItemDefinition(id=name, name=name) for name in ("kind", "quantity")]
    before.types.append(doc.ItemDefinition(id="returns", name="Returns", collection=True, fields=fields))
    after = rename(before, "field-kind", "sort")
    assert [one.logic.inputs[0].expression for one in after.decisions] == ["line.sort", "line.kind"]


def test_a_use_that_could_mean_either_of_two_fields_is_not_guessed():
    before = with_function()
    before.types.append(doc.ItemDefinition(id="t", name="Other", fields=[doc.ItemDefinition(id="k", name="kind")]))
    with pytest.raises(dmn.Error, match="not clear"):
        rename(before, "field-kind", "sort")


def test_the_result_of_a_new_table_is_yes_or_no_if_any_or_all_is_taken():
    empty = definitions(table([], [], outputs=[doc.Output(id="out")]))
    changed = repeat(empty, "id-Table", doc.Each(items="lines", variable="line", combine="ANY"), new_list=True)
    assert changed.decisions[0].logic.outputs[0].type == "boolean"
