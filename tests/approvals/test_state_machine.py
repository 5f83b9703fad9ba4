"""Any order of steps, against a plain model of one request."""

from django.db import transaction
from django.utils import timezone
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from access.refusals import Refusal
from approvals.actions import redemption, timers, voting
from approvals.models import Approval
from audit.models import Entry
from decisions.actions import deciding
from dmn.document import Hold
from tests import rules

AMOUNTS = st.sampled_from([200, 300, 900])


def done(action, *args, **kwargs):
    try:
        return action(*args, **kwargs)
    except Refusal:
        return None


def test_the_life_cycle(cast):
    rules.publish(rules.payments(holds=[Hold(when="true"), Hold(when="amount > 500", approvals=2)]), cast.editor)
    approvers = [cast.approver1, cast.approver2]
    agent = cast.make("bot", "agent", owner=cast.make("owner", "approver"))
    anybody = st.sampled_from([*approvers, *approvers, cast.owner, agent, cast.auditor])

    class Life(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.start = transaction.savepoint_create()

        def teardown(self):
            transaction.savepoint_rollback(self.start)

        def ask(self):
            evaluation = deciding.evaluate(
                deciding.live("payments"), {"amount": self.asked}, actor=agent, reference="T"
            )
            deciding.commit([evaluation])
            return evaluation.record.approval.id

        @initialize(amount=AMOUNTS)
        def open(self, amount):
            self.asked = self.amount = amount
            self.state, self.revision, self.votes, self.handed_out = "pending", 1, set(), 0
            self.id = self.ask()

        @rule()
        def ask_again(self):
            assert self.ask() == self.id

        @rule(who=anybody, approves=st.sampled_from([True, True, True, False]), behind=st.sampled_from([0, 0, 1]))
        def vote(self, who, approves, behind):
            counts = (
                self.state == "pending" and who in approvers and not behind and not (approves and who in self.votes)
            )
            voted = done(
                voting.vote, self.id, actor=who, approves=approves, comment="So", revision=self.revision - behind
            )
            assert bool(voted) == counts
            if counts and not approves:
                self.state = "rejected"
            elif counts:
                self.votes.add(who)
                self.state = "approved" if len(self.votes) >= (2 if self.amount > 500 else 1) else "pending"

        @rule(who=anybody, amount=AMOUNTS)
        def amend(self, who, amount):
            counts = self.state == "pending" and who in approvers and amount != self.amount
            assert (
                bool(done(voting.amend, self.id, actor=who, changes={"amount": amount}, revision=self.revision))
                == counts
            )
            if counts:
                self.amount, self.revision, self.votes = amount, self.revision + 1, set()

        @rule(who=st.sampled_from([agent, agent, agent, cast.owner]))
        def redeem(self, who):
            approval = done(redemption.redeem, self.id, actor=who)
            assert bool(approval) == (who == agent and self.state in ("pending", "approved"))
            if approval and self.state == "approved":
                assert (approval.status, approval.payload["result"]["pay"]) == ("redeemed", self.amount)
                self.state, self.handed_out = "redeemed", self.handed_out + 1

        @rule(step=st.sampled_from(["sweep", "sweep", "sweep", "lapse", "cancel"]))
        def let_go(self, step):
            is_open = self.state in ("pending", "approved")
            if step == "sweep":
                timers.advance(self.id)
            elif step == "lapse":
                Approval.objects.update(expires_at=timezone.now())
                self.state = "expired" if is_open else self.state
            else:
                assert bool(done(redemption.cancel, self.id, actor=agent)) == is_open
                self.state = "cancelled" if is_open else self.state

        @invariant()
        def agrees_with_the_model(self):
            assert Approval.objects.get().state == self.state
            assert Entry.objects.filter(action="approval.redeemed").count() == self.handed_out <= 1

    run_state_machine_as_test(Life, settings=settings(max_examples=60, stateful_step_count=12))
