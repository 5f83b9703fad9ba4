from decimal import Decimal

import pytest
from django.db import OperationalError

from decisions import recording
from decisions.models import Record
from dmn import jsontext
from tests import rules

URL = "/decisions/payments"


def test_it_answers_with_result_rules_and_a_record(agent, cast):
    response = agent.post(URL, json={"amount": 40})
    record = Record.objects.get()
    assert response.status_code == 200
    assert response.json() == {
        "id": str(record.id),
        "status": "decided",
        "result": {"verdict": "zebra", "pay": 40},
        "rules": [{"id": "pays", "reason": "Within the zebra limit", "decision": "payment"}],
        "ruleset": "payments",
        "version": 1,
        "automated": True,
    }
    assert (record.caller, record.facts["amount"], record.facts["Sales Channel"]) == (cast.agent, 40, "web")


@pytest.mark.parametrize("number", ["0.1", "0.000001", "12.345678901234567890123456789"])
def test_decimals_stay_exact_in_the_reply_and_the_record(agent, number):
    answer = jsontext.restore(agent.post(URL, content=f'{{"amount": {number}}}').content)
    record = jsontext.restore(agent.get(f"/records/{answer['id']}").content)
    assert answer["result"]["pay"] == record["result"]["pay"] == record["facts"]["amount"] == Decimal(number)


def test_no_match_is_an_answer(agent):
    body = agent.post(URL, json={"amount": -1}).json()
    assert (body["status"], body["result"], body["rules"]) == ("no_match", None, [])


def test_an_evaluation_error_names_the_cell_and_is_recorded(agent):
    response = agent.post(URL, json={"amount": 13})
    body = response.json()
    assert (response.status_code, body["code"]) == (422, "evaluation_failed")
    assert body["errors"][0]["place"].items() >= {"rule": "broken", "column": "pay"}.items()
    assert Record.objects.get(pk=body["id"]).status == "error"


@pytest.mark.parametrize("key", ["sales_channel", "Sales Channel"])
def test_a_fact_is_taken_by_its_key_or_its_name(agent, key):
    assert agent.post(URL, json={"amount": 1, key: "shop"}).status_code == 200
    assert Record.objects.get().facts["Sales Channel"] == "shop"


def test_all_bad_facts_are_named_at_once(agent):
    response = agent.post(URL, json={"amonut": 5, "sales_channel": "phone", "remark": 3})
    errors = {error["pointer"]: error["detail"] for error in response.json()["errors"]}
    assert (response.status_code, response.headers["content-type"]) == (422, "application/problem+json")
    assert set(errors) == {"/amount", "/amonut", "/sales_channel", "/remark"}
    assert "`amount`" in errors["/amonut"]
    assert "shop" in errors["/sales_channel"]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"", 400, "empty"),
        (b'{"amount": 5,}', 400, "line 1"),
        (b"\xff\xfe", 400, "UTF-8"),
        (b"[1]", 422, "object"),
        (b"null", 422, "object"),
        (b'{"amount": NaN}', 422, "NaN"),
        (b'{"amount": -Infinity}', 422, "Infinity"),
        (b'{"amount": 1, "amount": 2}', 422, "twice"),
        (b'{"amount": "5"}', 422, "number"),
        (b'{"amount": true}', 422, "number"),
        (b'{"amount": null}', 422, "amount"),
        (b'{"amount": 1e999999}', 422, "amount"),
        (b'{"amount": 1e99999999999999999999}', 422, "too large"),
        pytest.param(b'{"amount": ' + b"9" * 5000 + b"}", 422, "too large", id="long number"),
        (b'{"amount": 1, "remark": "\\u0000"}', 422, "NUL"),
        (b'{"amount": 1, "\\ud800": 1}', 422, "surrogate"),
        pytest.param(b"[" * 100_000, 422, "nested", id="deep"),
        pytest.param(b'{"remark": "' + b"x" * 1_100_000 + b'"}', 413, "at most", id="large"),
    ],
)
def test_a_bad_body_gets_a_problem_that_names_the_cause(agent, body, status, cause):
    response = agent.post(URL, content=body)
    assert (response.status_code, response.headers["content-type"]) == (status, "application/problem+json")
    assert cause in response.json()["detail"]
    assert not Record.objects.exists()


@pytest.mark.parametrize(
    ("method", "url", "status"),
    [
        ("POST", "/decisions/nothing", 404),
        ("POST", "/decisions/a%00b", 404),
        ("POST", f"{URL}/", 404),
        ("GET", URL, 405),
        ("GET", f"{URL}/batch", 405),
        ("POST", f"{URL}?referense=1", 422),
        ("POST", f"{URL}?reference={'x' * 300}", 422),
        ("GET", "/records/1", 404),
    ],
)
def test_a_wrong_address_gets_a_problem(agent, method, url, status):
    response = agent.request(method, url, json={"amount": 1})
    assert (response.status_code, response.json()["status"]) == (status, status)


def test_a_publish_counts_from_the_next_call(agent, cast):
    assert agent.post(URL, json={"amount": 60}).json()["result"]["pay"] == 60
    rules.publish(rules.payments(limit=50), cast.editor)
    body = agent.post(URL, json={"amount": 60}).json()
    assert (body["version"], body["result"]["verdict"]) == (2, "refuse")


def test_there_is_no_answer_without_a_record(agent, monkeypatch):
    def full(*_, **__):
        raise OperationalError("database or disk is full")

    monkeypatch.setattr(recording, "insert", full)
    response = agent.post(URL, json={"amount": 1})
    assert (response.status_code, response.headers["Retry-After"]) == (503, "2")
    assert rules.SECRET not in response.text


def test_a_batch_answers_each_item_by_itself(agent):
    items = [{"amount": 1}, {"amount": 200}, {"amount": 200}, {"amount": "x"}, {"amount": 13}, 7, None]
    answers = agent.post(f"{URL}/batch", json={"items": items}).json()["items"]
    assert [answer["status"] for answer in answers] == ["decided", "held", "held", 422, 422, 422, 422]
    assert answers[1]["approval"]["id"] != answers[2]["approval"]["id"]
    assert Record.objects.count() == 4


def test_a_batch_has_a_limit(agent):
    response = agent.post(f"{URL}/batch", json={"items": [{"amount": 1}] * 1001})
    assert (response.status_code, response.json()["errors"][0]["pointer"]) == (422, "/items")


def test_an_agent_sees_only_its_own_records(agent, api, cast):
    url = f"/records/{agent.post(URL, json={'amount': 1}).json()['id']}"
    assert [api(who).get(url).status_code for who in (cast.agent, cast.agent2, cast.auditor)] == [200, 404, 200]
