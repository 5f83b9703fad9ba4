"""The filters that take a short cut for the sake of large databases still find the same rows."""

from datetime import timedelta

import pytest
from django.utils import timezone

from access.db.pagination import distinct_values
from approvals import search
from approvals.models import Approval
from audit.models import Entry
from tests.approvals.calls import ask


@pytest.mark.parametrize("most", [1, 1000])
def test_approvals_are_found_by_title_reference_and_queue(agent, browse, cast, monkeypatch, most):
    monkeypatch.setattr(search, "_MOST_TITLES", most)
    for amount, reference in enumerate(["t-1", "t-2", "audit"], 200):
        ask(agent, amount, reference=reference)
    Approval.objects.filter(reference="t-2").update(title="Audit fees")

    def found(**query):
        page = browse(cast.approver1).get("/approvals/all/", query).context["page"]
        return sorted(each.reference for each in page.items)

    assert distinct_values(Approval, "title") == ["Audit fees", "Payments"]
    assert found(q="audit") == ["audit", "t-2"]
    assert found(q="PAYM") == ["audit", "t-1"]
    assert found(q="nothing") == found(requester="nobody") == []
    assert found(queue="default") == found(requester="AGENT") == ["audit", "t-1", "t-2"]


def test_entries_are_found_by_day_though_clocks_differ(browse, cast):
    auditor = browse(cast.auditor)
    midnight = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0) + timedelta(days=5)
    for id, minutes in enumerate([-2000, -200, 1, -1, 200, 1441, 1439, 3000], 100):
        Entry.objects.create(id=id, at=midnight + timedelta(minutes=minutes), action="test.made")

    def found(since, until):
        page = auditor.get("/audit/", {"action": "test", "since": since, "until": until}).context["page"]
        return sorted(row[0].entry.id for row in page.items)

    assert found(midnight.date(), midnight.date()) == [102, 104, 106]
    assert found("0001-01-01", "9999-12-31") == list(range(100, 108))
