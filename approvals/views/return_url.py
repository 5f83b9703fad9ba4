"""The way back to the list that a person came from, with its filter and page. It travels in `?next=`."""

from urllib.parse import urlencode

from django.http import HttpRequest
from django.urls import reverse


def list_url(request: HttpRequest) -> str:
    wanted = request.GET.get("next", "")
    is_list = wanted.partition("?")[0] in (reverse("inbox"), reverse("approvals")) and wanted.isprintable()
    return wanted if is_list else reverse("inbox")


def query_for(url: str) -> str:
    """What a link needs in order to lead back to this list."""
    return "" if url == reverse("inbox") else f"?{urlencode({'next': url})}"
