"""The links between decisions: cycles, the entry decision, and the order in which a call runs them."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from dmn import document as doc
from dmn import feel
from dmn.compiler.parts import CompiledPart
from dmn.compiler.site import FIRED
from dmn.compiler.types import type_reports
from dmn.errors import Error
from dmn.feel import FunctionType, Scope, Value
from dmn.feel.messages import shortened
from dmn.outcome import FiredRule

_NAMED_IN_CYCLE = 8


def dependency_order(
    roots: Iterable[CompiledPart], *, stop: Collection[CompiledPart] = (), into_services: bool = False
) -> list[CompiledPart]:
    """The roots and all that they need, each after what it needs. Nothing behind one in `stop` is followed."""
    order: list[CompiledPart] = []
    seen: set[CompiledPart] = set()
    path: list[tuple[CompiledPart | None, Iterator[CompiledPart]]] = [(None, iter(roots))]
    while path:
        part, links = path[-1]
        if (other := next(links, None)) is None:
            path.pop()
            order += [part] if part else []
        elif other not in seen:
            seen.add(other)
            closed = other in stop or (isinstance(other.source, doc.Service) and not into_services)
            path.append((other, iter(() if closed else other.links)))
    return order


def report_cycles(parts: Sequence[CompiledPart]) -> None:
    """Knowledge models may call each other in a circle. Decisions may not."""
    done: set[CompiledPart] = set()
    for root in parts:
        path = {} if root in done else {root: iter(root.links)}
        while path:
            part = next(reversed(path))
            if (other := next(path[part], None)) is None:
                done.add(path.popitem()[0])
            elif other in path:
                trail = list(path)
                _report_cycle(trail[trail.index(other) :])
            elif other not in done:
                path[other] = iter(other.links)


def _report_cycle(cycle: list[CompiledPart]) -> None:
    first = next((part for part in cycle if isinstance(part.source, doc.Decision)), None)
    if first is None or any(problem.code == "cycle" for problem in first.report.problems):
        return
    start = cycle.index(first)
    names = [f"`{shortened(part.source.name)}`" for part in (*cycle[start:], *cycle[:start], first)]
    if len(names) > _NAMED_IN_CYCLE:
        names[_NAMED_IN_CYCLE - 2 : -1] = ["…"]
    message = f"Decisions need each other in a cycle: {' needs '.join(names)}."
    if len(cycle) == 1:
        message = f"{names[0]} needs its own result, which is a cycle."
    first.site().error("cycle", message, "Remove one of these uses.")


def top_decisions(parts: Sequence[CompiledPart]) -> list[CompiledPart]:
    """The decisions that no other decision needs."""
    decisions = [part for part in parts if isinstance(part.source, doc.Decision)]
    links = (other for part in decisions for other in part.links if other is not part)
    needed = set(dependency_order(links, into_services=True))
    return [part for part in decisions if part not in needed] or decisions


class Plan:
    """All that one decision or service takes: its `inputs`, and the decisions in the `order` in which they run.

    `needed` are the inputs that some logic really reads. With `errors`, the plan must not be run.
    """

    def __init__(self, target: CompiledPart) -> None:
        self.target = target
        self._is_service = isinstance(target.source, doc.Service)
        self._outputs = list(target.links) if self._is_service else [target]
        parts = dependency_order(self._outputs, stop=target.given)
        given = dict.fromkeys(target.given)
        self.inputs = [*given, *(part for part in parts if isinstance(part.source, doc.Fact) and part not in given)]
        self.order = [part for part in parts if part.decide and part not in given]
        self.needed = {other for part in self.order for other in part.reads}.intersection(self.inputs)
        self.steps = [(part.id, part.key, part.decide) for part in self.order if part.decide]
        involved = dependency_order([target, *self.inputs], stop=given, into_services=True)
        involved = [part for part in involved if part not in given or isinstance(part.source, doc.Fact)]
        reports = [part.report for part in involved]
        reports += [module.report for module in dict.fromkeys(part.module for part in involved)] + type_reports(reports)
        self.errors = tuple(problem for report in reports for problem in report.problems)
        self.repeats_rules = any(map(_may_repeat_rules, involved))

    def run(self, scope: Scope, fired: list[FiredRule], values: dict[str, Value]) -> Value:
        """The scope holds the inputs. Each decision's result is added to it, and to `values`."""
        variables = scope.variables
        variables[FIRED] = fired
        result = None
        for id, key, decide in self.steps:
            result = values[id] = variables[key] = decide(scope, fired)
        return self._service_result(variables) if self._is_service else result

    def _service_result(self, variables: dict[str, Value]) -> Value:
        results = {part.source.name: variables[part.key] for part in self._outputs}
        result = next(iter(results.values())) if len(results) == 1 else results
        declared = self.target.type.structure
        try:
            return feel.coerce(result, declared.returns, "The result") if isinstance(declared, FunctionType) else result
        except Error as error:
            raise self.target.site().failure(error) from None


def _may_repeat_rules(part: CompiledPart) -> bool:
    """Only a table inside other logic can run twice."""
    if isinstance(part.logic, doc.Table):
        return part.logic.each is not None
    return not isinstance(part.source, doc.Fact) and not isinstance(part.logic, doc.LiteralExpression)
