"""The kinds of planning problem. Free of Django, and importing this loads no solver and no NumPy.

    kind = KINDS["assignment"]
    problem = kind.read(data)  # from decoded JSON
    problem = kind.apply(problem, [PairConstraint(pair.who, pair.what, cost=...) for pair in kind.pairs(problem)])
    checked = kind.check(problem, kind.read_plan(plan_data))

`Kind` has the rest. Problems, plans and conflicts are msgspec Structs, which `dmn.jsontext.write` encodes.

A new kind is a folder here with a `KIND` and a solver.py. It needs a place in `KINDS`, and an example with its plan
in examples/problems/.
"""

from typing import Any

from optimizer.kinds import assignment, rostering, routing, scheduling
from optimizer.kinds.common.kind import Kind
from optimizer.kinds.common.schemas import Number
from optimizer.kinds.common.types import CheckResult, Conflict, Pair, PairConstraint, PlanningProblem
from optimizer.kinds.common.validation import Fault, InvalidInput

__all__ = [
    "KINDS",
    "CheckResult",
    "Conflict",
    "Fault",
    "InvalidInput",
    "Kind",
    "Number",
    "Pair",
    "PairConstraint",
    "PlanningProblem",
]

KINDS: dict[str, Kind[Any, Any]] = {
    kind.name: kind for kind in (assignment.KIND, rostering.KIND, routing.KIND, scheduling.KIND)
}
