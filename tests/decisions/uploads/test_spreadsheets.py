import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

import dmn
from decisions.actions import drafts
from decisions.models import RuleSet
from dmn.document import Import
from tests import rules
from tests.decisions.uploads import uploading
from tests.decisions.uploads.uploading import submit

CSV = b"Fees\namount,band,fee\n< 10,<b>low</b>,1\n>= 10,high,2\n"


def draft(slug="payments"):
    return dmn.decode(RuleSet.objects.get(slug=slug).draft)


def upload(client, content=CSV, name="a.csv"):
    return uploading.upload(client, content, name, "payments")


@pytest.mark.parametrize("format", ["xlsx", "csv", "dmn"])
def test_a_download_goes_back_with_no_change(api, browse, cast, payments, format):
    client = api(cast.author)
    file = client.get(f"/rulesets/payments/draft?format={format}")
    assert f"payments.{format}" in file.headers["Content-Disposition"]
    assert browse(cast.author).get(f"/rulesets/payments/files/draft?format={format}").content == file.content
    assert client.get(f"/rulesets/payments/versions/1?format={format}").content == file.content
    saved = client.put("/rulesets/payments/draft", files={"file": (f"a.{format}", file.content)})
    assert (saved.json()["revision"], saved.json()["assumptions"]) == (payments.revision, [])
    page = upload(browse(cast.author), file.content, f"a.{format}")
    assert page.status_code == 302 if format == "dmn" else "There are no differences" in page.text
    assert client.get("/rulesets/payments/draft?format=pdf").status_code == 422


def test_the_api_previews_and_takes_a_layout(api, cast, payments):
    client, before, files = api(cast.author), draft(), {"file": ("a.csv", CSV)}
    preview = client.post("/rulesets/payments/draft/preview", files=files).json()
    assert (preview["errors"], draft()) == ([], before)
    assert preview["changes"]["tables"]
    assert "Row 2 is taken as the header." in preview["assumptions"]
    preview["layout"]["tables"][0]["columns"][1]["role"] = "output"
    saved = client.put("/rulesets/payments/draft", files=files, data={"layout": json.dumps(preview["layout"])})
    assert saved.status_code == 200
    assert dmn.Model(draft()).evaluate({"amount": 10}).result == {"band": "high", "fee": 2}
    assert (draft().holds, draft().name) == (before.holds, before.name)


def test_the_api_says_what_it_assumed_or_why_it_refuses(api, cast):
    client = api(cast.author)
    saved = client.put("/rulesets/fees/draft", content=CSV, headers={"Content-Type": "text/csv"})
    assert (saved.status_code, "UNIQUE" in saved.json()["assumptions"][-1]) == (201, True)
    empty = {"file": ("a.csv", b"tier,rate")}
    assert "no rules" in client.put("/rulesets/fees/draft", files=empty).json()["detail"]
    assert "no rules" in client.post("/rulesets/fees/draft/preview", files=empty).json()["errors"][0]
    refused = client.put("/rulesets/fees/draft", files={"file": ("a.csv", CSV)}, data={"layout": "[]"})
    assert (refused.status_code, refused.json()["errors"][0]["pointer"]) == (422, "/layout")


def test_a_new_rule_set_is_saved_only_as_it_was_shown(browse, cast):
    client = browse(cast.author)
    page = client.post("/new-ruleset/", {"name": "Fees", "file": SimpleUploadedFile("a.csv", CSV)})
    assert "<b>low" not in page.text
    page = submit(client, page, save="", **{"1-B-role": "output"})
    assert ("confirm again" in page.text, RuleSet.objects.exists()) == (True, False)
    assert submit(client, page, save="").url == "/rulesets/fees/"
    assert [column.name for column in draft("fees").decisions[0].logic.outputs] == ["band", "fee"]


def test_a_preview_never_overwrites_a_newer_draft(browse, cast, payments):
    client = browse(cast.author)
    page = upload(client)
    drafts.save_draft(payments, rules.payments(limit=20), actor=cast.editor)
    page = submit(client, page, save="")
    assert ("has changed the draft meanwhile" in page.text, draft()) == (True, rules.payments(limit=20))
    assert submit(client, page, save="").status_code == 302
    assert draft().decisions[0].name == "Fees"


def test_a_sheet_that_is_misread_can_be_put_right(browse, cast, payments):
    client = browse(cast.author)
    page = upload(client, b"Made,2027,by us\namount,fee,Note\n< 10,1,\n")
    assert ("A heading is expected" in page.text, 'name="save"' in page.text) == (True, False)
    assert submit(client, submit(client, page, **{"1-header": 2}), save="").status_code == 302
    assert "no .xlsx workbook" in upload(client, b"junk", "a.xlsx").context["form"].errors["file"][0]
    assert upload(browse(cast.auditor)).status_code == 403


def test_a_new_rule_set_from_a_sheet_takes_its_authors_zone(browse, cast):
    client = browse(cast.author)
    form = {"name": "Fees", "zone": "Asia/Tokyo", "file": SimpleUploadedFile("a.csv", CSV)}
    submit(client, client.post("/new-ruleset/", form), save="")
    assert draft("fees").zone == "Asia/Tokyo"


def test_a_change_of_mind_about_the_shape_drops_what_was_said_of_its_columns(browse, cast, payments):
    client = browse(cast.author)
    page = upload(client, b"Tier,UK,EU,US\nGold,9,11,14\nSilver,12,14,18\nBronze,15,18,22\n")
    page = submit(client, submit(client, page, choose=["It is a grid"]), **{"1-B-type": "string", "1-B-role": "ignore"})
    page = submit(client, submit(client, page, choose=["Each row is one rule"]), choose=["Only US"])
    assert submit(client, page, save="").status_code == 302
    assert [(fact.name, fact.type) for fact in draft().facts] == [
        ("Tier", "string"),
        ("UK", "number"),
        ("EU", "number"),
    ]


def test_a_models_imports_stay_with_it_through_the_preview(api, browse, cast, payments):
    library = dmn.Definitions(name="Library", namespace="urn:library")
    drafts.save_draft(
        payments, rules.payments(imports=[Import(name="lib", namespace="urn:library")]), actor=cast.editor
    )
    file = api(cast.author).get("/rulesets/payments/draft").content
    uploading.edit(cast.editor, lambda model, table: setattr(model, "description", "Theirs"), "payments")
    client, parts = browse(cast.author), [("a.dmn", file), ("lib.dmn", dmn.write(library))]
    page = client.post(
        "/rulesets/payments/files/", {"file": [SimpleUploadedFile(*one) for one in parts], "revision": 1}
    )
    assert submit(client, page, save="").status_code == 302
    assert (draft().description, [one.name for one in draft().imported]) == ("Theirs", ["Library"])
