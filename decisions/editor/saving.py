"""The editor's side of a draft: it sends its changes, and fetches those of others (frontend/sync/replica.ts)."""

from typing import Annotated, Any

import msgspec
from django.http import HttpRequest
from msgspec import Meta, Raw, Struct

import dmn
from access.authorization import Permission, authorize
from access.pages.common import person
from access.refusals import Invalid, Stale
from decisions.actions import drafts
from decisions.editor import deltas
from decisions.editor.calls import body, call
from decisions.editor.models import DraftChange
from decisions.models import RuleSet

# The items of these lists have no ids, so the editor gives each a `key`, which is no part of the draft.
_KEYED = ("holds", "guarantees", "cases")

type Reply = dict[str, Any]


class Save(Struct):
    """A whole `document`, or a `change` to the draft that has this `digest`."""

    revision: Annotated[int, Meta(ge=0, lt=2**31)]
    document: Raw = Raw()
    change: Raw = Raw()
    digest: str | None = None
    id: Annotated[str, Meta(pattern=r"\A\w{0,64}\Z")] = ""


@call("GET", "POST")
def draft(request: HttpRequest, ruleset: RuleSet) -> object:
    """Reads or saves. If the draft has moved on from the caller's, nothing is saved, and the reply tells how.

    Only a caller that names its draft by digest gets digests and changes back.
    """
    if request.method == "GET":
        revision = request.GET.get("revision", "")
        known = int(revision) if revision.isdecimal() and len(revision) < 10 else 0
        return _news(ruleset, known, request.GET.get("digest"))
    authorize(person(request), Permission.EDIT_RULES)
    save = body(request, Save)
    if bool(save.document) == bool(save.change) or (save.change and (save.digest is None or not save.id)):
        raise Invalid("bad_request", "Send either a document, or a change with its id and the draft's digest.")
    try:
        definitions = dmn.decode(bytes(save.document)) if save.document else _changed(ruleset, save)
        change = DraftChange(key=save.id, delta=bytes(save.change).decode()) if save.change else None
        saved = drafts.save_draft(ruleset, definitions, actor=person(request), revision=save.revision, change=change)
    except Stale:
        stored = ruleset.changes.filter(revision=save.revision + 1, key=save.id).values_list("after", flat=True).first()
        if stored:
            return {"revision": save.revision + 1, "digest": stored}
        return _news(drafts.find(ruleset.slug), save.revision, save.digest)
    return _stamp(saved, save.digest)


def _changed(ruleset: RuleSet, save: Save) -> dmn.Definitions:
    ruleset = drafts.with_draft(ruleset)
    if (ruleset.revision, ruleset.draft_digest) != (save.revision, save.digest):
        raise Stale("draft_changed", "The change was made to another state of the draft.")
    try:
        document = deltas.apply(msgspec.json.decode(ruleset.draft), msgspec.json.decode(save.change, type=deltas.Delta))
        _drop_keys(document)
        return dmn.decode(msgspec.json.encode(document))
    except (msgspec.DecodeError, deltas.MisfitError, UnicodeError, RecursionError) as error:
        raise Invalid("bad_change", f"The change does not fit the draft: {error}.") from None


def _drop_keys(document: object) -> None:
    for items in map(document.get, _KEYED) if isinstance(document, dict) else ():
        for item in items if isinstance(items, list) else ():
            if isinstance(item, dict):
                item.pop("key", None)


def _stamp(ruleset: RuleSet, digest: str | None) -> Reply:
    return {"revision": ruleset.revision} | ({} if digest is None else {"digest": ruleset.draft_digest})


def _news(ruleset: RuleSet, revision: int, digest: str | None) -> Reply:
    """The changes since the caller's draft, if all of them are kept. An upload, for one, leaves none."""
    if revision == ruleset.revision and digest in (None, ruleset.draft_digest):
        return _stamp(ruleset, digest)
    rows = ruleset.changes.filter(revision__gt=revision, revision__lte=ruleset.revision).exclude(delta="")
    changes = list(rows.order_by("revision"))
    if changes and len(changes) == ruleset.revision - revision and changes[0].before == digest:
        return _stamp(ruleset, digest) | {"changes": [Raw(change.delta) for change in changes]}
    ruleset = drafts.with_draft(ruleset)
    return _stamp(ruleset, digest) | {"document": Raw(ruleset.draft)}
