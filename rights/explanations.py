"""A record in plain words, for the person whom it concerns. Of what staff wrote, it has only their words for them."""

from collections.abc import Iterator
from datetime import datetime
from uuid import UUID

from msgspec import Struct

from access.authorization import Permission, is_allowed
from access.models import Account
from access.templatetags.access import brief, words
from approvals.models import Approval, Status
from decisions.compiled import version_model
from decisions.models import Record
from decisions.records.final_outcome import Answer, FinalOutcome, Standing, final_outcomes, is_upheld, is_won
from decisions.records.reasons import reasons_by_item
from decisions.records.units import with_measures
from dmn.jsontext import is_same

_RIGHTS = [
    "You may ask for the information above to be corrected, and for a person to review the decision. You may give that "
    "person your observations, and they can change the outcome.",
    "To do so, contact the organisation that gave you this decision, and quote the number at the top.",
]
_ENDINGS = {
    Status.REJECTED: "A person refused the request.",
    Status.EXPIRED: "The request expired before it was carried out.",
    Status.CANCELLED: "The request was cancelled before it was carried out.",
}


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
    [final] = with_measures(final_outcomes([record], viewer))
    sections = [section for section in _Explainer(final).sections() if section.lines]
    title = f"{record.ruleset.name}: decision {record.id}"
    text = "\n\n".join([title, *("\n".join([section.heading, *section.lines]) for section in sections)])
    return Explanation(record.id, title, final.automated, sections, text)


def _pairs(value: object) -> list[str]:
    if isinstance(value, dict):
        return [line for name, item in value.items() for line in _lines(words(name), item)]
    return [brief(value)]


def _lines(name: str, value: object) -> list[str]:
    """The items of a list are numbered as the reasons number them."""
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        return [f"{name}, item {position}: {brief(item)}" for position, item in enumerate(value, 1)]
    return [f"{name}: {brief(value)}"]


def _in_words(answer: Answer) -> list[str]:
    if answer.errors:
        return ["The rules could not decide on this information."]
    return _pairs(answer.shown_result) if answer.matched else ["No rule applies to this information."]


class _Explainer:
    def __init__(self, final: FinalOutcome) -> None:
        self.final, self.record = final, final.record
        self.zone = version_model(self.record.ruleset.version(self.record.version)).zone

    def sections(self) -> Iterator[Section]:
        final = self.final
        yield Section("How it was made", list(self._how()))
        if not self.record.has_decision:
            yield Section("The information that was used", _pairs(final.last.shown_facts))
            return
        proposed = final.standing == Standing.PROPOSED
        yield Section("The proposed outcome, which is not yet approved" if proposed else "The outcome", self._outcome())
        yield Section("The main reasons", self._reasons())
        yield Section("The information that was used", _pairs(final.last.shown_facts))
        yield Section("What people changed in that information", list(self._changes()))
        if final.result_changed and final.shows_first:
            yield Section(self._first_heading(), _in_words(final.first))
        for earlier in final.replaced:
            yield Section("An earlier outcome, which a review has replaced", _in_words(earlier))
        yield Section("Reviews", [self._review(each) for each in final.reviews])
        yield Section("What you can do", _RIGHTS)

    def _day(self, moment: datetime) -> str:
        """In the rule set's time zone."""
        local = moment.astimezone(self.zone)
        return f"{local.day} {local:%B %Y}"

    def _how(self) -> Iterator[str]:
        record, day = self.record, self._day(self.record.at)
        rules = f"version {record.version} of the rules “{record.ruleset.name}”"
        if record.status == Record.Status.INQUIRY:
            yield f"On {day}, {rules} was only asked which facts were missing. Nothing was decided."
        elif record.approval:
            yield f"On {day}, {rules} proposed an outcome, and held it for people to decide."
            yield from self._people(record.approval)
        elif self.final.automated:
            yield f"This was decided automatically on {day}, by {rules}. No person took part."
        else:
            yield f"This was first decided automatically on {day}, by {rules}. A person has since reviewed it."
        if record.is_erased or (record.approval and record.approval.erased_at):
            yield "Its facts and its outcome have since been erased."

    def _people(self, approval: Approval) -> Iterator[str]:
        if approval.revision > 1:
            yield "A person amended it."
        for number, vote in enumerate(approval.valid_votes):
            who = "Another person" if number and vote.approves else "A person"
            yield f"{who} {'approved' if vote.approves else 'rejected'} it on {self._day(vote.at)}."
        if approval.state == Status.PENDING:
            yield "It is still waiting."
        elif approval.state in (Status.EXPIRED, Status.CANCELLED):
            yield f"It then {'expired' if approval.state == Status.EXPIRED else 'was cancelled'}."

    def _outcome(self) -> list[str]:
        final = self.final
        if final.standing == Standing.VOID:
            return ["Nothing was granted."]
        if final.last.source and final.last.source.erased_at:
            return []
        if not final.shows_outcome:
            return ["A held outcome is handed out once, on approval. Staff can print this explanation with it."]
        if not final.uncollected:
            return _in_words(final.last)
        if is_allowed(self.record.caller, Permission.CALL, self.record):
            return [*_in_words(final.last), "This was approved, and has yet to be carried out."]
        return [*_in_words(final.last), "This was approved, but cannot be carried out at present. Please contact us."]

    def _reasons(self) -> list[str]:
        """Those of the outcome that stands."""
        final, source = self.final, self.final.last.source
        if source and final.standing == Standing.VOID:
            refusal = source.for_customer.splitlines() if source.state == Status.REJECTED else []
            return [_ENDINGS[source.state], *refusal]
        if not final.shows_outcome:
            return []
        reasons = reasons_by_item(final.last.rules)
        written = source.for_customer.splitlines() if source and final.standing == Standing.FINAL else []
        return [*(["A person set this outcome."] if final.last.by_hand else reasons), *written]

    def _changes(self) -> Iterator[str]:
        first, last = self.final.first.facts, self.final.last.facts
        before, after = self.final.first.shown_facts, self.final.last.shown_facts
        for name in first | last:
            if not is_same(first.get(name), last.get(name)):
                was, now = brief(before.get(name)), brief(after.get(name))
                yield f"{words(name)} was amended to {now}. At first it was {was}."

    def _first_heading(self) -> str:
        """Nobody must take what the rules first said for what they were granted."""
        was_given = any(is_same(each.result, self.final.first.result) for each in self.final.given)
        if self.record.approval is None or was_given:
            return "The first outcome, which a review has changed"
        return "The outcome that was first proposed, which did not take effect"

    def _review(self, review: Approval) -> str:
        asked = f"A review was asked for on {self._day(review.created_at)}."
        if review.state == Status.PENDING:
            return f"{asked} It is still waiting."
        if "review" not in review.payload and review.state != Status.REJECTED:
            return f"{asked} It {'expired' if review.state == Status.EXPIRED else 'was withdrawn'} undecided."
        decided = f"{asked} On {self._day(review.valid_votes[-1].at)} a person"
        if is_won(review):
            # The words of the review that stands are among the reasons.
            written = "" if review == self.final.last.source or self.final.for_caller else review.for_customer
            return f"{decided} changed the outcome. {written}".strip()
        if is_upheld(review) or review.state == Status.REJECTED:
            return f"{decided} upheld the decision. {review.for_customer}".strip()
        return f"{decided} approved another outcome, but that was never carried out, and has lapsed."
