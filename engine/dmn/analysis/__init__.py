"""Statements about all valid facts: what is wrong with a model, whom a change affects, and which facts matter.

    problems(model)                   -> list[Problem]      what blocks publishing before any proof, test cases included
    prove_guarantees(model)           -> list[GuaranteeResult]
    analyze(model, seconds=5)         -> list[Finding]      errors first
    diff(old, new, seconds=10)        -> Impact
    missing(model, partial_facts)     -> list[str]          keys; takes decoded JSON, and raises `InvalidFacts`
    why_not(model, facts, now)        -> list[Alternative]  takes decoded JSON or what `Signature.read` gave

Plain tables are settled by sets of values alone. Whatever calculates goes to the prover, which is the extra
`proofs`: without it, such a question raises `dmn.MissingExtra`. See docs/engine.md.
"""

from dmn.analysis.counterfactuals import why_not
from dmn.analysis.dependencies import names_read, part_names, parts_called
from dmn.analysis.examples import sample_calls
from dmn.analysis.findings.analyze import analyze
from dmn.analysis.impact.changes import diff
from dmn.analysis.impact.renames import RenamedVersion
from dmn.analysis.missing_facts import known_facts, missing
from dmn.analysis.proofs.counterexamples import guarantee_condition, read_example
from dmn.analysis.proofs.guarantees import GuaranteeResult, prove_guarantees
from dmn.analysis.publish_checks import problems, unfinished_as_warnings
from dmn.analysis.results import Alternative, Change, Finding, Impact
from dmn.analysis.sorting import Sorting, sort_rules
from dmn.cases import CaseResult, CaseRun, run_cases

__all__ = [
    "Alternative",
    "CaseResult",
    "CaseRun",
    "Change",
    "Finding",
    "GuaranteeResult",
    "Impact",
    "RenamedVersion",
    "Sorting",
    "analyze",
    "diff",
    "guarantee_condition",
    "known_facts",
    "missing",
    "names_read",
    "part_names",
    "parts_called",
    "problems",
    "prove_guarantees",
    "read_example",
    "run_cases",
    "sample_calls",
    "sort_rules",
    "unfinished_as_warnings",
    "why_not",
]
