import re
from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone
from standardwebhooks import Webhook

from approvals import tasks
from approvals.actions.queues import save_queue
from approvals.models import Approval, ApprovalRequirement, Queue
from approvals.outbox import actions, dispatcher
from approvals.outbox.events import announce, announce_step
from approvals.outbox.models import Delivery, Endpoint, Event, SendResult
from audit.models import Entry
from tests import rules
from tests.approvals.calls import URL, ask
from tests.approvals.outbox.receivers import status


def finish_job(title="Routes"):
    announce(Event.JOB_FINISHED, title, "/jobs/7/", id=7, status="solved")


def let_time_pass():
    Delivery.objects.update(due_at=timezone.now())
    Endpoint.objects.update(rests_until=timezone.now())


def test_every_event_is_sent_signed_and_tells_nothing_held(api, cast, subscribe, receiver, work):
    endpoint = subscribe()
    subscribe("chat", style="slack", url=f"{receiver.url}/chat")
    rules.publish(rules.payments(), cast.editor)
    board = save_queue(Queue(name="board"), [cast.approver2], actor=cast.admin)
    Queue.objects.filter(name="default").update(escalate_to=board)
    agent, approver = api(cast.agent), api(cast.approver1)
    first, second, third, _ = (ask(agent, 980.125 + n, reference=f"ticket-{n}") for n in range(4))
    approver.post(f"{first}/amend", json={"changes": {"amount": 777.125}, "comment": "giraffe"})
    approver.post(f"{first}/approve", json={"comment": "giraffe"})
    agent.post(f"{first}/redeem")
    approver.post(f"{second}/reject", json={"comment": "giraffe"})
    agent.post(f"{third}/cancel")
    ApprovalRequirement.objects.update(remind_at=timezone.now(), escalate_at=timezone.now())
    tasks.advance_due()
    Approval.objects.update(expires_at=timezone.now())
    tasks.advance_due()
    finish_job()
    work()

    signed = [
        Webhook(endpoint.secret).verify(each.body, each.headers) for each in receiver.got if "chat" not in each.path
    ]
    assert {each["type"] for each in signed} == set(Event.values)
    approved = next(each["data"] for each in signed if each["type"] == "approval.approved")
    assert (approved["status"], approved["revision"], approved["title"]) == ("approved", 2, "Payments")
    assert approved["reference"] == "ticket-0"
    (hold,) = approved["holds"]
    assert (hold["number"], hold["reason"], hold["queue"], hold["approvals_given"]) == (
        1,
        "A large payment",
        "default",
        1,
    )
    assert not any(b"ticket-" in each.body for each in receiver.got if "chat" in each.path)
    assert approved["url"] == f"http://127.0.0.1:8000{first}/"
    assert not any(re.search(rf"{rules.SECRET}|giraffe|(98\d|777)\.125".encode(), each.body) for each in receiver.got)
    assert {each.status for each in Delivery.objects.all()} == {"sent"}


def test_a_reference_is_not_kept_with_a_message_so_erasure_reaches_it(agent, subscribe, receiver, work, api, cast):
    subscribe(events=["approval.requested"])
    record = agent.post(URL, json={"amount": 200}, params={"reference": "jo@example.test"}).json()["id"]
    work()
    assert "jo@" not in str(Delivery.objects.values())
    api(cast.admin).post(f"/records/{record}/erase")
    actions.send_again(Delivery.objects.get(), actor=cast.admin)
    work()
    assert [each["data"]["reference"] for each in receiver.messages] == ["jo@example.test", ""]


@pytest.mark.parametrize("asker", ["agent", "desk"])
def test_a_review_names_the_first_caller_and_its_reference(agent, subscribe, receiver, work, api, cast, asker):
    subscribe(events=["approval.requested"])
    cast.make("desk", "support")
    record = agent.post(URL, json={"amount": 50}, params={"reference": "ticket-7"}).json()["id"]
    assert api(getattr(cast, asker)).post(f"/records/{record}/review", json={"observations": "Unfair"}).is_success
    work()
    data = receiver.messages[-1]["data"]
    assert [data[name] for name in ("kind", "requester", "collector", "reference")] == [
        "review",
        asker,
        "agent",
        "ticket-7",
    ]


def test_an_event_is_undone_with_its_transaction(subscribe):
    subscribe()
    with transaction.atomic():
        finish_job()
        transaction.set_rollback(True)
    assert not Delivery.objects.exists()


def test_with_nothing_set_up_it_costs_little(agent, django_assert_num_queries):
    ask(agent)
    approval = Approval.objects.get()
    with django_assert_num_queries(1):
        announce_step(approval, "approval.requested")
    with django_assert_num_queries(2):
        assert dispatcher.due_lanes() == {}


def test_endpoints_are_limited_to_events_and_queues(agent, subscribe):
    subscribe("verdicts", events=["approval.approved"])
    subscribe("finance", queues=["finance"])
    subscribe("default", queues=["default"], events=["approval.requested"])
    subscribe("off", is_active=False)
    ask(agent)
    finish_job()
    assert set(Delivery.objects.values_list("endpoint__name", "event")) == {
        ("default", "approval.requested"),
        ("finance", "job.finished"),
    }


def test_retries_keep_the_id_back_off_for_days_and_end(subscribe, receiver, work, cast):
    subscribe()
    receiver.reply, waits = status(500), []
    finish_job()
    while Delivery.objects.get().status == "pending":
        let_time_pass()
        work()
        work()
        waits.append(Delivery.objects.get().due_at - timezone.now())
    assert len(receiver.got) == len(waits) == 11
    assert waits[:-1] == sorted(waits[:-1])
    assert timedelta(days=3) < sum(waits, timedelta()) < timedelta(days=4)
    receiver.reply = status(200)
    actions.send_again(Delivery.objects.get(), actor=cast.admin)
    work()
    assert Delivery.objects.get().status == "sent"
    assert len({(each.headers["webhook-id"], each.body) for each in receiver.got}) == 1


def test_retry_after_pauses_the_whole_endpoint(subscribe, receiver, work):
    subscribe()
    receiver.reply = status(429, Retry_After="600")
    finish_job()
    finish_job()
    work()
    assert len(receiver.got) == 1
    assert dispatcher.due_lanes() == {}
    assert Endpoint.objects.get().rests_until > timezone.now() + timedelta(minutes=9)


def test_gone_switches_the_endpoint_off(subscribe, receiver, work):
    subscribe()
    receiver.reply = status(410)
    finish_job()
    finish_job()
    work()
    finish_job()
    assert sorted(each.status for each in Delivery.objects.all()) == ["failed", "pending"]
    assert (len(receiver.got), Endpoint.objects.get().is_active, dispatcher.due_lanes()) == (1, False, {})
    assert Entry.objects.get(action="endpoint.switched_off").actor == "(system)"


def test_a_lease_keeps_others_off_until_it_ends(subscribe):
    endpoint = subscribe()
    finish_job()
    slow = dispatcher.claim(endpoint.pk, 1)
    assert dispatcher.claim(endpoint.pk, 1) == []
    let_time_pass()
    dispatcher.record_result(dispatcher.claim(endpoint.pk, 1), SendResult("200 OK", Delivery.Status.SENT), endpoint)
    dispatcher.record_result(slow, SendResult("500"), endpoint)
    assert Delivery.objects.values_list("status", "answer", "attempts").get() == ("sent", "200 OK", 2)


def test_a_replaced_secret_signs_for_a_day_more(subscribe, receiver, work, cast):
    old = subscribe()
    new = actions.replace_secret(old, actor=cast.admin)
    finish_job()
    work()
    Endpoint.objects.update(former_secret_until=timezone.now())
    finish_job()
    work()
    during, after = receiver.got
    for secret, message in ((old.secret, during), (new.secret, during), (new.secret, after)):
        assert Webhook(secret).verify(message.body, message.headers)["data"]["id"] == 7
    with pytest.raises(Exception, match="No matching signature"):
        Webhook(old.secret).verify(after.body, after.headers)


def test_old_deliveries_are_pruned(subscribe):
    subscribe()
    finish_job()
    Delivery.objects.update(status="sent", due_at=timezone.now() - timedelta(days=31))
    finish_job("Fresh")
    assert dispatcher.has_old()
    tasks.prune_deliveries()
    assert (Delivery.objects.get().data["title"], dispatcher.has_old()) == ("Fresh", False)
