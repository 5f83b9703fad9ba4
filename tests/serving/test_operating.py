import io
import json
import logging
from datetime import timedelta

import httpx
import pytest
from django.core.management import call_command
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from access.models import Token
from decisions import recording
from decisions.models import Record
from rulewright.operating.logs import RedactingFilter
from tests.approvals.calls import URL, ask, held, together
from tests.server import PASSWORD, Server

ROOT = "http://localhost"


def samples(text):
    families = text_string_to_metric_families(text)
    return {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}


def test_health_and_readiness_need_no_account_and_no_known_host(api):
    assert [api().get(f"http://pod/{path}").status_code for path in ("healthz", "readyz", "metrics")] == [200, 200, 401]


def test_metrics_tell_calls_and_what_waits(agent, api, cast):
    ask(agent)
    agent.post(f"{URL}/batch", json={"items": []})
    found = samples(api(cast.auditor).get(f"{ROOT}/metrics").text)
    assert found["rulewright_request_seconds_count", "/api/v1/decisions/{slug}", "202"] >= 1
    assert found["rulewright_request_seconds_count", "/api/v1/decisions/{slug}/batch", "200"] >= 1
    assert (found["rulewright_approvals_waiting", "default"], found["rulewright_jobs_queued",]) == (1, 0)
    assert agent.get(f"{ROOT}/metrics").status_code == 403


@pytest.mark.parametrize(("sent", "kept"), [("trace-1", True), ("a b<", False)])
def test_every_reply_has_a_request_id(api, sent, kept):
    assert (api().get("/rulesets", headers={"X-Request-ID": sent}).headers["X-Request-ID"] == sent) == kept


def test_a_failure_is_logged_without_the_fact_that_it_quotes(agent, monkeypatch):
    def fail(records):
        raise ValueError(records[0].facts["remark"])

    handler = logging.StreamHandler(io.StringIO())
    handler.addFilter(RedactingFilter())
    monkeypatch.setattr(logging.root, "handlers", [handler])
    monkeypatch.setattr(recording, "insert", fail)
    response = agent.post(URL, json={"amount": 1, "remark": "diabetes"})
    assert (response.status_code, "ValueError" in handler.stream.getvalue()) == (500, True)
    assert "diabetes" not in handler.stream.getvalue() + response.text


def test_the_home_page_shows_what_needs_attention(agent, browse, cast):
    client = browse(cast.make("boss", "admin", "approver", "publisher"))
    assert "Nothing is waiting" in client.get("/").text
    ask(agent)
    agent.post(URL, json={"amount": 13})
    Record.objects.update(at=timezone.now() - timedelta(minutes=10))
    call_command("token", "agent", "--days", "3")
    assert Token.objects.latest("id").expires_at > timezone.now() + timedelta(days=2)
    page = client.get("/").text
    for text in ("1 request waits", "1 recent call ended in an error", "worker and the sweep", "expires within a week"):
        assert text in page


@pytest.mark.slow
def test_metrics_cover_all_web_processes(server, slug):
    held(server, slug)

    def count():
        text = server.api("auditor").get(f"{server.url}/metrics").text
        return samples(text).get(("rulewright_request_seconds_count", "/api/v1/decisions/{slug}", "422"), 0)

    before, agent = count(), server.api("agent")
    together(40, lambda: agent.post(f"/decisions/{slug}", json={}))
    assert count() == before + 40


@pytest.mark.slow
def test_behind_a_tls_proxy_with_json_logs(tmp_path):
    site = "https://rules.example.com"
    with Server(tmp_path, "--demo", RULEWRIGHT_URL=site, RULEWRIGHT_LOG="json") as server:
        assert "no issues" in server.run("check", "--deploy", "--fail-level", "WARNING").stdout
        proxied = {"Host": "rules.example.com", "X-Forwarded-Proto": "https", "X-Request-ID": "trace-1"}
        with httpx.Client(base_url=server.url, headers=proxied, trust_env=False) as proxy:
            assert (
                proxy.get("/sign-in/", headers={"X-Forwarded-Proto": "http"}).headers["Location"] == f"{site}/sign-in/"
            )
            page = proxy.get("/sign-in/")
            assert "max-age" in page.headers["Strict-Transport-Security"]
            csrf = page.cookies["csrftoken"]
            form = {"username": "author", "password": server.password("author"), "csrfmiddlewaretoken": csrf}
            signed_in = proxy.post("/sign-in/", data=form, headers={"Origin": site, "Cookie": f"csrftoken={csrf}"})
            assert (signed_in.status_code, "Secure" in signed_in.headers["Set-Cookie"]) == (302, True)
        facts = {"safety_training": True, "hazard_level": "high", "hours": 2, "role": "faculty"}
        answer = server.api("agent").post("/decisions/lab-equipment?reference=ticket-77", json=facts).json()
        assert answer["approval"]["url"].startswith(f"{site}/approvals/")
    lines = [json.loads(line) for line in server.output.splitlines() if line.startswith("{")]
    assert any(line.items() >= {"request_id": "trace-1", "route": "/sign-in/", "status": 302}.items() for line in lines)
    assert not any(secret in server.output for secret in (PASSWORD, server.tokens["agent"], "ticket-77", "faculty"))
