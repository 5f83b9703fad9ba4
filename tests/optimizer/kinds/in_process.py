"""Solving in the test's own process, which saves loading a solver for each small problem."""

from optimizer.kinds import KINDS
from optimizer.kinds.common.search import Search
from optimizer.solving.incumbent import Incumbent


def solved(name, data, constraints=()):
    kind = KINDS[name]
    problem = kind.apply(kind.read(data, ruled=bool(constraints)), constraints)
    incumbent = Incumbent(kind, problem)
    kind.solver()(problem, Search(float(problem.time_limit), 2, incumbent.take))
    return incumbent.result()


def checked(name, data, plan, constraints=()):
    kind = KINDS[name]
    return kind.check(kind.apply(kind.read(data), constraints), kind.read_plan(plan))
