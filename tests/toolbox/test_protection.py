"""Where a tool's rule set requires two people, so does every way of loosening the tool."""

import json
import random

import pytest

from audit.models import Entry
from audit.verification import Broken, verify
from decisions.actions import four_eyes
from decisions.models import RuleSet
from dmn.document import Fact, Hold
from tests.toolbox import bank
from tests.toolbox.bank import LOOK, NUMBER, URL, pay, put, status, taking
from toolbox.guard import arguments
from toolbox.guard.call_parser import Denial
from toolbox.models import PendingChange, Protection, Tool
from toolbox.toolsets.changes import subschema

LOW = pay(risk="low")


@pytest.fixture
def first(api, cast):
    """A publisher's client, with `pay` under a rule set that requires two people."""
    to = Fact(id="to", name="to", type="string", optional=True)
    ruleset = bank.publish(cast.editor, more=[to], holds=[Hold(when='to = "abroad"', approvals=2)])
    four_eyes.set_two_people(ruleset, True, actor=cast.editor)
    bank.publish(cast.editor, slug="lax")
    client = api(cast.publisher)
    assert put(client, LOOK, pay()).status_code == 201
    return client


@pytest.fixture
def second(api, cast):
    return api(cast.editor2)


@pytest.fixture
def agent(api, cast):
    return api(cast.agent)


def change_url(response):
    assert response.status_code == 202, response.text
    return f"{URL}/changes/{response.json()['change']['id']}"


@pytest.mark.parametrize(
    ("tools", "reason"),
    [
        ([LOOK, LOW], "becomes low risk"),
        ([pay(ruleset="lax")], "goes to the rule set `lax`"),
        ([pay(parameters=taking(amount=NUMBER, to={"type": "string"}))], "may take arguments"),
        ([pay(parameters=pay()["parameters"] | {"additionalProperties": True})], "may take arguments"),
        ([pay(parameters=taking(amount=NUMBER | {"maximum": 5}), absent_facts=["to"])], "goes without `to`"),
        ([pay(risk="high", parameters=taking(to={"type": "string"}))], "stops feeding a fact"),
        ([pay(parameters=taking(amount=NUMBER | {"maximum": 5, "default": 1}, to={"type": "string"}))], "may take"),
        ([pay(name="send")], "may take the place of `pay`"),
        ([{"name": "send", "risk": "low"}], "may take the place of `pay`"),
        ([pay(), pay(name="PAY", risk="low")], "may take the place of `pay`"),
    ],
)
def test_a_loosening_counts_only_once_a_second_publisher_approves(first, second, tools, reason):
    before = first.get(URL).json()
    asked = put(first, *tools)
    url = change_url(asked)
    assert reason in asked.json()["message"]
    assert change_url(put(first, *tools)) == url
    assert first.post(f"{url}/approve").status_code == 403
    assert first.get(URL).json() == before | {"pending": [asked.json()["change"]]}

    after = second.post(f"{url}/approve").json()
    assert [tool | wanted for tool, wanted in zip(after["tools"], tools, strict=True)] == after["tools"]
    assert (after["pending"], second.post(f"{url}/approve").status_code) == ([], 404)


def test_the_same_change_by_a_second_publisher_is_approval_and_all_is_logged(first, second, agent):
    assert (put(first, LOW).status_code, status(agent, amount=99_999)) == (202, "denied")
    assert (put(second, LOW).status_code, status(agent, amount=99_999)) == (200, "allowed")
    entries = Entry.objects.filter(subject="toolset:bank").order_by("id")[1:]
    assert [(each.action, each.actor) for each in entries] == [
        ("toolset.change_asked", "publisher"),
        ("toolset.change_approved", "editor2"),
        ("toolset.changed", "editor2"),
    ]
    assert entries[2].after["asked_by"] == "publisher"
    assert [put(first, each).status_code for each in (pay(risk="high"), LOW)] == [200, 200]


@pytest.mark.parametrize(
    "tamper",
    [
        lambda: Tool.objects.update(risk="low"),
        lambda: Protection.objects.all().delete(),
        lambda: PendingChange.objects.update(after={}),
    ],
)
def test_the_audit_finds_a_change_that_no_action_made(first, tamper):
    put(first, LOOK, pay(risk="high"))
    put(first, LOOK, LOW)
    verify()
    tamper()
    with pytest.raises(Broken):
        verify()


@pytest.mark.parametrize(
    "tools",
    [
        [LOOK, pay(risk="high")],
        [LOOK],
        [pay(parameters=taking(amount={"type": "integer", "maximum": 50}, to={"type": "string", "enum": ["x"]}))],
        [pay(description="Pays.", examples=["Pay her"])],
        [pay(), LOOK | {"parameters": taking(x={})}, {"name": "other", "risk": "low"}],
    ],
)
def test_one_publisher_tightens_and_changes_other_tools(first, tools):
    assert put(first, *tools).status_code == 200


@pytest.mark.parametrize("last", [LOW, pay(ruleset="lax"), pay(name="send", risk="low"), pay(name="send", risk="high")])
@pytest.mark.parametrize("step", ["high", "remove", "delete", "rename"])
def test_two_steps_do_no_more_than_one(first, agent, step, last):
    match step:
        case "high" | "remove":
            assert put(first, LOOK, *[pay(risk="high")] * (step == "high")).status_code == 200
        case "delete":
            assert first.delete(URL).status_code == 200
        case "rename":
            assert first.post(f"{URL}/rename", json={"slug": "old"}).status_code == 200
            assert put(first, LOOK, last, url="/toolsets/old").status_code == 202
    assert put(first, LOOK, last).status_code == 202
    assert status(agent, last["name"], amount=99_999) == "denied"
    verify()


def test_a_removed_tool_comes_back_as_it_was_without_a_second_publisher(first):
    assert [put(first, *tools).status_code for tools in ([], [pay()], [LOW])] == [200, 200, 202]


def test_another_toolset_cannot_take_the_name_and_a_renamed_one_forgets_nothing(first):
    put(first, LOOK)
    first.post(f"{URL}/rename", json={"slug": "old"})
    assert put(first, LOOK, LOW, url="/toolsets/old").status_code == 202
    put(first, LOW, url="/toolsets/other")
    assert first.post("/toolsets/other/rename", json={"slug": "bank"}).json()["code"] == "two_people"
    assert first.post("/toolsets/old/rename", json={"slug": "bank"}).status_code == 200


def test_a_toolset_cannot_bring_other_rules_to_a_protected_name(cast, first):
    four_eyes.set_two_people(RuleSet.objects.get(slug="lax"), True, actor=cast.editor)
    for tool in (pay(ruleset="lax"), pay(risk="high")):
        assert put(first, tool, url="/toolsets/other").is_success
    first.delete(URL)
    assert first.post("/toolsets/other/rename", json={"slug": "bank"}).json()["code"] == "two_people"


def test_high_risk_lifts_no_denial_and_no_hold_of_the_rules(api, cast, first, agent):
    put(first, pay(risk="high"))
    assert [status(agent, amount=each, to="home") for each in (5, 99_999)] == ["held", "denied"]
    approval = bank.call(agent, amount=5, to="abroad").json()["approval"]["id"]
    assert api(cast.approver1).get(f"/approvals/{approval}").json()["approvals_needed"] == 2
    assert put(first, pay()).status_code == 202


@pytest.mark.parametrize("tool", [pay(), pay(risk="high")])
def test_retiring_the_rule_set_lifts_no_denial(first, agent, tool):
    put(first, tool)
    assert first.post("/rulesets/limits/retire").is_success
    assert [status(agent, amount=each, to="home") for each in (5, 99_999)] == ["held", "denied"]
    assert put(first, tool | {"parameters": taking(amount=NUMBER | {"maximum": 10**6})}).status_code == 202


def test_an_import_that_widens_waits(first, second, agent):
    wider = pay()["parameters"]["properties"] | {"fee": NUMBER}
    url = change_url(first.post(f"{URL}/import", json=[{"name": "pay", "inputSchema": taking(**wider)}]))
    assert status(agent, amount=5, to="home", fee=1) == "denied"
    second.post(f"{url}/approve")
    assert (status(agent, amount=5, to="home", fee=1), put(first, LOOK, LOW).status_code) == ("held", 202)


def test_a_change_is_rejected_withdrawn_or_overtaken(first, second):
    for end in (
        lambda url: second.post(f"{url}/reject"),
        lambda url: first.post(f"{url}/reject"),
        lambda _: put(second, LOOK, pay(description="Pays.")),
    ):
        url = change_url(put(first, LOOK, LOW))
        assert end(url).json()["pending"] == []
        assert second.post(f"{url}/approve").status_code == 404
    closed = Entry.objects.filter(action__startswith="toolset.change_").exclude(action__endswith="asked").order_by("id")
    assert [each.action.rpartition("_")[2] for each in closed] == ["rejected", "withdrawn", "dropped"]


def test_approving_keeps_what_changed_elsewhere_meanwhile(first, second):
    url = change_url(put(first, LOOK, LOW))
    put(second, pay(), {"name": "new"})
    tools = second.post(f"{url}/approve").json()["tools"]
    assert [(tool["name"], tool["risk"]) for tool in tools] == [("pay", "low"), ("new", "high")]


def test_the_first_must_still_be_a_publisher(cast, first, second):
    url = change_url(put(first, LOW))
    cast.publisher.is_active = False
    cast.publisher.save()
    assert (second.post(f"{url}/approve").status_code, put(second, LOW).status_code) == (409, 202)


def test_once_one_person_may_publish_one_may_loosen(cast, first):
    put(first, pay(risk="high"))
    ruleset = RuleSet.objects.get(slug="limits")
    for actor in (cast.editor, cast.editor2):
        four_eyes.set_two_people(ruleset, False, actor=actor)
    assert put(first, LOW).status_code == 200


@pytest.mark.parametrize(
    ("url", "form"),
    [
        ("/", {"tool": ["look", "pay"], "risk": "low"}),
        ("/tools/pay/", {"name": "send", "risk": "low", "parameters": json.dumps(pay()["parameters"])}),
    ],
)
def test_the_second_publisher_approves_on_a_page(browse, cast, first, agent, url, form):
    asked = browse(cast.publisher).post(URL + url, form | {"revision": 1}, follow=True)
    assert ("Withdraw" in asked.text, ">Approve<" in asked.text) == (True, False)
    page, pages = PendingChange.objects.get().get_absolute_url(), browse(cast.editor2)
    assert page in pages.get(f"{URL}/").text
    assert "<bdi>low</bdi></ins>" in pages.get(page).text
    for person in (cast.publisher, cast.author):
        assert browse(person).post(page, {"answer": "approve"}).status_code == 403
    pages.post(page, {"answer": "approve"})
    assert status(agent, form.get("name", "pay"), amount=99_999) == "allowed"


def passes(schema, args):
    try:
        arguments.read(schema, args)
    except Denial:
        return False
    return True


def test_a_schema_that_is_called_narrower_lets_nothing_new_pass():
    chance = random.Random(3)

    def schema(depth):
        return dict(keyword(depth) for _ in range(chance.randint(0, 3)))

    def keyword(depth):
        plain = [
            ("type", chance.choice(["number", "integer", "object", ["object", "number"]])),
            (chance.choice(["minimum", "maximum", "maxProperties"]), chance.randint(0, 2)),
            ("required", chance.sample("ab", chance.randint(0, 2))),
            ("additionalProperties", chance.random() < 0.5),
        ]
        if not depth or chance.random() < 0.5:
            return chance.choice(plain)
        name = chance.choice(["properties"] * 5 + ["allOf", "anyOf", "oneOf", "not"])
        if name == "properties":
            return name, {each: schema(depth - 1) for each in chance.sample("ab", chance.randint(0, 2))}
        return name, schema(depth - 1) if name == "not" else [schema(depth - 1), schema(depth - 1)]

    def mutated(old):
        if isinstance(old, list):
            return [mutated(each) for each in old]
        if not isinstance(old, dict):
            return old
        new = {key: mutated(each) for key, each in old.items() if chance.random() < 0.85}
        return new | dict([keyword(0)]) if chance.random() < 0.3 and not old.keys() & {"a", "b"} and old else new

    inner = [0, 1, 2, 3, "x", {}, {"a": 0}, {"b": 3}, {"a": 1, "b": 1}, {"c": 1}, {"a": {"c": 1}}, {"a": {"a": 3}}]
    narrower = 0
    for _ in range(500):
        old = schema(2)
        old, new = taking(x=old), taking(x=mutated(old))
        if new != old and subschema.is_subschema(new, old):
            narrower += 1
            assert not [each for each in inner if passes(new, {"x": each}) and not passes(old, {"x": each})], (old, new)
    assert narrower > 20
