from functools import partial
from unittest.mock import Mock

import pytest
from django.db import OperationalError
from django.utils import timezone

from access.api.idempotency import Idempotency
from access.models import IdempotencyRecord
from approvals.models import Approval
from decisions.actions import drafts
from decisions.models import Record
from tests import rules

KEY = {"Idempotency-Key": "one"}
ROUTES = [
    ("/decisions/payments", {"amount": 1}, {"amount": 2}),
    ("/decisions/payments/batch", {"items": [{"amount": 1}]}, {"items": []}),
    ("/rulesets/payments/publish", {"note": "a"}, {"note": "b"}),
]

pytestmark = pytest.mark.usefixtures("payments")


@pytest.mark.parametrize(("url", "body", "other"), ROUTES)
def test_a_repeat_gets_the_first_reply_and_another_body_is_refused(api, cast, payments, url, body, other):
    drafts.save_draft(payments, rules.payments(500), actor=cast.author)
    client = api(cast.editor)
    first, second = (client.post(url, json=body, headers=KEY) for _ in range(2))
    assert first.is_success
    assert (second.status_code, second.content) == (first.status_code, first.content)
    assert client.post(url, json=other, headers=KEY).status_code == 422
    assert api(cast.editor2).post(url, json=body, headers=KEY).content != first.content


@pytest.mark.parametrize(("url", "body", "other"), ROUTES)
def test_a_concurrent_repeat_is_refused_until_its_claim_lapses(api, cast, url, body, other):
    client = api(cast.editor)
    Idempotency(cast.editor, f"/api/v1{url}", "one", {}, client.build_request("POST", url, json=body).content).begin()
    assert client.post(url, json=body, headers=KEY).json()["code"] == "key_in_use"
    IdempotencyRecord.objects.update(expires_at=timezone.now())
    assert client.post(url, json=body, headers=KEY).is_success


def test_a_repeat_makes_no_second_record_even_after_a_publish(api, cast):
    agent = api(cast.agent)
    agent.post("/decisions/payments", json={"amount": 60}, headers=KEY)
    rules.publish(rules.payments(limit=50), cast.editor)
    assert agent.post("/decisions/payments", json={"amount": 60}, headers=KEY).json()["version"] == 1
    assert Record.objects.count() == 1


def test_only_the_redeeming_key_gets_the_outcome_again(api, cast):
    agent = api(cast.agent)
    url = f"/approvals/{agent.post('/decisions/payments', json={'amount': 200}).json()['approval']['id']}"
    assert agent.post(f"{url}/redeem", headers=KEY).status_code == 202
    api(cast.approver1).post(f"{url}/approve")
    statuses = [agent.post(f"{url}/redeem?wait={wait}", headers=KEY).status_code for wait in (0, 1)]
    assert [*statuses, agent.post(f"{url}/redeem", headers={"Idempotency-Key": "two"}).status_code] == [200, 200, 409]


@pytest.mark.parametrize("step", ["amend", "review"])
def test_a_slow_write_is_undone_if_its_reply_cannot_be_kept(api, cast, monkeypatch, step):
    agent, approver = api(cast.agent), api(cast.approver1)
    held, decided = (agent.post("/decisions/payments", json={"amount": amount}).json() for amount in (200, 1))
    send = {
        "amend": partial(
            approver.post, f"/approvals/{held['approval']['id']}/amend", json={"changes": {"amount": 150}}
        ),
        "review": partial(agent.post, f"/records/{decided['id']}/review", json={"observations": "Too little"}),
    }[step]
    with monkeypatch.context() as patch:
        patch.setattr(Idempotency, "finish", Mock(side_effect=OperationalError("The database is gone.")))
        assert send(headers=KEY).status_code == 503
    assert list(Approval.objects.values_list("revision", flat=True)) == [1]
    first, again = send(headers=KEY), send(headers=KEY)
    assert first.is_success
    assert (again.content, again.headers["Idempotent-Replayed"]) == (first.content, "true")
    assert (first.headers["Content-Type"], first.headers["Cache-Control"]) == ("application/json", "no-store")
