"""The kinds of planning problem. Free of Django, and importing this loads no solver and no NumPy.

    kind = KINDS["assignment"]            # .name, .description, .example(), .problem_schema(), .plan_schema()
    problem = kind.read(data)             # decoded JSON; raises InvalidInput, whose .faults have .pointer and .detail
    checked = kind.check(problem, kind.read_plan(data))     # .violations in words, and the exact .objective
    rows = kind.rows(problem, plan)       # for CSV, the header first

Problems, plans and conflicts are msgspec Structs, which `dmn.jsontext.write` encodes; `kind.restore(text)` and
`kind.restore_plan(text)` bring them back. Their fields are in each kind's problem.py, pins and `time_limit` among them.
`read` refuses fields that it does not know, so take out those that belong to the job.

A rule set constrains a problem through its pairs:

    problem = kind.read(data, ruled=True)
    constraints = [PairConstraint(pair.who, pair.what, allowed=..., cost=...) for pair in kind.pairs(problem)]
    problem = kind.apply(problem, constraints)   # checks and conflicts now cite the rules; it is stored with them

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
