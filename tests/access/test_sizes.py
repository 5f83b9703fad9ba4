"""A body that is over a limit is refused before it is decoded or checked item by item, and in few words."""

import json

import pytest

from access.api.requests import MAX_FAULTS
from access.rest.serializers import StrictSerializer
from dmn import jsontext
from tests.toolbox import shop


@pytest.fixture
def client(api, cast, payments):
    shop.put(api(cast.editor))
    return api(cast.editor)


def counting(monkeypatch, owner, name):
    calls, real = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args: calls.append(None) or real(*args))
    return calls


@pytest.mark.parametrize(
    ("route", "body", "pointer"),
    [
        ("POST /decisions/payments/batch", {"items": [{}] * 1001}, "/items"),
        ("POST /decisions/payments/batch", [{}] * 1001, ""),
        ("POST /decisions/payments/batch", dict.fromkeys(map(str, range(1000))), ""),
        ("PUT /rulesets/payments/draft/holds", [{}] * 1001, ""),
        ("PUT /rulesets/payments/draft/guarantees", [{}] * 1001, ""),
        ("PUT /toolsets/shop", {"tools": [{}] * 2001}, "/tools"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_too_long_a_list_is_never_decoded(client, monkeypatch, route, body, pointer, encoding):
    decoded = counting(monkeypatch, jsontext, "read")
    response = client.request(
        *route.split(), content=json.dumps(body).encode(encoding), headers={"Idempotency-Key": "k"}
    )
    assert (response.status_code, [each["pointer"] for each in response.json()["errors"]]) == (422, [pointer])
    assert decoded == []


def test_a_batch_of_the_greatest_size_is_answered(client):
    assert len(client.post("/decisions/payments/batch", json={"items": [{}] * 1000}).json()["items"]) == 1000


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("PUT /rulesets/payments/draft/holds", [{}] * 1000),
        ("POST /toolsets/shop/report", {"requests": [{}] * 2000}),
        ("POST /toolsets/shop/report", {"requests": [{"request": "a", "tool": None}] * 2001}),
        ("POST /rulesets/payments/publish", dict.fromkeys(map(str, range(5000)), 1)),
    ],
)
def test_checking_stops_at_the_faults_that_are_listed(client, monkeypatch, route, body):
    checked = counting(monkeypatch, StrictSerializer, "_read")
    response = client.request(*route.split(), json=body)
    assert response.status_code == 422
    assert 0 < len(response.json()["errors"]) <= MAX_FAULTS
    assert len(checked) <= MAX_FAULTS + 1
