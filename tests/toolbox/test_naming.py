"""Renaming and deleting toolsets, and renaming tools."""

import json

import pytest
from django.core.management import call_command

from access.accounts import actions
from approvals.models import Approval
from audit import sealing
from audit.models import Entry
from tests.toolbox import bank
from tests.toolbox.bank import LOOK, URL, call, pay, put
from toolbox.selection import actions as selection
from toolbox.selection.sources import Source

PAY, NEW = pay(risk="high"), "/toolsets/money"


@pytest.fixture
def publisher(api, cast):
    client = api(cast.publisher)
    put(client, LOOK, PAY)
    return client


@pytest.fixture
def agent(api, cast):
    """Its token is limited to the toolset."""
    client = api()
    client.headers["Authorization"] = f"Bearer {actions.issue_token(cast.agent, actor='tests', only=['toolset:bank'])}"
    return client


def test_a_renamed_toolset_keeps_its_calls_approvals_and_tokens(api, browse, cast, publisher, agent):
    held, other = call(agent, amount=900, reference="T-1").json(), call(agent, amount=7).json()
    approval, approver = f"/approvals/{held['approval']['id']}", api(cast.approver1)
    sealing.seal_all()
    browse(cast.publisher).post(f"{URL}/settings/", {"slug": "money"})
    assert (publisher.get(URL).status_code, len(publisher.get(NEW).json()["tools"])) == (404, 2)
    assert call(agent, url=NEW, amount=900, reference="T-1").json()["approval"] == held["approval"]
    assert call(agent, url=NEW, amount=7).json()["approval"] == other["approval"]

    put(publisher, LOOK)
    assert call(agent, "look").status_code == 404
    assert approver.post(f"{approval}/amend", json={"changes": {"amount": 300}}).status_code == 200
    approver.post(f"{approval}/approve")
    assert agent.post(f"{approval}/redeem").json()["call"]["args"] == {"amount": 300}
    assert agent.get(f"/records/{held['id']}").json()["toolset"] == "money"
    assert {each.subject for each in Entry.objects.filter(action="toolset.renamed")} == {
        "toolset:bank",
        "toolset:money",
    }
    call_command("audit", "verify")


@pytest.mark.parametrize(("slug", "code"), [("other", "slug_taken"), ("decisions", "bad_slug"), ("A b", "bad_slug")])
def test_a_new_name_must_be_free_and_valid(publisher, slug, code):
    put(publisher, url="/toolsets/other")
    assert publisher.post(f"{URL}/rename", json={"slug": slug}).json()["code"] == code


def test_a_deleted_toolset_hands_out_nothing_and_keeps_its_verdicts(api, browse, cast, publisher, agent, payments):
    waiting, approved = (call(agent, amount=each).json() for each in (1, 2))
    api(cast.approver1).post(f"/approvals/{approved['approval']['id']}/approve")
    sealing.seal_all()
    pages = browse(cast.publisher)
    assert "2 held calls" in pages.get(f"{URL}/settings/").text
    pages.post(f"{URL}/delete")
    assert (publisher.get("/toolsets").json()["items"], call(agent, "look").status_code) == ([], 404)
    assert agent.post("/decisions/payments", json={"amount": 1}).status_code == 404
    for each in (waiting, approved):
        assert agent.post(f"/approvals/{each['approval']['id']}/redeem").json()["code"] == "cancelled"
    assert "bank (deleted)" in pages.get("/verdicts/").text
    assert "bank (deleted)" in pages.get(f"/verdicts/{waiting['id']}/").text
    assert browse(cast.approver1).get(Approval.objects.first().get_absolute_url()).status_code == 200

    assert put(publisher, PAY).status_code == 201
    assert call(agent, amount=1).json()["repeat"] is False
    call_command("audit", "verify")


@pytest.mark.parametrize("way", ["page", "api"])
def test_a_renamed_tool_keeps_what_the_selector_learned(browse, cast, publisher, way):
    selection.teach(Source.find(cast.publisher, "bank"), "Wire her the rent", "pay", actor=cast.publisher)
    if way == "page":
        form = {"name": "send", "risk": "high", "parameters": json.dumps(bank.taking(x={})), "revision": 1}
        browse(cast.publisher).post(f"{URL}/tools/pay/", form)
    else:
        put(publisher, LOOK, PAY | {"name": "send"})
    options = Source.find(cast.publisher, "bank").menu.options
    assert {each.name: each.learned for each in options} == {"look": [], "send": ["Wire her the rent"]}
