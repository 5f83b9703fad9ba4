"""However long the slugs and however many the rule sets, a list of tools is one that a provider takes."""

from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from access.accounts import actions
from decisions.models import RuleSet, Version
from tests import rules
from tests.toolbox.mcp_calls import ACCEPT, URL, called, listed, message
from tests.toolbox.test_providers import defined
from toolbox.selection.models import Correction
from toolbox.tools.catalogue import LEAST_LIMIT

LONG = ["refunds-for-orders-that-were-returned-after-the-deadline" + end for end in "12"]


def full_name(slug):
    return f"decide_{slug.replace('-', '_')}"


def test_a_long_slug_gets_a_name_with_room_for_a_prefix_and_answers_to_its_full_name_too(api, cast):
    short = "a" * 40
    for slug in [short, *LONG]:
        rules.publish(rules.payments(), cast.editor, slug)
    agent = api(cast.agent)
    names = list(listed(agent))
    assert names == list(defined(agent, "openai"))
    assert max(len(f"mcp__rulewright__{name}") for name in names) == 64
    assert names[0] == full_name(short)
    for slug, name in zip(LONG, names[1:], strict=False):
        assert name.startswith("decide_refunds_for_orders_that_were_")
        assert called(agent, name, amount=1)["structuredContent"]["ruleset"] == slug
        assert agent.post(f"/tools/{full_name(slug)}/call", json={"amount": 1}).json()["ruleset"] == slug


def test_stored_long_names_are_shortened_with_their_corrections(cast):
    name = rules.publish(rules.payments(), cast.editor, LONG[0]).tool
    RuleSet.objects.update(tool=full_name(LONG[0]))
    Correction.objects.create(teacher=cast.editor, request="Late", key="late", tool=full_name(LONG[0]))
    for app in ("decisions", "toolbox"):
        [path] = Path(apps.get_app_config(app).path).glob("migrations/*_shorter_tool_names.py")
        then = MigrationLoader(connection).project_state((app, path.stem)).apps
        import_module(f"{app}.migrations.{path.stem}").shorten(then, SimpleNamespace(connection=connection))
    assert (RuleSet.objects.get().tool, Correction.objects.get().tool) == (name, name)


@pytest.fixture
def crowded(agent, payments):
    """With 130 rule sets more, whose slugs sort the newest first."""
    for number in range(130, 0, -1):
        slug = f"set-{number:03}"
        made = RuleSet.objects.create(slug=slug, tool=full_name(slug), name=slug, edited_by=payments.edited_by)
        live = Version.objects.get(pk=payments.live_id)
        live.pk, live._state.adding, live.ruleset = None, True, made
        live.save()
        RuleSet.objects.filter(pk=made.pk).update(live=live)
    return agent


@pytest.mark.parametrize("provider", ["openai", "openai-responses"])
def test_past_128_tools_the_newest_rule_sets_share_two(crowded, provider):
    tools = defined(crowded, provider)
    sharing = tools["decide"][1]["properties"]["ruleset"]["enum"]
    assert (len(tools), sharing) == (128, [f"set-{number:03}" for number in range(1, 14)])
    assert all(
        (full_name(slug) in tools) != (slug in sharing) for slug in RuleSet.objects.values_list("slug", flat=True)
    )
    assert "`max_tools`" in crowded.get("/tools", params={"provider": provider}).json()["note"]

    described = crowded.post("/tools/describe_ruleset/call", json={"ruleset": "set-001"}).json()
    assert described["facts"] == listed(crowded)["decide_set_001"]["inputSchema"]
    facts = '{"amount": 200, "request_reference": "T-1"}'
    first, again = (crowded.post("/tools/decide/call", json={"ruleset": "set-001", "facts": facts}) for _ in range(2))
    assert (first.status_code, first.json()["ruleset"], again.json()["repeat"]) == (202, "set-001", True)


def test_every_list_takes_a_limit_of_the_callers_own(crowded):
    whole = crowded.get("/tools?provider=openai&max_tools=1000").json()
    assert (len(whole["tools"]), list(whole), len(defined(crowded, "anthropic"))) == (139, ["tools"], 139)
    assert len(crowded.get(f"/tools/openapi.json?max_tools={LEAST_LIMIT}").json()["paths"]) == LEAST_LIMIT
    over_mcp = crowded.post(f"{URL}?max_tools=40", json=message("tools/list"), headers=ACCEPT)
    assert len(over_mcp.json()["result"]["tools"]) == 40
    for bad in (LEAST_LIMIT - 1, "many", ""):
        assert crowded.get(f"/tools?provider=openai&max_tools={bad}").json()["code"] == "bad_limit"


@pytest.mark.parametrize("name", ["describe_ruleset", "decide"])
def test_the_shared_tools_reach_only_what_the_token_does(crowded, cast, name):
    token = actions.issue_token(cast.agent, actor="tests", only=["ruleset:payments"])
    crowded.headers["Authorization"] = f"Bearer {token}"
    assert crowded.post(f"/tools/{name}", json={"ruleset": "set-001"}).status_code == 404
