"""Statements about all valid facts: what is wrong with a model, whom a change affects, and which facts matter.

    analyze(model, seconds=5)         -> list[Finding]      errors first; `Model.problems` and guarantees are apart
    diff(old, new, seconds=10)        -> Impact
    missing(model, partial_facts)     -> list[str]          keys; takes decoded JSON, and raises `InvalidFacts`
    why_not(model, facts, now)        -> list[Alternative]  takes decoded JSON or what `Signature.read` gave

Plain tables are settled by sets of values alone. Whatever calculates goes to the prover. See docs/engine.md.
"""

from dmn.analysis.alternatives import why_not
from dmn.analysis.findings import analyze
from dmn.analysis.impact import diff
from dmn.analysis.relevance import missing
from dmn.analysis.results import Alternative, Change, Finding, Impact

__all__ = ["Alternative", "Change", "Finding", "Impact", "analyze", "diff", "missing", "why_not"]
