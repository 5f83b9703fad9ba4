import errno

import pytest
from django.db import OperationalError


@pytest.mark.parametrize(
    ("error", "status"),
    [(OperationalError("gone"), 503), (OSError(errno.ENOSPC, "full"), 503), (ValueError("a bug"), 500)],
)
def test_a_page_tells_an_outage_from_a_bug(browse, cast, monkeypatch, error, status):
    def fail(*_):
        raise error

    client = browse(cast.author)
    client.raise_request_exception = False
    monkeypatch.setattr("access.pages.decorators.authorize", fail)
    page, call = (client.get("/rulesets/", headers={"Accept": kind}) for kind in ("text/html", "*/*"))
    assert (page.status_code, "Retry-After" in page, "<h1>" in page.text) == (status, status == 503, True)
    assert (call.status_code, call["Content-Type"] == "application/problem+json") == (status, status == 503)
