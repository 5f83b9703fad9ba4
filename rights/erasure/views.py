from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from access.authorization import Permission, is_allowed
from access.pages.decorators import person, requires
from rights.erasure import actions
from rights.erasure.summary import summary_of


def _text(label: str, help_text: str, *, required: bool = True) -> forms.CharField:
    widget = forms.TextInput({"autocomplete": "off", "spellcheck": "false", "autocapitalize": "none"})
    return forms.CharField(
        label=label, help_text=help_text, max_length=actions.MAX_TEXT, required=required, widget=widget
    )


class PersonForm(forms.Form):
    value = _text("What identifies them", "Such as an email address or a customer number. Letter case does not matter.")
    fact = _text("Only in this fact", "Such as customer_id. Leave it empty to look in every fact.", required=False)


class CallForm(forms.Form):
    call = _text("Decision number or reference", "The reference must be exactly the one that the caller gave.")


@requires(Permission.ERASE)
def erasure(request: HttpRequest) -> HttpResponse:
    """Both steps are posted, so that no address and no browser's history holds the value."""
    me, posted = person(request), request.POST
    by_person = PersonForm(posted if "value" in posted else None)
    by_call = CallForm(posted if "call" in posted else None)
    context: dict[str, Any] = {"by_person": by_person, "by_call": by_call}
    form = by_person if by_person.is_bound else by_call
    if form.is_valid():
        matches = actions.find(actor=me, **form.cleaned_data)
        if matches and posted.get("seen") == matches.digest:
            actions.erase_all(matches, actor=me)
            messages.success(request, "Everything that was listed is erased.")
            return redirect("erasure")
        context.update(form=form, matches=matches, found=summary_of(matches, erased=False), grew="seen" in posted)
    return render(request, "rights/erasure.html", context)


@require_POST
@requires(Permission.ERASE)
def erase(request: HttpRequest, id: UUID) -> HttpResponse:
    actions.erase(id, actor=person(request))
    messages.success(request, "The facts and the outcome are erased.")
    return redirect("records" if is_allowed(person(request), Permission.READ_ALL_CALLS) else "erasure")


urlpatterns = [
    path("erase/", erasure, name="erasure"),
    path("records/<uuid:id>/erase", erase, name="erase-record"),
]
