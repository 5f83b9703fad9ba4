from decisions.actions import drafts, publishing
from decisions.compiled import draft_model
from decisions.models import RuleSet
from decisions.publish_report import PublishReport
from tests import rules


def test_a_rule_with_no_result_blocks_a_draft_but_not_a_rollback(api, cast, payments):
    unfinished = rules.payments()
    unfinished.decisions[0].logic.rules[0].then = ["", ""]
    ruleset = drafts.save_draft(payments, unfinished, actor=cast.author)
    refused = api(cast.publisher).post("/rulesets/payments/publish", json={})
    assert (refused.status_code, "rule 1: This rule has no result" in refused.json()["detail"]) == (422, True)

    # An earlier release would have published it.
    stored = publishing.release(
        ruleset, PublishReport(ruleset, draft_model(ruleset), ruleset.latest), actor=cast.publisher, note=""
    )
    publishing.roll_back(RuleSet.objects.get(slug="payments"), 1, actor=cast.publisher)
    assert (
        publishing.roll_back(RuleSet.objects.get(slug="payments"), stored.number, actor=cast.publisher).digest
        == stored.digest
    )
