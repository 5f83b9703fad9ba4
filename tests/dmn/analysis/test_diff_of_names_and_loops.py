import itertools
import random

import pytest
from msgspec.structs import replace

import dmn
from dmn import document as doc
from dmn.analysis import analyze, diff
from dmn.rename import rename, rename_output
from dmn.repeat import repeat
from tests.dmn.analysis.written import model_of, refund, table
from tests.dmn.engine import build, orders
from tests.dmn.engine.build import fact, literal

SHAPES = {
    "each": lambda rules: orders.order(orders.per_line(rules)),
    "function": orders.with_function,
    "loop": orders.with_boxed_loop,
}


def shipping(fee="4.50", surcharge="2"):
    formula = f'{fee} + (if Zone = "EU" and Size = "heavy" then {surcharge} else 0)'
    size = table("Size", ["Weight"], ["<= 5", '"light"'], ["> 5", '"heavy"'])
    return model_of({"Zone": ("string", '"EU", "US"'), "Weight": "number"}, size, literal("Fee", formula))


def renamed(model, id, name):
    return dmn.Model(rename(model.definitions, id, name))


@pytest.mark.parametrize(("id", "notes"), [("Zone", 1), ("Weight", 1), ("Size", 0)])
def test_a_rename_affects_nobodys_outcome(id, notes):
    impact = diff(shipping(), renamed(shipping(), id, "Other name"))
    assert (impact.changes, impact.complete, len(impact.notes)) == ([], True, notes)
    assert all(f"`{id}` is now called `other_name`" in note for note in impact.notes)


def test_a_renamed_result_is_named_and_is_no_other_change():
    old = refund()
    column = old.tables[old.entry].table.outputs[-1]
    new = dmn.Model(rename_output(old.definitions, old.entry, column.id, "paid", entry=old.entry))
    impact = diff(old, new)
    assert (impact.changes, impact.notes) == ([], [f"The result `{column.name}` is now called `paid`."])


def test_a_change_beside_a_rename_is_listed_alone_and_in_numbers():
    old, new = shipping(), renamed(shipping(surcharge="3"), "Zone", "Region")
    (change,) = diff(old, new).changes
    assert change.message == "Region is “EU”, and Weight is more than 5: was 6.50, now 7.50"
    assert [one.evaluate(change.example).result for one in (old, new)] == [change.before, change.after]


def test_facts_that_trade_names_are_a_change():
    old = model_of({"a": "number", "b": "number"}, literal("Gap", "a - b"))
    new = renamed(renamed(renamed(old, "a", "c"), "b", "a"), "a", "b")
    assert diff(old, new).changes


def test_a_renamed_field_or_item_affects_nobodys_outcome():
    old = orders.order(orders.per_line())
    new = rename(old, "field-quantity", "count")
    new = repeat(new, "id-Table", replace(new.decisions[0].logic.each, variable="row"))
    impact = diff(dmn.Model(old), dmn.Model(new))
    note = "The field `quantity` is now called `count`, so calls that send `quantity` are refused."
    assert (impact.changes, impact.complete, impact.notes) == ([], True, [note])
    new.decisions[0].logic.rules[2].then = ["16"]
    (change,) = diff(dmn.Model(old), dmn.Model(new)).changes
    assert (change.before, change.after) == (15, 16)
    assert [dmn.Model(one).evaluate(change.example).result for one in (old, new)] == [15, 16]


def test_a_renamed_result_that_a_formula_still_reads_by_its_old_name_is_a_change():
    rates = build.table(["x"], [["-", "1", "2"]], ["a", "b"])
    old = build.model(fact("x", "number"), rates, literal("Fee", 'if get value(Table, "a") = 1 then 5 else 6'))
    new = dmn.Model(rename_output(old.definitions, "id-Table", "a", "z", entry=old.entry))
    assert [(one.before, one.after) for one in diff(old, new).changes] == [(5, 6)]


def test_a_long_formula_is_told_by_the_examples_numbers():
    def fee(rate):
        return model_of(
            {"x": "number"}, literal("Fee", " + ".join(f"(if x > {n} then {rate} else 0)" for n in range(9)))
        )

    (change,) = diff(fee(1), fee(2)).changes
    assert change.effect == f"was {change.before}, now {change.after}, for the example"


def products(changed=None):
    return [[f'"P{n}"', "-", f"{n + 100 * (n == changed)} * line.quantity"] for n in range(1, 301)]


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_one_changed_row_of_a_large_table_that_runs_for_each_line(shape):
    old, new = (dmn.Model(shape(rules)) for rules in (products(), products(8)))
    impact = diff(old, new)
    assert (impact.complete, impact.notes) == (True, [])
    (change,) = impact.changes
    assert change.where.startswith("line.kind is “P8” (")
    assert change.where.endswith(", rule 8)")
    assert change.effect == "was 8 * line.quantity, now 108 * line.quantity in that table"
    assert [one.evaluate(change.example).result for one in (old, new)] == [change.before, change.after]


def test_a_function_of_an_imported_model_that_gets_a_field_of_each_line():
    def shop(price):
        body = table("Price", ["code"], ['"A"', "1"], ['"B"', price]).logic
        function = doc.Function(id="f", parameters=[doc.Variable(name="code", type="string")], body=body)
        prices = doc.Definitions(namespace="p", knowledge=[doc.KnowledgeModel(id="k", name="Price", logic=function)])
        total = literal("Total", "sum(for one in lines return shop.Price(one.kind) * one.quantity)")
        return dmn.Model(orders.order(total, imports=[doc.Import(name="shop", namespace="p")], imported=[prices]))

    impact = diff(shop("2"), shop("3"))
    (change,) = impact.changes
    assert (change.message, impact.complete) == ("code is “B” (shop.Price, rule 2): was 2, now 3 in that table", True)
    assert change.example["lines"][0]["kind"] == "B"


def test_a_row_that_no_call_can_reach_changes_nothing_and_one_behind_a_calculation_is_found():
    def fee(first, second):
        body = table("Rate", ["n"], ["< 0", first], ["[0..776]", "0"], ["> 776", second]).logic
        function = doc.Function(id="f", parameters=[doc.Variable(name="n", type="number")], body=body)
        rate = doc.KnowledgeModel(id="k", name="Rate", logic=function)
        return model_of({"x": ("number", "[0..1]")}, literal("Fee", "Rate(x * 777)"), knowledge=[rate])

    unreached = diff(fee("1", "1"), fee("2", "1"), seconds=60)
    assert (unreached.changes, unreached.complete) == ([], True)
    assert [(one.before, one.after) for one in diff(fee("1", "1"), fee("1", "2"), seconds=60).changes] == [(1, 2)]


def test_a_field_that_only_a_hold_lets_callers_leave_out_counts_for_a_table_of_lines():
    def fees(*last):
        lines = orders.per_line([['"a"', "1"], ['"b"', "2"], *last], inputs=["customer.tier"], policy="FIRST")
        model = orders.order(fact("customer", "Customer"), lines, holds=[doc.Hold(when="customer.tier = null")])
        tier = doc.ItemDefinition(id="tier", name="tier", type="string", allowed='"a", "b"')
        model.types.append(doc.ItemDefinition(id="customer", name="Customer", fields=[tier]))
        return dmn.Model(model)

    (change,) = diff(fees(["-", "3"]), fees(["-", "4"])).changes
    assert (change.example["customer"], change.before, change.after) == ({"tier": None}, 3, 4)
    assert "No rule matches when customer.tier is missing." in [one.message for one in analyze(fees())]


def test_nothing_is_proved_where_a_name_means_two_things():
    def fee(result):
        rules = build.table(["amount", "Risk"], [["> 10", "< 10", result], ["-", "-", "0"]], policy="FIRST").logic
        hiding = doc.Entry(name="amount", logic=doc.LiteralExpression(id="hiding", text="other"))
        whole = doc.Decision(id="fee", name="Fee", logic=doc.Context(id="c", entries=[hiding, doc.Entry(logic=rules)]))
        return build.model(fact("amount", "number"), fact("other", "number"), literal("Risk", "amount"), whole)

    assert not diff(fee("1"), fee("2")).complete
    assert [one.kind for one in analyze(fee("1"))] == ["not_proved"]


def test_a_unit_a_default_or_a_hit_policy_of_a_table_of_lines_is_compared_in_full():
    old, new = orders.order(orders.per_line()), orders.order(orders.per_line(policy="FIRST"))
    column = new.decisions[0].logic.outputs[0]
    column.unit, column.default = "EUR", "1"
    impact = diff(dmn.Model(old), dmn.Model(new))
    assert [one.effect for one in impact.changes] == ["was no matching rule, now €1.00 in that table"]
    assert impact.complete


def test_a_column_for_a_new_fact_in_a_table_of_lines_shows_whom_it_affects():
    rules = [['"toy"', "-", "true", "0"], *([kind, many, "-", fee] for kind, many, fee in orders.RULES)]
    lines = orders.per_line(rules, inputs=["line.kind", "line.quantity", "member"], policy="FIRST")
    old, new = dmn.Model(orders.order(orders.per_line())), dmn.Model(orders.order(fact("member", "boolean"), lines))
    impact = diff(old, new)
    assert "was 15, now 0 in that table" in [one.effect for one in impact.changes]
    assert all(one.example["member"] and one.after == 0 for one in impact.changes)


def test_a_hold_that_moves_on_an_orders_total_has_an_example():
    old, new = (dmn.Model(orders.order(orders.per_line(), holds=[doc.Hold(when=f"result > {n}")])) for n in (200, 400))
    (change,) = diff(old, new).changes
    assert (200 < change.before <= 400, change.held_before, change.held_after) == (True, True, False)


def test_a_hold_that_changes_beside_a_row_is_listed_too():
    old = dmn.Model(orders.with_function(products()[:5]))
    new = dmn.Model(replace(orders.with_function(products(2)[:5]), holds=[doc.Hold(when="true")]))
    changes = diff(old, new, seconds=3).changes
    assert [one.where.startswith("line.kind is “P2”") for one in changes[:2]] == [True, False]
    for one in changes:
        assert old.evaluate(one.example).result == one.before
        assert one.held_after


@pytest.mark.parametrize("seed", range(12))
def test_every_line_that_is_answered_differently_is_accounted_for(seed):
    rng = random.Random(seed)
    cells = [['"a"', '"b"', '"a", "c"', "-"], ["< 2", "[2..4]", "> 4", "-"], ["1", "2", "line.quantity"]]
    rules = [[rng.choice(column) for column in cells] for _ in range(4)]
    edited = [
        [rng.choice(c) if rng.random() < 0.15 else cell for c, cell in zip(cells, rule, strict=True)] for rule in rules
    ]
    rules, edited = ([*each, ["-", "-", "0"]] for each in (rules, edited))
    old, new = (dmn.Model(orders.order(orders.per_line(each, policy="FIRST"))) for each in (rules, edited))
    impact = diff(old, new, seconds=30)
    calls = [{"lines": [{"kind": kind, "quantity": n}]} for kind, n in itertools.product("abcd", range(7))]
    assert impact.complete
    for before, after in ((old.evaluate(call), new.evaluate(call)) for call in calls):
        was, now = (each[int(one.rules[0].id[1:]) - 1][-1] for each, one in ((rules, before), (edited, after)))
        assert before.result == after.result or f"was {was}, now {now} in that table" in [
            change.effect for change in impact.changes
        ]
    for change in impact.changes:
        assert old.evaluate(change.example).result == change.before != change.after
        assert new.evaluate(change.example).result == change.after
