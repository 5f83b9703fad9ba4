"""`verify` finds a change to whatever decides an answer or a payment, and nothing else."""

import random
from contextlib import suppress
from datetime import timedelta
from uuid import uuid4

import pytest
from django.db import IntegrityError, models
from django.utils import timezone

from access.accounts import actions as accounts
from access.models import Account, Token
from access.refusals import Refusal
from approvals.actions import redemption, timers, voting
from approvals.actions.queues import save_queue
from approvals.models import Amendment, Approval, ApprovalRequirement, Queue, Vote
from approvals.tracked import APPROVALS
from audit import sealing, states
from audit.fields import ExactJSONField
from audit.models import Entry
from audit.verification import Broken, verify
from decisions.actions import deciding, drafts, four_eyes, publishing, submissions
from decisions.models import Record, RuleSet, Version
from dmn.document import Hold
from rights.erasure import actions as erasure
from tests import rules
from tests.approvals.calls import ask, held, together
from tests.audit.tampering import drop_triggers, sql, undone

HOLDS = [Hold(when="amount > 100"), Hold(when="amount > 500", approvals=2, queue="finance")]
PENDING, REDEEMED = "status = 'pending' AND revision = 1", "status = 'redeemed'"
AMENDED = "revision = 2"


def make_history(api, cast):
    """Two rule sets, and requests that are pending, amended, redeemed and erased."""
    save_queue(Queue(name="finance"), [cast.approver1, cast.approver2], actor=cast.admin)
    for slug, limit in (("payments", 2000), ("payments", 1000), ("other", 50)):
        rules.publish(rules.payments(limit, HOLDS), cast.editor, slug)
    agent, approver = api(cast.agent), api(cast.approver1)
    api(cast.agent2)
    pending, amended, redeemed, erased = (
        ask(agent, amount, reference=f"T-{amount}") for amount in (900, 300, 200, 400)
    )
    approver.post(f"{pending}/approve")
    approver.post(f"{amended}/amend", json={"changes": {"amount": 250}})
    approver.post(f"{redeemed}/approve")
    agent.post(f"{redeemed}/redeem")
    erasure.erase(Record.objects.get(reference="T-400").pk, actor=cast.admin)
    sealing.seal_all()
    return {"pending": pending, "amended": amended, "redeemed": redeemed, "erased": erased}


@pytest.fixture
def history(api, cast):
    urls = make_history(api, cast)
    drop_triggers()
    verify()
    return urls


def swap(table, column, one, other):
    steps = ((one, "swapping"), (other, one), ("swapping", other))
    return [f"UPDATE {table} SET {column} = '{new}' WHERE {column} = '{old}'" for old, new in steps]


# What the entries of a release before states were sealed can tell.
IN_ANY_LOG = {
    "a version's content": ["UPDATE decisions_version SET content = replace(content, '1000', '9000')"],
    "a version's digest": ["UPDATE decisions_version SET digest = 'x' WHERE number = 2"],
    "a deleted version": ["DELETE FROM decisions_version WHERE id = (SELECT min(id) FROM decisions_version)"],
    "the live pointer": ["UPDATE decisions_ruleset SET live_id = (SELECT min(id) FROM decisions_version)"],
    "two people": ["UPDATE decisions_ruleset SET two_people = true"],
    "swapped slugs": swap("decisions_ruleset", "slug", "payments", "other"),
    "a payout": [f"UPDATE approvals_approval SET handout = replace(handout, '900', '9000') WHERE {PENDING}"],
    "a reset": [f"UPDATE approvals_approval SET status = 'approved', redeemed_at = NULL WHERE {REDEEMED}"],
    "an expiry": [f"UPDATE approvals_approval SET expires_at = '2099-01-01 00:00:00' WHERE {PENDING}"],
    "a requester": ["UPDATE approvals_approval SET requester_id = (SELECT max(id) FROM access_account)"],
    "approvals that nobody gave": ["UPDATE approvals_need SET given = 2"],
    "deleted needs": ["DELETE FROM approvals_need"],
    "deleted votes": ["DELETE FROM approvals_vote"],
    "a turned vote": ["UPDATE approvals_vote SET approves = false"],
    "a deleted amendment": ["DELETE FROM approvals_amendment"],
    "a deleted approval": [f"DELETE FROM approvals_approval WHERE {AMENDED}"],
    "a renamed caller": ["UPDATE access_account SET username = 'nobody' WHERE username = 'agent'"],
    "swapped callers": swap("access_account", "username", "agent", "agent2"),
    "a role": ["""UPDATE access_account SET roles = '["approver"]' WHERE username = 'editor'"""],
    "a token's account": ["UPDATE access_token SET account_id = (SELECT min(id) FROM access_account)"],
    "a member": ["DELETE FROM approvals_queue_members"],
}
IN_STATES = {
    "a version's signature": ["UPDATE decisions_version SET signature = '{}'"],
    "an amended payout": [f"UPDATE approvals_approval SET handout = replace(handout, '250', '950') WHERE {AMENDED}"],
    "the facts shown": [f"UPDATE approvals_approval SET details = replace(details, '900', '9') WHERE {PENDING}"],
    "a smaller need": ["UPDATE approvals_need SET approvals = 1"],
    "a token's secret": ["UPDATE access_token SET digest = 'x' WHERE id = (SELECT min(id) FROM access_token)"],
    "a blanking that is no erasure": [f"UPDATE approvals_approval SET salt = '', details = '{{}}' WHERE {REDEEMED}"],
}


def found(statements):
    with undone():
        assert all(map(sql, statements))
        with suppress(Broken):
            verify()
            return False
    return True


def test_each_tampering_is_found(history):
    assert [name for name, statements in (IN_ANY_LOG | IN_STATES).items() if not found(statements)] == []


def test_the_message_names_the_row_and_what_became_of_it(history):
    forged = Approval.objects.get(status="redeemed")
    with undone():
        forged.pk, forged.reference, forged.status = uuid4(), "", "approved"
        forged.save()
        with pytest.raises(Broken, match=f"No entry seals the approval {forged.pk}: it was added."):
            verify()
    with undone():
        version = Version.objects.order_by("pk").first()
        version.pk, version.number = None, 3
        version.save()
        with pytest.raises(Broken, match=r"No entry seals the version \d+ \(Payments, version 3\)"):
            verify()
    sql("UPDATE access_account SET username = 'nobody' WHERE username = 'agent'")
    with pytest.raises(Broken, match=r"Entry \d+: the account \d+ \(nobody\) that it sealed was changed."):
        verify()


@pytest.mark.parametrize("step", ["approve", "amend", "redeem again", "erase", "publish", "save the account"])
def test_a_later_action_covers_nothing_up(history, api, cast, step):
    tampering, action = {
        "approve": ("deleted votes", lambda: api(cast.approver2).post(f"{history['pending']}/approve")),
        "amend": (
            "a payout",
            lambda: api(cast.approver2).post(f"{history['pending']}/amend", json={"changes": {"amount": 800}}),
        ),
        "redeem again": ("a reset", lambda: api(cast.agent).post(f"{history['redeemed']}/redeem")),
        "erase": ("a payout", lambda: api(cast.admin).post("/erasures", json={"call": "T-900"})),
        "publish": ("two people", lambda: api(cast.editor).post("/rulesets/payments/retire")),
        "save the account": ("a renamed caller", lambda: accounts.save_account(cast.agent, actor="tests")),
    }[step]
    sql(*IN_ANY_LOG[tampering])
    assert getattr(action(), "status_code", 200) == 200
    with pytest.raises(Broken, match="that it sealed was changed before entry"):
        verify()


def test_a_script_may_set_up_queues(history, cast):
    queue = Queue.objects.create(name="legal")
    queue.members.add(cast.approver1)
    cast.approver2.queues.add(queue)
    cast.approver1.queues.clear()
    queue.remind_after = None
    queue.save()
    verify()
    assert found([f"DELETE FROM approvals_queue_members WHERE queue_id = {queue.pk}"])


def test_the_log_gives_no_means_to_test_a_guess_of_erased_facts(history):
    approval = Approval.objects.get(status="redeemed")
    before = APPROVALS.digests([approval.pk])
    Approval.objects.filter(pk=approval.pk).update(salt="")
    assert (len(approval.salt), Approval.objects.exclude(erased_at=None).get().salt) == (24, "")
    assert APPROVALS.digests([approval.pk]) != before


@pytest.mark.slow
def test_rows_from_before_the_first_seal_are_compared_with_the_old_entries(api, cast, monkeypatch):
    drop_triggers()
    sql("DELETE FROM audit_entry")
    with monkeypatch.context() as patch:
        patch.setattr(states, "_seal", lambda *_: None)
        make_history(api, cast)
        Queue.objects.create(name="made in a shell").members.add(Account.objects.create(username="so was she"))

    def found_at_upgrade(statements):
        with undone():
            assert all(map(sql, statements))
            states.begin()
            with pytest.raises(Broken) as broken:
                verify()
        return "before it was first sealed" in str(broken.value) or "record" in str(broken.value)

    assert [name for name, statements in IN_ANY_LOG.items() if not found_at_upgrade(statements)] == []
    old_head = Entry.objects.order_by("id").last().hash
    states.begin()
    entries = verify(old_head).entries
    assert [name for name, statements in (IN_ANY_LOG | IN_STATES).items() if not found(statements)] == []
    states.begin()
    assert verify().entries == entries


class Life:
    """Lawful actions, drawn by chance. Many are refused, which must leave no trace either."""

    def __init__(self, seed, cast):
        self.chance, self.cast = random.Random(seed), cast
        self.people = [cast.approver1, cast.approver2, cast.make("third", "approver")]
        board = save_queue(Queue(name="board"), self.people[2:], actor=cast.admin)
        self.queue = Queue(name="finance", escalate_after=timedelta(hours=1), escalate_to=board)
        save_queue(self.queue, self.people[:2], actor=cast.admin)
        self.ruleset = rules.publish(rules.payments(holds=HOLDS), cast.editor)
        for _ in range(3):
            self.ask()

    def live(self, steps):
        actions = [self.ask, self.vote, self.vote, self.amend, self.collect, self.wait, self.erase, self.publish]
        for _ in range(steps):
            with suppress(Refusal):
                self.chance.choice([*actions, self.administer])()

    def some(self, model):
        return self.chance.choice(list(model.objects.order_by("pk")))

    def ask(self):
        facts, reference = {"amount": self.chance.randrange(101, 900)}, self.chance.choice(["", "a", "b"])
        deciding.commit(
            [deciding.evaluate(deciding.live("payments"), facts, actor=self.cast.agent, reference=reference)]
        )

    def vote(self):
        approval, actor = self.some(Approval), self.chance.choice(self.people)
        voting.vote(
            approval.pk, actor=actor, approves=self.chance.random() < 0.8, comment="Seen", revision=approval.revision
        )

    def amend(self):
        approval, name = self.some(Approval), self.chance.choice(["amount", "result.pay"])
        changes = {name: self.chance.randrange(20, 900)}
        voting.amend(approval.pk, actor=self.chance.choice(self.people), changes=changes, revision=approval.revision)

    def collect(self):
        self.chance.choice([redemption.redeem] * 3 + [redemption.cancel])(self.some(Approval).pk, actor=self.cast.agent)

    def wait(self):
        approval = self.some(Approval)
        later = timezone.now() + timedelta(hours=self.chance.choice([2, 9, 30]))
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(timezone, "now", lambda: later)
            timers.advance(approval.pk)
        sealing.seal_all()

    def erase(self):
        erasure.erase(self.some(Record).pk, actor=self.cast.admin)

    def publish(self):
        editor, ruleset = self.cast.editor, RuleSet.objects.get()
        drafts.save_draft(ruleset, rules.payments(self.chance.randrange(900, 999), HOLDS), actor=editor)
        tomorrow = timezone.now() + timedelta(days=1)
        self.chance.choice(
            [
                lambda: publishing.publish(ruleset, actor=editor),
                lambda: publishing.roll_back(ruleset, 1, actor=editor),
                lambda: submissions.submit(ruleset, actor=editor),
                lambda: submissions.schedule(ruleset, tomorrow, actor=editor),
                lambda: submissions.approve(submissions.submit(ruleset, actor=editor), actor=self.cast.publisher),
                lambda: [submissions.withdraw(each, actor=editor) for each in ruleset.open_submissions],
                lambda: four_eyes.set_two_people(ruleset, self.chance.random() < 0.5, actor=self.cast.publisher),
            ]
        )()

    def administer(self):
        person = self.chance.choice(self.people)
        person.is_active = self.chance.random() < 0.8
        accounts.save_account(person, actor=self.cast.admin)
        accounts.issue_token(person, actor="tests")
        accounts.revoke_token(self.some(Token), actor="tests")
        save_queue(self.queue, self.chance.sample(self.people, 2), actor=self.cast.admin)


def other_value(field, value):
    if field.is_relation:
        return field.related_model._base_manager.exclude(pk=value).values_list("pk", flat=True).first()
    match field:
        case models.BooleanField():
            return not value
        case models.DateTimeField():
            return (value or timezone.now()) + timedelta(microseconds=1)
        case models.DurationField():
            return (value or timedelta()) + timedelta(seconds=1)
        case models.IntegerField():
            return (value or 0) + 1
        case models.UUIDField():
            return uuid4()
        case models.JSONField() | ExactJSONField():
            return [value]
    return f"~{(value or '')[1:]}"


# Every other column of these tables must be covered, those that are added later too.
NOT_COVERED = {
    Approval: {"about", "keywords", "amended_keywords"},
    ApprovalRequirement: {"remind_at", "escalate_at"},
    Account: {"password", "last_login"},
    Token: {"label", "start", "created_at"},
    RuleSet: {"name", "draft", "draft_digest", "revision", "edited_at", "edited_by", "editors"},
}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_any_lawful_history_is_intact_and_any_one_change_to_it_is_found(cast, seed):
    life = Life(seed, cast)
    for _ in range(3):
        life.live(25)
        verify()
    drop_triggers()
    missed, tried = [], 0
    for model in [
        Approval,
        ApprovalRequirement,
        Vote,
        Amendment,
        Queue,
        Queue.members.through,
        Account,
        Token,
        RuleSet,
        Version,
    ]:
        if not model.objects.exists():
            continue
        for field in model._meta.concrete_fields:
            if field.name in NOT_COVERED.get(model, ()):
                continue
            row = life.some(model)
            value = getattr(row, field.attname)
            with suppress(IntegrityError), undone():
                if field.primary_key:
                    model._base_manager.filter(pk=row.pk)._raw_delete("default")
                elif (other := other_value(field, value)) != value:
                    model._base_manager.filter(pk=row.pk).update(**{field.attname: other})
                else:
                    continue
                tried += 1
                with suppress(Broken):
                    verify()
                    missed.append(f"{model.__name__}.{field.name}")
    assert (missed, tried > 60) == ([], True)


@pytest.mark.slow
def test_verify_raises_no_alarm_while_people_decide_and_erase(server, slug):
    held(server, slug)
    token = server.run("token", "eraser", "--role", "admin").stdout.strip()
    agent, approver, admin = server.api("agent"), server.api("approver1"), server.api(token=token)
    checks = []

    def work():
        while len(checks) < 2:
            url = ask(agent, url=f"/decisions/{slug}", reference=(reference := uuid4().hex))
            approver.post(f"{url}/approve").raise_for_status()
            agent.post(f"{url}/redeem").raise_for_status()
            admin.post("/erasures", json={"call": reference}).raise_for_status()

    def check():
        while len(checks) < 2:
            checks.append(server.run("audit", "verify"))

    jobs = [check, work, work]
    together(3, lambda: jobs.pop()())
    assert [done.stdout[:17] for done in checks] == ["The log is intact"] * 2
