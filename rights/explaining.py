"""A record in plain words, for the person whom it concerns."""

from collections.abc import Iterator
from datetime import datetime
from uuid import UUID

from msgspec import Struct

from access.models import Account
from access.templatetags.access import brief, words
from approvals.models import Approval, Status
from decisions.models import Record
from rights.models import Review
from rights.reviews import outcome_of

_RIGHTS = [
    "You may ask for the information above to be corrected, and for a person to review the decision. You may give that "
    "person your observations, and they can change the outcome.",
    "To do so, contact the organisation that gave you this decision, and quote the number at the top.",
]


class Section(Struct):
    heading: str
    lines: list[str]


class Explanation(Struct):
    """What was decided, from which facts, why, and by whom. `text` is all of it, ready to print."""

    id: UUID
    title: str
    automated: bool
    sections: list[Section]
    text: str


def explain(record: Record, viewer: Account) -> Explanation:
    reviews = list(record.reviews.select_related("approval"))
    sections = [Section("How it was made", list(_how(record)))]
    if not record.is_erased:
        sections += [
            Section(_outcome_heading(record, reviews), _outcome(record, viewer)),
            Section("The main reasons", _reasons(record, viewer)),
            Section("The information that was used", _pairs(record.facts)),
            Section("Reviews", [_review(review, viewer) for review in reviews]),
            Section("What you can do", _RIGHTS),
        ]
    sections = [section for section in sections if section.lines]
    title = f"{record.ruleset.name}: decision {record.id}"
    text = "\n\n".join([title, *("\n".join([section.heading, *section.lines]) for section in sections)])
    automated = not any(each.votes.exists() for each in [record.approval, *(one.approval for one in reviews)] if each)
    return Explanation(record.id, title, automated, sections, text)


def _day(moment: datetime) -> str:
    return f"{moment.day} {moment:%B %Y}"


def _pairs(value: object) -> list[str]:
    if isinstance(value, dict):
        return [f"{words(name)}: {brief(item)}" for name, item in value.items()]
    return [brief(value)]


def _how(record: Record) -> Iterator[str]:
    rules = f"version {record.version} of the rules “{record.ruleset.name}”"
    if record.status == Record.Status.INQUIRY:
        yield f"On {_day(record.at)}, {rules} was only asked which facts were missing. Nothing was decided."
    elif record.approval is None:
        yield f"This was decided automatically on {_day(record.at)}, by {rules}. No person took part."
    else:
        yield f"On {_day(record.at)}, {rules} proposed an outcome, and held it for people to decide."
        yield from _people(record.approval)
    if record.is_erased:
        yield "Its facts and its outcome have since been erased."


def _people(approval: Approval) -> Iterator[str]:
    if approval.revision > 1:
        yield "A person amended the information, and the rules were applied again."
    for number, vote in enumerate(approval.valid_votes):
        why = f" They said: {vote.comment}" if vote.comment and not vote.approves else ""
        who = "Another person" if number and vote.approves else "A person"
        yield f"{who} {'approved' if vote.approves else 'rejected'} it on {_day(vote.at)}.{why}"
    if approval.state in (Status.PENDING, Status.EXPIRED, Status.CANCELLED):
        yield (
            "It is still waiting."
            if approval.state == Status.PENDING
            else f"It then {'expired' if approval.state == Status.EXPIRED else 'was cancelled'}."
        )


def _amended(record: Record) -> Approval | None:
    return record.approval if record.approval and record.approval.revision > 1 else None


def _outcome_heading(record: Record, reviews: list[Review]) -> str:
    """Nobody must take what the rules proposed for what they were granted."""
    if record.approval and record.approval.state == Status.PENDING:
        return "The proposed outcome, which is not yet approved"
    if record.approval and record.approval.state not in (Status.APPROVED, Status.REDEEMED):
        return "The proposed outcome, which did not take effect"
    decided = (each.approval for each in reviews if each.decided_at and not each.approval.erased_at)
    if any(each.handout["review"]["changed"] for each in decided):
        return "The first outcome, which a review has changed"
    return "The outcome"


def _outcome(record: Record, viewer: Account) -> list[str]:
    if not record.shows_outcome_to(viewer):
        return ["A held outcome is handed out once, on approval. Staff can print this explanation with it."]
    if (approval := _amended(record)) and "result" in approval.handout:
        changes = [
            f"{words(name)} was amended to {brief(change['to'])}."
            for each in approval.amendments.all()
            for name, change in each.changes.items()
        ]
        return [*_pairs(approval.handout["result"]), *changes]
    if record.errors:
        return ["The rules could not decide on this information."]
    return (
        ["No rule applies to this information."] if record.status == Record.Status.NO_MATCH else _pairs(record.result)
    )


def _reasons(record: Record, viewer: Account) -> list[str]:
    if not record.shows_outcome_to(viewer):
        return []
    rules = approval.details.get("rules", []) if (approval := _amended(record)) else record.rules
    return [rule["reason"] or f"The rule {rule['id']} applies." for rule in rules]


def _review(review: Review, viewer: Account) -> str:
    approval = review.approval
    asked = f"A review was asked for on {_day(approval.created_at)}."
    if approval.erased_at:
        return asked
    if review.decided_at:
        found = approval.handout["review"]
        verdict = "changed the outcome" if found["changed"] else "upheld the outcome"
        outcome = "" if viewer.is_agent else f": {brief(outcome_of(approval))}"
        return f"{asked} On {_day(review.decided_at)} a person {verdict}{outcome}. {found['comment']}".strip()
    if approval.state == Status.REJECTED:
        return f"{asked} A person refused it: {approval.rejection}"
    return f"{asked} It is {approval.state}."
