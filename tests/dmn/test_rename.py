import pytest

from dmn import document as d
from dmn.errors import Error
from dmn.rename import rename, rename_output


def literal(text):
    return d.LiteralExpression(id="l", text=text)


def model(logic=None):
    table = d.Table(
        id="t",
        inputs=[d.Input(id="i", expression="amount", label="amount")],
        outputs=[d.Output(id="pay", name="pay"), d.Output(id="note", name="note")],
        rules=[d.Rule(id="r", when=["< amount limit"], then=["amount*2", '"amount"'])],
    )
    return d.Definitions(
        facts=[d.Fact(id="a", name="amount"), d.Fact(id="b", name="amount limit")],
        decisions=[d.Decision(id="t", name="Refund", logic=table), d.Decision(id="u", name="User", logic=logic)],
        holds=[d.Hold(when="amount > 5 and result.pay > 0")],
        guarantees=[d.Guarantee(when="amount > 9", then="held or result.pay = 0")],
        cases=[d.Case(name="c", facts={"amount": "1"}, result='{pay: 2, note: "pay"}')],
    )


def test_a_fact_is_renamed_wherever_it_is_meant():
    before = model()
    after = rename(before, "a", "order total")
    table = after.decisions[0].logic
    assert (table.inputs[0].expression, table.inputs[0].label) == ("order total", "order total")
    assert table.rules[0].when + table.rules[0].then == ["< amount limit", "order total*2", '"amount"']
    assert after.holds[0].when == "order total > 5 and result.pay > 0"
    assert after.guarantees[0].when == "order total > 9"
    assert after.cases[0].facts == {"order total": "1"}
    assert rename(after, "a", "amount") == before == model()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("order.amount + amount", "order.amount + total"),
        ("sum(for amount in [amount] return amount)", "sum(for amount in [total] return amount)"),
        ("{amount: amount, b: amount}", "{amount: total, b: amount}"),
        ("amount +", "amount +"),
    ],
)
def test_other_things_of_the_same_name_stay(text, expected):
    assert rename(model(literal(text)), "a", "total").decisions[1].logic.text == expected


def test_a_boxed_entry_hides_the_name_from_later_ones():
    entries = [d.Entry(name="amount", logic=literal("amount + 1")), d.Entry(logic=literal("amount"))]
    renamed = rename(model(d.Context(id="c", entries=entries)), "a", "total").decisions[1].logic
    assert [entry.logic.text for entry in renamed.entries] == ["total + 1", "amount"]


def test_a_result_column_is_renamed_in_paths_holds_and_cases():
    after = rename_output(model(literal("Refund.pay + other.pay")), "t", "pay", "pay out", entry="t")
    assert after.decisions[1].logic.text == "Refund.pay out + other.pay"
    assert after.holds[0].when == "amount > 5 and result.pay out > 0"
    assert after.cases[0].result == '{"pay out": 2, note: "pay"}'
    assert rename_output(model(), "t", "pay", "out", entry="u").holds == model().holds


@pytest.mark.parametrize("name", ["", "Refund", "result", "1st", 'a"b', "x"])
def test_a_name_that_would_change_the_meaning_is_refused(name):
    with pytest.raises(Error):
        rename(model(literal("for x in [1] return x + amount")), "a", name)


def parcels():
    inputs = [
        d.Input(id="plain", expression="Weight kg", label="Parcel weight in kg"),
        d.Input(id="doubled", expression="Weight kg * 2", label="Twice the Weight (kg)"),
        d.Input(id="other", expression="zone", label="Zone for this Weight (kg)"),
    ]
    table = d.Table(
        id="table", inputs=inputs, outputs=[d.Output(id="fee", name="fee", label="Fee (€)", unit="EUR", decimals=2)]
    )
    facts = [d.Fact(id="weight", name="Weight kg", type="number", unit="kg"), d.Fact(id="zone", name="zone")]
    return d.Definitions(facts=facts, decisions=[d.Decision(id="fees", name="Fees", logic=table)])


@pytest.mark.parametrize(("typed", "label"), [("Weight lb", ""), ("Weight (lb)", "Weight (lb)")])
def test_headings_and_the_unit_follow_a_facts_name(typed, label):
    renamed = rename(parcels(), "weight", typed)
    assert (renamed.facts[0].name, renamed.facts[0].unit) == ("Weight lb", "lb")
    labels = [column.label for column in renamed.decisions[0].logic.inputs]
    assert labels == [label, "Twice the Weight lb", "Zone for this Weight (kg)"]


def test_a_result_can_be_called_as_in_a_sheet():
    output = rename_output(parcels(), "fees", "fee", "Price (JPY)", entry="fees").decisions[0].logic.outputs[0]
    assert (output.name, output.label, output.unit, output.decimals) == ("Price JPY", "Price (JPY)", "JPY", 0)
