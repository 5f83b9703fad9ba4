"""What the forms of all pages share."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.forms import BaseForm
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest, QueryDict

from access.refusals import Refusal


class FormRenderer(TemplatesSetting):
    form_template_name = "form.html"


@contextmanager
def refusal_to_form(form: BaseForm, field: str | None = None) -> Iterator[None]:
    """If an action refuses, the block ends there, and the form has the reason among its errors."""
    try:
        yield
    except Refusal as refusal:
        form.add_error(field, refusal.detail)


def search_text(request: HttpRequest) -> str:
    """What was typed into a list's search box. PostgreSQL takes no NUL."""
    return request.GET.get("q", "").replace("\0", "").strip()


def whole_number(data: QueryDict, name: str) -> int | None:
    """For a value that the page itself put into a link or a hidden field."""
    text = data.get(name, "")[:9]
    return int(text) if text.isdecimal() else None
