"""Making a file the draft, and remembering what its next upload needs."""

import msgspec
from django.db import transaction

import dmn
from decisions.actions import drafts
from decisions.models import RuleSet
from decisions.uploads import exports
from decisions.uploads.models import UploadedExport, UploadedSheet
from decisions.uploads.proposal import Proposal
from dmn.formats import sheets


def upload(proposal: Proposal, slug: str, *, revision: int | None = None) -> RuleSet:
    """Creates the rule set if the proposal is for none.

    Raises Stale if the draft has changed since the proposal was made, or since `revision`.
    """
    actor, ruleset = proposal.actor, proposal.ruleset
    if ruleset and revision not in (None, ruleset.revision):
        with transaction.atomic():
            drafts.locked(ruleset, revision, ruleset.revision)
    draft = proposal.checked()
    content = proposal.content or draft
    choices = sheets.remember(proposal.reading, proposal.layout) if proposal.is_own_making else None
    with transaction.atomic():
        if ruleset:
            ruleset = drafts.save_draft(ruleset, draft, actor=actor, revision=ruleset.revision)
        else:
            ruleset = drafts.create(slug, draft, actor=actor)
        if proposal.export:
            fields = {"export": proposal.export, "content": exports.stored(content)}
            UploadedExport.objects.update_or_create(fields, ruleset=ruleset, account=actor)
        elif choices:
            texts = {"choices": msgspec.json.encode(choices).decode(), "content": dmn.encode(content).decode()}
            UploadedSheet.objects.update_or_create(texts, ruleset=ruleset)
        else:
            UploadedSheet.objects.filter(ruleset=ruleset).update(content="")
    return ruleset
