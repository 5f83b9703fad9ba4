"""The DRF classes that the settings name, seen through a view that uses nothing else."""

from decimal import Decimal

import pytest
from django.test import Client
from rest_framework import exceptions, serializers
from rest_framework.response import Response
from rest_framework.test import APIRequestFactory

from access.accounts.actions import issue_token
from access.authorization import Permission
from access.rest.views import ApiView
from dmn import jsontext


class EchoView(ApiView):
    required_permissions = {"POST": Permission.CALL}

    def post(self, request):
        return Response({"caller": request.user.username, "body": request.data})


@pytest.fixture
def post(cast):
    def send(view, body=b"", content_type="application/json", account=None, **headers):
        headers["Authorization"] = f"Bearer {issue_token(account or cast.agent, actor='tests')}"
        response = view.as_view()(APIRequestFactory().generic("POST", "/", body, content_type, headers=headers))
        return response.render() if isinstance(response, Response) else response

    return send


@pytest.mark.parametrize("content_type", ["application/json", "application/x-www-form-urlencoded", "text/plain"])
def test_decimals_stay_exact_whatever_the_client_calls_its_json(post, content_type):
    response = post(EchoView, b'{"amount": 0.10000000000000000001}', content_type, Accept="text/html")
    assert response["Content-Type"] == "application/json"
    assert jsontext.read(response.content) == {"caller": "agent", "body": {"amount": Decimal("0.10000000000000000001")}}


def test_a_method_with_no_permission_is_closed(post):
    class ForgetfulView(EchoView):
        required_permissions = {}

    assert post(ForgetfulView).status_code == 405


@pytest.mark.parametrize(
    ("error", "status", "code"),
    [
        (serializers.ValidationError({"items": {2: {"name": ["Too long."]}}}), 422, "bad_values"),
        (exceptions.ParseError(), 400, "bad_request"),
        (exceptions.NotFound(), 404, "not_found"),
        (KeyError("secret"), 500, "failed"),
    ],
)
def test_whatever_a_view_raises_is_a_problem(post, error, status, code):
    class FailingView(EchoView):
        def post(self, request):
            raise error

    response = post(FailingView)
    problem = jsontext.read(response.content)
    assert (response.status_code, problem["code"]) == (status, code)
    assert response["Content-Type"] == "application/problem+json"
    assert b"secret" not in response.content
    assert problem.get("errors") == ([{"pointer": "/items/2/name", "detail": "Too long."}] if status == 422 else None)


def test_a_forbidden_call_counts_against_the_rate_limit(api, cast, settings, monkeypatch):
    monkeypatch.setattr("access.api.rate_limit._paid_until", {})
    settings.RATE_LIMIT = 0.15
    client = api(cast.agent)
    assert [client.get("/rulesets").status_code for _ in range(2)] == [403, 429]


def test_a_keyed_post_keeps_its_headers(api, cast, payments):
    reply = api(cast.author).post("/rulesets/payments/rename", json={"name": "Pay"}, headers={"Idempotency-Key": "k"})
    assert reply.headers["ETag"] == f'"{reply.json()["revision"]}"'


def test_an_empty_form_does_not_remove_the_holds(api, cast, payments):
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    reply = api(cast.author).put("/rulesets/payments/draft/holds", headers=headers)
    assert (reply.status_code, reply.json()["code"]) == (400, "bad_json")


def test_the_editor_takes_a_session_with_its_csrf_token_and_no_bearer_token(cast, payments):
    client, url = Client(enforce_csrf_checks=True), "/rulesets/payments/editor/"
    bearer = {"Authorization": f"Bearer {issue_token(cast.author, actor='tests')}"}
    assert client.get(f"{url}token", headers=bearer).status_code == 302
    client.force_login(cast.author)
    csrf = {"X-CSRFToken": client.get(f"{url}token").json()["csrf"]}
    assert client.post(f"{url}draft", "{", "application/json").status_code == 403
    assert client.post(f"{url}draft", "{", "application/json", headers=csrf).json()["code"] == "bad_request"
