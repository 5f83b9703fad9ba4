"""The kinds of planning problem. Free of Django, and importing this loads no solver and no NumPy.

    kind = KINDS["assignment"]
    problem = kind.read(data)  # from decoded JSON
    problem = kind.apply(problem, [PairConstraint(pair.who, pair.what, cost=...) for pair in kind.pairs(problem)])
    checked = kind.check(problem, kind.read_plan(plan_data))

`Kind` has the rest. Problems, plans and conflicts are msgspec Structs, which `dmn.jsontext.write` encodes.

A new kind is a folder here with a subclass of `Kind` and a solver.py. It needs a place in `KINDS`, and an example
with its plan in examples/problems/.
"""

from typing import Any

from optimizer.kinds.assignment import AssignmentKind
from optimizer.kinds.common.kind import Kind
from optimizer.kinds.rostering import RosteringKind
from optimizer.kinds.routing import RoutingKind
from optimizer.kinds.scheduling import SchedulingKind

KINDS: dict[str, Kind[Any, Any]] = {
    kind.name: kind for kind in (AssignmentKind(), RosteringKind(), RoutingKind(), SchedulingKind())
}
