import msgspec
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import render
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.cache import never_cache

import dmn
from access.authorization import Permission, is_allowed
from access.pages.common import person, requires
from access.refusals import Invalid
from approvals.models import Queue
from decisions.actions import drafts
from decisions.compiled import draft_model
from decisions.editor import reports, trials
from decisions.editor.calls import body, call
from decisions.editor.priority import giving_way
from decisions.editor.typed import Typing
from decisions.models import RuleSet
from dmn import feel, plain
from dmn import rename as renaming
from dmn.document import Decimals, Table, UnitName
from dmn.engine.zones import zone_choices
from dmn.measures import Measure


class Typings(msgspec.Struct):
    items: list[Typing]
    names: list[str]


class Preview(msgspec.Struct):
    item: Typing
    subject: str
    names: list[str]


class OneRule(msgspec.Struct):
    table: Table
    name: str
    names: list[str]
    # By column id.
    measures: dict[str, tuple[UnitName, Decimals | None]] = {}


class Renaming(msgspec.Struct):
    document: msgspec.Raw
    id: str
    name: str
    column: str | None = None


@requires(Permission.READ_RULES)
@never_cache
def page(request: HttpRequest, slug: str) -> HttpResponse:
    ruleset, user = drafts.with_draft(drafts.find(slug)), person(request)
    here = reverse("editor", args=[slug])
    data = {
        "id": ruleset.pk,
        "revision": ruleset.revision,
        "digest": ruleset.draft_digest,
        "document": msgspec.json.decode(ruleset.draft),
        "readonly": not is_allowed(user, Permission.EDIT_RULES),
        "backup": f"{user.username}/{slug}/{ruleset.pk}",
        "url": f"{here}editor",
        "signIn": f"{reverse('login')}?{urlencode({'next': reverse('rulesets')})}",
        "csrf": get_token(request),
        "queues": list(Queue.objects.order_by("name").values_list("name", flat=True)),
        "zones": zone_choices(),
        "functions": sorted(feel.BUILTINS),
    }
    return render(request, "decisions/editor.html", {"ruleset": ruleset, "data": data})


@call("GET")
def token(request: HttpRequest, ruleset: RuleSet) -> object:
    return {"csrf": get_token(request)}


@call("GET")
@giving_way()
def report(request: HttpRequest, ruleset: RuleSet) -> object:
    ruleset = drafts.with_draft(ruleset)
    return {"revision": ruleset.revision} | reports.report(ruleset, draft_model(ruleset))


@call("POST")
@giving_way()
def try_it(request: HttpRequest, ruleset: RuleSet) -> object:
    return trials.run(draft_model(ruleset), body(request, trials.Request))


@call("POST")
def to_feel(request: HttpRequest, ruleset: RuleSet) -> object:
    asked = body(request, Typings)
    names = feel.Names(asked.names)
    return {"texts": [item.stored(names) for item in asked.items]}


@call("POST")
def preview(request: HttpRequest, ruleset: RuleSet) -> object:
    asked = body(request, Preview)
    return asked.item.preview(asked.subject, feel.Names(asked.names))


@call("POST")
def sentence(request: HttpRequest, ruleset: RuleSet) -> object:
    asked = body(request, OneRule)
    if len(asked.table.rules) != 1:
        raise Invalid("bad_request", "Send a table with one rule.")
    names, measures = feel.Names(asked.names), {id: Measure(*one) for id, one in asked.measures.items()}
    return {"sentence": plain.say_rule(asked.table, asked.table.rules[0], asked.name, names, measures)}


@call("POST")
def rename(request: HttpRequest, ruleset: RuleSet) -> object:
    """Renames in the document that is sent, and saves nothing."""
    asked = body(request, Renaming)
    definitions = dmn.decode(bytes(asked.document))
    if asked.column is None:
        renamed = renaming.rename(definitions, asked.id, asked.name)
    else:
        entry = dmn.Model(definitions).entry
        renamed = renaming.rename_output(definitions, asked.id, asked.column, asked.name, entry=entry)
    return {"document": msgspec.Raw(dmn.encode(renamed))}
