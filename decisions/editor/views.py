"""The editor's page."""

import msgspec
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import render
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.cache import never_cache

from access.authorization import Permission, is_allowed
from access.pages.common import person, requires
from approvals.models import Queue
from decisions.actions import drafts
from decisions.models import RuleSet
from dmn import feel
from dmn.engine.zones import zone_choices


@requires(Permission.READ_RULES)
@never_cache
def page(request: HttpRequest, slug: str) -> HttpResponse:
    user = person(request)
    ruleset = drafts.with_draft(RuleSet.objects.find(user, slug))
    here = reverse("editor", args=[slug])
    data = {
        "id": ruleset.pk,
        "revision": ruleset.revision,
        "digest": ruleset.draft_digest,
        "document": msgspec.json.decode(ruleset.draft),
        "readonly": not is_allowed(user, Permission.EDIT_RULES, ruleset),
        "backup": f"{user.username}/{slug}/{ruleset.pk}",
        "url": f"{here}editor",
        "signIn": f"{reverse('login')}?{urlencode({'next': reverse('rulesets')})}",
        "csrf": get_token(request),
        "queues": list(Queue.objects.order_by("name").values_list("name", flat=True)),
        "zones": zone_choices(),
        "functions": sorted(feel.BUILTINS),
    }
    return render(request, "decisions/editor.html", {"ruleset": ruleset, "data": data})
