"""Every route, page, admin page and MCP request passes through `authorize`, and gives it its resource.

The tests make `authorize` refuse, and expect that refusal in the reply. So it is not enough for a view to call it.
"""

import re
from pathlib import Path
from uuid import uuid4

import pytest
from django.http import HttpResponse
from django.urls import URLResolver, get_resolver, path
from django.utils.regex_helper import normalize

from access.accounts.actions import issue_token
from access.authorization import Permission, checks, holders_of
from access.authorization.scopes import Scopes
from access.models import Account, Token
from access.pages.decorators import requires
from access.refusals import Forbidden, NotFound
from access.roles import PEOPLE
from approvals.models import Approval
from decisions.models import Record, RuleSet
from optimizer.models import Job
from rulewright.asgi import router
from tests.optimizer import jobs
from tests.toolbox import mcp_calls
from toolbox.models import Toolset, Verdict

# `/api/` answers 404 for whatever is no route.
PUBLIC = {"/sign-in/", "/sign-in/provider", "/sign-in/callback", "/sign-out/", "/healthz", "/readyz", "/api/"}
NAMES_A_RESOURCE = re.compile(r"\{(slug|kind)}|/(records|approvals|jobs|verdicts)/\{id}")
HOST = "http://localhost"
REFUSED = "Refused by the test."

urlpatterns = [
    path("careful/<slug:slug>/", requires(Permission.READ_RULES, RuleSet.objects.find)(lambda *_: HttpResponse())),
    path("no-resource/<slug:slug>/", requires(Permission.READ_RULES)(lambda request, slug: HttpResponse())),
    path("no-check/", lambda request: HttpResponse()),
]


def django_paths(patterns, prefix="/"):
    for each in patterns:
        whole = prefix + re.sub(r"%\((\w+)\)s", r"{\1}", normalize(each.pattern.regex.pattern)[0][0])
        yield from django_paths(each.url_patterns, whole) if isinstance(each, URLResolver) else [whole]


@pytest.fixture
def rows(api, cast, payments):
    """One of each resource, made by somebody who has every role of a person."""
    client = api(cast.make("everything", *PEOPLE))
    client.post("/decisions/payments", json={"amount": 200})
    client.put("/toolsets/bank", json={"tools": [{"name": "pay", "description": "Pay.", "risk": "low"}]})
    client.post("/toolsets/bank/guard", json={"call": {"tool": "pay", "args": {}}})
    jobs.post(client, "assignment", {"resources": ["Ana"], "tasks": ["weld"], "costs": [[1]]})
    models = {"records": Record, "approvals": Approval, "jobs": Job, "verdicts": Verdict}
    return {name: model.objects.get() for name, model in models.items()}


@pytest.fixture
def refusals(monkeypatch):
    """`refusals(step)` makes `authorize` refuse in one of its two steps, and gives a list of the times that it did."""

    def start(step):
        def refuse(*arguments):
            made.append(arguments)
            raise Forbidden("refused", REFUSED)

        made = []
        # Other modules have imported these two by name, so only `authorize` sees the change.
        for name, function in steps.items():
            monkeypatch.setattr(checks, name, refuse if name == step else function)
        return made

    steps = {name: getattr(checks, name) for name in ("is_allowed", "require_visible")}
    return start


@pytest.fixture
def unguarded(api, browse, cast, rows, refusals):
    """`unguarded(paths)` gives those that answer some method although `authorize` refuses."""
    client, browser = api(cast.everything), browse(cast.everything)

    def url_of(template):
        row = next((row for name, row in rows.items() if f"/{name}/{{id}}" in template), None)
        is_uuid = re.search(r"(submissions|changes|replays|deliveries)/\{id}", template)
        values = {
            "slug": "bank" if "/toolsets/" in template else "payments",
            "id": row.pk if row else uuid4() if is_uuid else 1,
            "kind": "assignment",
            "app_label": "access",
        }
        return re.sub(r"\{(\w+)}", lambda found: str(values.get(found[1], 1)), template)

    def is_guarded(template):
        url, answers = url_of(template), set()
        body = {"changes": {"amount": 1}} if url.endswith("/amend") else None
        is_api = url.startswith(("/api/", "/mcp", "/metrics"))
        for method in ("GET", "POST", "PUT", "DELETE") if is_api else ("GET", "POST"):
            made = refusals("require_visible" if NAMES_A_RESOURCE.search(template) else "is_allowed")
            reply = client.request(method, HOST + url, json=body) if is_api else browser.generic(method, url)
            # Django's admin sends whom it refuses to its own sign-in page.
            is_refused = REFUSED in reply.text or reply.headers.get("Location", "").startswith("/admin/")
            answers.add("refused" if made and is_refused else reply.status_code)
        return answers - {405} == {"refused"}

    return lambda templates: {each for each in templates if not is_guarded(each)}


def test_every_route_and_page_is_refused_when_authorize_refuses(unguarded):
    paths = {*django_paths(get_resolver().url_patterns), *(route.path_format for route in router.routes)}
    assert paths > PUBLIC | {"/admin/access/account/", "/api/v1/decisions/{slug}", "/mcp"}
    assert not (found := unguarded(paths - PUBLIC)), "\n".join(sorted(found))


def test_a_view_that_forgets_the_check_or_its_resource_is_caught(unguarded, settings):
    settings.ROOT_URLCONF = __name__
    # The frame of the page that shows a refusal links to the real pages.
    settings.TEMPLATES = [{**settings.TEMPLATES[0], "APP_DIRS": False, "OPTIONS": {"loaders": [_BARE_PAGE]}}]
    assert unguarded(django_paths(urlpatterns)) == {"/no-resource/{slug}/", "/no-check/"}


_BARE_PAGE = ("django.template.loaders.locmem.Loader", {"refused.html": "{{ detail }}"})


@pytest.mark.parametrize("method", ["initialize", "ping", "tools/list", "tools/call"])
def test_every_mcp_request_is_refused_when_authorize_refuses(agent, refusals, method):
    refusals("is_allowed")
    message = mcp_calls.message(method, name="decide_payments", arguments={"amount": 1})
    assert REFUSED in agent.post(mcp_calls.URL, json=message, headers=mcp_calls.ACCEPT).text


def test_a_tool_gives_authorize_its_rule_set(agent, refusals):
    made = refusals("require_visible")
    assert mcp_calls.called(agent, "decide_payments", amount=1)["structuredContent"]["detail"] == REFUSED
    assert agent.post("/tools/decide_payments/call", json={"amount": 1}).json()["detail"] == REFUSED
    assert [resource.resource_name for _, resource in made] == [("ruleset", "payments")] * 2


def test_what_lies_outside_a_scope_is_found_like_what_does_not_exist(cast, rows):
    keys = {RuleSet: "payments", Toolset: "bank"} | {type(row): row.pk for row in rows.values()}
    found = {model: model.objects.find(cast.everything, key) for model, key in keys.items()}
    cast.everything.scopes = Scopes({"ruleset:other"})
    for model, key in keys.items():
        assert not model.objects.visible_to(cast.everything).exists()
        assert not checks.is_allowed(cast.everything, Permission.USE_API, found[model])
        with pytest.raises(NotFound) as hidden:
            model.objects.find(cast.everything, key)
        assert hidden.value.code == f"no_{model._meta.model_name}"


def test_tokens_are_visible_to_their_account_its_owner_and_administrators(cast):
    issue_token(cast.make("bot", "agent", owner=cast.author), actor="tests")
    people = [cast.bot, cast.author, cast.admin, cast.auditor]
    assert [Token.objects.visible_to(each).count() for each in people] == [1, 1, 1, 0]


def test_the_holders_of_a_permission_are_active_and_have_one_of_its_roles(cast):
    holders = {cast.author, cast.publisher}
    cast.make("former", "author", is_active=False), cast.auditor
    assert set(holders_of(Permission.SUBMIT_RULES, Account.objects.all())) == holders


def test_permissions_of_the_same_roles_stay_apart():
    assert Permission.ERASE.roles == Permission.MANAGE_SETTINGS.roles == ("admin",)
    assert Permission.ERASE is not Permission.MANAGE_SETTINGS


def test_only_access_reads_roles_and_scopes():
    root = Path(__file__).parents[2]
    apps = ["approvals", "audit", "decisions", "optimizer", "rights", "rulewright", "templates", "toolbox"]
    files = [each for app in apps for each in (root / app).rglob("*") if each.suffix in (".py", ".html")]
    reads = re.compile(r"\b(?![pP]ermission)\w+\.(roles|scopes|is_agent)\b(?! import)|\bRole\.")
    assert {each.relative_to(root).as_posix() for each in files if reads.search(each.read_text())} == {
        # None of these allows anything. They make accounts, show them, or choose what comes first.
        "rulewright/demo.py",
        "rulewright/views.py",
        "templates/access/account.html",
        "templates/access/tokens.html",
        "toolbox/api_docs/views.py",
    }
