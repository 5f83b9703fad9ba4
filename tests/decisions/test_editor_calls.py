import json

import pytest

import dmn
from decisions.actions import drafts
from decisions.models import Record
from dmn.document import Decision, Fact, LiteralExpression
from tests.dmn.engine.orders import order, per_line

URL = "/rulesets/payments/editor"
POSTS = ["draft", "try", "feel", "preview", "sentence", "rename", "block", "headings", "parse"]


@pytest.fixture
def author(browse, cast, payments):
    return browse(cast.author)


def post(client, path, body):
    return client.post(f"{URL}/{path}", body, content_type="application/json")


def test_a_stale_save_changes_nothing_and_brings_the_newer_draft(author):
    first = author.get(f"{URL}/draft").json()
    newer = first["document"] | {"description": "Newer"}
    revision = post(author, "draft", first | {"document": newer}).json()["revision"]
    assert post(author, "draft", first).json() == {"revision": revision, "document": newer}
    assert author.get(f"{URL}/draft?revision={revision}").json() == {"revision": revision}


@pytest.mark.parametrize(
    ("role", "reads"), [("publisher", True), ("auditor", True), ("approver", False), ("admin", False)]
)
def test_only_authors_save_and_only_readers_read(browse, cast, author, role, reads):
    draft = author.get(f"{URL}/draft").json()
    client = browse(cast.make("someone", role))
    assert post(client, "draft", draft).status_code == 403
    for path in ("draft", "report", "token"):
        assert client.get(f"{URL}/{path}").status_code == (200 if reads else 403)
    for path in POSTS[1:]:
        assert post(client, path, {}).status_code == (422 if reads else 403)


@pytest.mark.parametrize("body", [b"", b"[]", b"\xff", b'{"revision": 1, "document": {"facts": 1}}', b"[" * 100_000])
def test_a_bad_body_is_refused_with_its_cause(author, body):
    for path in POSTS:
        response = post(author, path, body)
        assert (response.status_code, bool(response.json()["detail"])) == (422, True), path


def test_trying_gives_the_outcome_and_its_holds_and_records_nothing(author):
    trial = post(author, "try", {"decision": "payment", "facts": {"amount": {"text": "$200", "typed": True}}}).json()
    assert (trial["facts"], trial["holds"]) == ({"amount": "200"}, ["A large payment"])
    assert trial["shown"] == [["verdict", "zebra"], ["pay", "200"]]
    assert [(rule["id"], rule["number"]) for rule in trial["rules"]] == [("pays", 2)]
    assert not Record.objects.exists()


def test_each_bad_fact_is_named(author):
    faults = post(author, "try", {"decision": "", "facts": {"Sales Channel": {"text": '"fax"'}}}).json()["faults"]
    assert faults["amount"] == "Fill this in."
    assert '"web", "shop"' in faults["Sales Channel"]


def test_doubtful_typing_is_kept_as_text_and_never_as_arithmetic(author):
    items = [{"text": text, "kind": "test", "type": "date"} for text in ("3/4/2027", "\x01>13/4/2027")]
    texts = post(author, "feel", json.dumps({"items": items, "names": []})).json()["texts"]
    assert texts == ['"3/4/2027"', '> date("2027-04-13")']


def test_a_cell_that_could_not_be_read_is_marked_with_the_cause(author, cast, payments):
    definitions = dmn.read(b"amount,day,fee\n5,2027-03-31,1", "fees.csv")
    rule = definitions.decisions[0].logic.rules[0]
    rule.when, rule.then = ['"50-20"', '"3/4/2027"'], ['"lots"']
    drafts.save_draft(payments, definitions, actor=cast.author)
    assert [problem["message"] for problem in author.get(f"{URL}/report").json()["problems"]] == [
        "The range 50-20 ends before it starts.",
        "3/4/2027 may have the day first or the month first.",
        '"lots" is not a number.',
    ]


def test_trying_goes_by_the_rule_sets_clock(author, cast, payments):
    logic = LiteralExpression(id="logic", text="[now().timezone, moment = now()]")
    decisions = [Decision(id="d", name="D", logic=logic)]
    definitions = dmn.Definitions(facts=[Fact(id="f", name="moment")], decisions=decisions, zone="Asia/Tokyo")
    drafts.save_draft(payments, definitions, actor=cast.author)
    trial = post(author, "try", {"decision": "", "facts": {"moment": {"text": "now()"}}}).json()
    assert trial["result"] == '["Asia/Tokyo", true]'


@pytest.mark.parametrize(
    ("text", "type", "cause"),
    [
        ("2,5", "number", "may be a decimal mark"),
        ("=2,5", "number", "may be a decimal mark"),
        ("2,5", "", "may be a decimal mark"),
        ("=IF(amount>5", "string", "never closed"),
        ("=VLOOKUP(amount)", "number", "VLOOKUP does not work here"),
    ],
)
def test_typing_that_cannot_be_read_blocks_publishing_in_any_column(author, cast, payments, text, type, cause):
    item = {"text": text, "kind": "test", "type": type}
    [stored] = post(author, "feel", {"items": [item], "names": ["amount"]}).json()["texts"]
    definitions = dmn.read(b"amount,fee\n5,1", "fees.csv")
    table = definitions.decisions[0].logic
    definitions.facts[0].type = table.inputs[0].type = type
    table.rules[0].when = [stored]
    drafts.save_draft(payments, definitions, actor=cast.author)
    [problem] = author.get(f"{URL}/report").json()["problems"]
    assert (problem["severity"], cause in problem["message"]) == ("error", True), problem


def test_another_unit_than_that_of_an_items_field_is_named_as_the_cause(author, cast, payments):
    definitions = order(per_line([["-", '"5 lb"', "1"]]))
    next(field for field in dmn.document.all_types(definitions) if field.name == "quantity").unit = "kg"
    drafts.save_draft(payments, definitions, actor=cast.author)
    [problem] = author.get(f"{URL}/report").json()["problems"]
    assert problem["message"] == "This is in lb, but the column is in kg."


def test_the_preview_says_how_to_make_a_formula_of_a_text(author):
    asked = {"item": {"text": "member", "kind": "test", "type": "string"}, "subject": "It", "names": ["member"]}
    assert post(author, "preview", asked).json() == {"words": "It is “member”. For a formula, start with ="}


@pytest.mark.parametrize(
    ("text", "stored"),
    [
        ("=ceiling(w, 5)", "=ceiling(w, 5)"),
        ("=CEILING(w, 5)", "ceiling(w / 5, 0) * 5"),
        ("=ceiling(w / 5, 0) * 5", "ceiling(w / 5, 0) * 5"),
        ("=ceiling(n: w, scale: 2)", "ceiling(n: w, scale: 2)"),
        ("ceiling(w, 2)", "ceiling(w, 2)"),
    ],
)
def test_ceiling_in_small_letters_is_left_marked_where_it_may_be_excels(author, text, stored):
    asked = {"items": [{"text": text, "kind": "formula"}], "names": ["w"]}
    assert post(author, "feel", asked).json() == {"texts": [stored]}


@pytest.mark.parametrize(
    ("text", "kind", "unit", "stored"),
    [
        ("> 1.000", "test", "", '"> 1.000"'),
        ("1.500 €", "value", "EUR", '"1.500 €"'),
        ("1.500,00 €", "value", "EUR", "1500.00"),
        ("1.859", "value", "EUR", "1.859"),
        ("1.050", "value", "", "1.050"),
    ],
)
def test_a_point_that_may_mark_thousands_is_left_marked(author, text, kind, unit, stored):
    asked = {"items": [{"text": text, "kind": kind, "type": "number", "unit": unit}], "names": []}
    assert post(author, "feel", asked).json() == {"texts": [stored]}


def test_a_pasted_block_is_read_by_the_importer_and_saves_nothing(author):
    before = author.get(f"{URL}/draft").json()
    cells = [["Zone", "Weight", "Fee"], ["EU; UK", "<= 5", "4"], ["EU; UK", "> 5", "9"]]
    reply = post(author, "block", {"cells": cells, "merged": [[2, 0, 1, 0]]}).json()
    assert dmn.Model(dmn.decode(json.dumps(reply["document"]))).evaluate({"Zone": "UK", "Weight": 6}).result == 9
    assert author.get(f"{URL}/draft").json() == before
    assert post(author, "block", {"cells": [[], [""]]}).status_code == 422


def test_a_decision_is_found_by_its_id_although_another_has_that_name(author, cast, payments):
    decisions = [
        Decision(id="Fee", name="Base", logic=LiteralExpression(id="base", text="amount")),
        Decision(id="new", name="Fee", logic=LiteralExpression(id="fee", text="Base + extra")),
    ]
    facts = [Fact(id=name, name=name, type="number") for name in ("amount", "extra")]
    drafts.save_draft(payments, dmn.Definitions(facts=facts, decisions=decisions), actor=cast.author)
    trial = post(author, "try", {"decision": "Fee", "facts": {"amount": {"text": "5"}, "extra": {"text": "1"}}}).json()
    assert trial["result"] == "5"
    assert author.get(f"{URL}/report").json()["needs"] == {"Fee": ["amount"], "new": ["amount", "extra"]}
