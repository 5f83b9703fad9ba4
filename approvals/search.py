"""Finding requests by what a person knows of them."""

from contextlib import suppress
from uuid import UUID

from django.db.models import Q

from access.db.pagination import MAX_DISTINCT, distinct_values
from access.models import Account
from access.text import fold_words, leaves
from approvals import kinds
from approvals.models import Approval, ApprovalQuerySet

MAX_LENGTH = 255
_MOST_TITLES = 1000


def search(rows: ApprovalQuerySet, text: str, viewer: Account) -> ApprovalQuerySet:
    """By part of the title, the reference or a fact's value, in any case; or by the id of the request or its call."""
    if not (wanted := _folded(text)):
        return rows
    with suppress(ValueError):
        if ids := _identified(UUID(wanted)):
            return rows.filter(pk__in=ids)
    # What an approver changed is part of the outcome, which a requester learns only by redeeming it.
    amended = Q(amended_keywords__contains=wanted) & ~Approval.collected_by(viewer)
    return rows.filter(_titled(wanted) | Q(keywords__contains=wanted) | amended)


def keywords(*values: object) -> str:
    """The texts and numbers in these JSON values, one a line, in the form that is searched."""
    lines = (_folded(str(value)) for _, value in leaves(values) if value is not None and not isinstance(value, bool))
    return "".join(f"{line}\n" for line in dict.fromkeys(lines) if line)


def _folded(text: str) -> str:
    """PostgreSQL takes no NUL."""
    return fold_words(text.replace("\0", " "))


def _titled(wanted: str) -> Q:
    """Titles are mostly the names of rule sets and tools, so there are far fewer of them than approvals."""
    known = distinct_values(Approval, "title")
    titles = [title for title in known if wanted in _folded(title)]
    are_few = len(known) < MAX_DISTINCT and len(titles) < _MOST_TITLES
    return Q(title__in=titles) if are_few else Q(title__icontains=wanted)


def _identified(id: UUID) -> set[UUID]:
    """The request with this id, or those of the call or the job that has it."""
    look_ups = (Approval.objects.filter(**{path: id}) for path in ("pk", *kinds.calls()))
    return {found for rows in look_ups for found in rows.values_list("pk", flat=True)}
