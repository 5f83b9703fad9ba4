"""Findings as an author reads them."""

import pytest

import dmn
from dmn.analysis import analyze
from dmn.analysis.findings import local
from dmn.analysis.proofs.claims import Fails, Fires, Matches
from dmn.analysis.proofs.prover import Prover
from dmn.document import Fact, Function, Hold, KnowledgeModel, Variable
from tests.data import ROOT
from tests.dmn.analysis.written import model_of, refund, table


def said(model, kind):
    return [finding.message for finding in analyze(model, seconds=60) if finding.kind == kind]


@pytest.mark.parametrize("name", ["refund", "parking-permit", "lab-equipment"])
def test_the_examples_are_sound(name):
    assert analyze(dmn.load(ROOT / "examples" / f"{name}.dmn"), seconds=60) == []


def test_a_gap_names_its_facts_and_the_missing_rule():
    model = model_of({"amount": "number", "note": "string"}, table("Pay", ["amount"], ["> 500", "1"], ["< 500", "2"]))
    (gap,) = analyze(model)
    assert (gap.kind, gap.severity, gap.decision, gap.cells) == ("gap", "warning", "Pay", ["500"])
    assert gap.message == "No rule matches when amount is 500."
    assert gap.example == {"amount": 500, "note": "other"}


@pytest.mark.parametrize(
    ("kind", "below", "above", "gaps"),
    [
        ("integer", "<= 4", ">= 5", 0),
        ("number", "<= 4", ">= 5", 1),
        ("date", '<= date("2024-02-28")', '>= date("2024-03-01")', 1),
        ("date", '<= date("2023-02-28")', '>= date("2023-03-01")', 0),
        ("time", '[time("00:00:00")..time("12:00:00")]', '> time("12:00:00")', 0),
        ("time", '<= time("11:59:59")', '>= time("12:00:00")', 1),
        ("time", '< time("12:00:00+02:00")', '> time("10:00:00Z")', 1),
        ("date and time", '< date and time("2024-01-01T00:00:00Z")', '> date and time("2024-01-01T00:00:00Z")', 1),
        ("years and months duration", '<= duration("P11M")', '>= duration("P1Y")', 0),
        ("", "<= 4", "> 4", 0),
    ],
)
def test_what_lies_between_two_bounds_depends_on_the_type(kind, below, above, gaps):
    findings = analyze(model_of({"x": kind}, table("T", ["x"], [below, "1"], [above, "2"])))
    assert [finding.kind for finding in findings] == ["gap"] * gaps


def test_a_rule_that_never_wins_names_the_one_that_does():
    model = model_of({"age": "number"}, table("T", ["age"], [">= 18", "1"], [">= 65", "2"], ["-", "3"], policy="FIRST"))
    (finding,) = analyze(model)
    assert (finding.kind, finding.rules, finding.related) == ("unreachable", ["T2"], ["T1"])
    assert finding.message == "Rule 2 can never win: wherever it matches, rule 1 matches too and comes first."


def test_cells_that_never_match_are_located():
    rules = ['"gold", "sliver"', "1"], ['"bronze"', "2"], ['"silver"', "3"]
    found = analyze(model_of({"tier": ("string", '"gold", "silver"')}, table("T", ["tier"], *rules)))
    assert [(one.kind, one.rules, one.column, one.message) for one in found] == [
        ("dead_value", ["T1"], "T-0", 'In rule 1, no valid value of tier matches `"sliver"`.'),
        ("unreachable", ["T2"], "T-0", 'Rule 2 can never win: no valid value of tier matches `"bronze"`.'),
    ]


def test_results_outside_the_allowed_values():
    rules = ["< 0", "-1"], ["[0..5]", "10 - 5"], ["> 5", "x"]
    found = analyze(model_of({"x": "number"}, table("T", ["x"], *rules, allowed="[0..10]")))
    assert [(one.kind, one.severity, one.rules, one.example) for one in found] == [
        ("output", "error", ["T1"], {"x": -1}),
        ("output", "warning", ["T3"], {"x": 11}),
    ]


def test_rules_that_could_merge():
    model = model_of({"x": "number"}, table("T", ["x"], ["< 0", "1"], ["[0..5]", "2"], ["> 5", "2"]))
    assert said(model, "mergeable") == ["Rules 2 and 3 give the same result, and could be one rule with `>= 0` for x."]


def test_a_column_that_compares_is_exact():
    rules = ["true", "< 18", "1"], ["true", ">= 18", "2"], ["false", "-", "3"]
    found = analyze(model_of({"age": "number"}, table("T", ["age >= 18", "age"], *rules)))
    assert [(one.kind, one.rules) for one in found] == [("unreachable", ["T1"])]


def test_a_hold_that_arithmetic_rules_out():
    model = refund(("payout &gt; 1000", "payout &lt; 0"))
    assert [(one.kind, one.hold) for one in analyze(model, seconds=60)] == [("idle_hold", 1)]


def test_a_gap_behind_a_calculated_column():
    model = refund(("&gt; 5<", "&gt; 10<"))
    (gap,) = analyze(model, seconds=60)
    assert (
        gap.message
        == "Refund: No rule matches when Eligibility is “partial”, and amount is more than €5.00 but at most €10.00."
    )
    assert gap.cells == ['"partial"', "(5..10]"]
    assert not model.evaluate(model.signature().read(gap.example)).matched


def test_a_cell_beyond_the_analysis_is_not_called_fine():
    rules = ['matches(?, "^[a-m]+$")', "1"], ['matches(?, "^[n-z]+$")', "2"]
    doubts = [
        one
        for one in analyze(model_of({"s": "string"}, table("T", ["s"], *rules)), seconds=3)
        if one.kind == "not_proved"
    ]
    assert ["T1", "T2"] in [one.rules for one in doubts if "UNIQUE" in one.message]


def test_a_fact_of_several_types_is_not_called_fine():
    (message,) = said(model_of({"x": ""}, table("T", ["x"], ['0, "none"', "1"], ["> 0", "2"])), "not_proved")
    assert "`x` is compared with values of several types" in message


def test_cells_that_read_the_clock():
    model = model_of({"due": "date"}, table("T", ["due"], ["<= today()", "1"], [">= today()", "2"]))
    assert [finding.kind for finding in analyze(model, seconds=60)] == ["overlap"]


def test_no_time_is_no_proof():
    (finding,) = analyze(model_of({"x": "number"}, table("T", ["x"], ["-", "1"])), seconds=0)
    assert finding.kind == "not_proved"
    assert finding.message == "It is not proved that the table is sound. The time ran out."


@pytest.mark.parametrize(("policy", "confirm"), [("UNIQUE", True), ("ANY", True), ("FIRST", False)])
def test_an_overlap_check_that_ran_out_of_time_needs_confirming(policy, confirm):
    model = model_of({"x": "number"}, table("T", ["x"], ["<= 1", "1"], [">= 1", "2"], policy=policy))
    assert [one.needs_confirming for one in analyze(model, seconds=0)] == [confirm]


def test_an_overlap_that_the_prover_has_no_time_for_needs_confirming():
    whole = dict.fromkeys("abc", ("integer", "[1..99999999]"))
    model = model_of(whole, table("T", ["a*a*a + b*b*b = c*c*c"], ["true", "1"], ["-", "2"]))
    assert any(one.needs_confirming for one in analyze(model, seconds=1))


@pytest.mark.parametrize("column", ["x", "x * 3 - 1234.5"])
def test_a_decision_whose_id_is_the_name_of_another(column):
    renamed = table("Fee", [column], ["<= 1.5", "1"], [">= 1.5", "2"])
    renamed.name = "Base"
    top = table("top", ["Base"], ["-", "Base + 1"])
    top.name = "Fee"
    model = model_of({"x": "number"}, renamed, top)
    assert [(one.kind, one.decision, one.rules) for one in analyze(model)] == [("overlap", "Fee", ["Fee1", "Fee2"])]
    with Prover(model, seconds=60) as prover:
        assert prover.find(Matches("Fee", "Fee1") & Matches("Fee", "Fee2")).status == "found"
        assert prover.find(Fires("Fee", "Fee1") & ~Fails("Fee")).status == "found"


@pytest.mark.parametrize("part", ["__init__", "traced"])
def test_a_fault_in_the_analysis_is_no_proof_and_no_crash(part, monkeypatch):
    monkeypatch.setattr(local.LocalTable, part, lambda *_: 1 / 0)
    found = analyze(model_of({"x": "number"}, table("T", ["x"], ["<= 1", "1"], [">= 1", "2"])))
    assert (found[0].kind, found[0].needs_confirming) == ("not_proved", True)
    assert found[0].message.endswith("The analysis failed on these rules.")


@pytest.mark.parametrize("column", ["(today() - d).days", "d.year", "(d - d).hours"])
def test_a_count_that_is_only_tested_for_null(column):
    facts = {"d": Fact(id="d", name="d", type="date", optional=True)}
    assert analyze(model_of(facts, table("T", [column], ["null", "1"], ["not(null)", "2"])), seconds=60) == []


def test_a_broken_cell_is_named():
    (message,) = said(model_of({"x": "number"}, table("T", ["x"], ["> >", "1"])), "not_proved")
    assert "rule 1, column x" in message


def test_a_long_list_of_findings_is_cut_and_says_so():
    model = model_of({"x": "integer"}, table("T", ["x"], *([str(2 * n), str(n)] for n in range(150))))
    assert [finding.kind for finding in analyze(model, seconds=60)] == ["gap"] * 100 + ["more"]


def test_a_table_in_a_function_is_checked_for_what_it_is_given():
    inner = table("Fee", ["n"], ["<= 1", "1"], [">= 1", "2"]).logic
    function = Function(id="f", parameters=[Variable(name="n", type="number")], body=inner)
    knowledge = [KnowledgeModel(id="fee", name="fee", logic=function)]
    found = analyze(model_of({"x": "number"}, table("T", ["x"], ["-", "fee(x)"]), knowledge=knowledge))
    assert [(one.kind, one.decision, one.rules, one.example) for one in found] == [
        ("overlap", "fee", ["Fee1", "Fee2"], {"x": 1})
    ]


def test_examples_for_real_files_are_valid_and_true(shared_data):
    checked = 0
    for path in (shared_data / "dmn-files").glob("*.dmn"):
        model = dmn.load(path)
        for finding in analyze(model, seconds=20) if model.entry else ():
            if finding.kind in ("gap", "overlap"):
                assert finding.example.keys() == {fact.key for fact in model.signature().facts}, path.name
                outcome = model.evaluate(model.signature().read(finding.example), finding.decision)
                assert outcome.errors if finding.kind == "overlap" else not outcome.matched, path.name
                checked += 1
    assert checked > 10


@pytest.mark.parametrize("zone", ["", "America/Toronto"])
@pytest.mark.parametrize(
    ("kind", "column"),
    [
        ("date and time", "(now() - at).days"),
        ("date and time", '(@"2026-01-01T00:00:00Z" - at).days'),
        ("date and time", "(today() - date(at)).days"),
        ("date", "(now() - at).days"),
    ],
)
def test_an_overlap_in_the_age_of_a_moment(kind, column, zone):
    model = model_of({"at": kind}, table("T", [column], ["<= 30", "1"], [">= 30", "2"]), zone=zone)
    (overlap,) = analyze(model, seconds=60)
    assert (overlap.kind, overlap.now) == ("overlap", None)
    assert model.evaluate(model.signature().read(overlap.example)).errors[0].code == "hit_policy"


@pytest.mark.parametrize(
    ("early", "late", "overlaps"),
    [
        ('< @"09:00:00@Europe/Paris"', '>= @"09:00:00@Europe/Paris"', False),
        ('<= @"09:00:00@Europe/Paris"', '>= @"09:00:00@Europe/Paris"', True),
        ('< @"09:00:00+01:00"', '>= @"09:00:00@Europe/Paris"', True),
    ],
)
def test_office_hours_follow_summer_time(early, late, overlaps):
    model = model_of({}, table("T", ["time(now())"], [early, "1"], [late, "2"]), zone="Europe/Paris")
    found = [one for one in analyze(model, seconds=60) if one.kind != "gap"]
    assert [(one.kind, bool(model.evaluate({}, now=one.now).errors)) for one in found] == [("overlap", True)] * overlaps


def test_an_overlap_at_another_time_says_when():
    model = model_of({"x": "number"}, table("T", ["today().year"], ["<= 2090", "1"], [">= 2090", "2"]))
    (overlap,) = analyze(model, seconds=60)
    assert (overlap.kind, overlap.now.year) == ("overlap", 2090)
    assert "The example is for 2090-" in overlap.message


def test_a_gap_in_a_column_that_reads_the_clock_has_its_missing_rule():
    (gap,) = analyze(model_of({"d": "date"}, table("T", ["(today() - d).days"], ["< 30", "1"], ["> 30", "2"])))
    assert gap.cells == ["30"]


def test_a_fact_of_several_types_is_still_checked_for_overlaps():
    assert said(model_of({"x": ""}, table("T", ["x"], ['0, "none"', "1"], ['"none"', "2"])), "overlap")


def test_a_gap_where_a_cell_fails_in_a_rule_that_is_ruled_out():
    rules = ["not(0)", "1 / ? > 0", "1"], ["not(0)", "1 / ? <= 0", "2"]
    found = analyze(model_of({"x": "integer"}, table("T", ["x", "x"], *rules)), seconds=60)
    assert [(one.kind, one.example) for one in found] == [("gap", {"x": 0})]


def test_a_hold_that_fires_only_by_failing_is_not_idle():
    model = model_of({"x": ""}, table("T", ["x"], ["-", "1"]), holds=[Hold(when="x > 5 and x < 3")])
    assert analyze(model, seconds=60) == []
