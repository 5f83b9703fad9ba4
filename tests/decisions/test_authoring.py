import json
from decimal import Decimal

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

import dmn
from audit.models import Entry
from decisions.actions import drafts
from decisions.breaking_changes import breaking_changes
from decisions.compiled import signature_of
from decisions.models import Record, RuleSet
from dmn import jsontext
from dmn.document import Decision, Fact, Hold, LiteralExpression
from tests import rules
from tests.data import ROOT

XML = {"Content-Type": "application/xml"}
DRAFT, PUBLISH = "/rulesets/payments/draft", "/rulesets/payments/publish"


@pytest.fixture
def editor(api, cast):
    return api(cast.editor)


def put(client, definitions, **headers):
    return client.put(DRAFT, content=dmn.write(definitions), headers=XML | headers)


def draft():
    return dmn.decode(RuleSet.objects.get().draft)


def test_upload_publish_and_call(editor, api, cast):
    assert [put(editor, rules.payments()).status_code for _ in range(2)] == [201, 200]
    assert api(cast.agent).post("/decisions/payments", json={"amount": 1}).status_code == 404
    response = editor.post(PUBLISH, json={"note": "First"})
    assert (response.status_code, response.json()["version"]) == (201, 1)
    assert api(cast.agent).post("/decisions/payments", json={"amount": 1}).status_code == 200
    entries = Entry.objects.filter(subject="ruleset:payments").order_by("id")
    assert [(entry.actor, entry.action) for entry in entries] == [
        ("editor", "ruleset.created"),
        ("editor", "version.published"),
    ]


def test_a_file_may_come_as_multipart_or_in_chunks(editor):
    data = dmn.write(rules.payments())
    assert editor.put(DRAFT, files={"file": ("rules.dmn", data)}).status_code == 201
    assert editor.put(DRAFT, content=iter([data[:50], data[50:]]), headers=XML).status_code == 200
    assert dmn.read(editor.get(DRAFT).content) == draft()


@pytest.mark.parametrize("name", ["dish-decision.dmn11.xml", "holidays_collect_sum.dmn"])
def test_other_tools_files_run_as_they_are(editor, api, cast, shared_data, name):
    folder = shared_data / "dmn-files"
    assert editor.put(DRAFT, content=(folder / name).read_bytes(), headers=XML).status_code == 201
    assert editor.post(PUBLISH, json={"note": ""}).status_code == 201
    cases = [
        case for case in map(json.loads, (folder / "cases.jsonl").read_text().splitlines()) if case["file"] == name
    ]
    results = [api(cast.agent).post("/decisions/payments", json=case["facts"]).json()["result"] for case in cases]
    assert results == [case["result"] for case in cases] != []


def test_a_bad_cell_is_saved_and_blocks_publishing(editor):
    broken = rules.payments()
    broken.decisions[0].logic.rules[1].when = ["> amonut"]
    saved = put(editor, broken)
    assert (saved.status_code, saved.json()["problems"][0]["place"]["rule"]) == (201, "pays")
    refused = editor.post(PUBLISH, json={})
    assert refused.status_code == 422
    assert "`amonut`" in refused.json()["errors"][0]["detail"]


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ({"content": b"<not", "headers": XML}, 422),
        ({"content": b"", "headers": XML}, 422),
        ({"json": {}}, 415),
        ({"files": {"other": ("a.dmn", b"x")}}, 422),
        ({"content": b"x", "headers": {"Content-Type": "multipart/form-data"}}, 400),
    ],
)
def test_what_is_no_model_changes_nothing(editor, payments, options, status):
    assert editor.put(DRAFT, **options).json()["status"] == status
    assert draft() == rules.payments()


@pytest.mark.parametrize(("slug", "status"), [("Payments", 422), ("x" * 58, 422), ("pay_ments", 409)])
def test_a_slug_must_give_a_tool_name_of_its_own(editor, cast, slug, status):
    drafts.create("pay-ments", rules.payments(), actor=cast.editor)
    assert editor.put(f"/rulesets/{slug}/draft", content=dmn.write(rules.payments()), headers=XML).status_code == status


def test_an_upload_without_holds_keeps_the_drafts(editor, payments):
    put(editor, rules.payments(limit=5, holds=[]))
    assert draft().holds == list(rules.HOLDS)


def test_dropping_a_hold_must_be_confirmed(editor, payments):
    assert editor.put(f"{DRAFT}/holds", json=[{"when": "amount > 500"}]).status_code == 200
    assert draft().holds == [Hold(when="amount > 500", approvals=1, expires_in="P1D")]
    assert editor.post(PUBLISH, json={}).json()["errors"][0]["pointer"] == "/confirm_holds"
    assert editor.post(PUBLISH, json={"confirm_holds": "yes"}).status_code == 422
    assert editor.post(PUBLISH, json={"confirm_holds": True}).status_code == 201


def test_bad_holds_are_named_at_once(editor, payments):
    response = editor.put(f"{DRAFT}/holds", json=[{"when": "true", "aprovals": 2}, {"approvals": 0}])
    assert {error["pointer"] for error in response.json()["errors"]} == {"/0/aprovals", "/1/when", "/1/approvals"}


@pytest.mark.parametrize(
    "hold", [{"when": "amonut > 1"}, {"when": "true", "queue": "x"}, {"when": "true", "expires_in": "soon"}]
)
def test_a_hold_that_cannot_work_blocks_publishing(editor, payments, hold):
    editor.put(f"{DRAFT}/holds", json=[hold])
    assert editor.post(PUBLISH, json={"confirm_holds": True}).json()["errors"][0]["place"]["hold"] == 0


def test_if_match_guards_against_a_lost_update(editor, payments):
    tag = editor.get(DRAFT).headers["ETag"]
    assert put(editor, rules.payments(limit=20), **{"If-Match": tag}).status_code == 200
    assert put(editor, rules.payments(limit=30), **{"If-Match": tag}).status_code == 412
    assert editor.post(PUBLISH, json={}, headers={"If-Match": tag}).status_code == 412


def test_publishing_asks_which_decision_answers(editor, api, cast):
    definitions = rules.payments(holds=[])
    definitions.decisions.append(Decision(id="tax", name="Tax", logic=LiteralExpression(id="e", text="amount * 0.1")))
    put(editor, definitions)
    assert "`Payment` or `Tax`" in editor.post(PUBLISH, json={}).json()["detail"]
    assert editor.post(PUBLISH, json={"decision": "Tax"}).status_code == 201
    assert jsontext.restore(api(cast.agent).post("/decisions/payments", json={"amount": 3}).content)[
        "result"
    ] == Decimal("0.3")


def test_a_new_rule_set_from_scratch_is_empty_and_cannot_be_published_so(browse, cast):
    client = browse(cast.editor)
    assert client.post("/new-ruleset/", {"name": "Travel costs"}).url == "/rulesets/travel-costs/"
    assert (draft().facts, draft().decisions[0].logic.rules) == ([], [])
    assert "The table is empty" in client.post("/rulesets/travel-costs/publish/", {"note": "1st", "revision": 1}).text
    assert "1st" not in client.get("/rulesets/travel-costs/versions/").text
    assert "Another rule set has the address" in client.post("/new-ruleset/", {"name": "Travel costs"}).text


def test_a_new_rule_set_from_a_file(browse, cast):
    client = browse(cast.author)
    assert (
        client.post("/new-ruleset/", {"name": "Lab", "file": SimpleUploadedFile("a.dmn", b"<a>")})
        .context["form"]
        .errors
    )
    client.post(
        "/new-ruleset/",
        {"name": "Lab", "file": SimpleUploadedFile("a.dmn", (ROOT / "examples/lab-equipment.dmn").read_bytes())},
    )
    assert len(draft().decisions[0].logic.rules) == 6


def test_the_page_publishes_only_what_the_publisher_saw(browse, cast, payments):
    drafts.save_draft(payments, rules.payments(limit=20), actor=cast.author)
    response = browse(cast.publisher).post("/rulesets/payments/publish/", {"note": "x", "revision": payments.revision})
    assert "author has changed the draft" in response.text
    assert payments.versions.count() == 1


def test_an_upload_keeps_the_zone_unless_it_names_one(editor):
    def zone_after(query="", **parts):
        response = editor.put(DRAFT + query, content=dmn.write(rules.payments(**parts)), headers=XML)
        return draft().zone if response.is_success else response.json()["detail"]

    assert zone_after() == ""
    assert zone_after("?zone=America/Montreal") == zone_after() == "America/Montreal"
    assert zone_after(zone="Asia/Tokyo") == "Asia/Tokyo"
    assert zone_after("?zone=UTC", zone="Asia/Tokyo") == "UTC"
    assert "Did you mean `Europe/Paris`?" in zone_after("?zone=Europe/Pariss")


@pytest.mark.parametrize(
    ("file", "browser", "expected"),
    [
        (None, "Asia/Tokyo", "Asia/Tokyo"),
        ("", "Asia/Tokyo", "Asia/Tokyo"),
        ("UTC", "Asia/Tokyo", "UTC"),
        (None, "Mars", ""),
    ],
)
def test_a_new_rule_set_takes_its_authors_zone(browse, cast, file, browser, expected):
    files = {} if file is None else {"file": SimpleUploadedFile("a.dmn", dmn.write(rules.payments(zone=file)))}
    browse(cast.author).post("/new-ruleset/", {"name": "Payments", "zone": browser, **files})
    assert draft().zone == expected


def ordering(text, **marks):
    logic = LiteralExpression(id="logic", text=text)
    facts = [Fact(id="order", name="order", **marks)]
    return dmn.Definitions(name="Orders", facts=facts, decisions=[Decision(id="pay", name="Pay", logic=logic)])


def test_a_call_without_a_field_is_refused_and_an_upload_keeps_the_marks(editor, api, cast):
    put(editor, ordering("order.amount + order.tip", optional_fields=["tip"]))
    put(editor, ordering("order.amount - order.tip"))
    editor.post(PUBLISH, json={})
    response = api(cast.agent).post("/decisions/payments", json={"order": {}})
    assert (response.status_code, [error["pointer"] for error in response.json()["errors"]]) == (422, ["/order/amount"])


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("order.a", "order.a + order.b", "`order.b` is new and required"),
        ("get or else(order.a, 0)", "order.a", "`order.a` is now required."),
        (
            "get or else(order.a, 0)",
            'if order.k = "x" then order.a else order.k = "y"',
            "`order.a` is now required in some",
        ),
        (
            'if order.k = "x" then order.a else order.k in ("y", "z")',
            'if order.k in ("x", "z") then order.a else order.k = "y"',
            "`order.a` is required in more calls",
        ),
    ],
)
def test_a_field_that_becomes_required_is_a_breaking_change(old, new, said):
    before, after = (signature_of(dmn.Model(ordering(text))) for text in (old, new))
    assert [change for change in breaking_changes(before, after) if said in change]
    assert breaking_changes(after, after) == []


def test_a_record_from_before_a_field_was_required_still_opens(api, browse, cast):
    rules.publish(ordering("if order.amount > 100 then 1 else 2"), cast.editor)
    id = api(cast.agent).post("/decisions/payments", json={"order": {"amount": 1}}).json()["id"]
    Record.objects.filter(pk=id).update(facts={"order": {}})
    record = Record.objects.get(pk=id)
    assert browse(cast.author).get(record.get_absolute_url()).status_code == 200
