"""A limited token sees no other rule set, toolset or kind, on any route."""

import io
import re
from itertools import chain
from types import SimpleNamespace

import pytest
from django.core.management import CommandError, call_command

from access.accounts import actions
from access.models import Token
from access.roles import PEOPLE
from dmn import jsontext
from optimizer.kinds import KINDS
from optimizer.models import Job
from tests import rules
from tests.access.test_routes import API
from tests.toolbox.mcp_calls import called, listed

ONLY = ["ruleset:payments", "toolset:shop", "kind:assignment"]
TOOLS = {"tools": [{"name": "wire"}]}
PROBLEM = {"resources": ["a"], "tasks": ["t"], "costs": [[1]]}
ABSENT_ID = "00000000-0000-7000-8000-000000000000"


def limited(api, account, only=ONLY):
    client = api()
    client.headers["Authorization"] = f"Bearer {actions.issue_token(account, actor='tests', only=only)}"
    return client


def things(client, ruleset, toolset, kind):
    """The ids of one of everything that belongs to these, by the first part of their routes."""
    held = client.post(f"/decisions/{ruleset}", json={"amount": 200}).json()
    decided = client.post(f"/decisions/{ruleset}", json={"amount": 5}).json()
    review = client.post(f"/records/{decided['id']}/review", json={"observations": "Wrong"}).json()
    verdict = client.post(f"/toolsets/{toolset}/guard", json={"call": {"tool": "wire", "args": {}}}).json()
    job = client.post(f"/optimize/{kind}", content=jsontext.write(KINDS[kind].example() | {"hold": True})).json()
    client.post(f"/jobs/{job['id']}/cancel")
    approvals = [each["approval"]["id"] for each in (held, review, verdict)]
    approvals += [str(id) for id in Job.objects.filter(pk=job["id"]).values_list("approval", flat=True) if id]
    return {"records": [held["id"], decided["id"], verdict["id"]], "approvals": approvals, "jobs": [job["id"]]}


@pytest.fixture(params=["agent", "person"])
def world(request, api, cast, payments):
    """One account, which has used everything with an unlimited token, and now calls with a limited one."""
    rules.publish(rules.payments(), cast.editor, "hidden")
    for slug in ("shop", "hidden"):
        api(cast.editor).put(f"/toolsets/{slug}", json=TOOLS)
    account = cast.agent if request.param == "agent" else cast.make("someone", *(role.value for role in PEOPLE))
    free = api(account)
    own, hidden = things(free, "payments", "shop", "assignment"), things(free, "hidden", "hidden", "routing")
    return SimpleNamespace(client=limited(api, account), own=own, hidden=hidden)


def test_every_route_answers_as_if_the_others_were_absent(world):
    def answer(method, path, **names):
        response = world.client.request(method, path.format(number=1, **names), json={})
        return response.status_code, re.sub("|".join(names.values()), "", response.text)

    for key in API:
        method, path = key.split()
        if "{" not in path:
            continue
        for id in world.hidden.get(path.split("/")[1], [ABSENT_ID]):
            hidden = answer(method, path, slug="hidden", kind="routing", name="decide_hidden", id=id)
            absent = answer(method, path, slug="absent", kind="absent", name="decide_absent", id=ABSENT_ID)
            # The order of the nearest names depends on the name that was asked for.
            assert sorted(hidden[1]) == sorted(absent[1]), key
            assert hidden[0] == absent[0], key
            assert hidden[0] in (403, 404) or path.endswith("/amend"), key


def test_no_list_or_document_names_the_others(world):
    queries = {"/tools": "?provider=openai"}
    paths = [key.split()[1] for key in API if key.startswith("GET") and "{" not in key]
    text = "".join(world.client.get(path + queries.get(path, "")).text for path in paths) + str(listed(world.client))
    for secret in ["/hidden", '"hidden"', "_hidden", "optimize_routing", *chain(*world.hidden.values())]:
        assert secret not in text
    for shown in ["decide_payments", "optimize_assignment", *(ids[0] for ids in world.own.values())]:
        assert shown in text


def test_its_own_things_are_still_there(world):
    for sort, ids in world.own.items():
        assert {world.client.get(f"/{sort}/{id}").status_code for id in ids} == {200}
    assert world.client.post("/decisions/payments", json={"amount": 1}).status_code == 200
    asked = world.client.post("/tools/ask_human", json={"reason": "Which?"}).json()
    assert world.client.get(f"/approvals/{asked['approval']['id']}").status_code == 200


def test_a_name_in_a_body_or_a_query_is_absent_too(world):
    client = world.client
    codes = [
        called(client, name, **arguments)["structuredContent"]["code"]
        for name, arguments in [
            ("decide_hidden", {"amount": 1}),
            ("optimize_routing", {}),
            ("missing_facts", {"ruleset": "hidden"}),
            ("optimize_assignment", PROBLEM | {"ruleset": "hidden"}),
            ("collect_approval", {"approval_id": world.hidden["approvals"][0], "wait": 0}),
            ("collect_job", {"job_id": world.hidden["jobs"][0], "wait": 0}),
        ]
    ]
    assert codes == ["no_tool", "no_tool", "no_ruleset", "no_ruleset", "no_approval", "no_job"]
    assert client.get("/records?ruleset=hidden").text == client.get("/records?ruleset=absent").text
    tools = [{"tools": [{"name": "wire", "ruleset": slug}]} for slug in ("hidden", "absent")]
    assert len({client.put("/toolsets/shop", json=each).status_code for each in tools}) == 1


def test_an_approver_cannot_touch_what_lies_outside(api, cast, agent):
    url = f"/approvals/{agent.post('/decisions/payments', json={'amount': 200}).json()['approval']['id']}"
    outside = limited(api, cast.approver1, ["toolset:shop"])
    assert outside.post(f"{url}/amend", json={"changes": {"amount": 150}}).status_code == 404
    assert outside.post(f"{url}/approve").status_code == 404
    assert limited(api, cast.approver1).post(f"{url}/approve").status_code == 200


def test_a_limit_to_one_sort_leaves_none_of_the_others(api, cast, payments):
    assert list(listed(limited(api, cast.agent, ["toolset:shop"]))) == ["collect_approval", "ask_human"]


def test_the_command_limits_a_token(api, payments):
    out, err = io.StringIO(), io.StringIO()
    words = ["bot", "--role", "agent", "--ruleset", "payments", "--kind", "asignment"]
    call_command("token", *words, stdout=out, stderr=err)
    token = Token.objects.get(digest=Token.digest_of(out.getvalue().strip()))
    assert token.only == ["ruleset:payments", "kind:asignment"]
    assert "no kind of problem asignment" in err.getvalue()
    with pytest.raises(CommandError, match="cannot name a rule set"):
        call_command("token", "bot", "--ruleset", "")


def test_the_page_limits_a_token(browse, cast, payments):
    page = browse(cast.editor).post("/tokens/", {"account": cast.editor.pk, "ruleset": "payments", "kind": "routing"})
    assert "Only rule set payments, kind of problem routing" in page.text
    assert Token.objects.get().only == ["ruleset:payments", "kind:routing"]
