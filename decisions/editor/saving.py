"""The editor's side of a draft: it sends its changes, and fetches those of others (frontend/sync/replica.ts)."""

from typing import Annotated, NotRequired, TypedDict

import msgspec
from msgspec import Meta, Raw, Struct
from rest_framework.response import Response

import dmn
from access.authorization import Permission
from access.refusals import Invalid, Stale
from access.rest.serializers import QueryParameter, QuerySerializer
from access.rest.views import AuthenticatedRequest
from decisions.actions import drafts
from decisions.editor import deltas
from decisions.editor.api import Document, EditorView
from decisions.editor.models import DraftChange
from decisions.models import RuleSet

# The items of these lists have no ids, so the editor gives each a `key`, which is no part of the draft.
_KEYED = ("holds", "guarantees", "cases")


class DraftReply(TypedDict):
    """With `changes` or a `document`, the draft has moved on, and nothing was saved."""

    revision: int
    digest: NotRequired[str]
    changes: NotRequired[list[Annotated[Raw, Meta(title="Delta")]]]
    document: NotRequired[Document]


class Save(Struct):
    """A whole `document`, or a `change` to the draft that has this `digest`."""

    revision: Annotated[int, Meta(ge=0, lt=2**31)]
    document: Raw = Raw()
    change: Raw = Raw()
    digest: str | None = None
    id: Annotated[str, Meta(pattern=r"\A\w{0,64}\Z")] = ""


class KnownDraftQuery(QuerySerializer):
    revision = QueryParameter(default="0")
    digest = QueryParameter(default=None)

    def validate_revision(self, text: str) -> int:
        return int(text) if text.isdecimal() and len(text) < 10 else 0


class DraftView(EditorView):
    """Only a caller that names its draft by digest gets digests and changes back."""

    required_permissions = {"GET": Permission.READ_RULES, "POST": Permission.EDIT_RULES}
    query_serializers = {"GET": KnownDraftQuery}

    def get(self, request: AuthenticatedRequest, slug: str) -> Response:
        return Response(_changes_since(self.ruleset, **self.validated_query))

    def post(self, request: AuthenticatedRequest, slug: str) -> Response:
        """If the draft has moved on from the caller's, nothing is saved, and the reply tells how."""
        ruleset, save = self.ruleset, self.decode(Save)
        if bool(save.document) == bool(save.change) or (save.change and (save.digest is None or not save.id)):
            raise Invalid("bad_request", "Send either a document, or a change with its id and the draft's digest.")
        try:
            definitions = dmn.decode(bytes(save.document)) if save.document else _changed(ruleset, save)
            change = DraftChange(key=save.id, delta=bytes(save.change).decode()) if save.change else None
            saved = drafts.save_draft(ruleset, definitions, actor=request.user, revision=save.revision, change=change)
        except Stale:
            repeated = ruleset.changes.filter(revision=save.revision + 1, key=save.id)
            if digest := repeated.values_list("after", flat=True).first():
                return Response(DraftReply(revision=save.revision + 1, digest=digest))
            return Response(_changes_since(self.get_object(), save.revision, save.digest))
        return Response(_stamp(saved, save.digest))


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


def _stamp(ruleset: RuleSet, digest: str | None) -> DraftReply:
    stamp = DraftReply(revision=ruleset.revision)
    return stamp if digest is None else stamp | {"digest": ruleset.draft_digest}


def _changes_since(ruleset: RuleSet, revision: int, digest: str | None) -> DraftReply:
    """The changes since the caller's draft, if all of them are kept. An upload, for one, leaves none."""
    if revision == ruleset.revision and digest in (None, ruleset.draft_digest):
        return _stamp(ruleset, digest)
    rows = ruleset.changes.filter(revision__gt=revision, revision__lte=ruleset.revision).exclude(delta="")
    changes = list(rows.order_by("revision"))
    if changes and len(changes) == ruleset.revision - revision and changes[0].before == digest:
        return _stamp(ruleset, digest) | {"changes": [Raw(change.delta) for change in changes]}
    ruleset = drafts.with_draft(ruleset)
    return _stamp(ruleset, digest) | {"document": Raw(ruleset.draft)}
