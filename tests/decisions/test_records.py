import json
import re
from datetime import timedelta
from uuid import UUID
from zoneinfo import ZoneInfo

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from django.utils.html import escape

import dmn
from decisions.actions import drafts, publishing
from decisions.models import Record, RuleSet
from decisions.records import counts, search
from decisions.records.trace import RecordTrace
from decisions.records.values import value_matcher
from dmn import jsontext
from dmn.cases import run_cases
from dmn.document import Decision, Fact, Input, Output, Rule, Table
from tests import rules
from tests.decisions.records import amounts, exported

URL = "/rulesets/payments"


@pytest.fixture
def call(api, cast, payments):
    def make(amount, by=None, slug="payments", **facts):
        return api(by or cast.agent).post(f"/decisions/{slug}", json={"amount": amount, **facts}).json()["id"]

    return make


def backdate(id, **ago):
    at = timezone.now() - timedelta(**ago)
    Record.objects.filter(pk=id).update(at=at, id=UUID(int=search.first_id(at).int + UUID(id).int % 2**60))


def test_search(api, cast, call):
    rules.publish(rules.payments(), cast.editor, "other")
    backdate(call(5, remark="Émile"), days=3)
    call(50.50, cast.agent2, sales_channel="shop")
    call(13)
    call(-1)
    call(2000)
    call(7, slug="other")
    yesterday = (timezone.now() - timedelta(days=1)).isoformat()
    auditor = api(cast.auditor)
    for query, expected in [
        ({}, [7, 2000, -1, 13, 50.5, 5]),
        ({"ruleset": "other"}, [7]),
        ({"caller": "AGENT2"}, [50.5]),
        ({"caller": "agent", "ruleset": "other"}, [7]),
        ({"before": yesterday}, [5]),
        ({"since": yesterday, "status": "decided", "version": 1}, [7, 50.5]),
        ({"since": "0001-01-02", "before": "9999-12-31", "status": "error"}, [13]),
        ({"outcome": "Refuse"}, [2000]),
        ({"outcome": "Pay: 0"}, [2000]),
        ({"outcome": "verdict: 0"}, []),
        ({"outcome": "none"}, [-1]),
        ({"outcome": "> 6"}, [7, 50.5]),
        ({"rule": "payment/refuses"}, [2000]),
        ({"rule": "over the limit"}, [2000]),
        ({"rule": "refuse"}, []),
        ({"fact": "amount", "value": "50.500"}, [50.5]),
        ({"fact": "Amount", "value": ">= 2,000"}, [2000]),
        ({"fact": "sales_channel", "value": "shop"}, [50.5]),
        ({"fact": "remark", "value": "shop"}, []),
        ({"fact": "remark"}, [5]),
        ({"value": "émile"}, [5]),
        ({"value": "%"}, []),
    ]:
        assert amounts(auditor, **query) == expected, query
    assert amounts(api(cast.agent2)) == [50.5]


@pytest.mark.parametrize(
    "query", ["ruleset=no", "caller=no", "since=soon", "after=x", "rule=%00", "ruleset=%00", "version=99999999999"]
)
def test_a_bad_search_names_its_cause(api, browse, cast, payments, query):
    assert f"`{query.split('=')[0]}`" in api(cast.auditor).get(f"/records?{query}").json()["detail"]
    assert "errorlist" in browse(cast.auditor).get(f"/records/export?{query}").text


def test_a_reference_is_found_by_any_part_in_any_case(api, cast, payments):
    for amount, reference in enumerate(["Ticket-ÉTÉ-12", "ticket-Straße-123", "100%_x"]):
        api(cast.agent).post("/decisions/payments", json={"amount": amount}, params={"reference": reference})
    for typed, expected in [
        ("TICKET", [1, 0]),
        ("e\u0301te\u0301", [0]),
        ("STRASSE", [1]),
        ("-12", [1, 0]),
        ('"ticket-été-12"', [0]),
        ('"ticket"', []),
        ("%_", [2]),
        ("_", [2]),
    ]:
        assert amounts(api(cast.auditor), reference=typed) == expected, typed


def test_a_decision_number_finds_its_record_however_old(api, browse, cast, call, monkeypatch):
    id = call(1)
    call(2), call(3), call(4)
    monkeypatch.setattr(search, "MAX_LOOKED_AT", 2)
    for typed in (id, f" Decision number {id.upper()}", UUID(id).hex):
        assert amounts(api(cast.support), reference=typed) == [1]
    assert amounts(api(cast.support), reference=id, value="2") == []
    assert amounts(api(cast.agent2), reference=id) == []
    assert [row["id"] for row in exported(browse(cast.auditor), f"reference={id}")] == [id]


def test_a_caller_is_found_in_any_case(api, cast, call):
    call(1, cast.make("Émile", "agent"))
    assert amounts(api(cast.auditor), caller="éMILE") == [1]


@pytest.mark.parametrize(
    ("query", "says"),
    [
        ({"fact": "amuont"}, "No published version has a fact “amuont”. Did you mean amount?"),
        ({"fact": "amount.net"}, "No published version has a fact"),
        ({"fact": "due", "ruleset": "payments"}, "No published version has a fact"),
        ({"fact": "amount", "value": "NaN"}, "Write a number"),
        ({"fact": "amount", "value": "12,5 $"}, "Write a number"),
        ({"fact": "amount", "value": "> 2026-01-01"}, "Write a number"),
        ({"fact": "due", "value": "31/12/2026"}, "Write a date"),
        ({"fact": "due", "value": "> 5"}, "Write a date"),
        ({"value": ">= lots"}, "After >= write a number"),
        ({"outcome": "pay: >"}, "After > write a number"),
    ],
)
def test_an_unknown_fact_or_an_unreadable_value_says_so(api, browse, cast, payments, query, says):
    rules.publish(dated(), cast.editor, "dated")
    reply = api(cast.auditor).get("/records", params=query)
    assert (reply.status_code, says in reply.json()["detail"]) == (422, True)
    assert escape(says) in browse(cast.auditor).get("/records/", query).text


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("2026-03-31", True),
        ("<= 2026-03-31", True),
        ("> 2026-03-31", False),
        ("< 2026-03-31T08:00Z", True),
        ("> 2026-04", False),
    ],
)
def test_times_compare_as_times_and_a_date_is_its_whole_day(typed, found):
    assert value_matcher("at", typed)({"at": "2026-03-31T12:00:00+05:00"}) == found


def test_a_fact_of_an_earlier_version_is_still_known(api, cast, call):
    call(1, remark="<b>")
    rules.publish(dated(), cast.editor)
    assert amounts(api(cast.auditor), fact="remark", value='"<b>"') == [1]
    assert amounts(api(cast.auditor), fact="due", value=">= 2026-01") == []


def test_the_pages_times_are_in_the_readers_zone(browse, cast, call):
    id = call(1)
    backdate(id, days=3)
    day = Record.objects.get().at.astimezone(ZoneInfo("Asia/Tokyo")).replace(tzinfo=None)
    span = {"since": f"{day:%Y-%m-%dT%H:%M}", "before": f"{day + timedelta(minutes=1):%Y-%m-%dT%H:%M}"}
    found = [
        browse(cast.auditor).get("/records/", span | {"zone": zone}).context["rows"] for zone in ("Asia/Tokyo", "")
    ]
    assert [len(rows) for rows in found] == [1, 0]


def test_a_page_looks_only_so_far_and_the_pages_together_miss_nothing(api, browse, cast, payments, monkeypatch):
    api(cast.agent).post("/decisions/payments/batch", json={"items": [{"amount": n % 100} for n in range(300)]})
    monkeypatch.setattr(search, "MAX_LOOKED_AT", 70)
    monkeypatch.setattr(search, "_CHUNK", 16)
    auditor = api(cast.auditor)
    for query, count, pages in [({"value": "3"}, 3, 5), ({}, 300, 6)]:
        replies = [auditor.get("/records", params=query).json()]
        while after := replies[-1]["next"]:
            replies.append(auditor.get("/records", params=query | {"after": after}).json())
        ids = [item["id"] for reply in replies for item in reply["items"]]
        assert (len(ids), len(set(ids)), len(replies)) == (count, count, pages)
    with CaptureQueriesContext(connection) as queries:
        assert "Search further back" in browse(cast.auditor).get("/records/?value=3").text
    assert not any("COUNT(" in query["sql"] for query in queries)
    assert len(exported(browse(cast.auditor), "value=3")) == 3


def test_a_page_and_a_chart_read_only_so_many_held_calls(api, browse, cast, payments, monkeypatch):
    api(cast.agent).post("/decisions/payments/batch", json={"items": [{"amount": 200 + n % 2} for n in range(7)]})
    monkeypatch.setattr(search, "_CHUNK", 2)
    for module in (search, counts):
        monkeypatch.setattr(module, "MAX_HELD", 4)
    first = api(cast.auditor).get("/records?value=200").json()
    second = api(cast.auditor).get(f"/records?value=200&after={first['next']}").json()
    assert (len(first["items"]), len(second["items"]), second["next"]) == (2, 2, None)
    assert [browse(cast.auditor).get(f"{URL}/calls/?{query}").context["chart"].total for query in ("", "all=1")] == [
        4,
        7,
    ]


def test_whoever_asked_learns_nothing_of_a_held_outcome(api, browse, cast, call):
    id, _ = call(200, cast.editor), call(300)
    asker, other = browse(cast.editor), browse(cast.editor2)
    for query in ({"outcome": rules.SECRET}, {"rule": "pays"}, {"outcome": "> 0"}):
        assert [amounts(api(who), **query) for who in (cast.agent, cast.editor, cast.editor2)] == [
            [],
            [300],
            [300, 200],
        ]
    Record.objects.exclude(pk=id).delete()
    for url in ("/records/", f"/records/{id}/", f"{URL}/calls/"):
        assert (rules.SECRET in asker.get(url).text, rules.SECRET in other.get(url).text) == (False, True), url
    assert 'class="passed"' not in asker.get(f"/records/{id}/").text
    for query in ("", "ruleset=payments"):
        assert not re.search(f"{rules.SECRET}|pays", str(exported(asker, query)))
    assert [who.get(f"{URL}/editor/fired").json()["rules"] for who in (asker, other)] == [{}, {"payment": {"pays": 1}}]
    assert asker.post(f"/records/{id}/to-case").status_code == 403


def marks(id):
    [decision] = RecordTrace(Record.objects.get(pk=id)).decisions("", 0)
    return [(row.cells[0][1], row.fired) for row in decision.rows]


def test_a_record_is_marked_on_the_version_that_answered(browse, cast, call):
    ids = [call(50), call(13), call(-1)]
    rules.publish(rules.payments(20), cast.editor)
    assert marks(ids[0]) == [("failed", False), ("passed", True), ("failed", False)]
    assert marks(ids[1]) == [("passed", False), ("passed", False), ("failed", False)]
    assert marks(ids[2]) == [("failed", False)] * 3
    assert browse(cast.auditor).get(f"/records/{ids[0]}/").text.count('aria-label="failed"') == 2


def dated(count=1):
    table = Table(
        id="t",
        hit_policy="FIRST",
        inputs=[Input(id="i", expression="due", type="date")],
        outputs=[Output(id="o", name="next", type="date")],
        rules=[Rule(id=f"n{n}", when=['date("1999-01-01")'], then=["null"]) for n in range(count)]
        + [Rule(id="late", when=["< today()"], then=["null"]), Rule(id="ahead", when=["-"], then=["due"])],
    )
    return dmn.Definitions(
        facts=[Fact(id="f", name="due", type="date")], decisions=[Decision(id="d", name="D", logic=table)]
    )


def test_marks_use_the_recorded_clock_and_a_long_table_opens_where_it_fired(api, browse, cast):
    rules.publish(dated(230), cast.editor, "dated")
    id = api(cast.agent).post("/decisions/dated", json={"due": "2020-01-01"}).json()["id"]
    assert marks(id)[30:] == [("passed", True), ("any", False)]
    assert len(browse(cast.auditor).get(f"/records/{id}/?table=d&start=0").context["decisions"][0].rows) == 101
    Record.objects.update(at="2019-06-01T00:00Z")
    assert "does not repeat this call" in browse(cast.auditor).get(f"/records/{id}/").text
    Record.objects.update(result="2020-01-01")
    assert marks(id)[30:] == [("failed", False), ("any", True)]


def test_marks_agree_with_the_engine_on_other_tools_files(shared_data):
    folder, checked = shared_data / "dmn-files", 0
    for case in map(jsontext.restore, (folder / "cases.jsonl").read_text().splitlines()):
        model = dmn.load(folder / case["file"])
        try:
            trace = dmn.Trace(model, model.signature().read(case["facts"]), timezone.now())
        except dmn.Error:
            continue
        for unit in (unit for unit in trace.decisions if unit.table and not trace.outcome.errors):
            table = unit.table.table
            rows = unit.table.marks(range(len(table.rules)))
            matching = {table.rules[at].id for at, row in rows.items() if set(row) <= {"passed", "any"}}
            fired = {rule.id for rule in trace.outcome.rules if rule.decision == unit.id}
            assert fired <= matching and bool(fired) == bool(matching), case  # noqa: PT018
            checked += 1
    assert checked > 20


def test_one_click_makes_a_case_that_passes(api, browse, cast, call):
    rules.publish(dated(), cast.editor, "dated")
    ids = [call(200), api(cast.agent).post("/decisions/dated", json={"due": "2999-01-01"}).json()["id"]]
    for id in ids * 2:
        assert browse(cast.author).post(f"/records/{id}/to-case").status_code == 302
    models = [dmn.Model(dmn.decode(each.draft)) for each in RuleSet.objects.order_by("id")]
    assert [[(each.passed, each.held) for each in run_cases(model).results] for model in models] == [
        [(True, True)],
        [(True, False)],
    ]
    assert browse(cast.author).post(f"/records/{call(13)}/to-case").status_code == 409


def test_counts_follow_a_rule_whose_id_has_changed(browse, cast, call, payments):
    call(1), call(2), call(5000)
    renumbered = rules.payments()
    for rule, id in zip(renumbered.decisions[0].logic.rules, ["pays", "refuses", "third"], strict=True):
        rule.id = id
    publishing.publish(drafts.save_draft(payments, renumbered, actor=cast.author), actor=cast.publisher)
    call(3)
    reply = browse(cast.auditor).get(f"{URL}/editor/fired").json()
    assert (reply["calls"], reply["rules"]) == (4, {"payment": {"refuses": 3, "third": 1}})


def test_the_chart(browse, cast, call, monkeypatch):
    backdate(call(1), days=2)
    backdate(call(1), days=100)
    call(2), call(200), call(13), call(-1)

    def chart(query=""):
        return browse(cast.auditor).get(f"{URL}/calls/?{query}").context["chart"]

    assert [(each.label, each.total) for each in chart().series] == [
        (f"Verdict: {rules.SECRET}", 2),
        ("Held", 1),
        ("No match", 1),
        ("Error", 1),
    ]
    assert [bar.total for bar in chart().bars[-3:]] == [1, 0, 4]
    assert [chart(f"period={period}").total for period in ("day", "year", "odd")] == [4, 6, 5]
    monkeypatch.setattr(counts, "MAX_COUNTED", 3)
    monkeypatch.setattr(counts, "_PART", 2)
    assert [chart(query).total for query in ("", "all=1")] == [3, 5]


def test_the_export_is_exact_and_holds_no_formula(browse, cast, call):
    texts = ["=1+1", " @x", "+1", "-a", "a;=1", "a\n=1", 'plain, "quoted"']
    for text in texts:
        call(-0.1, remark=text)
    call(50)
    newest, *rows = exported(browse(cast.auditor), "ruleset=payments")
    assert (newest["result: verdict"], newest["result: pay"], newest["rules"]) == (rules.SECRET, "50", "pays")
    assert [row["fact: remark"] for row in rows[::-1]] == ["'=1+1", "' @x", "'+1", "'-a", "a;'=1", "a\n'=1", texts[-1]]
    assert {row["fact: amount"] for row in rows} == {"-0.1"}
    assert json.loads(exported(browse(cast.auditor))[0]["result"]) == {"verdict": rules.SECRET, "pay": 50}


@pytest.mark.parametrize("query", [{"since": "0001-01-01T00:00:00+14:00"}, {"before": "9999-12-31T23:59:59-14:00"}])
def test_a_time_beyond_the_calendar_is_refused(api, cast, query):
    assert "the year 9999" in api(cast.auditor).get("/records", params=query).json()["detail"]
