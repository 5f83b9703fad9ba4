"""Calls of a table that runs for each line of an order, and their records."""

from datetime import timedelta

import pytest
from django.utils import timezone

from decisions.models import Record
from decisions.records import counts
from decisions.records.trace import RecordTrace
from dmn.document import Hold, Service
from rights.explanations import explain
from tests import rules
from tests.dmn.engine.build import fact, literal, table
from tests.dmn.engine.orders import LINES, order, per_line, with_boxed_loop, with_function

FORMS = [order(per_line()), with_function(), with_boxed_loop()]


@pytest.fixture
def call(api, cast):
    def make(definitions, lines=LINES):
        rules.publish(definitions, cast.editor, "fees")
        return api(cast.agent).post("/decisions/fees", json={"lines": lines})

    return make


def table_of(reply, run=None):
    replay = RecordTrace(Record.objects.get(pk=reply.json()["id"]))
    marked = next(one for one in replay.decisions("", None) if one.runs)
    return marked if run is None else next(one for one in replay.decisions(marked.id, None, run) if one.runs)


@pytest.mark.parametrize("definitions", FORMS)
def test_the_reply_the_record_and_the_sheet_show_the_rule_of_each_line(browse, cast, call, definitions):
    reply = call(definitions)
    assert [(rule["id"], rule["list"], rule["items"]) for rule in reply.json()["rules"]] == [
        ("r2", "lines", [1, 3]),
        ("r1", "lines", [2]),
    ]
    rows = table_of(reply).runs.rows
    assert [(row.title, [one.text for one in row.tested], row.rules, row.result.text) for row in rows] == [
        ("Lines, item 1", ["toy", "3"], [(2, "Reason 2")], "6"),
        ("Lines, item 2", ["book", "1"], [(1, "Reason 1")], "0"),
        ("Lines, item 3", ["toy", "1"], [(2, "Reason 2")], "2"),
    ]
    assert [row.fired for row in table_of(reply, run=1).rows] == [True, False, False]
    page = browse(cast.auditor).get(f"/records/{reply.json()['id']}/").text
    assert "Lines, items 1 and 3" in page
    assert "Lines, item 1, on the table" in page
    assert '<td class="number"><bdi>6</bdi></td>' in page
    sheet = explain(Record.objects.get(pk=reply.json()["id"]), cast.auditor).text
    assert "Lines, item 1: Reason 2\nLines, item 2: Reason 1\nLines, item 3: Reason 2" in sheet
    assert "Lines, item 2: Kind: book · Quantity: 1\n" in sheet


def test_a_line_that_matches_no_rule_is_refused_and_its_record_opens_on_it(browse, cast, call):
    reply = call(order(per_line()), [*LINES * 40, {"kind": "pen", "quantity": 1}])
    assert reply.status_code == 422
    assert "No rule matches item 121 of `lines`." in reply.json()["detail"]
    runs = table_of(reply).runs
    assert (runs.chosen.title, runs.chosen.rules, len(runs.rows), runs.earlier) == ("Lines, item 121", [], 21, 0)
    assert "and 60 more" in browse(cast.auditor).get(f"/records/{reply.json()['id']}/?run=x").text


def test_a_rule_that_fires_for_two_lists_counts_for_one_call(api, cast):
    total = literal("Total", "sum(for one in lines return Fee(one.kind)) + sum(for one in more return Fee(one.kind))")
    service = Service(id="service", name="Fee", outputs=["id-Table"], input_facts=["fact-kind"])
    fees = table(["kind"], [['"book"', "0"], ['"toy"', "2"]])
    parts = fact("more", "Lines"), fact("kind", "string", optional=True), fees, total
    definitions = order(*parts, services=[service], entry=total.id)
    ruleset = rules.publish(definitions, cast.editor, "fees")
    api(cast.agent).post("/decisions/fees", json={"lines": LINES, "more": LINES})
    calls = counts.window(ruleset, timezone.now() - timedelta(days=1))
    assert counts.fired(calls, definitions, cast.auditor).rules == {"id-Table": {"r1": 1, "r2": 1}}


def test_an_order_with_no_lines_has_a_record(browse, cast, call):
    reply = call(order(per_line()), [])
    assert (reply.json()["status"], reply.json()["result"], reply.json()["rules"]) == ("decided", 0, [])
    assert "gave <bdi>0</bdi>" in browse(cast.auditor).get(f"/records/{reply.json()['id']}/").text


def test_an_approver_sees_which_lines_each_reason_is_for(browse, cast, call):
    reply = call(order(per_line(), holds=[Hold(when="result > 5")]))
    page = browse(cast.auditor).get(f"/approvals/{reply.json()['approval']['id']}/").text
    assert "Lines, items 1 and 3: Reason 2" in page
