import email
import email.policy
from datetime import timedelta

import pytest
from aiosmtpd.controller import Controller
from django.core.exceptions import ImproperlyConfigured
from django.core.mail.utils import DNS_NAME
from django.utils import timezone

from approvals import tasks
from approvals.actions.queues import save_queue
from approvals.eligibility import eligibility_of
from approvals.models import Approval, ApprovalRequirement, Queue
from approvals.outbox import mail
from approvals.outbox.models import Delivery, Notice
from dmn.document import Hold
from rulewright import environment
from tests import rules
from tests.approvals.calls import URL, ask
from tests.services import free_port


class Mailbox:
    def __init__(self):
        self.got, self.refusal = [], None

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        envelope.rcpt_tos.append(address)
        return self.refusal or "250 OK"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.got.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    def take(self):
        """Who got mail since the last time."""
        got, self.got = self.got, []
        return sorted(each["To"].partition("@")[0] for each in got)


@pytest.fixture
def mailbox(settings, monkeypatch, cast):
    server = Controller(Mailbox(), "127.0.0.1", free_port(), server_hostname="localhost")
    monkeypatch.setattr(DNS_NAME, "_fqdn", "localhost", raising=False)
    monkeypatch.setenv("RULEWRIGHT_MAIL_URL", f"smtp://127.0.0.1:{server.port}?from=rules@example.test")
    settings.MAILERS, settings.DEFAULT_FROM_EMAIL = environment.mail()
    for name in ("ann", "bob"):
        cast.make(name, "approver", email=f"{name}@example.test")
    server.start()
    yield server.handler
    server.stop()


def a_minute_passes():
    Delivery.objects.update(tried_at=timezone.now() - timedelta(minutes=1), due_at=timezone.now())


def test_mail_goes_to_those_who_can_act(api, cast, mailbox, work):
    rules.publish(rules.payments(holds=[Hold(when="true", approvals=2)]), cast.editor)
    owner = cast.make("owner", "approver", email="owner@example.test")
    cast.make("left", "approver", email="left@example.test", is_active=False)
    cast.make("reader", "auditor", email="reader@example.test")
    cast.make("no-address", "approver")
    url = ask(api(cast.make("bot", "agent", owner=owner)), 987.125, reference="giraffe")
    Approval.objects.update(title="R&D\r\nBcc: eve@example.test")
    work()
    first = mailbox.got[0]
    assert (first["From"], first["Bcc"]) == ("rules@example.test", None)
    assert first["Subject"] == "Approval requested: R&D Bcc: eve@example.test"
    assert all(word in first.get_content() for word in (f"http://127.0.0.1:8000{url}/", "R&D", "bot"))
    assert not any(word in first.get_content() for word in (rules.SECRET, "987.125", "giraffe"))
    assert mailbox.take() == ["ann", "bob"]

    api(cast.ann).post(f"{url}/approve")
    ApprovalRequirement.objects.update(remind_at=timezone.now())
    tasks.advance_due()
    a_minute_passes()
    work()
    assert mailbox.take() == ["bob"]

    api(cast.bob).post(f"{url}/amend", json={"changes": {"amount": 150}})
    a_minute_passes()
    work()
    assert mailbox.take() == ["ann", "bob"]

    ask(api(cast.ann))
    a_minute_passes()
    work()
    assert mailbox.take() == ["bob", "owner"]


def test_nobody_is_mailed_a_review_that_they_may_not_decide(api, cast, mailbox, work):
    rules.publish(rules.payments(), cast.editor)
    bot = api(cast.make("bot", "agent", owner=cast.ann))
    held = bot.post(URL, json={"amount": 200}).json()
    api(cast.bob).post(f"/approvals/{held['approval']['id']}/reject", json={"comment": "No"})
    cast.make("cy", "approver", email="cy@example.test")
    asked = api(cast.make("desk", "support")).post(f"/records/{held['id']}/review", json={"observations": "Unfair"})
    assert asked.is_success, asked.text
    work()
    review = Approval.objects.get(status="pending")
    able = [name for name in ("ann", "bob", "cy") if not eligibility_of(review, getattr(cast, name)).refusal]
    assert mailbox.take() == able
    assert ("ann" in able, "cy" in able) == (False, True)


def test_somebody_who_has_left_the_queue_since_is_not_mailed(api, cast, mailbox, work):
    finance = save_queue(Queue(name="finance"), [cast.ann, cast.bob], actor=cast.admin)
    rules.publish(rules.payments(holds=[Hold(when="true", queue="finance")]), cast.editor)
    ask(api(cast.agent))
    mail.gather()
    save_queue(finance, [cast.ann], actor=cast.admin)
    work()
    assert mailbox.take() == ["ann"]


def test_escalation_tells_the_second_queue(api, cast, mailbox, work):
    board = save_queue(Queue(name="board"), [cast.bob], actor=cast.admin)
    save_queue(
        Queue(name="finance", escalate_after=timedelta(hours=1), escalate_to=board), [cast.ann], actor=cast.admin
    )
    rules.publish(rules.payments(holds=[Hold(when="true", queue="finance")]), cast.editor)
    ask(api(cast.agent))
    for timer, told in ((None, ["ann"]), ("escalate_at", ["bob"]), ("remind_at", ["ann", "bob"])):
        if timer:
            ApprovalRequirement.objects.update(**{timer: timezone.now()})
        tasks.advance_due()
        a_minute_passes()
        work()
        assert mailbox.take() == told


def test_a_batch_is_one_mail_and_what_follows_waits_for_the_next(agent, mailbox, work, django_assert_max_num_queries):
    response = agent.post(f"{URL}/batch", json={"items": [{"amount": 200 + n} for n in range(100)]})
    assert Notice.objects.count() == 100, response.text
    with django_assert_max_num_queries(70):
        work()
    assert mailbox.got[0]["Subject"] == "100 requests wait for you"
    assert "And 80 more." in mailbox.got[0].get_content()
    assert mailbox.take() == ["ann", "bob"]
    for amount in (500, 501, 502):
        url = ask(agent, amount)
        work()
    assert mailbox.take() == []
    agent.post(f"{url}/cancel")
    a_minute_passes()
    work()
    assert [each["Subject"] for each in mailbox.got] == ["2 requests wait for you"] * 2


def test_a_refusal_for_now_is_retried_while_there_is_something_to_do(agent, mailbox, work):
    url = ask(agent)
    mailbox.refusal = "451 Later"
    work()
    assert {each.status for each in Delivery.objects.all()} == {"pending"}
    agent.post(f"{url}/cancel")
    a_minute_passes()
    work()
    assert {each.status for each in Delivery.objects.all()} == {"skipped"}
    ask(agent, 300)
    mailbox.refusal = "550 No such user"
    a_minute_passes()
    work()
    assert Delivery.objects.filter(status="failed", answer__contains="550").count() == 2


def test_an_administrator_tests_mail(browse, cast, mailbox, work):
    assert browse(cast.admin).post("/notifications/mail/test").status_code == 409
    page = browse(cast.make("root", "admin", email="root@example.test"))
    page.post("/notifications/mail/test")
    work()
    assert mailbox.take() == ["root"]
    assert "The mail server took it." in page.get("/notifications/mail/").text


def test_the_settings_are_read_or_refused_without_the_password(monkeypatch):
    monkeypatch.setenv("RULEWRIGHT_MAIL_URL", "smtp://me%40a.test:p%2Fw+d@mail.test?from=Rules <r+1@a.test>")
    mailers, sender = environment.mail()
    options = mailers["default"]["OPTIONS"]
    assert (options["username"], options["password"], options["use_tls"]) == ("me@a.test", "p/w+d", True)
    assert sender == "Rules <r+1@a.test>"
    for bad in ("imap://u:hush@h?from=a@b", "smtp://u:hush@h", "smtp://u:hush@h?from=a", "smtp://h?from=a@b&tls=1"):
        monkeypatch.setenv("RULEWRIGHT_MAIL_URL", bad)
        with pytest.raises(ImproperlyConfigured, match=r"^RULEWRIGHT_MAIL_URL(?!.*hush)"):
            environment.mail()
    monkeypatch.setenv("RULEWRIGHT_WEBHOOK_NETWORKS", "10.0.0.0/8, everything")
    with pytest.raises(ImproperlyConfigured, match=r"RULEWRIGHT_WEBHOOK_NETWORKS.*everything"):
        environment.webhook_networks()
