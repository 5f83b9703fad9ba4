"""Drafts for the editor's tests."""

import dmn
from dmn.document import Decision, Fact, Hold, Input, LiteralExpression, Output, Rule, Table

RULES = [
    ['"gold"', "> 100", "-", "20"],
    ['"silver"', "-", "-", "10"],
    ["-", "-", "-", "0"],
]


def discounts(**parts):
    table = Table(
        id="table",
        hit_policy="FIRST",
        inputs=[Input(id=name, expression=name) for name in ("tier", "amount", "day")],
        outputs=[Output(id="percent", name="percent", type="number")],
        rules=[Rule(id=f"R{n}", when=row[:3], then=row[3:], reason=f"Reason {n}") for n, row in enumerate(RULES, 1)],
    )
    facts = [
        Fact(id="f1", name="tier", type="string", allowed='"gold", "silver", "bronze"'),
        Fact(id="f2", name="amount", type="number"),
        Fact(id="f3", name="day", type="date", optional=True),
    ]
    return dmn.Definitions(facts=facts, decisions=[Decision(id="discount", name="Discount", logic=table)], **parts)


def prices():
    """The discounts, and a formula that uses them."""
    model = discounts(holds=[Hold(when="amount > 1000", reason="A large order")])
    formula = LiteralExpression(id="formula", text="amount * (100 - Discount) / 100")
    model.decisions.append(Decision(id="price", name="Price", logic=formula))
    return model
