"""What the API page offers to send is accepted."""

import re
from uuid import uuid4

import pytest
from django.db import transaction
from jsonschema import validate

import dmn
from access.roles import PEOPLE
from decisions.actions import drafts
from decisions.models import RuleSet
from dmn.document import Decision, Fact, Input, Output, Rule, Table
from optimizer.kinds import KINDS
from tests import rules
from tests.data import ROOT
from tests.toolbox import shop
from tests.toolbox.test_tool_keys import parcels
from toolbox.api_docs.examples import _BODIES
from toolbox.selection import local

FACTS = [
    ("date", '> @"2030-01-01"'),
    ("date and time", ""),
    ("time", ""),
    ("years and months duration", ""),
    ("days and time duration", '< @"PT1H"'),
    ("number", "(100..200), > 500"),
    ("number", "< -5"),
    ("string", 'not("none")'),
    ("list", ""),
    ("context", ""),
    ("boolean", ""),
]


def examples(document):
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            if content := operation.get("requestBody", {}).get("content", {}).get("application/json"):
                yield method, path, operation, content


def test_every_operations_example_is_accepted(api, cast, agent, payments, monkeypatch, tmp_path):
    # With no model, selection answers 503 once it has read the request.
    monkeypatch.setattr(local, "selector_cache", lambda: local.SelectorCache(tmp_path, tmp_path / "note"))
    client = api(cast.make("someone", *PEOPLE))
    shop.put(client)
    rules.publish(rules.payments(limit=900), cast.editor)
    drafts.save_draft(RuleSet.objects.get(slug="payments"), rules.payments(limit=800), actor=cast.editor)
    ids = {
        "records": agent.post("/decisions/payments", json={"amount": 2000}).json()["id"],
        "approvals": agent.post("/decisions/payments", json={"amount": 200}).json()["approval"]["id"],
        "rulesets": api(cast.editor).post("/rulesets/payments/submissions").json()["id"],
    }
    document = client.get("/openapi.json").json()
    assert _BODIES.keys() < {operation["operationId"] for _, _, operation, _ in examples(document)}
    refused = {}
    for method, path, operation, content in examples(document):
        validate(content["example"], content["schema"] | {"components": document["components"]})
        place = path.split("/")[3]
        names = {"slug": "shop" if place == "toolsets" else "payments", "id": ids.get(place, uuid4())}
        names |= {each["name"]: each["example"] for each in operation.get("parameters", []) if "example" in each}
        url = re.sub(r"{(\w+)}", lambda found, names=names: str(names[found[1]]), path.removeprefix("/api/v1"))
        with transaction.atomic():
            response = client.request(method, url, json=content["example"])
            transaction.set_rollback(True)
        if response.status_code in (400, 415, 422, 500):
            refused[operation["operationId"]] = response.json()["detail"]
    assert refused == {}


@pytest.mark.parametrize("name", ["refund", "parking-permit", "lab-equipment", "parcels", "narrow"])
def test_a_rule_sets_example_has_every_fact_and_is_decided(api, cast, name):
    if name == "narrow":
        facts = [Fact(id=f"f{n}", name=f"f{n}", type=kind, allowed=allowed) for n, (kind, allowed) in enumerate(FACTS)]
        rule = Rule(id="local", when=['> @"2020-01-01T00:00:00"'], then=[f"[{', '.join(each.name for each in facts)}]"])
        table = Table(id="t", inputs=[Input(id="in", expression="f1")], outputs=[Output(id="out")], rules=[rule])
        decision = Decision(id="all", name="All", logic=table)
        definitions = dmn.Definitions(facts=facts, decisions=[decision])
    else:
        definitions = parcels() if name == "parcels" else dmn.load(ROOT / "examples" / f"{name}.dmn").definitions
    rules.publish(definitions, cast.editor, name)
    agent = api(cast.agent)
    path = f"/decisions/{name}"
    [content] = [each[3] for each in examples(agent.get("/openapi.json").json()) if each[1].endswith(path)]
    assert content["example"].keys() == content["schema"]["properties"].keys()
    response = agent.post(path, json=content["example"])
    assert response.is_success, response.text


@pytest.mark.parametrize("kind", KINDS)
def test_the_example_of_a_check_has_a_valid_plan(agent, kind):
    path = f"/optimize/{kind}/check"
    [content] = [each[3] for each in examples(agent.get("/openapi.json").json()) if each[1].endswith(path)]
    assert agent.post(path, json=content["example"]).json()["valid"] is True
