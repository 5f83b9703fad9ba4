"""The editor sends changes and fetches changes, not documents."""

import json
import random
import subprocess
import sys
import threading

import msgspec
import pytest
from deno import find_deno_bin

import dmn
from access.api.threads import giving_way
from audit.models import Entry
from decisions.actions import drafts, lifecycle
from decisions.editor import deltas
from decisions.models import DraftChange, RuleSet
from dmn.document import Hold
from tests.data import ROOT

URL = "/rulesets/payments/editor/draft"


@pytest.fixture
def author(browse, cast, payments):
    return browse(cast.author)


def stamp():
    ruleset = RuleSet.objects.get()
    return {"revision": ruleset.revision, "digest": ruleset.draft_digest}


def draft():
    return dmn.decode(RuleSet.objects.get().draft)


def described(text):
    return {"fields": {"description": {"set": text}}}


def save(client, change, id="first", start=None):
    return client.post(URL, (start or stamp()) | {"id": id, "change": change}, content_type="application/json")


def test_a_change_to_one_cell_saves_that_cell_and_is_logged(author):
    expected = draft()
    table = expected.decisions[0].logic
    table.rules[1].reason = "Paid in full"
    rules = {"items": [[0, 1], {"at": 1, "fields": {"reason": {"set": "Paid in full"}}}, [2, len(table.rules)]]}
    change = {"fields": {"decisions": {"items": [{"at": 0, "fields": {"logic": {"fields": {"rules": rules}}}}]}}}
    assert save(author, change).json() == stamp()
    assert draft() == expected
    assert list(Entry.objects.filter(action="draft.saved").latest("id").after["changes"].values()) == ["Paid in full"]


def test_the_editors_keys_are_no_part_of_the_draft(author):
    save(author, {"fields": {"holds": {"items": [{"set": {"key": "k1", "when": "true"}}]}}})
    assert draft().holds == [Hold(when="true")]


def test_another_editor_gets_the_changes_in_order(author):
    start = stamp()
    assert author.get(URL, start).json() == start
    for text in ("one", "two"):
        save(author, described(text), text)
    news = stamp() | {"changes": [described("one"), described("two")]}
    assert author.get(URL, start).json() == news
    assert save(author, described("late"), "late", start).json() == news
    assert draft().description == "two"


def test_a_repeated_save_gets_its_first_reply_whatever_was_saved_since(author):
    start = stamp()
    first = save(author, described("one")).json()
    save(author, described("two"), "second")
    assert save(author, described("one"), start=start).json() == first
    assert draft().description == "two"


@pytest.mark.parametrize("cause", ["upload", "large", "old", "other content"])
def test_where_changes_are_missing_the_whole_draft_comes(author, cast, payments, monkeypatch, cause):
    monkeypatch.setattr(drafts, "CHANGES_KEPT", 1 if cause == "old" else 10)
    start = stamp() | ({"digest": "0" * 64} if cause == "other content" else {})
    if cause == "upload":
        drafts.change_draft(payments, actor=cast.author, description="uploaded")
    else:
        save(author, described("x" * (drafts.LARGEST_CHANGE_KEPT if cause == "large" else 1)))
    save(author, described("last"), "last")
    assert author.get(URL, start).json() == stamp() | {"document": json.loads(RuleSet.objects.get().draft)}
    assert DraftChange.objects.count() <= drafts.CHANGES_KEPT


def test_a_change_to_other_content_of_the_same_revision_is_not_applied(author):
    before = stamp()
    assert "document" in save(author, described("astray"), start=before | {"digest": "0" * 64}).json()
    assert stamp() == before


@pytest.mark.parametrize(
    "change",
    [
        {},
        [],
        {"set": 1},
        {"items": []},
        {"set": {}, "fields": {}},
        {"fields": {"nonsense": {"set": 1}}},
        {"fields": {"holds": {"set": 1}}},
        {"fields": {"facts": {"fields": {}}}},
        {"fields": {"facts": {"items": [[0, 99]]}}},
        {"fields": {"facts": {"items": [[-1, 1]]}}},
        {"fields": {"facts": {"items": [{"at": -1, "fields": {}}]}}},
        {"fields": {"facts": {"items": [[0, 1], [0, 1]]}}},
        described("\ud800"),
    ],
)
def test_a_change_that_does_not_fit_is_refused_with_its_cause(author, change):
    before = stamp()
    response = save(author, change)
    assert (response.status_code, bool(response.json()["detail"]), stamp()) == (422, True, before)


def test_an_editor_on_a_deleted_rule_set_does_not_reach_the_next_at_its_address(browse, cast):
    old = drafts.create("fees", drafts.starter("Fees"), actor=cast.author)
    lifecycle.delete(old, actor=cast.author)
    drafts.create("fees", drafts.starter("Fees"), actor=cast.author)
    body = stamp() | {"id": "late", "change": described("astray")}
    response = browse(cast.author).post(
        "/rulesets/fees/editor/draft", body, content_type="application/json", headers={"X-Ruleset-Id": old.pk}
    )
    assert (response.status_code, draft().description) == (404, "")


def random_value(pick, depth=3):
    match pick.randrange(4 if depth else 1):
        case 0:
            return pick.choice([None, True, 0, 1, "", "a", "é"])
        case 1:
            return [random_value(pick, depth - 1) for _ in range(pick.randrange(5))]
        case 2:
            return [{"id": pick.choice("abcde"), "v": random_value(pick, depth - 1)} for _ in range(pick.randrange(5))]
    return {name: random_value(pick, depth - 1) for name in pick.sample(["a", "set", "constructor", "__proto__"], 2)}


def test_the_server_and_the_editor_make_the_same_of_each_delta_that_the_editor_writes():
    pick = random.Random(1)
    pairs = [[[random_value(pick), 0], [random_value(pick), 1]] for _ in range(3000)]
    script = """
        import { apply, diff } from "./sync/delta.ts";
        const pairs = await new Response(Deno.stdin.readable).json();
        console.log(JSON.stringify(pairs.map(([old, fresh]) => [diff(old, fresh), apply(old, diff(old, fresh))])));
    """
    command = [find_deno_bin(), "eval", "--frozen", script]
    done = subprocess.run(command, cwd=ROOT / "frontend", input=json.dumps(pairs), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for (old, fresh), (delta, applied) in zip(pairs, json.loads(done.stdout), strict=True):
        assert applied == deltas.apply(old, msgspec.convert(delta, deltas.Delta)) == fresh


def test_threads_switch_more_often_only_while_some_check_runs():
    usual = sys.getswitchinterval()
    with giving_way():
        other = threading.Thread(target=giving_way()(lambda: None))
        other.start()
        other.join()
        assert sys.getswitchinterval() < usual
    assert sys.getswitchinterval() == pytest.approx(usual)
