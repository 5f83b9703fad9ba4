"""Runs every check on every table, and on the holds."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial

from dmn import document as doc
from dmn.analysis.deadline import Deadline, Inconclusive, Unfinished, inconclusive_on_crash
from dmn.analysis.dependencies import top_plans
from dmn.analysis.findings.collector import Collector, LimitReached
from dmn.analysis.findings.gaps import find_gaps
from dmn.analysis.findings.local import LocalTable
from dmn.analysis.findings.mergeable import find_mergeable
from dmn.analysis.findings.outputs import find_bad_outputs
from dmn.analysis.findings.overlaps import can_overlap, find_overlaps
from dmn.analysis.findings.unreachable import find_dead_values, find_unreachable
from dmn.analysis.nested.findings import FindingTracer
from dmn.analysis.nested.list_samples import ListSampler
from dmn.analysis.nested.tables import NestedTable, extract_table, nested_tables
from dmn.analysis.proofs.claims import Held, SentAs
from dmn.analysis.proofs.prover import Prover
from dmn.analysis.results import Example, Finding
from dmn.analysis.search import Evaluation, Search, SearchResult, facts_read, why_cannot_run
from dmn.analysis.symbolic.executor import SymbolicExecutor
from dmn.analysis.symbolic.space import Space
from dmn.compiler.graph import Plan
from dmn.compiler.parts import CompiledPart
from dmn.facts.signature import Signature
from dmn.model import Model

type Searches = Callable[[Signature], Search]

# What blocks publishing comes first, in case the time runs out. Each has the claim that it proves by finding nothing.
_CHECKS: list[tuple[Callable[[LocalTable, Collector], None], str]] = [
    (find_overlaps, "the hit policy always holds"),
    (find_bad_outputs, "all results are among the allowed values"),
    (find_dead_values, "every cell can match"),
    (find_gaps, "some rule matches for all facts"),
    (find_unreachable, "every rule can win"),
    (find_mergeable, ""),
]
_SEVERITIES = ("error", "warning", "info")


def analyze(model: Model, *, seconds: float = 10) -> list[Finding]:
    """All findings, errors first. What could not be settled in about `seconds` is a finding too."""
    deadline, holds = Deadline(seconds), model.definitions.holds
    # Nested ones have provers of their own, which must end before the model's starts: only so many may run at once.
    nested = [(one.part, one.table, one) for one in nested_tables(model)]
    tables = nested + [(part, model.tables[part.id].table, None) for part in model.parts if part.id in model.tables]
    several = sum(isinstance(one.source, doc.Decision) for one in model.parts) > 1
    findings: list[Finding] = []
    with _searches(model, deadline) as search_in:
        for done, (part, table, inner) in enumerate(tables):
            collector = Collector(part, table, named=several or part.is_function)
            try:
                with deadline.shared(min(len(tables) - done + bool(holds), 3)), inconclusive_on_crash():
                    if inner:
                        findings += _check_nested(model, inner, search_in, deadline, collector)
                    else:
                        findings += _check_table(model, part, search_in, collector)
            except Inconclusive as cause:
                risky = isinstance(cause, Unfinished) and can_overlap(table)
                collector.add_unproved("the table is sound", cause.sentence, needs_confirming=risky)
                findings += collector.findings()
        for index in range(len(holds)):
            findings += _check_hold(model, index, search_in)
    return sorted(findings, key=lambda finding: _SEVERITIES.index(finding.severity))


@contextmanager
def _searches(model: Model, deadline: Deadline) -> Iterator[Searches]:
    space_of = cache(lambda signature: Space([model], signature.facts))
    with Prover(model, seconds=deadline.left) as prover:

        def search_in(signature: Signature) -> Search:
            """A decision beside the entry decision may require other fields than a call does."""
            space = space_of(signature)
            required = [] if signature is model.signature() else space.required_fields()
            given = [~SentAs(term.path, "null") for term in required]
            return Search(space, deadline, prover, given=given, variants=ListSampler(model, space).variants)

        yield search_in


def _signature(model: Model, part: CompiledPart) -> Signature:
    """That of a call which runs the decision: the entry decision's, if possible."""
    inputs = set(Plan(part).inputs)
    runs = (plan.target for plan in top_plans(model) if part in plan.order and inputs.issubset(plan.inputs))
    return model.signature(next(runs, part))


def _require_no_errors(part: CompiledPart) -> None:
    if errors := Plan(part).errors:
        raise Inconclusive(f"a problem must be mended first. {str(errors[0]).removesuffix('.')}")


def _check_table(model: Model, part: CompiledPart, search_in: Searches, collector: Collector) -> list[Finding]:
    _require_no_errors(part)
    signature = _signature(model, part)
    local = LocalTable(model, part, search_in(signature), signature)
    for conflict in local.evaluator.type_conflicts:
        collector.add_unproved("the table is sound", conflict)
    for check, claim in _CHECKS:
        try:
            with inconclusive_on_crash(), suppress(LimitReached), local.deadline.shared(2 if check is find_gaps else 1):
                check(local, collector)
        except Inconclusive as cause:
            if claim:
                risky = isinstance(cause, Unfinished) and check is find_overlaps
                collector.add_unproved(claim, cause.sentence, needs_confirming=risky)
    return collector.findings()


def _check_nested(
    model: Model, nested: NestedTable, search_in: Searches, deadline: Deadline, collector: Collector
) -> list[Finding]:
    """The table is checked by itself, and each finding is then traced back to a whole call."""
    _require_no_errors(nested.part)
    deadline.check()
    table = extract_table(model, nested)
    tracer = FindingTracer(model, nested, table, search_in)
    with deadline.shared(2), _searches(table, deadline) as search_extracted:
        findings = _check_table(table, table.plan().target, search_extracted, collector)
    return [tracer.traced(finding) for finding in findings]


def _check_hold(model: Model, index: int, search_in: Searches) -> Iterator[Finding]:
    try:
        with inconclusive_on_crash():
            reason = why_cannot_run(model)
            found = SearchResult(why_unknown=reason) if reason else _firing(model, index, search_in(model.signature()))
    except Inconclusive as cause:
        found = SearchResult(why_unknown=cause.sentence)
    if found.why_unknown:
        message = f"It is not proved that hold {index + 1} can ever fire. {found.why_unknown}"
        yield Finding(kind="not_proved", severity="warning", message=message, hold=index)
    elif found.example is None:
        when = model.definitions.holds[index].when
        message = f"Hold {index + 1} can never fire: no valid facts give an outcome for which `{when}`."
        yield Finding(kind="idle_hold", severity="warning", message=message, hold=index)


def _firing(model: Model, index: int, search: Search) -> SearchResult:
    def fires(example: Example) -> bool:
        return index in Evaluation.of(model, example).holds

    if (example := search.sample({}, fires)) is not None:
        return SearchResult(example)
    executor = SymbolicExecutor(model, search.space, search.deadline)
    leaves = executor.leaves({}, dict(search.space.terms))
    found = search.find((leaf.box for leaf in leaves if index in leaf.holds), fires, partial(Held, index))
    # A condition that fails holds the outcome too.
    may_fail = executor.may_fail(facts_read(model))
    return search.prove(Held(index), fires) if found == SearchResult() and may_fail else found
