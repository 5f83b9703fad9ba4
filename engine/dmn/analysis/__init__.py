"""Statements about all valid facts: what is wrong with a model, whom a change affects, and which facts matter.

    problems(model)                   -> list[Problem]      what blocks publishing before any proof, test cases included
    prove_guarantees(model)           -> list[Verdict]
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
from dmn.analysis.proofs.guarantees import Verdict, prove_guarantees
from dmn.analysis.proofs.witness import guarantee_condition, read_example
from dmn.analysis.relevance import known_facts, missing
from dmn.analysis.renames import Renamed
from dmn.analysis.results import Alternative, Change, Finding, Impact
from dmn.analysis.sorting import Sorting, sort_rules
from dmn.cases import CaseResult, CaseRun, run_cases
from dmn.checks import problems, waived

__all__ = [
    "Alternative",
    "CaseResult",
    "CaseRun",
    "Change",
    "Finding",
    "Impact",
    "Renamed",
    "Sorting",
    "Verdict",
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
    "waived",
    "why_not",
]
