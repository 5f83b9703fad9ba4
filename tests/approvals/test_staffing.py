"""A queue's settings, and whether it has the people that its holds need."""

from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from access.accounts.actions import save_account
from access.refusals import Invalid
from approvals import durations, eligibility, staffing, tasks
from approvals.actions.queues import save_queue
from approvals.models import Approval, ApprovalRequirement, Queue
from dmn.document import Hold
from tests import rules
from tests.approvals.calls import ask


def publish(cast, *holds):
    rules.publish(rules.payments(holds=holds), cast.editor)


def switch(account, on):
    account.is_active = on
    save_account(account, actor="tests")


@pytest.mark.parametrize(
    ("text", "minutes"),
    [
        ("2 hours", 120),
        ("1 Day", 1440),
        ("90min", 90),
        ("1.5 h", 90),
        ("1,5 hours", 90),
        ("1 hr and 5 mins", 65),
        ("2:30:00", 150),
    ],
)
def test_a_time_is_a_number_and_a_unit(text, minutes):
    assert durations.read(text) == timedelta(minutes=minutes)


@pytest.mark.parametrize(
    "text", ["8", "4:00", "2 m", "5 ms", "1 month", "1 hour 30", "1,000 minutes", "0 days", "-1 day", "999 weeks"]
)
def test_a_time_is_never_guessed(text):
    with pytest.raises(ValidationError):
        durations.read(text)


def test_saving_a_queue_keeps_its_times_and_the_members_who_cannot_approve_at_present(browse, cast):
    members, times = [cast.approver1, cast.approver2], timedelta(days=1, seconds=8, microseconds=500)
    queue = save_queue(Queue(name="finance", remind_after=times), members, actor=cast.admin)
    switch(cast.approver1, False)
    client, url = browse(cast.admin), f"/admin/approvals/queue/{queue.pk}/change/"
    page = client.get(url)
    form = page.context["adminform"].form
    assert ("approver1 (switched off)" in page.text, form["remind_after"].value()) == (True, "1 day 8.0005 seconds")
    ticked = [box.data["value"].value for box in form["members"] if box.data["selected"]]
    assert "a number and a unit" in client.post(url, {"members": ticked, "remind_after": "8"}).context["errors"][0][0]
    assert client.post(url, {"members": ticked, "remind_after": form["remind_after"].value()}).status_code == 302
    switch(cast.approver1, True)
    assert (set(queue.members.all()), Queue.objects.get(pk=queue.pk).remind_after) == (set(members), times)


def test_a_hold_that_its_queue_cannot_meet_is_refused(cast):
    queue = save_queue(Queue(name="finance"), [cast.approver1], actor=cast.admin)
    hold = Hold(when="true", approvals=2, queue="finance")
    with pytest.raises(Invalid, match="approval of 2 people, and only one person in the queue `finance` can approve"):
        publish(cast, hold)
    queue.escalate_to = save_queue(Queue(name="board"), [cast.approver2], actor=cast.admin)
    queue.escalate_after = timedelta(days=2)
    save_queue(queue, [cast.approver1], actor=cast.admin)
    with pytest.raises(Invalid):
        publish(cast, hold)
    publish(cast, Hold(when="true", approvals=2, queue="finance", expires_in="P3D"))


def test_a_new_installation_publishes_before_it_has_approvers_and_is_flagged(cast):
    publish(cast, Hold(when="true", approvals=2))
    assert [(demand.what, why) for demand, why in staffing.understaffed_holds()] == [
        ("Payments, hold 1", "It needs the approval of 2 people, and nobody can approve.")
    ]
    for name in ("first", "second"):
        cast.make(name, "approver")
    assert staffing.understaffed_holds() == []


def test_a_queue_and_its_waiting_requests_are_flagged_when_a_member_leaves(api, browse, cast):
    queue = save_queue(Queue(name="finance"), [cast.approver1, cast.approver2], actor=cast.admin)
    publish(cast, Hold(when="true", approvals=2, queue="finance"))
    voted, unvoted = (ask(api(cast.agent), amount) for amount in (200, 300))
    api(cast.approver1).post(f"{voted}/approve")
    assert eligibility.stuck(list(Approval.objects.all())) == {}
    cast.approver1.roles = ["author"]
    save_account(cast.approver1, actor="tests")
    for url in ("/admin/approvals/queue/", f"/admin/approvals/queue/{queue.pk}/change/"):
        assert browse(cast.admin).get(url).text.count("Payments, hold 1 can never be met") == 1
    assert [f"/approvals/{id}" for id in eligibility.stuck(list(Approval.objects.all()))] == [unvoted]


def test_the_requester_and_its_owner_do_not_count(api, cast):
    publish(cast, Hold(when="true", approvals=2))
    ask(api(cast.make("bot", "agent", owner=cast.approver1)))
    mine, theirs = (eligibility.eligibility_of(Approval.objects.get(), who) for who in (cast.approver1, cast.approver2))
    assert (mine.refusal.code, theirs.needed, "only one person there can approve" in theirs.shortfall) == (
        "own_request",
        True,
        True,
    )
    assert [eligibility.waiting_for(who).count() for who in (cast.approver1, cast.approver2)] == [0, 1]


@pytest.fixture
def board(api, cast):
    """The client of the only member of the queue that `finance` escalates to."""
    second = save_queue(Queue(name="board"), [cast.approver2], actor=cast.admin)
    first = Queue(name="finance", escalate_after=timedelta(hours=1), escalate_to=second)
    for queue in (first, Queue(name="legal")):
        save_queue(queue, [cast.approver1], actor=cast.admin)
    return api(cast.approver2)


def escalate():
    ApprovalRequirement.objects.exclude(escalate_at=None).update(escalate_at=timezone.now())
    tasks.advance_due()


@pytest.mark.parametrize("amounts", [[700], [50], [200, 700]])
def test_whoever_a_request_escalated_to_can_go_on_after_amending_it(api, cast, board, amounts):
    publish(cast, Hold(when="amount > 500", queue="finance"), Hold(when="amount in [100..500]"))
    url = ask(api(cast.agent), 900)
    escalate()
    for amount in amounts:
        assert board.post(f"{url}/amend", json={"changes": {"amount": amount}}).status_code == 200
    assert board.post(f"{url}/approve").json()["status"] == "approved"


def test_an_escalation_gives_no_say_in_another_queue_but_its_amender_still_sees_the_request(api, cast, board):
    publish(cast, Hold(when="amount <= 500", queue="finance"), Hold(when="amount > 500", queue="legal"))
    url = ask(api(cast.agent))
    escalate()
    board.post(f"{url}/amend", json={"changes": {"amount": 900}})
    assert (board.get(url).status_code, board.post(f"{url}/approve").json()["code"]) == (200, "not_in_queue")


def test_an_amendment_does_not_put_off_the_escalation(api, cast, board):
    publish(cast, Hold(when="true", queue="finance"))
    url = ask(api(cast.agent))
    due = ApprovalRequirement.objects.get().escalate_at
    api(cast.approver1).post(f"{url}/amend", json={"changes": {"amount": 150}})
    assert ApprovalRequirement.objects.get().escalate_at == due


def test_whoever_approved_before_an_escalation_to_them_can_approve_for_that_queue_too(api, cast, board):
    publish(cast, Hold(when="true"), Hold(when="true", queue="finance", approvals=2))
    url = ask(api(cast.agent))
    board.post(f"{url}/approve")
    escalate()
    assert board.post(f"{url}/approve").json()["approvals_given"] == 1
    assert board.post(f"{url}/approve").json()["code"] == "already_voted"
    assert api(cast.approver1).post(f"{url}/approve").json()["status"] == "approved"
