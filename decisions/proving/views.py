"""The parts of pages that htmx fetches, and the page of a replay's cases."""

from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

import dmn
from access.authorization import Permission
from access.pages.decorators import person, requires
from access.refusals import Refusal
from decisions.compiled import version_model
from decisions.models import Record, RuleSet
from decisions.proving import replays
from dmn import analysis


@requires(Permission.REPLAY_RECORDS, RuleSet.objects.find)
def replay(request: HttpRequest, ruleset: RuleSet, digest: str) -> HttpResponse:
    """The reader's replay of one content. A POST starts it."""
    me, refused = person(request), ""
    if request.method == "POST":
        try:
            replays.start(ruleset, replays.content_of(ruleset, digest), actor=me)
        except Refusal as refusal:
            refused = refusal.detail
    found = replays.replays_of(ruleset, me).filter(digest=digest).first()
    context = {
        "ruleset": ruleset,
        "digest": digest,
        "replay": found,
        "tally": found and replays.tally_of(found),
        "has_calls": found or replays.calls_for(ruleset, me).exists(),
        "refused": refused,
    }
    return render(request, "decisions/proving/replay.html", context)


@requires(Permission.REPLAY_RECORDS, RuleSet.objects.find)
def cases(request: HttpRequest, ruleset: RuleSet, id: UUID) -> HttpResponse:
    found = get_object_or_404(replays.replays_of(ruleset, person(request)), pk=id)
    tally = replays.tally_of(found)
    calls, following = replays.cases(found, tally, request.GET.get("after", ""))
    context = {"ruleset": ruleset, "tally": tally, "cases": calls, "following": following}
    return render(request, "decisions/proving/cases.html", context)


@requires(Permission.READ_RULES, Record.objects.find)
def why_not(request: HttpRequest, record: Record) -> HttpResponse:
    """No route of the API gives this: it would teach an agent how to dodge a hold."""
    if not (record.has_decision and record.shows_outcome_to(person(request))):
        raise Http404
    try:
        alternatives = analysis.why_not(version_model(record.ruleset.version(record.version)), record.facts, record.at)
    except dmn.Error:
        alternatives = []  # A later engine does not accept these facts, which the record's page says.
    return render(request, "decisions/proving/why_not.html", {"alternatives": alternatives})
