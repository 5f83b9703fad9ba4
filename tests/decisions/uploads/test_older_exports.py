import pytest

import dmn
from audit.models import Entry
from decisions.actions import publishing, uploads
from decisions.models import RuleSet
from decisions.uploads import exports
from decisions.uploads.models import Export, UploadedExport
from dmn.commands import main
from dmn.document import Case, Hold, Rule
from tests.decisions.uploads.uploading import draft, edit, put, retyped, submit, table, upload

FORMATS = ["xlsx", "csv", "dmn"]


@pytest.fixture
def client(api, cast):
    """An author's, with the rule set `fees` published as version 1."""
    assert put(api(cast.editor), b"zone,fee\nEU,11\nUK,22\nUS,33\n").status_code == 201
    publishing.publish(RuleSet.objects.get(slug="fees"), actor=cast.editor)
    return api(cast.author)


def export(client, format="csv", of="draft"):
    return client.get(f"/rulesets/fees/{of}?format={format}").content


def fees():
    return [rule.then[0] for rule in table().rules]


def set_fee(actor, at, fee):
    return edit(actor, lambda model, table: table.rules[at].then.__setitem__(0, fee))


@pytest.mark.parametrize("format", FORMATS)
def test_an_export_of_version_1_keeps_what_versions_2_and_3_changed(client, cast, format):
    file = export(client, format, "versions/1")
    publishing.publish(set_fee(cast.editor, 1, "25"), actor=cast.editor)
    added = edit(cast.editor, lambda model, table: table.rules.insert(0, Rule(id="R4", when=['"CH"'], then=["44"])))
    publishing.publish(added, actor=cast.editor)
    reply = put(client, retyped(file, format, "33", "35"), f"a.{format}").json()
    assert fees() == ["44", "11", "25", "35"]
    assert "came from version 1" in reply["assumptions"][-1]
    entry = Entry.objects.filter(action="draft.saved").latest("id")
    assert (entry.actor, list(entry.after["changes"].values())) == (cast.author.username, ["35"])
    assert "origin" not in RuleSet.objects.get(slug="fees").draft


@pytest.mark.parametrize("format", FORMATS)
def test_an_export_of_a_draft_that_was_never_published_is_merged_too(client, cast, format):
    set_fee(cast.editor, 0, "12")
    file = export(client, format)
    set_fee(cast.editor, 0, "13")
    saved = edit(cast.editor, lambda model, table: model.holds.append(Hold(when="result > 30")))
    assert put(client, file, f"a.{format}").json()["revision"] == saved.revision
    put(client, retyped(file, format, "22", "23"), f"a.{format}")
    assert (fees(), len(draft().holds)) == (["13", "23", "33"], 1)


def test_the_mark_outlasts_a_conversion_and_is_no_part_of_the_model(client, cast, tmp_path):
    (tmp_path / "a.xlsx").write_bytes(export(client, "xlsx"))
    for source, target in [("a.xlsx", "a.dmn"), ("a.dmn", "a.csv")]:
        assert dmn.load(tmp_path / source).definitions == draft()
        main("convert", [str(tmp_path / source), str(tmp_path / target)])
    converted = (tmp_path / "a.csv").read_bytes()
    set_fee(cast.editor, 0, "12")
    put(client, retyped(converted, "csv", "22", "23"))
    assert fees() == ["12", "23", "33"]


@pytest.mark.parametrize("format", FORMATS)
def test_a_clash_is_refused_with_its_question_and_settled_by_the_answer(client, cast, format):
    file, name = retyped(export(client, format), format, "22", "23"), f"a.{format}"
    set_fee(cast.editor, 1, "25")
    refused = put(client, file, name)
    [question] = refused.json()["questions"]
    assert (refused.status_code, refused.json()["code"], fees()[1]) == (409, "question", "25")
    assert [choice["label"] for choice in question["choices"]] == ["The draft's: 25", "The file's: 23"]
    assert put(client, file, name, answers={question["id"]: "both"}).status_code == 422
    set_fee(cast.editor, 1, "26")
    [again] = put(client, file, name, answers={question["id"]: "file"}).json()["questions"]
    assert put(client, file, name, answers={again["id"]: "file"}).status_code == 200
    assert fees()[1] == "23"


def test_one_answer_can_settle_all_clashes(client, cast):
    file = retyped(retyped(retyped(export(client), "csv", "22", "23"), "csv", "11", "12"), "csv", "33", "34")
    set_fee(cast.editor, 0, "15")
    set_fee(cast.editor, 1, "25")
    put(client, file, answers={"clashes": "draft"})
    assert fees() == ["15", "25", "34"]


def test_a_file_can_be_edited_and_uploaded_again_and_again(client, cast):
    file = retyped(export(client), "csv", "11", "12") + b",CH,44,\r\n"
    edit(cast.editor, lambda model, table: table.rules.insert(0, Rule(id="R4", when=['"NO"'], then=["55"])))
    put(client, file)
    put(client, file := retyped(file, "csv", "12", "13"))
    assert fees() == ["55", "13", "22", "33", "44"]
    set_fee(cast.editor, 4, "45")
    put(client, retyped(file, "csv", "13", "11"))
    assert fees() == ["55", "11", "22", "33", "45"]


@pytest.mark.parametrize(("answer", "first"), [("keep", "12"), ("undo", "11")])
def test_a_file_that_lacks_its_uploaders_last_changes_is_asked_about(client, answer, first):
    file = export(client)
    put(client, retyped(file, "csv", "11", "12"))
    other = retyped(file, "csv", "22", "23")
    [question] = put(client, other).json()["questions"]
    put(client, other, answers={question["id"]: answer})
    assert fees() == [first, "23", "33"]


def test_two_people_can_each_upload_a_copy_of_one_export(client, api, cast):
    file = export(client)
    put(api(cast.editor), retyped(file, "csv", "11", "12"))
    put(client, retyped(file, "csv", "22", "23"))
    assert fees() == ["12", "23", "33"]


def test_a_save_while_the_file_is_read_is_merged_too(client, cast, monkeypatch):
    file, upload, saves = retyped(export(client), "csv", "22", "23"), uploads.upload, ["12"]

    def overtaken(*arguments, **options):
        if saves:
            set_fee(cast.editor, 0, saves.pop())
        return upload(*arguments, **options)

    monkeypatch.setattr(uploads, "upload", overtaken)
    assert (put(client, file).status_code, fees()) == (200, ["12", "23", "33"])


def test_a_file_replaces_the_draft_on_request_or_if_it_is_another_rule_sets(client, cast):
    file = export(client)
    put(client, file, slug="copy")
    edit(cast.editor, lambda model, table: table.rules.clear(), "copy")
    set_fee(cast.editor, 0, "12")
    assert "It replaces the draft" in put(client, file, slug="copy").json()["assumptions"][-1]
    assert put(client, file, query="?replace=yes").status_code == 422
    put(client, file, query="?replace=true")
    assert (fees(), table("copy")) == (["11", "22", "33"], table())


def test_a_draft_that_is_no_longer_kept_is_not_replaced_unasked(client, cast, monkeypatch):
    monkeypatch.setattr(exports, "MAX_KEPT", 1)
    files = [set_fee(cast.editor, 0, fee) and export(client) for fee in ("12", "13")]
    assert Export.objects.exclude(content="").count() == 1
    [question] = put(client, files[0]).json()["questions"]
    put(client, files[0], answers={question["id"]: "replace"})
    assert fees()[0] == "12"


def test_no_copy_of_a_test_case_outlives_it(client, cast):
    cases = [Case(name=name, facts={"zone": f'"{name}"'}) for name in ("Ingrid", "Omar")]
    edit(cast.editor, lambda model, table: model.cases.extend(cases))
    file = export(client, "xlsx")
    edit(cast.editor, lambda model, table: model.cases.remove(cases[0]))
    put(client, retyped(file, "xlsx", "22", "23"), "a.xlsx")
    assert (draft().cases, fees()[1]) == (cases[1:], "23")
    kept = [*Export.objects.all(), *UploadedExport.objects.all()]
    assert [("Ingrid" in row.content, "hidden" in row.content) for row in kept] == [(False, True)] * 2


@pytest.mark.parametrize("format", ["xlsx", "dmn"])
def test_the_page_asks_about_a_clash_and_shows_only_the_uploaders_changes(client, browse, cast, format):
    file = retyped(retyped(export(client, format), format, "22", "23"), format, "33", "34")
    set_fee(cast.editor, 0, "15")
    set_fee(cast.editor, 1, "25")
    browser = browse(cast.author)
    page = upload(browser, file, f"a.{format}")
    assert 'name="save"' not in page.text
    page = submit(browser, page, choose=["The draft's: 25"])
    assert page.context["comparison"].summary == "1 rule changed"
    assert submit(browser, page, replace="on").context["comparison"].summary == "3 rules changed"
    assert submit(browser, page, save="").status_code == 302
    assert fees() == ["15", "25", "34"]


def test_what_is_remembered_goes_with_its_rule_set(api, cast):
    client = api(cast.author)
    put(client, b"zone,fee\nEU,11\n")
    put(client, retyped(export(client), "csv", "11", "12"))
    assert client.delete("/rulesets/fees").is_success
    assert not any(model.objects.exists() for model in (RuleSet, Export, UploadedExport))
