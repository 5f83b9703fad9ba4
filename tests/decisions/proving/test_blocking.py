"""A breach of the hit policy or an unproved guarantee blocks every way of publishing."""

import pytest

import dmn
from decisions import checks
from decisions.actions import drafts
from decisions.compiled import signature_of
from decisions.models import Submission, Version, digest_of
from decisions.proving import soundness
from dmn import analysis
from dmn.document import Guarantee
from tests import rules
from tests.data import shared_data  # noqa: F401

ESCAPES = [Guarantee(name="Large sums wait", when="amount > 50", then="held")]
CONFIRMED = {"confirm_holds": True}


def overlapping():
    definitions = rules.payments()
    definitions.decisions[0].logic.hit_policy = "UNIQUE"
    return definitions


def test_the_discount_table_is_blocked_for_its_overlap(api, cast, shared_data):  # noqa: F811
    client, content = api(cast.editor), (shared_data / "dmn-files" / "discount.dmn").read_bytes()
    client.put("/rulesets/discount/draft", content=content, headers={"Content-Type": "application/xml"})
    response = client.post("/rulesets/discount/publish", json={})
    assert response.status_code == 422
    [error] = response.json()["errors"]
    assert (error["code"], len(error["rules"])) == ("overlap", 2)
    assert {str(value).lower() for value in error["example"].values()} >= {"business", "9"}


@pytest.mark.parametrize(
    ("definitions", "code"), [(overlapping(), "overlap"), (rules.payments(guarantees=ESCAPES), "guarantee_refuted")]
)
def test_every_route_refuses_with_the_example(api, browse, cast, payments, definitions, code):
    drafts.save_draft(payments, definitions, actor=cast.editor)
    content = dmn.encode(definitions).decode()
    stored = {"ruleset": payments, "content": content, "digest": digest_of(content)}
    signature = signature_of(dmn.Model(definitions))
    Version.objects.create(**stored, number=2, signature=signature, published_by=cast.editor)
    submission = Submission.objects.create(**stored, submitted_by=cast.author)
    for path, body in [
        ("publish", CONFIRMED),
        ("publish", {"at": f"{payments.edited_at.year + 1}-06-01T00:00:00Z"}),
        ("submissions", {}),
        (f"submissions/{submission.id}/publish", CONFIRMED),
        ("rollback", {"version": 2, **CONFIRMED}),
    ]:
        response = api(cast.editor).post(f"/rulesets/payments/{path}", json=body)
        assert response.status_code == 422, path
        error = response.json()["errors"][0]
        assert error["code"] == code
        assert error["example"]["amount"] == 13 if code == "overlap" else 50 < error["example"]["amount"] <= 100
    page = browse(cast.editor).post("/rulesets/payments/publish/", {"note": "Go", "action": "publish"}).text
    assert "This cannot be published" in page
    assert 'aria-label="Example"' in page
    payments.refresh_from_db()
    assert payments.live.number == 1


def test_a_guarantee_beyond_the_prover_blocks_and_says_where(api, cast, payments):
    definitions = rules.payments(guarantees=[Guarantee(when="true", then="string length(remark) != -1")])
    drafts.save_draft(payments, definitions, actor=cast.editor)
    [error] = api(cast.editor).post("/rulesets/payments/publish", json={}).json()["errors"]
    assert error["code"] == "guarantee_not_proved"
    assert "It depends on Guarantee 1" in error["detail"]


def test_a_gap_is_a_warning_that_the_publisher_sees(api, browse, cast, payments):
    guarantees = [Guarantee(name="Large sums wait", when="amount > 100", then="held")]
    drafts.save_draft(payments, rules.payments(500, guarantees=guarantees), actor=cast.editor)
    found = api(cast.auditor).get("/rulesets/payments/draft/findings").json()
    assert found["publishable"]
    assert [verdict["status"] for verdict in found["guarantees"]] == ["proved"]
    [gap] = [finding for finding in found["findings"] if finding["kind"] == "gap"]
    assert gap["example"]["amount"] < 0
    page = browse(cast.editor).get("/rulesets/payments/publish/").text
    assert "new-warnings" in page
    assert "“Large sums wait” is proved" in page
    published = api(cast.editor).post("/rulesets/payments/publish", json={}).json()
    assert "gap" in [warning["code"] for warning in published["warnings"]]


def test_the_impact_is_shown_for_the_draft_and_between_versions(api, browse, cast, payments):
    client = api(cast.auditor)
    assert client.get("/rulesets/payments/impact").json()["changes"] == []
    assert client.get("/rulesets/payments/impact?new=1").status_code == 409
    drafts.save_draft(payments, rules.payments(500), actor=cast.editor)
    [change] = client.get("/rulesets/payments/impact").json()["changes"]
    assert 500 < change["example"]["amount"] <= 1000
    assert (change["before"]["verdict"], change["after"]["verdict"]) == (rules.SECRET, "refuse")
    assert change["where"] in browse(cast.editor).get("/rulesets/payments/publish/").text.replace("\n", " ").lower()
    rules.publish(rules.payments(500), cast.editor)
    assert client.get("/rulesets/payments/impact?old=1&new=2").json()["changes"] == [change]
    assert "Who is affected" in browse(cast.auditor).get("/rulesets/payments/versions/compare/?new=2").text


def test_the_same_content_is_analyzed_once_and_saving_never_waits_for_it(api, browse, cast, payments, monkeypatch):
    calls, analyze = [], analysis.analyze
    monkeypatch.setattr(analysis, "analyze", lambda model, **limits: calls.append(1) or analyze(model, **limits))
    definitions = rules.payments(777, description="Not seen before")
    drafts.save_draft(payments, definitions, actor=cast.editor)
    assert browse(cast.author).get("/rulesets/payments/editor/report").status_code == 200
    assert not checks.problems(dmn.Model(definitions))
    assert not calls
    assert browse(cast.author).get("/rulesets/payments/editor/findings").json()["problems"]
    assert api(cast.editor).post("/rulesets/payments/publish", json={}).status_code == 201
    assert soundness.examine(dmn.Model(definitions)).findings
    assert len(calls) == 1


def test_an_example_needs_only_the_facts_of_its_own_table(browse, cast, payments):
    definitions = dmn.read(b"age,fee\n< 18,1\n> 18,2\n\nSizes\nweight,box\n< 5,1\n> 5,2\n", "two.csv")
    drafts.save_draft(payments, definitions, actor=cast.editor)
    problems = browse(cast.author).get("/rulesets/payments/editor/findings").json()["problems"]
    first, second = (decision.id for decision in definitions.decisions)
    assert [(one["tried"], one["example"]) for one in problems] == [(first, {"age": "18"}), (second, {"weight": "5"})]
