"""Making a file the draft, and remembering what its next upload needs."""

import msgspec
from django.db import transaction

import dmn
from decisions.actions import drafts
from decisions.models import RuleSet
from decisions.uploads import exports
from decisions.uploads.models import UploadedExport, UploadedSheet
from decisions.uploads.staged_upload import StagedUpload
from dmn.formats import sheets


def upload(staged: StagedUpload, slug: str, *, revision: int | None = None) -> RuleSet:
    """Creates the rule set if the upload is for none.

    Raises Stale if the draft has changed since the upload was staged, or since `revision`.
    """
    actor, ruleset = staged.actor, staged.ruleset
    if ruleset and revision not in (None, ruleset.revision):
        with transaction.atomic():
            drafts.locked(ruleset, revision, ruleset.revision)
    draft = staged.checked()
    content = staged.content or draft
    choices = sheets.remember(staged.reading, staged.layout) if staged.is_foreign_sheet else None
    with transaction.atomic():
        if ruleset:
            ruleset = drafts.save_draft(ruleset, draft, actor=actor, revision=ruleset.revision)
        else:
            ruleset = drafts.create(slug, draft, actor=actor)
        if staged.export:
            fields = {"export": staged.export, "content": exports.stored(content)}
            UploadedExport.objects.update_or_create(fields, ruleset=ruleset, account=actor)
        elif choices:
            texts = {"choices": msgspec.json.encode(choices).decode(), "content": dmn.encode(content).decode()}
            UploadedSheet.objects.update_or_create(texts, ruleset=ruleset)
        else:
            UploadedSheet.objects.filter(ruleset=ruleset).update(content="")
    return ruleset
