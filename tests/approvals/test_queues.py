from datetime import timedelta

import pytest
from django.utils import timezone

from access.accounts.actions import save_account
from approvals import tasks
from approvals.actions.queues import save_queue
from approvals.models import ApprovalRequirement, Queue
from audit.models import Entry
from dmn.document import Hold
from tests import rules
from tests.approvals.calls import ask


@pytest.fixture
def finance(cast):
    board = save_queue(Queue(name="board"), [cast.approver2], actor=cast.admin)
    queue = Queue(name="finance", escalate_after=timedelta(hours=1), escalate_to=board)
    save_queue(queue, [cast.approver1], actor=cast.admin)
    rules.publish(rules.payments(holds=[Hold(when="true", queue="finance")]), cast.editor)


def steps(action):
    return [entry.after for entry in Entry.objects.filter(action=f"approval.{action}")]


def test_escalation_lets_a_second_queue_decide(api, cast, finance):
    url, board = ask(api(cast.agent)), api(cast.approver2)
    tasks.advance_due()
    assert board.post(f"{url}/approve").status_code == 403
    ApprovalRequirement.objects.update(escalate_at=timezone.now())
    tasks.advance_due()
    tasks.advance_due()
    assert steps("escalated") == [{"queues": ["board"]}]
    assert board.post(f"{url}/approve").json()["status"] == "approved"


def test_reminders_repeat_until_the_verdict(agent, api, cast):
    url = ask(agent)
    ApprovalRequirement.objects.update(remind_at=timezone.now())
    tasks.advance_due()
    tasks.advance_due()
    assert steps("reminded") == [{"queues": ["default"]}]
    assert ApprovalRequirement.objects.get().remind_at > timezone.now() + timedelta(hours=7)
    api(cast.approver1).post(f"{url}/approve")
    assert ApprovalRequirement.objects.get().remind_at is None


def test_only_the_requester_cancels(agent, api, cast):
    url = ask(agent)
    assert [api(who).post(f"{url}/cancel").status_code for who in (cast.agent2, cast.approver1, cast.agent)] == [
        404,
        403,
        200,
    ]
    assert (api(cast.approver1).post(f"{url}/approve").json()["code"], agent.post(f"{url}/redeem").status_code) == (
        "cancelled",
        409,
    )


def test_giving_an_agent_away_does_not_free_its_owner(api, cast, payments):
    url = ask(api(cast.make("bot", "agent", owner=cast.approver1)))
    cast.bot.owner = None
    save_account(cast.bot, actor="tests")
    assert api(cast.approver1).post(f"{url}/approve").status_code == 403


def test_the_admin_sets_up_queues(browse, cast):
    client, default = browse(cast.admin), Queue.objects.get()
    form = {"name": "finance", "members": [cast.approver1.pk], "escalate_after": "2 days"}
    assert "give both" in client.post("/admin/approvals/queue/add/", form).text
    assert client.post("/admin/approvals/queue/add/", form | {"escalate_to": default.pk}).status_code == 302
    assert client.post(f"/admin/approvals/queue/{default.pk}/change/", {"remind_after": "1:00:00"}).status_code == 302
    assert [each.after["remind_after"] for each in Entry.objects.filter(action="queue.saved").order_by("id")] == [
        "8:00:00",
        "1:00:00",
    ]


@pytest.mark.parametrize(
    ("query", "count"),
    [
        ("", 2),
        ("q=pay", 2),
        ("q=T-1", 1),
        ("requester=agent2", 1),
        ("queue=finance", 2),
        ("queue=board", 0),
        ("status=expired", 0),
    ],
)
def test_the_inbox_filters(api, browse, cast, finance, query, count):
    ask(api(cast.agent), reference="T-1")
    ask(api(cast.agent2))
    assert len(browse(cast.approver1).get(f"/approvals/all/?{query}").context["items"]) == count


def test_like_cases_are_shown(agent, api, browse, cast):
    api(cast.approver1).post(f"{ask(agent, 201)}/approve")
    api(cast.approver1).post(f"{ask(agent, 202)}/reject", json={"comment": "No receipt"})
    api(cast.approver1).post(f"{ask(agent, 5000)}/approve")
    page = browse(cast.approver2).get(f"{ask(agent, 203)}/")
    assert page.context["like"]["verdicts"] == {"approved": 1, "rejected": 1}
    assert "No receipt" in page.text
