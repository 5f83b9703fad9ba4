"""Models written out in a line or two."""

import dmn
from dmn.document import Decision, Definitions, Fact, Input, Output, Rule, Table
from tests.data import ROOT


def table(name, columns, *rows, policy="UNIQUE", allowed=""):
    """Each row ends in its result. Rules get the ids `name` + 1, 2 and so on."""
    logic = Table(
        id=f"{name}-table",
        hit_policy=policy,
        inputs=[Input(id=f"{name}-{position}", expression=text) for position, text in enumerate(columns)],
        outputs=[Output(id=f"{name}-result", allowed=allowed)],
        rules=[Rule(id=f"{name}{number}", when=row[:-1], then=row[-1:]) for number, row in enumerate(rows, 1)],
    )
    return Decision(id=name, name=name, logic=logic)


def model_of(facts, *decisions, **more):
    """A fact is given by its type, by its type and allowed values, or as a `Fact`."""

    def fact(name, given):
        kind, allowed = given if isinstance(given, tuple) else (given, "")
        return given if isinstance(given, Fact) else Fact(id=name, name=name, type=kind, allowed=allowed)

    return dmn.Model(Definitions(facts=[fact(*one) for one in facts.items()], decisions=list(decisions), **more))


def refund_text(*edits):
    text = (ROOT / "examples" / "refund.dmn").read_text()
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    return text


def refund(*edits):
    return dmn.Model(dmn.read(refund_text(*edits).encode(), "refund.dmn"))
