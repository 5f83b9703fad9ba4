"""The audit log's page. It lies here because `audit` is below accounts and roles."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from access.pages import requires
from access.paging import page
from access.roles import Role
from audit.models import Entry


class FilterForm(forms.Form):
    actor = forms.CharField(required=False, label="Who")
    subject = forms.CharField(required=False, widget=forms.TextInput({"placeholder": "ruleset:refund"}))


@requires(Role.AUDITOR)
def entries(request: HttpRequest) -> HttpResponse:
    form = FilterForm(request.GET)
    wanted = {name: value for name, value in form.cleaned_data.items() if value} if form.is_valid() else {}
    found = page(Entry.objects.filter(**wanted), request.GET.get("after"))
    return render(request, "access/log.html", {"form": form, "page": found})
