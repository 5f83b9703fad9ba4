"""Every route of the API takes the query parameters that the OpenAPI document lists, each once, and no others."""

import re
from uuid import uuid4

import pytest

from access.roles import PEOPLE
from rulewright.asgi import router
from tests.access.test_routes import API


@pytest.fixture
def client(api, cast, payments):
    return api(cast.make("someone", *PEOPLE))


def filled(path):
    names = {"kind": "assignment", "name": "decide_payments", "slug": "payments", "number": 1, "id": uuid4()}
    return re.sub(r"{(\w+)}", lambda match: str(names.get(match[1], "x")), path.removeprefix("/api/v1"))


def documented(client):
    for path, methods in client.get("/openapi.json").json()["paths"].items():
        for method, operation in methods.items():
            names = [each["name"] for each in operation.get("parameters", []) if each["in"] == "query"]
            yield method, filled(path), names


def test_every_route_refuses_an_unknown_parameter(client):
    for key in API:
        method, path = key.split()
        response = client.request(method, filled(path), params={"colour": "red"}, json={"amount": 1})
        assert (response.status_code, response.json()["code"]) == (422, "unknown_parameter"), key
        assert "`colour`" in response.json()["detail"], key


def test_a_route_takes_each_documented_parameter_once_and_names_it_when_misspelt(client):
    routes = list(documented(client))
    assert sum(len(names) for _, _, names in routes) > 30
    for method, path, names in routes:
        takes = client.request(method, path, params={"colour": "red"}).json()["detail"].partition("This route takes")[2]
        assert sorted(re.findall("`(.+?)`", takes)) == sorted(names), path
        for name in names:
            assert "_parameter" not in client.request(method, path, params={name: "0"}).text[:200], (path, name)
            twice = client.request(method, path, params=[(name, "0"), (name, "0")])
            assert (twice.status_code, twice.json()["code"]) == (422, "repeated_parameter"), (path, name)
            misspelt = client.request(method, path, params={name.title() + name[1:][-1:]: "0"})
            assert f"Did you mean `{name}`?" in misspelt.json()["detail"], (path, name)


def test_a_refused_parameter_does_nothing_and_spends_no_key(client):
    asked = {"json": {"amount": 200}, "headers": {"Idempotency-Key": "k"}}
    assert client.post("/decisions/payments?refrence=T1", **asked).status_code == 422
    assert client.get("/records").json()["items"] == []
    assert client.post("/decisions/payments?reference=T1", **asked).status_code == 202


def test_the_token_is_checked_before_the_query(api):
    for route in router.routes:
        if route.path.startswith("/api/v1"):
            path = filled(re.sub(r":\w+}", "}", route.path))
            assert api().request(route.app.endpoint.method, path, params={"colour": "red"}).status_code == 401, path
