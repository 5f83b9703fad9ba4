import random
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone
from msgspec.structs import replace

import dmn
from access.refusals import Refusal
from approvals.models import Queue
from audit.models import Entry
from decisions import tasks
from decisions.actions import drafts, four_eyes, publishing, submissions
from decisions.breaking_changes import breaking_changes
from decisions.compiled import signature_of
from decisions.models import RuleSet, Submission
from decisions.proving import soundness
from decisions.proving.cache import ResultCache
from dmn import analysis
from dmn.document import Case, Fact, Rule
from dmn.rename import rename
from tests import rules

URL = "/rulesets/payments"
MARKUP = "<img src=x onerror=alert(1)>"


def current():
    return RuleSet.objects.get()


def live_limit():
    return dmn.decode(current().live.content).decisions[0].logic.rules[2].when[0]


def edit(account, limit=20, **parts):
    return drafts.save_draft(current(), rules.payments(limit, **parts), actor=account)


def soon():
    return timezone.now() + timedelta(hours=1)


@pytest.fixture
def when_due(monkeypatch):
    """Lets the time come, and sweeps twice before any worker runs."""

    def run():
        Submission.objects.filter(status="scheduled").update(publish_at=timezone.now())
        woken = []
        monkeypatch.setattr(tasks.publish_due, "delay", woken.append)
        tasks.sweep()
        tasks.sweep()
        for id in woken:
            tasks.publish_due(id)

    return run


@pytest.fixture
def guarded(payments, cast):
    return four_eyes.set_two_people(payments, True, actor=cast.editor)


@pytest.fixture
def unfinished(payments, cast, monkeypatch):
    """A draft with a UNIQUE table, and an analysis that has no time."""
    analyze = analysis.analyze
    monkeypatch.setattr(analysis, "analyze", lambda model, seconds: analyze(model, seconds=0))
    monkeypatch.setattr(soundness, "_results", ResultCache(lambda found: False))
    definitions = rules.payments()
    definitions.decisions[0].logic.hit_policy = "UNIQUE"
    return drafts.save_draft(payments, definitions, actor=cast.author)


def test_an_overlap_check_that_did_not_finish_must_be_confirmed_on_every_route(api, cast, unfinished):
    client = api(cast.editor)

    def needs_confirming(path, **body):
        refused = client.post(f"{URL}/{path}", json=body | {"confirm_holds": True})
        assert (refused.status_code, refused.json()["code"]) == (422, "confirm_unproved"), path

    submission = client.post(f"{URL}/submissions", json={}).json()
    assert submission["unfinished_checks"]
    needs_confirming(f"submissions/{submission['id']}/publish")
    needs_confirming("publish", at=soon().isoformat())
    needs_confirming("publish")
    assert client.post(f"{URL}/publish", json={"confirm_unproved": True}).json()["version"] == 2
    assert Entry.objects.filter(action="version.published").latest("id").after["unfinished_checks"]
    assert client.post(f"{URL}/rollback", json={"version": 1}).status_code == 201
    needs_confirming("rollback", version=2)


def test_the_page_asks_for_a_tick_where_an_overlap_check_did_not_finish(browse, cast, unfinished):
    page = browse(cast.editor).post(f"{URL}/publish/", {"note": "Go"}).text
    assert "Tick the box to publish" in page
    assert 'name="confirm_unproved"' in page
    browse(cast.editor).post(f"{URL}/publish/", {"note": "Go", "confirm_unproved": "on"})
    assert current().live.number == 2


def test_a_failing_case_blocks_every_way_of_publishing(api, cast, payments):
    edit(cast.author, cases=[Case(name="Small", facts={"amount": "50"}, result='{verdict: "zebra", pay: 50}')])
    for path, body in [("publish", {}), ("publish", {"at": soon().isoformat()}), ("submissions", {})]:
        refused = api(cast.editor).post(f"{URL}/{path}", json=body)
        assert (refused.status_code, refused.json()["errors"][0]["code"]) == (422, "case_failed")


def test_what_was_submitted_is_published_and_later_edits_stay_in_the_draft(api, cast, payments):
    edit(cast.author, 20)
    id = api(cast.author).post(f"{URL}/submissions", json={"note": "Lower"}).json()["id"]
    edit(cast.author, 30)
    review = api(cast.publisher).get(f"{URL}/submissions/{id}").json()
    assert review["comparison"]["tables"][0]["rules"][1]["cells"][0]["after"] == "> 20"
    done = [api(cast.publisher).post(f"{URL}/submissions/{id}/publish", json={"base": 1}) for _ in range(2)]
    assert ([each.status_code for each in done], done[0].json()["version"]) == ([201, 409], 2)
    assert (live_limit(), dmn.decode(current().draft)) == ("> 20", rules.payments(30))
    listed = api(cast.auditor).get(f"{URL}/versions").json()["items"]
    assert [(each["version"], each["live"], each["note"]) for each in listed] == [(2, True, "Lower"), (1, False, "")]
    assert dmn.read(api(cast.auditor).get(f"{URL}/versions/1").content) == rules.payments()


def test_sending_back_needs_a_comment_which_the_author_sees(browse, cast, payments):
    edit(cast.author)
    url = browse(cast.author).post(f"{URL}/publish/", {"note": "Lower", "action": "submit"}).url
    assert browse(cast.author).post(url, {"action": "publish"}).context["form"].errors
    assert "Say what should change" in browse(cast.publisher).post(url, {"action": "send-back"}).text
    browse(cast.publisher).post(url, {"action": "send-back", "comment": "Too low"})
    assert "Sent back" in browse(cast.author).get(f"{URL}/versions/").text
    assert "Too low" in browse(cast.author).get(url).text
    assert live_limit() == "> 1000"


def test_a_new_submission_replaces_the_waiting_one_and_only_its_owner_or_a_publisher_withdraws(api, cast, payments):
    first, second = (submissions.submit(edit(cast.author, limit), actor=cast.author) for limit in (20, 30))
    assert api(cast.publisher).post(f"{URL}/submissions/{first.id}/publish").status_code == 409
    assert api(cast.make("other", "author")).post(f"{URL}/submissions/{second.id}/withdraw").status_code == 403
    assert api(cast.author).post(f"{URL}/submissions/{second.id}/withdraw").json()["status"] == "withdrawn"


def test_a_review_against_an_older_version_is_refused(browse, cast, payments):
    submission = submissions.submit(edit(cast.author), actor=cast.author)
    rules.publish(rules.payments(500), cast.editor)
    page = browse(cast.publisher).post(submission.get_absolute_url(), {"base": 1, "comment": "My words"})
    assert "out of date" in page.text
    assert "My words" in page.text
    assert live_limit() == "> 500"


def test_no_route_lets_one_person_publish(api, cast, guarded):
    editor = api(cast.editor)
    edit(cast.editor)
    for body in ({}, {"at": soon().isoformat()}):
        assert editor.post(f"{URL}/publish", json=body).json()["code"] == "two_people"
    for submitter in (cast.editor, cast.author):
        id = api(submitter).post(f"{URL}/submissions").json()["id"]
        for body in ({}, {"at": soon().isoformat()}):
            assert editor.post(f"{URL}/submissions/{id}/publish", json=body).json()["code"] == "two_people"
    assert [editor.put(f"{URL}/two-people", json={"required": False}).status_code for _ in range(2)] == [202, 202]
    editor.post(f"{URL}/retire")
    assert editor.post(f"{URL}/publish").status_code == 403
    assert api(cast.editor2).post(f"{URL}/submissions/{id}/publish").status_code == 201

    rollback = editor.post(f"{URL}/rollback", json={"version": 1})
    url = f"{URL}/submissions/{rollback.json()['id']}/publish"
    assert (rollback.status_code, editor.post(url).status_code, live_limit()) == (202, 403, "> 20")
    assert (api(cast.editor2).post(url).status_code, live_limit()) == (201, "> 1000")
    assert api(cast.editor2).put(f"{URL}/two-people", json={"required": False}).json()["required"] is False


def test_editors_may_review_again_once_their_work_is_published(cast, guarded):
    for limit, (author, reviewer) in enumerate([(cast.editor, cast.editor2), (cast.editor2, cast.editor)], 20):
        submissions.approve(submissions.submit(edit(author, limit), actor=author), actor=reviewer)
    assert live_limit() == "> 21"


def test_an_edit_made_during_a_review_still_counts_afterwards(cast, guarded):
    first = submissions.submit(edit(cast.author, 20), actor=cast.author)
    edit(cast.editor, 30)
    submissions.approve(first, actor=cast.editor)
    with pytest.raises(Refusal, match="two people"):
        submissions.approve(submissions.submit(current(), actor=cast.author), actor=cast.editor)


@pytest.mark.parametrize("seed", range(6))
def test_whatever_one_person_does_nothing_goes_live(cast, guarded, when_due, seed):
    pick, me = random.Random(seed), cast.editor
    steps = [
        lambda: edit(me, pick.choice([20, 30, 1000])),
        lambda: submissions.submit(current(), actor=me),
        lambda: submissions.propose_rollback(current(), 1, actor=me),
        lambda: submissions.schedule(current(), soon(), actor=me),
        lambda: [
            submissions.approve(each, actor=me, at=pick.choice([None, soon()]))
            for each in current().notable_submissions
        ],
        lambda: publishing.publish(current(), actor=me),
        lambda: publishing.roll_back(current(), 1, actor=me),
        lambda: publishing.retire(current(), actor=me),
        lambda: four_eyes.set_two_people(current(), pick.random() < 0.3, actor=me),
        when_due,
    ]
    for step in pick.choices(steps, k=40):
        try:
            step()
        except Refusal:
            continue
    assert (current().two_people, current().versions.count()) == (True, 1)


def test_a_schedule_publishes_its_frozen_content_once(api, cast, payments, when_due):
    edit(cast.author, 20)
    scheduled = api(cast.publisher).post(f"{URL}/publish", json={"at": soon().isoformat()})
    assert (scheduled.status_code, scheduled.json()["status"]) == (202, "scheduled")
    edit(cast.author, 30)
    assert api(cast.publisher).post(f"{URL}/publish", json={"at": soon().isoformat()}).status_code == 409
    tasks.publish_due(scheduled.json()["id"])
    assert live_limit() == "> 1000"
    when_due()
    assert (live_limit(), current().live.number, current().live.published_by) == ("> 20", 2, cast.publisher)


@pytest.mark.parametrize("meanwhile", ["hotfix", "two people", "reviewer left", "queue gone", "retired"])
def test_a_schedule_is_checked_again_when_due(cast, payments, when_due, meanwhile):
    queue = Queue.objects.create(name="finance")
    queue.members.add(cast.approver1)
    edit(cast.author, holds=[*rules.HOLDS, replace(rules.HOLDS[0], queue="finance")])
    submission = submissions.schedule(current(), soon(), actor=cast.publisher)
    {
        "hotfix": lambda: rules.publish(rules.payments(500), cast.editor),
        "two people": lambda: four_eyes.set_two_people(current(), True, actor=cast.editor),
        "reviewer left": lambda: type(cast.publisher).objects.filter(username="publisher").update(is_active=False),
        "queue gone": queue.delete,
        "retired": lambda: publishing.retire(current(), actor=cast.editor),
    }[meanwhile]()
    live = current().live
    when_due()
    submission.refresh_from_db()
    assert (current().live, submission.status) == (live, "withdrawn" if meanwhile == "retired" else "failed")
    assert submission.comment


@pytest.mark.parametrize("at", ["2001-01-01T00:00:00Z", "9999-12-31T23:59:59-12:00", "2999-01-01T09:00:00", "soon", 5])
def test_a_time_that_is_past_or_unclear_schedules_nothing(api, cast, payments, at):
    edit(cast.author)
    assert api(cast.publisher).post(f"{URL}/publish", json={"at": at}).json()["errors"][0]["pointer"] == "/at"
    assert not Submission.objects.exists()


def test_the_page_reads_a_time_in_the_browsers_zone_whichever_button_is_pressed(browse, cast, payments):
    edit(cast.author)
    at = f"{timezone.now().year + 1}-07-01T09:00"
    browse(cast.publisher).post(f"{URL}/publish/", {"note": "x", "action": "publish", "at": at, "zone": "Asia/Tokyo"})
    assert (Submission.objects.get().publish_at.hour, live_limit()) == (0, "> 1000")


def test_a_rollback_is_a_new_version_and_spares_unpublished_work(api, cast, payments):
    rules.publish(rules.payments(20, holds=[]), cast.editor)
    publisher = api(cast.publisher)
    assert [publisher.post(f"{URL}/rollback", json={"version": n}).status_code for n in (2, 9, 1)] == [409, 404, 201]
    assert (current().live.number, current().live.restores, current().has_changes) == (3, 1, False)
    edit(cast.author, 30)
    assert publisher.post(f"{URL}/rollback", json={"version": 2}).json()["code"] == "confirm_holds"
    assert publisher.post(f"{URL}/rollback", json={"version": 2, "confirm_holds": True}).json()["version"] == 4
    assert dmn.decode(current().draft) == rules.payments(30)


def test_a_retired_rule_set_answers_nothing_and_keeps_what_it_owes(api, cast, payments):
    agent = api(cast.agent)
    held = agent.post("/decisions/payments", json={"amount": 200}).json()
    assert api(cast.publisher).post(f"{URL}/retire").json()["retired"] is True
    for path, body in [("", {"amount": 1}), ("/batch", {"items": []})]:
        assert agent.post(f"/decisions/payments{path}", json=body).json()["code"] == "retired"
    assert all("decide_payments" not in agent.get(url).text for url in ("/openapi.json", "/tools/openapi.json"))
    assert agent.get(f"/records/{held['id']}").status_code == 200
    api(cast.approver1).post(f"/approvals/{held['approval']['id']}/approve")
    assert agent.post(f"/approvals/{held['approval']['id']}/redeem").json()["result"]["pay"] == 200
    edit(cast.author, holds=[])
    assert api(cast.publisher).post(f"{URL}/publish").json()["code"] == "confirm_holds"
    assert api(cast.publisher).post(f"{URL}/rollback", json={"version": 1}).status_code == 201
    assert agent.post("/decisions/payments", json={"amount": 1}).json()["version"] == 2


def outputs(model):
    return model.decisions[0].logic.outputs


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda m: m.facts.append(Fact(id="n", name="age", type="number")), "`age` is new and required"),
        (lambda m: m.facts.pop(), "`remark` is removed"),
        (lambda m: setattr(m.facts[2], "optional", False), "`remark` is now required"),
        (lambda m: setattr(m.facts[2], "type", "date"), "`remark` must now be a date"),
        (lambda m: setattr(m.facts[0], "type", "integer"), "`amount` must now be a whole number"),
        (lambda m: setattr(m.facts[0], "allowed", "> 0"), "`amount` may refuse"),
        (lambda m: setattr(m.facts[1], "allowed", '"web"'), 'no longer takes "shop"'),
        (lambda m: setattr(outputs(m)[1], "name", "paid"), "`pay` is gone, and `paid` takes its place"),
        (lambda m: setattr(m.decisions[0].logic, "hit_policy", "COLLECT"), "The result is now a list"),
        (lambda m: m.facts.append(Fact(id="n", name="age", type="number", optional=True)), None),
        (lambda m: setattr(m.facts[1], "allowed", '"web", "shop", "app"'), None),
        (lambda m: setattr(m.facts[0], "description", "Other words"), None),
    ],
)
def test_changes_that_break_callers(change, words):
    change(new := rules.payments())
    found = breaking_changes(*(signature_of(dmn.Model(each)) for each in (rules.payments(), new)))
    assert [words in each for each in found] == ([True] if words else []), found


def test_a_breaking_change_is_pointed_out_before_the_button_and_needs_no_flag(api, browse, cast, payments):
    outputs(new := rules.payments())[1].name = "paid"
    drafts.save_draft(payments, new, actor=cast.author)
    page = browse(cast.publisher).get(f"{URL}/publish/").text
    assert page.count("This can break callers", 0, page.index('value="publish"')) == 2
    [change] = api(cast.publisher).post(f"{URL}/publish").json()["breaking_changes"]
    assert api(cast.auditor).get(f"{URL}/comparison?old=1&new=2").json()["breaking_changes"] == [change]


def test_markup_stays_text_and_every_change_of_a_large_table_is_on_the_page(browse, cast, payments):
    new = rules.payments(holds=[replace(rules.HOLDS[0], reason=MARKUP)])
    table = new.decisions[0].logic
    table.inputs[0].label = table.rules[0].reason = new.decisions[0].name = MARKUP
    table.rules += [Rule(id=f"n{n}", when=[f"-{n}"], then=[f'"{MARKUP}"', "0"]) for n in range(1, 251)]
    submission = submissions.submit(drafts.save_draft(payments, new, actor=cast.author), actor=cast.author, note=MARKUP)
    for url in (submission.get_absolute_url(), f"{URL}/publish/", f"{URL}/versions/compare/"):
        page = browse(cast.publisher).get(url).text
        assert "<img src=x" not in page
        assert page.count('<tr class="added">') == 250


@pytest.mark.parametrize("query", ["old=x", "new=7", "old=1&new=" + "9" * 30, "old=%00"])
def test_a_version_that_is_not_there(api, browse, cast, payments, query):
    assert browse(cast.auditor).get(f"{URL}/versions/compare/?{query}").status_code == 404
    assert api(cast.auditor).get(f"{URL}/comparison?{query}").status_code == 404


def test_copying_a_version_to_the_draft_overwrites_nothing_unseen(browse, cast, payments):
    revision = edit(cast.editor).revision
    posts = [browse(cast.author).post(f"{URL}/versions/1/to-draft", {"revision": n}) for n in (1, revision)]
    assert ([each.status_code for each in posts], current().has_changes) == ([412, 302], False)


def test_publishing_what_is_live_makes_no_version(api, cast, payments):
    publisher = api(cast.publisher)
    again = publisher.post(f"{URL}/publish", json={"note": "The same"})
    assert (again.status_code, again.json()["version"], again.json()["repeat"]) == (201, 1, True)
    edit(cast.author)
    assert [publisher.post(f"{URL}/publish").json()["repeat"] for _ in range(2)] == [False, True]
    assert (current().versions.count(), Entry.objects.filter(action="version.published").count()) == (2, 2)


def test_a_time_typed_before_submitting_reaches_the_reviewer(browse, cast, payments):
    edit(cast.author)
    at = f"{timezone.now().year + 1}-07-01T09:00"
    browse(cast.author).post(f"{URL}/publish/", {"note": "x", "action": "submit", "at": at, "zone": "Asia/Tokyo"})
    reviewer, page = browse(cast.publisher), Submission.objects.get().get_absolute_url()
    assert "asks that it goes live on" in reviewer.get(page).text
    reviewer.post(page, {"action": "keep-time"})
    submission = Submission.objects.get()
    assert (submission.status, submission.publish_at.hour, live_limit()) == ("scheduled", 0, "> 1000")


@pytest.mark.parametrize(
    ("body", "status", "limit"), [({}, "scheduled", "> 1000"), ({"now": True}, "published", "> 20")]
)
def test_the_time_that_is_asked_for_holds_unless_the_reviewer_says_now(api, cast, payments, body, status, limit):
    edit(cast.author)
    id = api(cast.author).post(f"{URL}/submissions", json={"at": soon().isoformat()}).json()["id"]
    assert api(cast.publisher).post(f"{URL}/submissions/{id}/publish", json=body).json()["status"] == status
    assert live_limit() == limit


def test_a_time_that_is_only_asked_for_publishes_nothing(cast, payments):
    edit(cast.author)
    submission = submissions.submit(current(), actor=cast.author, at=soon())
    Submission.objects.update(publish_at=timezone.now())
    tasks.publish_due(str(submission.pk))
    assert (Submission.objects.get().status, live_limit()) == ("pending", "> 1000")


def test_a_rollback_says_that_it_stops_a_schedule_which_can_be_set_again(api, browse, cast, payments, when_due):
    rules.publish(rules.payments(500), cast.editor)
    edit(cast.author)
    submission, pages = submissions.schedule(current(), soon(), actor=cast.publisher), browse(cast.publisher)
    rollback = reverse("rollback", args=["payments", 1])
    assert "Publishing stops" in pages.get(rollback).text
    after = pages.post(rollback, {"note": "Back", "action": "publish"}, follow=True).text
    assert "The schedule has stopped" in after
    for text in (after, pages.get(reverse("rulesets")).text):
        assert "Schedule stopped" in text
        assert "Scheduled" not in text
    assert "schedule stopped" in pages.get("/").text
    stopped = api(cast.publisher).get(f"{URL}/submissions/{submission.pk}").json()["stopped_because"]
    assert stopped == "Version 3 was published after this was scheduled."
    pages.post(submission.get_absolute_url(), {"action": "keep-time"})
    when_due()
    assert live_limit() == "> 20"


def test_retiring_says_that_it_cancels_a_schedule_and_the_rule_set_can_be_brought_back(browse, cast, payments):
    edit(cast.author)
    submissions.schedule(current(), soon(), actor=cast.publisher)
    pages = browse(cast.publisher)
    assert "Retiring cancels" in pages.get(f"{URL}/versions/").text
    retired = pages.post(reverse("retire", args=["payments"]), follow=True).text
    assert "its schedule is cancelled" in retired
    assert "Bring back…" in retired
    pages.post(reverse("rollback", args=["payments", 1]), {"note": "Needed after all", "action": "publish"})
    assert (current().retired_at, live_limit()) == (None, "> 1000")


def test_the_api_names_the_schedule_that_retiring_cancels(api, cast, payments):
    edit(cast.author)
    submission = submissions.schedule(current(), soon(), actor=cast.publisher)
    assert api(cast.publisher).post(f"{URL}/retire").json()["cancelled_schedule"] == str(submission.pk)


def test_a_resubmission_shows_why_it_was_sent_back_until_it_is_published(browse, cast, payments):
    edit(cast.author)
    submissions.send_back(
        submissions.submit(current(), actor=cast.author), actor=cast.publisher, comment="Twenty is low"
    )
    edit(cast.author, 30)
    assert "Twenty is low" in browse(cast.author).get(f"{URL}/publish/").text
    again = submissions.submit(current(), actor=cast.author)
    assert "Twenty is low" in browse(cast.publisher).get(again.get_absolute_url()).text
    submissions.approve(again, actor=cast.publisher)
    edit(cast.author, 40)
    later = submissions.submit(current(), actor=cast.author)
    assert "Twenty is low" not in browse(cast.publisher).get(later.get_absolute_url()).text


def banded(*bands):
    model = rules.payments(holds=[])
    model.decisions[0].logic.rules = [Rule(id=f"r{band}", when=[band], then=['"pay"', "1"]) for band in bands]
    return model


def test_the_page_leads_with_the_change_and_folds_away_the_warnings_that_were_there_before(browse, cast):
    rules.publish(banded("[0..9]", "[20..29]", "[40..49]", "[41..42]"), cast.editor)
    moved_down = rename(banded("[-9..-5]", "[0..9]", "[20..25]", "[40..49]", "[41..42]"), "amount", "sum")
    drafts.save_draft(current(), moved_down, actor=cast.author)
    text = browse(cast.publisher).get(f"{URL}/publish/").text
    order = [text.index(part) for part in ("Changes from version 1", "Who is affected", "new-warnings", "old-warnings")]
    assert order == sorted(order)
    new, old = text[order[2] : order[3]], text[order[3] :]
    assert "3 new warnings" in new
    assert "more than 25" in new
    assert "Rule 5" not in new
    assert "3 warnings that version 1 has too" in old
    assert "more than 49" in old
    assert "Rule 5" in old
