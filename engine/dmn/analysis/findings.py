"""Runs every check on every table, and on the holds."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial

from dmn import document as doc
from dmn.analysis.clock import Clock, OutOfReach, Unfinished, contained
from dmn.analysis.formulas import Calculator
from dmn.analysis.gaps import find_gaps
from dmn.analysis.list_samples import ListSampler
from dmn.analysis.local import LocalTable
from dmn.analysis.merges import find_merges
from dmn.analysis.nested import Nested, alone, nested_tables
from dmn.analysis.nested_findings import Tracer
from dmn.analysis.outputs import find_bad_outputs
from dmn.analysis.overlaps import can_overlap, find_overlaps
from dmn.analysis.proofs.claims import Held, Sent
from dmn.analysis.proofs.prover import Prover
from dmn.analysis.report import Enough, Report
from dmn.analysis.results import Example, Finding
from dmn.analysis.search import Found, Run, Search, facts_read, obstacle
from dmn.analysis.space import Space
from dmn.analysis.unreachable import find_dead_values, find_unreachable
from dmn.analysis.walk import Walker
from dmn.engine.graph import Plan
from dmn.engine.units import Unit
from dmn.facts.signature import Signature
from dmn.model import Model

type Searches = Callable[[Signature], Search]

# What blocks publishing comes first, in case the time runs out. Each has the claim that it proves by finding nothing.
_CHECKS: list[tuple[Callable[[LocalTable, Report], None], str]] = [
    (find_overlaps, "the hit policy always holds"),
    (find_bad_outputs, "all results are among the allowed values"),
    (find_dead_values, "every cell can match"),
    (find_gaps, "some rule matches for all facts"),
    (find_unreachable, "every rule can win"),
    (find_merges, ""),
]
_SEVERITIES = ("error", "warning", "info")


def analyze(model: Model, *, seconds: float = 10) -> list[Finding]:
    """All findings, errors first. What could not be settled in about `seconds` is a finding too."""
    clock = Clock(seconds)
    units, nested = [unit for unit in model.units if unit.id in model.tables], list(nested_tables(model))
    several = sum(isinstance(one.source, doc.Decision) for one in model.units) > 1
    findings: list[Finding] = []
    with _searches(model, clock) as search_in:
        # These have provers of their own, which must end before the model's starts: only so many may run at once.
        checks = [partial(_check_nested, model, one, search_in, clock, several=several) for one in nested]
        checks += [
            partial(_check_table, model, unit, search_in, Report(unit, model.tables[unit.id].table, named=several))
            for unit in units
        ]
        for done, check in enumerate(checks):
            with clock.shared(min(len(checks) - done + bool(model.definitions.holds), 3)):
                findings += check()
        for index in range(len(model.definitions.holds)):
            findings += _check_hold(model, index, search_in)
    return sorted(findings, key=lambda finding: _SEVERITIES.index(finding.severity))


@contextmanager
def _searches(model: Model, clock: Clock) -> Iterator[Searches]:
    space_of = cache(lambda signature: Space([model], signature.facts))
    with Prover(model, seconds=clock.left) as prover:

        def search_in(signature: Signature) -> Search:
            """A decision beside the entry decision may require other fields than a call does."""
            space = space_of(signature)
            required = [] if signature is model.signature() else space.required_fields()
            given = [~Sent(term.path, "null") for term in required]
            return Search(space, clock, prover, given=given, variants=ListSampler(model, space).variants)

        yield search_in


def _signature(model: Model, unit: Unit) -> Signature:
    """That of a call which runs the decision: the entry decision's, if possible."""
    tops = [*filter(None, [model.entry]), *model.entry_choices]
    inputs = set(model.plan(unit.id).inputs)
    runs = (top for top in tops if unit in (plan := model.plan(top)).order and inputs.issubset(plan.inputs))
    return model.signature(next(runs, unit.id))


def _check_table(model: Model, unit: Unit, search_in: Searches, report: Report) -> list[Finding]:
    try:
        with contained():
            if errors := model.plan(unit.id).errors:
                raise OutOfReach(f"a problem must be mended first. {str(errors[0]).removesuffix('.')}")
            search = search_in(signature := _signature(model, unit))
            local = LocalTable(unit, Walker(Calculator(model, search.space, search.clock)), search, signature)
    except OutOfReach as cause:
        risky = isinstance(cause, Unfinished) and can_overlap(report.table)
        report.doubt("the table is sound", cause.sentence, needs_confirming=risky)
        return report.findings()
    for oddity in local.calculator.oddities:
        report.doubt("the table is sound", oddity)
    for check, claim in _CHECKS:
        try:
            with contained(), suppress(Enough), search.clock.shared(2 if check is find_gaps else 1):
                check(local, report)
        except OutOfReach as cause:
            if claim:
                risky = isinstance(cause, Unfinished) and check is find_overlaps
                report.doubt(claim, cause.sentence, needs_confirming=risky)
    return report.findings()


def _check_nested(model: Model, nested: Nested, search_in: Searches, clock: Clock, *, several: bool) -> list[Finding]:
    """The table is checked by itself, and each finding is then traced back to a whole call."""
    report = Report(nested.unit, nested.table, named=several or nested.unit.is_function)
    try:
        with contained():
            if errors := Plan(nested.unit).errors:
                raise OutOfReach(f"a problem must be mended first. {str(errors[0]).removesuffix('.')}")
            clock.check()
            table = alone(model, nested)
            tracer = Tracer(model, nested, table, search_in)
    except OutOfReach as cause:
        risky = isinstance(cause, Unfinished) and can_overlap(nested.table)
        report.doubt("the table is sound", cause.sentence, needs_confirming=risky)
        return report.findings()
    with clock.shared(2), _searches(table, clock) as search_alone:
        findings = _check_table(table, table.plan().target, search_alone, report)
    return [tracer.traced(finding) for finding in findings]


def _check_hold(model: Model, index: int, search_in: Searches) -> Iterator[Finding]:
    try:
        with contained():
            stuck = obstacle(model)
            found = Found(doubt=stuck) if stuck else _firing(model, index, search_in(model.signature()))
    except OutOfReach as cause:
        found = Found(doubt=cause.sentence)
    if found.doubt:
        message = f"It is not proved that hold {index + 1} can ever fire. {found.doubt}"
        yield Finding(kind="not_proved", severity="warning", message=message, hold=index)
    elif found.example is None:
        when = model.definitions.holds[index].when
        message = f"Hold {index + 1} can never fire: no valid facts give an outcome for which `{when}`."
        yield Finding(kind="idle_hold", severity="warning", message=message, hold=index)


def _firing(model: Model, index: int, search: Search) -> Found:
    def fires(example: Example) -> bool:
        return index in Run.of(model, example).holds

    if (example := search.sample({}, fires)) is not None:
        return Found(example)
    calculator = Calculator(model, search.space, search.clock)
    leaves = Walker(calculator).leaves({}, dict(search.space.terms))
    found = search.find((leaf.box for leaf in leaves if index in leaf.holds), fires, partial(Held, index))
    # A condition that fails holds the outcome too.
    may_fail = calculator.terms or search.space.mixed(facts_read(model))
    return search.prove(Held(index), fires) if found == Found() and may_fail else found
