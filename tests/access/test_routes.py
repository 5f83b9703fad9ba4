"""Every route, as every role. A new route fails here until it is listed."""

import re

import pytest
from django.urls import URLResolver, get_resolver

from access.roles import Role
from rulewright.asgi import router
from tests import rules
from tests.optimizer import jobs

READ = "author publisher auditor"
CALL = "agent author publisher approver"
PEOPLE = "author publisher approver support auditor admin"
API = {
    "GET /rulesets": READ,
    "DELETE /rulesets/{slug}": "author",
    "POST /rulesets/{slug}/rename": "author",
    "GET /rulesets/{slug}/draft": READ,
    "PUT /rulesets/{slug}/draft": "author",
    "POST /rulesets/{slug}/draft/preview": "author",
    "PUT /rulesets/{slug}/draft/holds": "author",
    "PUT /rulesets/{slug}/draft/guarantees": "author",
    "POST /rulesets/{slug}/publish": "publisher",
    "POST /rulesets/{slug}/rollback": "publisher",
    "POST /rulesets/{slug}/retire": "publisher",
    "PUT /rulesets/{slug}/two-people": "author publisher",
    "GET /rulesets/{slug}/submissions": READ,
    "POST /rulesets/{slug}/submissions": "author publisher",
    "GET /rulesets/{slug}/submissions/{id}": READ,
    "POST /rulesets/{slug}/submissions/{id}/publish": "publisher",
    "POST /rulesets/{slug}/submissions/{id}/send-back": "publisher",
    "POST /rulesets/{slug}/submissions/{id}/withdraw": "author publisher",
    "GET /rulesets/{slug}/versions": READ,
    "GET /rulesets/{slug}/versions/{number}": READ,
    "GET /rulesets/{slug}/comparison": READ,
    "POST /decisions/{slug}": CALL,
    "POST /decisions/{slug}/batch": CALL,
    "POST /decisions/{slug}/missing": CALL,
    "GET /rulesets/{slug}/draft/findings": READ,
    "GET /rulesets/{slug}/impact": READ,
    "POST /rulesets/{slug}/draft/replay": "author publisher",
    "GET /rulesets/{slug}/replays/{id}": "author publisher",
    "GET /records": f"{CALL} support auditor",
    "GET /records/{id}": f"{CALL} support auditor",
    "GET /records/{id}/explanation": f"{CALL} support auditor",
    "POST /records/{id}/review": f"{CALL} support",
    "POST /records/{id}/erase": "admin",
    "POST /erasures": "admin",
    "GET /approvals": f"{CALL} support auditor",
    "GET /approvals/{id}": f"{CALL} support auditor",
    "POST /approvals/{id}/approve": "approver",
    "POST /approvals/{id}/reject": "approver",
    "POST /approvals/{id}/amend": "approver",
    "POST /approvals/{id}/redeem": CALL,
    "POST /approvals/{id}/cancel": f"{CALL} support",
    "POST /optimize/{kind}": CALL,
    "POST /optimize/{kind}/check": CALL,
    "GET /jobs": f"{CALL} auditor",
    "GET /jobs/{id}": f"{CALL} auditor",
    "POST /jobs/{id}/cancel": CALL,
    "POST /tools/collect_job": CALL,
    "GET /toolsets": READ,
    "GET /toolsets/{slug}": READ,
    "PUT /toolsets/{slug}": "publisher",
    "DELETE /toolsets/{slug}": "publisher",
    "POST /toolsets/{slug}/rename": "publisher",
    "POST /toolsets/{slug}/changes/{id}/approve": "publisher",
    "POST /toolsets/{slug}/changes/{id}/reject": "publisher",
    "POST /toolsets/{slug}/import": "publisher",
    "POST /toolsets/{slug}/guard": CALL,
    "POST /toolsets/{slug}/select": CALL,
    "POST /toolsets/decisions/select": CALL,
    "POST /toolsets/{slug}/corrections": "publisher",
    "POST /toolsets/{slug}/report": "author publisher",
    "POST /tools/collect_approval": CALL,
    "POST /tools/ask_human": CALL,
    "POST /tools/missing_facts": CALL,
    "POST /tools/describe_ruleset": CALL,
    "POST /tools/decide": CALL,
    "POST /tools/{name}/call": CALL,
    "GET /tools": f"agent {PEOPLE}",
    "GET /openapi.json": f"agent {PEOPLE}",
    "GET /tools/openapi.json": f"agent {PEOPLE}",
}
PAGES = {
    "/": PEOPLE,
    "/account/": PEOPLE,
    "/tokens/": PEOPLE,
    "/docs/": PEOPLE,
    "/audit/": "auditor",
    "/audit/export": "auditor",
    "/audit/1/": "auditor",
    "/approvals/": "approver auditor",
    "/approvals/all/": "approver auditor",
    "/approvals/{approval}/": "approver auditor",
    "/approvals/{approval}/amend/": "approver",
    "/records/": f"{READ} support",
    "/records/export": READ,
    "/rulesets/payments/calls/": READ,
    "/rulesets/payments/editor/fired": READ,
    "/records/{record}/": f"{READ} support",
    "/records/{record}/why-not": READ,
    "/rulesets/payments/editor/findings": READ,
    "/rulesets/payments/replay/digest": "author publisher",
    "/records/{record}/explanation/": f"{READ} support",
    "/records/{decided}/review/": "author publisher support",
    "/rulesets/": READ,
    "/new-ruleset/": "author",
    "/rulesets/payments/": READ,
    "/rulesets/payments/files/": READ,
    "/rulesets/payments/settings/": "author",
    "/rulesets/payments/connect/": READ,
    "/rulesets/payments/files/draft": READ,
    "/rulesets/payments/publish/": "author publisher",
    "/rulesets/payments/versions/1/rollback/": "publisher",
    "/rulesets/payments/versions/compare/": READ,
    "/rulesets/payments/versions/": READ,
    "/rulesets/payments/versions/1/file": READ,
    "/erase/": "admin",
    "/notifications/": "admin",
    "/notifications/new/": "admin",
    "/notifications/mail/": "admin",
    "/jobs/": f"{READ} approver",
    "/jobs/new/": "author publisher approver",
    "/toolsets/": READ,
    "/verdicts/": f"{READ} support",
    "/new-toolset/": "publisher",
    "/toolsets/decisions/selection/learned/": READ,
    "/toolsets/decisions/selection/report/": "author publisher",
    "/selection/": "admin",
    "/sign-ons/": "admin",
    "/admin/": "admin",
    "/admin/access/account/": "admin",
}


def django_routes(patterns, prefix="/"):
    for each in patterns:
        if isinstance(each, URLResolver):
            yield from django_routes(each.url_patterns, prefix + str(each.pattern))
        else:
            yield prefix + str(each.pattern), each.callback


@pytest.fixture
def held(api, cast, payments):
    body = api(cast.agent).post("/decisions/payments", json={"amount": 200}).json()
    decided = api(cast.agent).post("/decisions/payments", json={"amount": -1}).json()
    return {"record": body["id"], "decided": decided["id"], "approval": body["approval"]["id"]}


def test_every_route_of_the_api_is_listed():
    paths = {re.sub(r":\w+}", "}", route.path) for route in router.routes}
    paths |= {re.sub(r"<\w+:(\w+)>", r"{\1}", path) for path, _ in django_routes(get_resolver().url_patterns)}
    assert {path.removeprefix("/api/v1") for path in paths if path.startswith("/api/v1")} == {
        key.split()[1] for key in API
    }


def test_every_page_checks_a_role():
    pages = [
        (path, view)
        for path, view in django_routes(get_resolver().url_patterns)
        if not re.match(r"/\^?(api|admin)/", path)
    ]
    assert {path for path, view in pages if not hasattr(view, "permission")} == {
        "/sign-in/provider",
        "/sign-in/callback",
        "/sign-in/",
        "/sign-out/",
    }


@pytest.mark.parametrize("role", [*Role.values, None])
def test_the_api_admits_the_listed_roles_and_leaks_nothing_held(api, cast, held, role):
    client = api(cast.agent if role == "agent" else role and cast.make("someone", role))
    for key, roles in API.items():
        method, path = key.split()
        url = path.format(
            kind="assignment",
            name="decide_payments",
            slug="payments",
            number=1,
            id=held["record" if "records" in path else "approval"],
        )
        response = client.request(method, url, json={"amount": 200})
        if role is None:
            assert response.status_code == 401, key
            continue
        assert response.status_code < 500, key
        assert (response.status_code == 403 and response.json()["code"] == "role_needed") == (role not in roles), key
        if role == "agent" and "openapi" not in path:
            assert rules.SECRET not in response.text, key


@pytest.mark.parametrize("role", Role.values)
def test_pages_admit_the_listed_roles(browse, cast, held, role):
    client = browse(cast.make("someone", role))
    for path, roles in PAGES.items():
        response = client.get(path.format(**held))
        admitted = response.status_code == (302 if path == "/" and role in ("approver", "support") else 200)
        assert admitted == (role in roles), (path, response.status_code)


def test_pages_send_a_visitor_to_sign_in(client, held):
    for path in PAGES:
        assert client.get(path.format(**held), follow=True).redirect_chain[-1][0].startswith("/sign-in/"), path


def test_a_signed_in_browser_is_no_caller_of_the_api(browse, cast, payments):
    assert browse(cast.editor).post("/api/v1/rulesets/payments/publish").status_code == 401


@pytest.mark.parametrize("requester", ["agent", "editor", "approver1"])
@pytest.mark.parametrize("cancelled", [False, True])
@pytest.mark.parametrize("held_by", ["request", "rule"])
def test_a_held_job_leaks_nothing_to_its_requester(api, browse, cast, monkeypatch, requester, cancelled, held_by):
    rules.publish(jobs.staffing(jobs.DEAR if held_by == "rule" else ()), cast.editor2, "staffing")
    account, problem = getattr(cast, requester), jobs.CREW | {"hold": held_by == "request"}
    client, pages = api(account), browse(account)
    id = jobs.post(client, "assignment", problem).json()["id"]
    # The objective, the bound and the progress all start so, and names stand only in the plan.
    secret = re.compile(r"\b987,?654,?3\d\d\b|weld")

    def look_everywhere():
        ids = [id, *([approval["id"]] if (approval := client.get(f"/jobs/{id}").json()["approval"]) else [])]
        gets = [key.split()[1] for key in API if re.fullmatch(r"GET /(jobs|approvals|records)(/\{id})?", key)]
        replies = [client.get(path.format(id=each)) for path in gets for each in ids]
        replies += [client.post("/tools/collect_job", json={"job_id": id, "wait": 0})]
        replies += [client.post(f"/approvals/{ids[-1]}/redeem"), jobs.post(client, "assignment", problem)][
            : 2 - cancelled
        ]
        paths = ["/jobs/", f"/jobs/{id}/", f"/jobs/{id}/plan.csv", "/approvals/all/", f"/approvals/{ids[-1]}/"]
        for reply in [*replies, *map(pages.get, paths)]:
            assert reply.status_code < 500
            assert not secret.search(reply.text)
            assert 'class="steps' not in reply.text
        assert secret.search(api(cast.auditor).get(f"/jobs/{id}").text)

    def meanwhile():
        look_everywhere()
        assert not cancelled or not secret.search(client.post(f"/jobs/{id}/cancel").text)

    jobs.pretend(monkeypatch, jobs.plan_of([("Ana", "weld"), ("Ben", "paint")]), 987_654_321, meanwhile)
    assert client.get(f"/jobs/{id}").json()["status"] == ("cancelled" if cancelled else "feasible")
    look_everywhere()
