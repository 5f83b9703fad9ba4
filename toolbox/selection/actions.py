"""Selecting, measuring, correcting, and choosing the back end."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Count

from access.authorization import Permission, authorize
from access.models import Account
from access.refusals import Conflict, Invalid
from audit.actions import log
from toolbox.models import ASK_HUMAN
from toolbox.selection.choices import READ_CHARACTERS, Ranking
from toolbox.selection.models import Backend, Correction, Pick
from toolbox.selection.ranking import ranker
from toolbox.selection.report import Labelled, Report, measure
from toolbox.selection.sources import Source, request_key

DEFAULT_K = 5
KEPT_PICKS = 1000
TRIM_EVERY = 100
MAX_CORRECTIONS = 5000
MAX_REPORT_REQUESTS = 2000
# A service is paid by the call, and takes far longer over each.
MAX_REMOTE_REPORT_REQUESTS = 100


def select(source: Source, request: str, k: int = DEFAULT_K, *, actor: Account) -> Ranking:
    authorize(actor, Permission.CALL, source)
    ranking = ranker(source, Backend.current())(request, k)
    pick = Pick.objects.create(
        toolset=source.toolset,
        caller=actor,
        request=request[:READ_CHARACTERS],
        choice=ranking.choice or ASK_HUMAN,
        confidence=ranking.confidence,
    )
    if pick.pk % TRIM_EVERY == 0:
        _trim()
    return ranking


def _trim() -> None:
    counted = Pick.objects.values("toolset").annotate(count=Count("id")).filter(count__gt=KEPT_PICKS)
    for toolset in list(counted.values_list("toolset", flat=True)):
        picks = Pick.objects.filter(toolset=toolset)
        picks.filter(pk__lte=picks.order_by("-id").values("id")[KEPT_PICKS : KEPT_PICKS + 1]).delete()


def report(source: Source, labelled: Sequence[Labelled], k: int) -> Report:
    """Measure selection on these requests. Nothing of it is kept or learned."""
    backend = Backend.current()
    most = MAX_REPORT_REQUESTS if backend.is_local else MAX_REMOTE_REPORT_REQUESTS
    if len(labelled) > most:
        raise Invalid.at("/requests", "too_many_requests", f"A report can have {most:,} requests.")
    names = {option.name for option in source.options} | {None, ASK_HUMAN}
    unknown = [(index, tool) for index, (_, tool) in enumerate(labelled) if tool not in names]
    errors = [{"pointer": f"/requests/{at}/tool", "detail": f"There is no tool `{tool}`."} for at, tool in unknown]
    if errors:
        raise Invalid("no_tool", " ".join(each["detail"] for each in errors[:10]), errors=errors)
    labelled = [Labelled(request, None if tool == ASK_HUMAN else tool) for request, tool in labelled]
    return measure(source.menu, labelled, ranker(source, backend), k)


def teach(source: Source, request: str, tool: str, *, actor: Account) -> None:
    """Make a request an example of a tool, or of `ask_human`, in place of what was taught about it before."""
    authorize(actor, Permission.EDIT_TOOLSETS, source)
    if tool != ASK_HUMAN and all(tool != option.name for option in source.options):
        raise Invalid.at("/tool", "no_tool", f"There is no tool `{tool}`.")
    request, key = request[:READ_CHARACTERS], request_key(request)
    with transaction.atomic():
        # The entry comes first: writers queue at the log, so two corrections of one request cannot both stay.
        log("selection.taught", f"toolset:{source.slug}", f"Taught {source.slug} an example of {tool}", actor=actor)
        source.corrections.filter(key=key).delete()
        if source.corrections.count() >= MAX_CORRECTIONS:
            raise Conflict("too_many_lessons", f"A toolset can learn {MAX_CORRECTIONS:,} examples. Delete some first.")
        Correction.objects.create(toolset=source.toolset, teacher=actor, request=request, key=key, tool=tool)


@transaction.atomic
def forget(source: Source, request: str, *, actor: Account) -> None:
    """Delete a request's words: every pick of it, and what was learned from it."""
    authorize(actor, Permission.EDIT_TOOLSETS, source)
    key = request_key(request)
    picks = [id for id, text in source.picks.values_list("id", "request") if request_key(text) == key]
    log("selection.forgot", f"toolset:{source.slug}", f"Deleted a request made to {source.slug}", actor=actor)
    source.picks.filter(pk__in=picks).delete()
    source.corrections.filter(key=key).delete()


@transaction.atomic
def set_backend(backend: Backend, *, actor: Account) -> None:
    authorize(actor, Permission.MANAGE_SETTINGS)
    before = Backend.current()
    after = backend.public | {"key_changed": backend.key != before.key}
    log("selection.set", "selection", "Set the selection back end", actor=actor, before=before.public, after=after)
    backend.pk = 1
    backend.save()
