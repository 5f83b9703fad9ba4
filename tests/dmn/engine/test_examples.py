"""The demo's rule sets give the answers that its texts promise."""

from decimal import Decimal

import pytest

import dmn
from dmn import feel
from tests.data import ROOT
from tests.dmn.engine.build import fired

NAMES = ["lab-equipment", "parking-permit", "refund"]


def call(name, **raw):
    model = dmn.load(ROOT / "examples" / f"{name}.dmn")
    facts = model.signature().read(raw)
    outcome = model.evaluate(facts)
    return outcome, model.holds(facts, outcome.result)


@pytest.mark.parametrize("name", NAMES)
def test_it_is_sound_and_passes_its_own_cases(name):
    model = dmn.load(ROOT / "examples" / f"{name}.dmn")
    assert model.problems == []
    assert model.definitions.cases
    for case in model.definitions.cases:
        outcome, holds = call(name, **{key: dmn.to_json(feel.evaluate(text)) for key, text in case.facts.items()})
        assert (outcome.result, bool(holds)) == (feel.evaluate(case.result), bool(case.held)), case.name


@pytest.mark.parametrize(
    ("trained", "hazard", "hours", "role", "rule", "decision"),
    [
        (True, "low", 3, "student", "R5", "approve"),
        (True, "low", 6, "student", "R6", "manual_review"),
        (True, "high", 2, "faculty", "R2", "manual_review"),
        (False, "low", 1, "researcher", "R1", "reject"),
        (True, "low", 9, "faculty", "R3", "manual_review"),
        (True, "medium", 8, "researcher", "R4", "approve"),
    ],
)
def test_lab_equipment(trained, hazard, hours, role, rule, decision):
    outcome, holds = call("lab-equipment", safety_training=trained, hazard_level=hazard, hours=hours, role=role)
    assert (outcome.result, fired(outcome), bool(holds)) == (decision, [rule], decision == "manual_review")


def test_a_student_from_afar_parks_in_zone_c():
    assert call("parking-permit", role="student", distance_km=14)[0].result == {"granted": True, "zone": "C"}


@pytest.mark.parametrize(
    ("amount", "day", "reason", "payout", "approvals"),
    [
        ("1000", "2026-01-31", "damaged", "1000", 1),
        ("1000.01", "2026-01-31", "damaged", "1000.01", 2),
        ("1000.01", "2026-02-01", "damaged", "0", 0),
        ("19.99", "2026-01-01", "changed_mind", "14.99", 1),
        ("5", "2026-01-01", "changed_mind", "0", 0),
        ("50", "2025-12-31", "wrong_item", "0", 0),
    ],
)
def test_refund(amount, day, reason, payout, approvals):
    dates = {"purchase_date": "2026-01-01", "request_date": day}
    outcome, holds = call("refund", order_id="A1001", amount=Decimal(amount), reason=reason, **dates)
    assert outcome.result["payout"] == Decimal(payout)
    assert max((hold.approvals for hold in holds), default=0) == approvals
    assert [rule.decision for rule in outcome.rules] == ["eligibility", "refund-decision"]
