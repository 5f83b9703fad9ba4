"""Renaming a rule set, and deleting one that was never published."""

import pytest

import dmn
from audit.models import Entry
from audit.verification import verify
from decisions.actions import drafts, four_eyes, publishing, submissions
from decisions.models import RuleSet
from tests import rules

URL = "/rulesets/payments"


@pytest.fixture
def unpublished(cast):
    return drafts.create("payments", rules.payments(), actor=cast.author)


def test_a_new_name_lasts_and_changes_no_address(api, cast, payments):
    reply = api(cast.author).post(f"{URL}/rename", json={"name": " Payouts  <b> "})
    assert (reply.status_code, reply.json()["name"], reply.json()["slug"]) == (200, "Payouts <b>", "payments")
    api(cast.author).put(f"{URL}/draft/holds", json=[])
    ruleset = RuleSet.objects.get()
    assert (ruleset.name, dmn.decode(ruleset.draft).name, ruleset.tool) == ("Payouts <b>", ruleset.name, payments.tool)
    assert api(cast.agent).post("/decisions/payments", json={"amount": 1}).json()["version"] == 1
    entry = Entry.objects.get(action="ruleset.renamed")
    assert (entry.actor, entry.before, entry.after) == ("author", {"name": "Payments"}, {"name": "Payouts <b>"})
    verify()


def test_a_rollback_to_an_older_name_shows_that_name_at_once(api, cast, payments):
    editor = api(cast.editor)
    editor.post(f"{URL}/rename", json={"name": "Payouts"})
    assert editor.post(f"{URL}/publish", json={}).json()["version"] == 2
    editor.post(f"{URL}/rollback", json={"version": 1})
    ruleset = RuleSet.objects.get()
    assert (ruleset.name, dmn.decode(ruleset.draft).name, ruleset.has_changes) == ("Payments", "Payments", False)
    verify()


@pytest.mark.parametrize("name", ["", "  ", "x" * 201, "a\x07b", "a\x00b", "Definitions", 5])
def test_a_bad_name_is_refused_and_changes_nothing(api, cast, unpublished, name):
    reply = api(cast.author).post(f"{URL}/rename", json={"name": name})
    assert (reply.status_code, reply.json()["errors"][0]["pointer"]) == (422, "/name")
    assert RuleSet.objects.values_list("name", "revision").get() == ("Payments", 1)


def test_the_page_renames_and_deletes(browse, cast, unpublished):
    client = browse(cast.author)
    page = client.post(f"{URL}/settings/", {"name": "Pay <i>"}, follow=True).text
    assert "The rule set is called Pay &lt;i&gt;." in page
    assert "Give a name" in client.post(f"{URL}/settings/", {"name": "DRD"}).text
    assert "has changed the draft" in client.post(f"{URL}/settings/delete", {"revision": 1}).text
    page = client.post(f"{URL}/settings/delete", {"revision": 2}, follow=True).text
    assert "is deleted" in page
    assert "No rule sets yet" in page


def test_a_deleted_rule_set_frees_its_address_and_leaves_the_log_intact(api, cast, unpublished):
    submissions.withdraw(submissions.submit(unpublished, actor=cast.author), actor=cast.author)
    author = api(cast.author)
    assert author.delete(URL, headers={"If-Match": '"7"'}).status_code == 412
    assert [author.delete(URL).status_code for _ in range(2)] == [200, 404]
    assert Entry.objects.get(action="ruleset.deleted").before["name"] == "Payments"
    verify()
    assert rules.publish(rules.payments(), cast.editor).live.number == 1
    verify()


def refusal(api, cast):
    reply = api(cast.author).delete(URL)
    assert (reply.status_code, RuleSet.objects.count()) == (409, 1)
    return reply.json()["detail"]


def test_one_that_was_published_is_never_deleted(api, browse, cast, payments):
    assert "Retire it" in refusal(api, cast)
    publishing.retire(payments, actor=cast.editor)
    assert "has been published" in refusal(api, cast)
    assert "Delete the rule set" not in browse(cast.author).get(f"{URL}/settings/").text


def test_deleting_is_no_way_round_two_people_or_a_review(api, cast, unpublished):
    submissions.submit(unpublished, actor=cast.author)
    assert "Withdraw that first" in refusal(api, cast)
    four_eyes.set_two_people(unpublished, True, actor=cast.editor)
    assert "requires two people" in refusal(api, cast)


def test_one_that_decides_a_tool_is_not_deleted(api, cast, unpublished):
    tool = {"name": "pay", "description": "Pays.", "parameters": {"type": "object"}, "ruleset": "payments"}
    assert api(cast.editor).put("/toolsets/shop", json={"tools": [tool]}).status_code == 201
    assert "the tool `pay` of the toolset `shop`" in refusal(api, cast)
