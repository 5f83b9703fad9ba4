"""The shop toolset, and a rule set that decides refunds."""

import dmn
from dmn import jsontext
from dmn.document import Decision, Fact, Input, Output, Rule, Table
from tests import rules
from tests.data import ROOT

SHOP = (ROOT / "examples" / "shop.json").read_bytes()
GUARD = "/toolsets/shop/guard"


def put(client, **refund):
    """Set the shop toolset, with these changes to `refund`."""
    body = jsontext.read(SHOP)
    body["tools"][3] |= refund
    response = client.put("/toolsets/shop", content=jsontext.write(body))
    assert response.is_success, response.text
    return response


def refund(amount=240, **more):
    return {"tool": "refund", "args": {"order_id": "A1042", "amount": amount, **more}}


def guard(client, call, message=None, headers=None, **query):
    body = jsontext.write({"call": call, "message": message})
    return client.post(GUARD, content=body, params=query, headers=headers)


def hold(client, call=None, message=None, **query):
    """Propose a call that is held, and return its approval's route."""
    response = guard(client, call or refund(), message, **query)
    assert response.status_code == 202, response.text
    return f"/approvals/{response.json()['approval']['id']}"


def publish_policy(editor, limit=1000, holds=()):
    answers = {"13": "string(1 / (amount - 13))", "14": '"maybe"', "15": "null", "<= 50": '"allow"'}
    answers |= {f"(60..{limit}]": '"hold"', f"> {limit}": '"deny"'}
    table = Table(
        id="table",
        hit_policy="FIRST",
        inputs=[Input(id="in", expression="amount", type="number")],
        outputs=[Output(id="out", name="verdict", type="string")],
        rules=[
            Rule(id=f"r{number}", when=[when], then=[then], reason=f"The {rules.SECRET} rule for {when}.")
            for number, (when, then) in enumerate(answers.items())
        ],
    )
    facts = [Fact(id="amount", name="amount", type="number", allowed="< 100000")]
    decisions = [Decision(id="policy", name="Policy", logic=table)]
    return rules.publish(
        dmn.Definitions(name="Policy", facts=facts, decisions=decisions, holds=list(holds)), editor, "policy"
    )
