"""The audit log's pages."""

import csv
from datetime import UTC, datetime

import pytest
from django.db import transaction

from access.audit_log import views as pages
from audit.actions import log
from audit.models import Entry
from decisions.actions import drafts
from dmn.document import Rule
from tests import rules


@pytest.fixture
def auditor(browse, cast):
    return browse(cast.auditor)


def listed(client, **query):
    return [[each.entry for each in row] for row in client.get("/audit/", query).context["page"].items]


def summaries(client, **query):
    return [row[0].summary for row in listed(client, **query)]


def exported(client, **query):
    return list(csv.DictReader(client.get("/audit/export", query).getvalue().decode("utf-8-sig").splitlines()))


def write(summary, subject="ruleset:refund", actor="Élodie", action="version.published"):
    with transaction.atomic():
        return log(action, subject, summary, actor=actor)


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ({"subject": "refund"}, ["Approved: Refund", "Retired", "Published"]),
        ({"subject": "ruleset:refund"}, ["Published"]),
        ({"subject": "RULESET:Refund-2"}, ["Retired"]),
        ({"subject": "GRÖSSE"}, ["Published Größe"]),
        ({"actor": "éLODIE"}, ["Published Größe", "Retired", "Published"]),
        ({"actor": "ann"}, ["Approved: Refund"]),
        ({"action": "Approval"}, ["Approved: Refund"]),
        ({"action": "retired"}, ["Retired"]),
    ],
)
def test_a_search_ignores_letter_case_and_takes_a_part(auditor, query, found):
    write("Published")
    write("Retired", "ruleset:refund-2", action="ruleset.retired")
    write("Approved: Refund", "approval:1", "Anna", "approval.approved")
    write("Published Größe", "ruleset:size")
    assert summaries(auditor, **query) == found
    assert [row["summary"] for row in exported(auditor, **query)] == found[::-1]


@pytest.mark.parametrize(("query", "said"), [({"actor": "nemo"}, "Nobody of"), ({"action": "refund"}, "use About")])
def test_an_unknown_name_or_action_says_so(auditor, query, said):
    assert said in auditor.get("/audit/", query).text


@pytest.mark.parametrize(
    ("zone", "day"), [("Asia/Tokyo", "2031-03-05"), ("", "2031-03-04"), ("Pacific/Honolulu", "2031-03-04")]
)
def test_days_are_the_readers_own(auditor, monkeypatch, zone, day):
    monkeypatch.setattr(Entry._meta.get_field("at"), "_get_default", lambda: datetime(2031, 3, 4, 20, tzinfo=UTC))
    write("Late")
    for each in ("2031-03-04", "2031-03-05"):
        assert summaries(auditor, since=each, until=each, zone=zone) == (["Late"] if each == day else [])
    assert summaries(auditor, since="0001-01-01", until="9999-12-31", zone=zone, subject="late") == ["Late"]


def test_a_long_search_offers_to_go_on_and_loses_nothing(auditor, monkeypatch):
    monkeypatch.setattr(pages, "MAX_SCANNED", 3)
    wanted = [write(f"Number {n}", f"ruleset:{'odd' if n % 2 else 'even'}").id for n in range(9)][1::2]
    found, after = [], ""
    while after is not None:
        page = auditor.get("/audit/", {"subject": "odd", "after": after}).context["page"]
        found, after = found + [row[0].entry.id for row in page.items], page.next
    assert found == wanted[::-1]


def test_saves_in_a_row_share_a_row_that_shows_all_their_changes(payments, auditor, cast):
    for limit, actor in enumerate([cast.author, cast.author, cast.editor, cast.author, cast.author], 701):
        drafts.save_draft(payments, rules.payments(limit=limit), actor=actor)
    rows = listed(auditor, subject="ruleset:payments")
    assert [(row[0].actor, len(row)) for row in rows[:3]] == [("author", 2), ("editor", 1), ("author", 2)]
    page = auditor.get("/audit/").text
    assert all(f"now </span>&gt; {limit}</ins>" in page for limit in range(701, 706))


def test_a_large_save_lists_every_change_whole(payments, auditor, cast):
    large = rules.payments()
    large.decisions[0].logic.rules += [
        Rule(id=f"n{n}", when=[str(n)], reason="x" * 400 + f"end{n}.") for n in range(600)
    ]
    drafts.save_draft(payments, large, actor=cast.author)
    entry = Entry.objects.get(action="draft.saved")
    assert "end0." not in auditor.get("/audit/").text
    shown = "".join(auditor.get(f"/audit/{entry.id}/?page={number}").text for number in (1, 2))
    assert all(f"end{n}." in shown for n in range(600))
    assert "end599." in auditor.get("/audit/export").getvalue().decode()
