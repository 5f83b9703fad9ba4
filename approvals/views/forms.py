from uuid import UUID

from django import forms

from access.models import Account
from access.refusals import Refusal
from approvals.actions import voting
from approvals.models import Approval, Vote


def comment_field() -> forms.CharField:
    too_long = {"max_length": "Keep this to %(limit_value)d characters."}
    return forms.CharField(max_length=voting.MAX_COMMENT, required=False, error_messages=too_long)


class CommentsForm(forms.Form):
    """A verdict, and the words that go with it."""

    verdict = forms.ChoiceField(choices=[("approve", "Approve"), ("reject", "Reject")])
    comment = comment_field()
    note = comment_field()
    for_customer = comment_field()

    @property
    def approves(self) -> bool:
        return self.data.get("verdict") == "approve"

    @property
    def rejects(self) -> bool:
        return self.data.get("verdict") == "reject"

    def clean(self) -> None:
        data = self.cleaned_data
        if self.rejects and not self.errors and not (data["comment"] or data["for_customer"]):
            self.add_error("comment", "Say why you reject it. Whoever asked gets your comment.")

    def vote(self, id: UUID, revision: int, me: Account) -> Approval:
        """A vote that this person has already cast, as with a second tap, succeeds again and changes nothing."""
        words = {name: self.cleaned_data[name] for name in ("comment", "note", "for_customer")}
        try:
            return voting.vote(id, actor=me, approves=self.approves, revision=revision, **words)
        except Refusal:
            if self.repeats(id, revision, me):
                return Approval.objects.get(pk=id)
            raise

    def repeats(self, id: UUID, revision: int, me: Account) -> bool:
        """Whether this very vote is in, and still stands."""
        votes = Vote.objects.filter(approval=id, revision=revision, approval__revision=revision)
        overruled = self.approves and votes.filter(approves=False).exists()
        words = {name: text for name in ("comment", "note", "for_customer") if (text := self.cleaned_data[name])}
        return not overruled and votes.filter(voter=me, approves=self.approves, **words).exists()


class VoteForm(CommentsForm):
    revision = forms.IntegerField(min_value=1, max_value=voting.MAX_AMENDMENTS + 1)
