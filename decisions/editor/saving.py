"""The editor's side of a draft: it sends its changes, and fetches those of others (frontend/sync/replica.ts)."""

from typing import Annotated, NotRequired, TypedDict

import msgspec
from msgspec import Meta, Raw, Struct

import dmn
from access.models import Account
from access.refusals import Invalid, Stale
from decisions.actions import drafts
from decisions.editor import deltas
from decisions.models import DraftChange, RuleSet

# The items of these lists have no ids, so the editor gives each a `key`, which is no part of the draft.
_KEYED = ("holds", "guarantees", "cases")

# JSON that is passed on as it is. The title names its type in the page.
type Document = Annotated[Raw, Meta(title="Definitions")]


class DraftReply(TypedDict):
    """With `changes` or a `document`, the draft has moved on, and nothing was saved."""

    revision: int
    digest: NotRequired[str]
    changes: NotRequired[list[Annotated[Raw, Meta(title="Delta")]]]
    document: NotRequired[Document]


class SaveRequest(Struct):
    """A whole `document`, or a `change` to the draft that has this `digest`."""

    revision: Annotated[int, Meta(ge=0, lt=2**31)]
    document: Raw = Raw()
    change: Raw = Raw()
    digest: str | None = None
    id: Annotated[str, Meta(pattern=r"\A\w{0,64}\Z")] = ""


def save(ruleset: RuleSet, sent: SaveRequest, *, actor: Account) -> DraftReply:
    """If the draft has moved on from the caller's, nothing is saved, and the reply tells how."""
    if bool(sent.document) == bool(sent.change) or (sent.change and (sent.digest is None or not sent.id)):
        raise Invalid("bad_request", "Send either a document, or a change with its id and the draft's digest.")
    try:
        definitions = dmn.decode(bytes(sent.document)) if sent.document else _changed(ruleset, sent)
        change = DraftChange(key=sent.id, delta=bytes(sent.change).decode()) if sent.change else None
        saved = drafts.save_draft(ruleset, definitions, actor=actor, revision=sent.revision, change=change)
    except Stale:
        repeated = ruleset.changes.filter(revision=sent.revision + 1, key=sent.id)
        if digest := repeated.values_list("after", flat=True).first():
            return DraftReply(revision=sent.revision + 1, digest=digest)
        return changes_since(drafts.with_draft(ruleset), sent.revision, sent.digest)
    return _stamp(saved, sent.digest)


def _changed(ruleset: RuleSet, sent: SaveRequest) -> dmn.Definitions:
    ruleset = drafts.with_draft(ruleset)
    if (ruleset.revision, ruleset.draft_digest) != (sent.revision, sent.digest):
        raise Stale("draft_changed", "The change was made to another state of the draft.")
    try:
        document = deltas.apply(msgspec.json.decode(ruleset.draft), msgspec.json.decode(sent.change, type=deltas.Delta))
        _drop_keys(document)
        return dmn.decode(msgspec.json.encode(document))
    except (msgspec.DecodeError, deltas.MisfitError, UnicodeError, RecursionError) as error:
        raise Invalid("bad_change", f"The change does not fit the draft: {error}.") from None


def _drop_keys(document: object) -> None:
    for items in map(document.get, _KEYED) if isinstance(document, dict) else ():
        for item in items if isinstance(items, list) else ():
            if isinstance(item, dict):
                item.pop("key", None)


def _stamp(ruleset: RuleSet, digest: str | None) -> DraftReply:
    """Only a caller that names its draft by digest gets digests and changes back."""
    stamp = DraftReply(revision=ruleset.revision)
    return stamp if digest is None else stamp | {"digest": ruleset.draft_digest}


def changes_since(ruleset: RuleSet, revision: int, digest: str | None) -> DraftReply:
    """The changes since the caller's draft, if all of them are kept. An upload, for one, leaves none."""
    if revision == ruleset.revision and digest in (None, ruleset.draft_digest):
        return _stamp(ruleset, digest)
    rows = ruleset.changes.filter(revision__gt=revision, revision__lte=ruleset.revision).exclude(delta="")
    changes = list(rows.order_by("revision"))
    if changes and len(changes) == ruleset.revision - revision and changes[0].before == digest:
        return _stamp(ruleset, digest) | {"changes": [Raw(change.delta) for change in changes]}
    ruleset = drafts.with_draft(ruleset)
    return _stamp(ruleset, digest) | {"document": Raw(ruleset.draft)}
