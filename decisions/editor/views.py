"""The editor's page."""

import msgspec
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import render
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.cache import never_cache

import dmn
from access.authorization import Permission, is_allowed
from access.pages.decorators import person, requires
from approvals.models import Queue
from decisions.actions import drafts
from decisions.models import RuleSet
from dmn import feel
from dmn.document import Table
from dmn.editing import ParsedText, parse_texts

_FIRST_RULES = 50


class Page(msgspec.Struct):
    """What the page is opened with. `backup` names this person's unsaved work on this rule set."""

    id: int
    revision: int
    digest: str
    document: dmn.Definitions
    # Enough for the first screen. The page asks for the rest.
    parsed: dict[str, ParsedText]
    readonly: bool
    backup: str
    url: str
    sign_in: str
    csrf: str
    queues: list[str]
    zones: list[str]
    functions: list[str]


@requires(Permission.READ_RULES, RuleSet.objects.find)
@never_cache
def page(request: HttpRequest, ruleset: RuleSet) -> HttpResponse:
    ruleset, user = drafts.with_draft(ruleset), person(request)
    definitions = dmn.decode(ruleset.draft)
    data = Page(
        id=ruleset.pk,
        revision=ruleset.revision,
        digest=ruleset.draft_digest,
        document=definitions,
        parsed=_first_cells(definitions, request.GET.get("decision")),
        readonly=not is_allowed(user, Permission.EDIT_RULES, ruleset),
        backup=f"{user.username}/{ruleset.slug}/{ruleset.pk}",
        url=f"{reverse('editor', args=[ruleset.slug])}editor",
        sign_in=f"{reverse('login')}?{urlencode({'next': reverse('rulesets')})}",
        csrf=get_token(request),
        queues=list(Queue.objects.visible_to(user).order_by("name").values_list("name", flat=True)),
        zones=dmn.zone_choices(),
        functions=sorted(feel.BUILTINS),
    )
    return render(request, "decisions/editor.html", {"ruleset": ruleset, "data": msgspec.to_builtins(data)})


def _first_cells(definitions: dmn.Definitions, opened: str | None) -> dict[str, ParsedText]:
    """Those of the table that the page opens at."""
    logics = {decision.id: decision.logic for decision in definitions.decisions}
    table = logics.get(opened or definitions.entry, next(iter(logics.values()), None))
    rules = table.rules[:_FIRST_RULES] if isinstance(table, Table) else []
    return parse_texts([text for rule in rules for text in (*rule.when, *rule.then)])
