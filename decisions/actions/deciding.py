"""Deciding a call, in two steps: `evaluate` only computes, and `commit` writes, for many calls at once.

`evaluate` reads the facts and runs `model.decide`, outside any transaction. So whatever must be fetched for a call
belongs between those two, and whatever must be read under a lock belongs in `commit`.
"""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from django.db import transaction
from msgspec import Struct

import dmn
from access.db.batch_cache import once_per_batch
from access.db.prepared import PreparedQuery
from access.models import Account
from access.refusals import Invalid, NotFound, Refusal
from approvals.actions import creation
from approvals.kinds import Content, HoldReason
from audit import sealing
from audit.actions import SYSTEM
from decisions import recording
from decisions.actions.publishing import error_entry
from decisions.compiled import reference_key, version_model
from decisions.models import Record, RuleSet, Version
from decisions.recording import NewRecord
from dmn import jsontext

KIND = "decision"
# As plain text: looking up a member of a choices class is slow.
DECIDED, NO_MATCH, HELD, ERROR = (Record.Status(name).value for name in ("decided", "no_match", "held", "error"))
_SAME_IN_RETRY = ("version", "status", "reference", "facts", "result", "rules", "errors", "approval")

_ruleset = PreparedQuery(lambda slug: RuleSet.objects.filter(slug=slug))


class LiveVersion(NamedTuple):
    """A rule set with its live version."""

    ruleset: RuleSet
    number: int
    model: dmn.Model
    reference_key: str

    @staticmethod
    def of(ruleset: RuleSet, version: Version) -> "LiveVersion":
        model = version_model(version)
        return LiveVersion(ruleset, version.number, model, reference_key(model))


class Evaluation(Struct):
    """What the rules say to a call. Until `commit` returns, nobody may be told."""

    record: NewRecord
    model: dmn.Model
    # The facts as they came.
    sent: Any
    hold_reasons: Sequence[HoldReason] = ()
    # An item of a batch is never taken for a repeat: two like items are two requests.
    alone: bool = False
    repeat: bool = False
    refusal: Refusal | None = None

    @property
    def question(self) -> object:
        # An absent optional fact is null, so a version that adds one does not make a retry another request.
        facts = {name: value for name, value in self.record.facts.items() if value is not None}
        return [self.record.ruleset.slug, facts]

    @property
    def content(self) -> Content:
        """What an approver would be asked to approve."""
        record, slug = self.record, self.record.ruleset.slug
        return Content(
            details={
                "ruleset": slug,
                "version": record.version,
                "facts": record.facts,
                "sensitive": record.ruleset.sensitive,
                "rules": record.rules,
                **self.model.signature().measures.stored(),
            },
            payload={"result": record.result},
            hold_reasons=self.hold_reasons,
            similarity_key=[slug, [(rule["decision"], rule["id"]) for rule in record.rules]],
        )


@once_per_batch
def live(slug: str) -> LiveVersion:
    """Read for every batch of calls, so that a publish counts at once in every process."""
    ruleset = _ruleset(slug) if slug.isprintable() else None
    if ruleset and ruleset.retired_at:
        raise NotFound("retired", f"The rule set `{slug}` is retired, and answers no calls.")
    if ruleset is None or ruleset.live is None:
        raise NotFound("no_ruleset", f"There is no published rule set `{slug}`.")
    return LiveVersion.of(ruleset, ruleset.live)


def read_facts(model: dmn.Model, raw: Any) -> dict[str, Any]:
    return checked_facts(model.signature().read, raw)


def checked_facts[T](read: Callable[[dict[str, Any]], T], raw: Any) -> T:
    """Turns whatever `read` finds wrong with the facts into a refusal."""
    if not isinstance(raw, dict):
        raise Invalid.at("", "bad_facts", 'Send the facts as one JSON object, such as {"amount": 240}.')
    try:
        return read(raw)
    except dmn.InvalidFacts as invalid:
        errors = [{"pointer": each.pointer, "detail": each.detail} for each in invalid.faults]
        raise Invalid("bad_facts", " ".join(each.detail for each in invalid.faults[:10]), errors=errors) from None


def evaluate(rules: LiveVersion, raw: Any, *, actor: Account, reference: str = "", alone: bool = False) -> Evaluation:
    try:
        facts = read_facts(rules.model, raw)
    except Invalid:
        if repeated := _retried(rules.ruleset, raw, actor, reference):
            return Evaluation(repeated, rules.model, raw, repeat=True)
        raise
    now = datetime.now(UTC)
    outcome, holds = rules.model.decide(facts, now)
    record = NewRecord(
        at=now,
        caller=actor,
        ruleset=rules.ruleset,
        version=rules.number,
        reference=reference,
        facts=dmn.to_json(facts),
        status=ERROR if outcome.errors else DECIDED if outcome.matched else NO_MATCH,
        result=dmn.to_json(outcome.result),
        rules=[rule.to_json() for rule in outcome.rules],
        errors=[error_entry(error) for error in outcome.errors],
    )
    return Evaluation(record, rules.model, raw, [to_hold_reason(hold) for hold in holds], alone)


def to_hold_reason(hold: dmn.FiredHold) -> HoldReason:
    reason = hold.reason or f"Held when {hold.when}"
    if hold.undecided:
        reason += " (The rules could not tell whether this applies, so it is held to be safe.)"
    return HoldReason(reason, hold.approvals, hold.queue, hold.expires_in, hold.index + 1, hold.when)


@transaction.atomic(savepoint=False)
def commit(evaluations: Sequence[Evaluation]) -> None:
    """Open the approvals and write the records. An evaluation that turns out to be refused gets its `refusal`."""
    may_wait = [each for each in evaluations if (each.hold_reasons or each.record.reference) and not each.repeat]
    creation.lock_requesters(each.record.caller for each in may_wait)
    for evaluation in may_wait:
        try:
            _hold(evaluation)
        except Refusal as refusal:
            record = evaluation.record
            if repeated := _retried(record.ruleset, evaluation.sent, record.caller, record.reference):
                evaluation.record, evaluation.repeat = repeated, True
            else:
                evaluation.refusal = refusal
    recording.insert(records := [each.record for each in evaluations if each.refusal is None])
    # A retry must not bring back what was erased.
    if late := [each.id for each in records if each.approval and each.approval.erased_at]:
        sealing.erase(Record.objects.filter(pk__in=late), actor=SYSTEM, why="repeat")


def _hold(evaluation: Evaluation) -> None:
    record = evaluation.record
    request = creation.Request(
        kind=KIND,
        requester=record.caller,
        question=evaluation.question,
        reference=record.reference,
        about=record.ruleset.subject,
    )
    if evaluation.hold_reasons:
        held = creation.hold(request, evaluation.content, title=record.ruleset.name, alone=evaluation.alone)
        record.approval, evaluation.repeat = held
    elif earlier := creation.by_reference(request):
        record.approval, evaluation.repeat = earlier, True
    if record.approval:
        record.status = HELD


def _retried(ruleset: RuleSet, raw: object, caller: Account, reference: str) -> NewRecord | None:
    """A copy of the record of the held call that has this reference, if its own version reads the two calls alike.

    So a retry is known although today's rules read its facts in another way, or refuse them.
    """
    if not (reference and isinstance(raw, dict)):
        return None
    calls = Record.objects.filter(approval__requester=caller, approval__reference=reference, reference=reference)
    first = calls.select_related("approval").order_by("at", "id").first()
    if first is None or first.ruleset_id != ruleset.pk:
        return None
    signature = version_model(ruleset.version(first.version)).signature()
    now, then = (jsontext.canonical(dmn.to_json(signature.restore(facts))) for facts in (raw, first.facts))
    if now != then or any(dmn.normal_name(key) not in signature.names for key in raw):
        return None
    copied = {name: getattr(first, name) for name in _SAME_IN_RETRY}
    return NewRecord(at=datetime.now(UTC), caller=caller, ruleset=ruleset, **copied)
