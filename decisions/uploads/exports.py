"""Marks each download, and finds what a marked file came from."""

from collections.abc import Callable
from typing import NamedTuple
from uuid import UUID

from django.db import transaction
from django.http import HttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header
from msgspec.structs import replace

import dmn
from access.refusals import Invalid
from decisions.files import MEDIA_TYPES, refusing
from decisions.models import RuleSet, digest_of
from decisions.uploads.models import Export
from dmn.document import Case
from dmn.editing import with_origin

# Of the drafts that were downloaded and never published, so many of the latest are kept for each rule set.
MAX_KEPT = 100


class Origin(NamedTuple):
    """`base` is None where the content is no longer kept."""

    export: Export
    base: dmn.Definitions | None
    title: str


def download(ruleset: RuleSet, content: str, name: str, format: str | None = None) -> HttpResponse:
    format = (format or "dmn").lower()
    if format not in MEDIA_TYPES:
        raise Invalid.at("", "unknown_format", f"`format` must be one of: {', '.join(MEDIA_TYPES)}.")
    with refusing():
        data = dmn.write(_marked(ruleset, content), format)
    headers = {"Content-Disposition": content_disposition_header(True, f"{name}.{format}") or ""}
    return HttpResponse(data, MEDIA_TYPES[format] + "; charset=utf-8" * (format == "csv"), headers=headers)


def _marked(ruleset: RuleSet, content: str) -> dmn.Definitions:
    """The content to download. The same content always gets the same mark."""
    model, digest = dmn.decode(content), digest_of(content)
    copy = "" if ruleset.versions.filter(digest=digest).exists() else stored(model)
    with transaction.atomic():
        fields = {"content": copy, "downloaded_at": timezone.now()}
        export, _ = Export.objects.update_or_create(fields, ruleset=ruleset, digest=digest)
        own = Export.objects.filter(ruleset=ruleset)
        drafts = own.exclude(digest__in=ruleset.versions.values("digest")).order_by("-downloaded_at")
        own.exclude(pk__in=list(drafts.values_list("pk", flat=True)[:MAX_KEPT])).update(content="")
    return with_origin(model, str(export.pk))


def find_origin(ruleset: RuleSet, mark: str, *others: dmn.Definitions) -> Origin | None:
    """None for a file of another rule set or installation. The base is to be merged with `others`."""
    try:
        export = Export.objects.get(ruleset=ruleset, pk=UUID(mark))
    except (ValueError, Export.DoesNotExist):
        return None
    if version := ruleset.versions.filter(digest=export.digest).order_by("number").last():
        return Origin(export, dmn.decode(version.content), f"version {version.number}")
    if export.digest == ruleset.draft_digest:
        return Origin(export, dmn.decode(ruleset.draft), "the draft")
    return Origin(export, restored(export.content, *others) if export.content else None, "an earlier draft")


def stored(model: dmn.Definitions) -> str:
    """A test case may be a copy of a real call, which must be gone once its author deletes it. So only digests stay."""
    return dmn.encode(_with_case_texts(model, _digest)).decode()


def restored(content: str, *others: dmn.Definitions) -> dmn.Definitions:
    """Where another model has a test case's text, it comes back. Any other only needs to differ from theirs."""
    texts = {
        _digest(text): text
        for other in others
        for case in other.cases
        for text in (case.name, case.result, *case.facts.values())
    }
    return _with_case_texts(dmn.decode(content), lambda digest: texts.get(digest, digest))


def _digest(text: str) -> str:
    return f"(hidden: {digest_of(text)[:12]})"


def _with_case_texts(model: dmn.Definitions, change: Callable[[str], str]) -> dmn.Definitions:
    def changed(case: Case) -> Case:
        facts = {name: change(text) for name, text in case.facts.items()}
        return replace(case, name=change(case.name), result=change(case.result), facts=facts)

    return replace(model, cases=[*map(changed, model.cases)])
