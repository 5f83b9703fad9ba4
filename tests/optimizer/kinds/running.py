"""Solving in the test's own process, which saves loading a solver for each small problem."""

from optimizer.kinds import KINDS
from optimizer.kinds.common.search import Search
from optimizer.solving.outcomes import Incumbent


def solved(name, data, verdicts=()):
    kind = KINDS[name]
    problem = kind.apply(kind.read(data, ruled=bool(verdicts)), verdicts)
    standing = Incumbent(kind, problem)
    kind.solver()(problem, Search(float(problem.time_limit), 2, standing.take))
    return standing.outcome(cancelled=False)


def checked(name, data, plan, verdicts=()):
    kind = KINDS[name]
    return kind.check(kind.apply(kind.read(data), verdicts), kind.read_plan(plan))
