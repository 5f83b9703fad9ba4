"""The DMN TCK, and files as other tools saved them."""

import json
from decimal import Decimal

import pytest
from lxml import etree

import dmn
from tests.dmn import tck
from tests.dmn.engine.build import errors, result


def vendor_files(shared_data):
    return sorted(path for path in (shared_data / "dmn-files").iterdir() if path.suffix in (".dmn", ".xml"))


@pytest.mark.parametrize("level", ["compliance-level-2", "compliance-level-3"])
def test_every_tck_case_passes_but_those_that_call_java(shared_data, level):
    verdicts = [verdict for file in tck.case_files(shared_data / "tck" / level) for verdict in tck.run_file(file)]
    assert len(verdicts) > 50
    assert [verdict for verdict in verdicts if verdict.status == "failed"] == []
    assert all("java" in verdict.name for verdict in verdicts if verdict.status == "external")


def test_vendor_files_give_the_results_of_their_own_tests(shared_data):
    for line in (shared_data / "dmn-files" / "cases.jsonl").read_text().splitlines():
        case = json.loads(line, parse_float=Decimal)
        model = dmn.load(shared_data / "dmn-files" / case["file"])
        wanted = {fact.name for fact in model.signature(case["decision"]).facts}
        facts = model.signature(case["decision"]).read({k: v for k, v in case["facts"].items() if k in wanted})
        for given in (facts, case["facts"]):
            actual, expected = result(model, given, case["decision"]), case["result"]
            if case["file"] == "dinnerDecisions.dmn":
                actual, expected = sorted(actual), sorted(expected)
            assert actual == expected, case


def test_vendor_files_run_or_name_what_cannot(shared_data):
    faults = {path.name: errors(dmn.load(path)) for path in vendor_files(shared_data)}
    assert {name: {problem.code for problem in found} for name, found in faults.items() if found} == {
        "ExpressionLanguageTest.JUEL.dmn": {"foreign_language"},
        "consultantAssignment.dmn": {"foreign_language"},
        "remaining-teams.dmn": {"foreign_language"},
        "adjustments_empty_output_name.dmn": {"missing_name"},
        "Multi-List Output top decision.dmn": {"unknown_name"},
    }
    assert all(problem.place.decision and problem.where for found in faults.values() for problem in found)


def test_signavios_multi_instance_decision_runs_for_each_item(shared_data):
    model = dmn.load(shared_data / "dmn-files" / "Example credit decision.dmn")
    applicant = {"age": 30, "priorIssues": ["Bankruptcy", "Default on obligations"]}
    facts = model.signature().read({"applicant": applicant, "currentRiskAppetite": 50, "lendingThreshold": 25})
    assert result(model, facts, "processPriorIssues") == [-30, -100, -10]
    assert result(model, facts, "assessIssueRisk") == (-30 - 100 - 10) / 2
    assert result(model, facts) == [{"Decision": "Reject", "Assessment": -35, "Issue": -70}]


def test_every_export_is_valid_and_reads_back_equal(shared_data):
    folder = shared_data / "tck" / "schema"
    schemas = {
        year: etree.XMLSchema(file=folder / name) for year, name in (("2019", "DMN13.xsd"), ("2023", "DMN15.xsd"))
    }
    for path in [*vendor_files(shared_data), *sorted((shared_data / "tck").rglob("*.dmn"))]:
        definitions = dmn.load(path).definitions
        written = dmn.write(definitions)
        root = etree.fromstring(written)
        schemas["2023" if "2023" in root.tag else "2019"].assertValid(root)
        assert dmn.read(written) == definitions, path
        assert dmn.decode(dmn.encode(definitions)) == definitions, path
        original = etree.parse(path)
        assert set(original.xpath("//*[@id]/@id")) <= set(root.xpath("//@id")), path
        assert len(root.findall(".//{*}DMNShape")) == len(original.findall(".//{*}DMNShape")), path
