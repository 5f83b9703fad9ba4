"""A small rule set for tests: it pays up to a limit, and holds what it pays above 100."""

import dmn
from decisions.actions import drafts, publishing
from decisions.models import RuleSet
from dmn.document import Decision, Fact, Hold, Input, Output, Rule, Table

HOLDS = (Hold(when="amount > 100", reason="A large payment"),)
# It stands only in the outcome and in the reason of the rule that pays, so a leak of either can be searched for.
SECRET = "zebra"


def payments(limit=1000, holds=HOLDS, **parts):
    table = Table(
        id="table",
        hit_policy="FIRST",
        inputs=[Input(id="in", expression="amount", type="number")],
        outputs=[Output(id="verdict", name="verdict", type="string"), Output(id="pay", name="pay", type="number")],
        rules=[
            Rule(id="broken", when=["13"], then=['"odd"', "1 / (amount - 13)"]),
            Rule(
                id="pays", when=[f"[0..{limit}]"], then=[f'"{SECRET}"', "amount"], reason=f"Within the {SECRET} limit"
            ),
            Rule(id="refuses", when=[f"> {limit}"], then=['"refuse"', "0"], reason="Over the limit"),
        ],
    )
    facts = [
        Fact(id="amount", name="amount", type="number", description="What is asked for"),
        Fact(
            id="channel", name="Sales Channel", type="string", optional=True, default='"web"', allowed='"web", "shop"'
        ),
        Fact(id="remark", name="remark", type="string", optional=True),
    ]
    decisions = [Decision(id="payment", name="Payment", logic=table)]
    return dmn.Definitions(name="Payments", facts=facts, decisions=decisions, holds=list(holds), **parts)


def publish(definitions, editor, slug="payments"):
    if ruleset := RuleSet.objects.filter(slug=slug).first():
        drafts.save_draft(ruleset, definitions, actor=editor)
    else:
        ruleset = drafts.create(slug, definitions, actor=editor)
    return publishing.publish(ruleset, actor=editor, confirm_holds=True).version.ruleset
