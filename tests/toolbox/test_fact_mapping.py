"""Every fact of a tool's rule set is fed by an argument, or no call is allowed."""

import json
import unicodedata
from datetime import timedelta

import pytest
from django.utils import timezone

from access.refusals import Invalid
from decisions.actions import drafts, publishing, submissions
from decisions.models import Submission
from dmn.document import Fact, Hold, ItemDefinition
from tests.toolbox import bank
from tests.toolbox.bank import NUMBER, pay, status, taking
from toolbox.models import Tool

DECOMPOSED = unicodedata.normalize("NFD", "coût")
AMOUNT = taking(amount=NUMBER)
LINE = ItemDefinition(id="line", name="tLine", fields=[ItemDefinition(id="p", name="price", type="number")])


@pytest.fixture
def publisher(api, cast):
    return api(cast.publisher)


@pytest.fixture
def agent(api, cast):
    return api(cast.agent)


@pytest.mark.parametrize(
    ("fact", "default", "parameters", "nearest"),
    [
        ("Amount", "", taking(to={}, amount=NUMBER), "amount"),
        ("Amount", "0", AMOUNT, "amount"),
        ("amount", "", taking(note={}, amont=NUMBER), "amont"),
        ("Total Amount", "", taking(totalAmount=NUMBER), "totalAmount"),
        ("coût", "", taking(cout=NUMBER), "cout"),
        ("Amount", "", {"allOf": [{"$ref": "#/$defs/a"}], "$defs": {"a": AMOUNT}}, "amount"),
        ("Amount", "", {"oneOf": [AMOUNT]}, "amount"),
        ("amount", "", taking(payment=AMOUNT), "payment"),
        ("amount", "", taking(amount=False, to={}), "to"),
        ("amount", "", {"additionalProperties": True}, None),
        ("amount", "", {}, None),
    ],
)
def test_a_toolset_that_does_not_feed_a_fact_is_refused(cast, publisher, fact, default, parameters, nearest):
    bank.publish(cast.editor, fact, default=default)
    refused = bank.put(publisher, bank.LOOK, pay(parameters=parameters))
    (error,) = refused.json()["errors"]
    assert (refused.status_code, error["pointer"]) == (422, "/tools/1/parameters")
    assert f"tool `pay` feeds the fact `{fact.replace('Total Amount', 'total_amount')}`" in error["detail"]
    assert (f"nearest argument is `{nearest}`" if nearest else "lists no such") in error["detail"]


@pytest.mark.parametrize(
    "parameters",
    [
        {"allOf": [taking(to={}), {"$ref": "#/$defs/a"}], "$defs": {"a": AMOUNT}},
        {"oneOf": [AMOUNT | {"required": ["amount"]}, {"required": ["to"]}]},
        AMOUNT | {"additionalProperties": True},
    ],
)
def test_an_argument_feeds_its_fact_wherever_it_is_listed(cast, publisher, agent, parameters):
    bank.publish(cast.editor)
    assert bank.put(publisher, pay(parameters=parameters)).status_code == 201
    assert [status(agent, amount=each) for each in (5, 500, 99_999)] == ["allowed", "held", "denied"]


@pytest.mark.parametrize(
    ("kind", "reads", "wrap"),
    [
        ("tLine", "order.price", lambda inner: inner),
        ("list<tLine>", "sum(order.price)", lambda inner: {"type": "array", "items": inner}),
        ("", "order.price", lambda inner: inner),
        ("list", "sum(for line in order return line.price)", lambda inner: {"type": "array", "items": inner}),
    ],
)
def test_the_fields_of_a_structure_must_be_fed_too(cast, publisher, kind, reads, wrap):
    bank.publish(cast.editor, "order", type=kind, reads=reads, types=[LINE])
    refused = bank.put(publisher, pay(parameters=taking(order=wrap(taking(Price=NUMBER)))))
    assert "`order.price`. Its nearest argument is `order.Price`" in refused.json()["detail"]
    assert bank.put(publisher, pay(parameters=taking(order=wrap({"type": "object"})))).status_code == 422
    assert bank.put(publisher, pay(parameters=taking(order=wrap(taking(price=NUMBER))))).status_code == 201


def test_a_type_and_a_schema_that_contain_themselves_are_compared(cast, publisher):
    fields = [*LINE.fields, ItemDefinition(id="n", name="next", type="tLine")]
    bank.publish(
        cast.editor,
        "order",
        type="tLine",
        reads="order.price",
        types=[ItemDefinition(id="l", name="tLine", fields=fields)],
    )
    line = {"$ref": "#/$defs/line"}
    parameters = taking(order=line) | {"$defs": {"line": taking(price=NUMBER, next=line)}}
    assert bank.put(publisher, pay(parameters=parameters)).status_code == 201


def test_each_tool_of_a_shared_rule_set_says_which_facts_it_goes_without(cast, publisher, agent):
    bank.publish(cast.editor, more=[Fact(id="to", name="to", type="string", optional=True)])
    mail = pay(name="mail", parameters=taking(to={}))
    assert "tool `mail` feeds the fact `amount`" in bank.put(publisher, pay(), mail).json()["detail"]
    assert bank.put(publisher, pay(), mail | {"absent_facts": ["amount"]}).status_code == 201
    assert (status(agent, "mail", to="x"), status(agent, amount=99_999)) == ("allowed", "denied")
    misspelt = pay(parameters=taking(Amount=NUMBER, to={}), absent_facts=["amount"])
    assert "nearest argument is `Amount`" in bank.put(publisher, misspelt).json()["detail"]


@pytest.mark.parametrize(
    ("schema", "expected"),
    [
        (NUMBER | {"default": 5}, "allowed"),
        (NUMBER | {"default": 500}, "held"),
        ({"allOf": [NUMBER | {"default": 99_999}]}, "denied"),
        ({"anyOf": [{"default": 5}, {"default": 6}]}, "held"),
        ({"default": None}, "allowed"),
    ],
)
def test_the_rules_see_the_default_of_an_argument_that_is_left_out(cast, publisher, agent, schema, expected):
    bank.publish(cast.editor)
    bank.put(publisher, pay(parameters=taking(amount=schema)))
    reply = bank.call(agent).json()
    assert (reply["status"], status(agent, amount=1)) == (expected, "allowed")
    assert expected != "allowed" or reply["call"]["args"] == {}


def test_the_rules_see_the_default_of_a_field(cast, publisher, agent):
    bank.publish(cast.editor, "order", type="list<tLine>", reads="sum(order.price)", types=[LINE])
    line = taking(price=NUMBER | {"default": 600}, note={"default": "none"})
    bank.put(publisher, pay(parameters=taking(order={"type": "array", "items": line})))
    assert [status(agent, order=each) for each in ([{"price": 1}], [{}], [{}, {}])] == ["allowed", "held", "denied"]


def test_the_pages_refuse_an_unfed_fact(browse, cast, publisher):
    bank.publish(cast.editor, "Amount")
    bank.put(publisher, pay(risk="high"))
    pages, choice = browse(cast.publisher), {"risk": "rules:limits", "revision": 1}
    for url, form in [("tools/pay/", {"name": "pay", "parameters": json.dumps(AMOUNT)}), ("", {"tool": "pay"})]:
        assert "feeds the fact <code>Amount</code>" in pages.post(f"{bank.URL}/{url}", choice | form).text
    assert Tool.objects.get().risk == "high"


def test_an_import_that_renames_the_argument_allows_nothing(cast, publisher, agent):
    bank.publish(cast.editor)
    bank.put(publisher, pay())
    publisher.post(f"{bank.URL}/import", json=[{"name": "pay", "inputSchema": taking(Amount=NUMBER)}])
    assert status(agent, Amount=99_999) == "held"


def test_publishing_rolling_back_and_a_schedule_refuse_an_unfed_fact(api, cast, publisher):
    bank.publish(cast.editor, "Amount")
    ruleset = bank.publish(cast.editor)
    drafts.save_draft(ruleset, bank.limits("AMOUNT"), actor=cast.editor)
    scheduled = submissions.schedule(ruleset, timezone.now() + timedelta(days=1), actor=cast.editor)
    bank.put(publisher, pay())

    refused = api(cast.editor).post("/rulesets/limits/publish", json={})
    assert refused.status_code == 422
    assert "tool `pay` feeds the fact `AMOUNT`. Its nearest argument is `amount`" in refused.json()["detail"]
    with pytest.raises(Invalid, match="the fact `Amount`"):
        publishing.roll_back(ruleset, 1, actor=cast.editor)
    Submission.objects.update(publish_at=timezone.now())
    submissions.publish_due(scheduled.pk)
    scheduled.refresh_from_db()
    assert (scheduled.status, "the fact `AMOUNT`" in scheduled.comment) == ("failed", True)


def test_a_stored_tool_with_an_unfed_fact_has_every_call_held(api, browse, cast, publisher, agent):
    bank.publish(cast.editor, "Amount", holds=[Hold(when="Amount > 500", approvals=2)], default="600")
    bank.put(publisher, pay(risk="high"))
    Tool.objects.update(risk="rules", ruleset="limits")
    held = [bank.call(agent, amount=each).json() for each in (5, 99_999)]
    seen = api(cast.approver1).get(f"/approvals/{held[0]['approval']['id']}").json()
    assert ("the fact `Amount`" in " ".join(seen["reasons"]), seen["approvals_needed"]) == (True, 2)
    assert "Lacks a fact" in browse(cast.author).get(f"{bank.URL}/").text
    assert publisher.put(bank.URL, content=publisher.get(bank.URL).content).status_code == 200


@pytest.mark.parametrize("args", [{"Amount": 99_999}, {"amount": 5, "AMOUNT": 99_999}, {"amount_": 99_999}])
def test_an_open_schema_lets_no_lookalike_past_the_rules(cast, publisher, agent, args):
    bank.publish(cast.editor)
    bank.put(publisher, pay(parameters=AMOUNT | {"additionalProperties": True}))
    assert (status(agent, **args), status(agent, amount=5, note="x")) == ("held", "allowed")


@pytest.mark.parametrize(("fact", "argument"), [("coût", DECOMPOSED), (DECOMPOSED, "coût"), (DECOMPOSED, DECOMPOSED)])
def test_a_name_is_the_same_in_either_unicode_form(cast, publisher, agent, fact, argument):
    bank.publish(cast.editor, fact)
    assert bank.put(publisher, pay(parameters=taking(**{argument: NUMBER}) | {"additionalProperties": True})).is_success
    assert [status(agent, **{argument: each}) for each in (5, 99_999)] == ["allowed", "denied"]
    assert status(agent, **{"coût": 5, DECOMPOSED: 99_999}) == "held"


def test_the_rules_read_text_in_one_form_and_the_call_keeps_its_own(cast, publisher, agent):
    to = Fact(id="to", name="to", type="string")
    bank.publish(cast.editor, more=[to], holds=[Hold(when='to = "Québec"')])
    bank.put(publisher, pay())
    assert status(agent, amount=5, to=unicodedata.normalize("NFD", "Québec")) == "held"
    assert bank.call(agent, amount=5, to=DECOMPOSED).json()["call"]["args"]["to"] == DECOMPOSED
