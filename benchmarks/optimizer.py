"""Solves public instances through the product's schemas and solving process, and compares with the best known.

    python -m benchmarks.optimizer [FILTER ...] [--seconds 10] [--data FOLDER]

A filter is a part of a kind, a family or a name, such as `routing` or `ft10`. `plain` is the comparison of a random
1,000 by 1,000 assignment with the bare OR-Tools call. The instances are in optimizer/ under RULEWRIGHT_TEST_DATA.
"""

import argparse
import os
import resource
import time
from pathlib import Path
from statistics import fmean, median

import numpy as np
from numpy.typing import NDArray
from ortools.graph.python import linear_sum_assignment

from benchmarks.optimizer_instances import Instance, Json, instances
from optimizer.kinds import KINDS
from optimizer.kinds.common.search import Search
from optimizer.solving import SolveResult, solve
from optimizer.solving.incumbent import Incumbent

DATA = Path(os.environ.get("RULEWRIGHT_TEST_DATA", Path(__file__).parents[2] / "shared" / "data")) / "optimizer"
ASSIGNMENT = KINDS["assignment"]
SIZE = 1_000
ROUNDS = 5


def bare(costs: list[list[int]]) -> tuple[int, float]:
    """The optimum, and the seconds from arrays that are ready to the answer."""
    matrix: NDArray[np.int64] = np.array(costs)
    rows, columns = np.indices(matrix.shape, dtype=np.int32)
    began = time.perf_counter()
    matching = linear_sum_assignment.SimpleLinearSumAssignment()
    matching.add_arcs_with_cost(rows.ravel(), columns.ravel(), matrix.ravel())
    assert matching.solve() == matching.OPTIMAL
    return matching.optimal_cost(), time.perf_counter() - began


def in_process(data: Json) -> SolveResult:
    """What `solve` does, without the child process."""
    problem = ASSIGNMENT.read(data)
    incumbent = Incumbent(ASSIGNMENT, problem)
    ASSIGNMENT.solver()(problem, Search(float(problem.time_limit), 1, incumbent.take))
    return incumbent.result()


def in_child(data: Json) -> SolveResult:
    return solve(ASSIGNMENT, ASSIGNMENT.read(data))


def plain() -> None:
    """Medians. Ours run from decoded JSON to the checked plan: validation, the greedy plan, the best and the check."""
    names = [str(number) for number in range(SIZE)]
    print("| costs, 1,000 by 1,000 | bare OR-Tools | validated and checked | and in a new process | peak MB of both |")
    print("|---|---|---|---|---|")
    for highest in (1_000, 1_000_000):
        rounds = []
        for seed in range(ROUNDS):
            costs = np.random.default_rng(seed).integers(1, highest, (SIZE, SIZE), endpoint=True).tolist()
            optimum, seconds = bare(costs)
            rounds.append([seconds])
            for way in (in_process, in_child):
                began = time.perf_counter()
                result = way({"resources": names, "tasks": names, "costs": costs})
                rounds[-1].append(time.perf_counter() - began)
                assert (result.status, result.objective) == ("optimal", optimum)
        theirs, *ours = map(median, zip(*rounds, strict=True))
        peak = sum(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        times = " | ".join(f"{seconds:.2f} s, {seconds / theirs:.1f} times" for seconds in ours)
        print(f"| 1 to {highest:,} | {theirs:.2f} s | {times} | {peak // 1024} |", flush=True)
    print()


def quality(chosen: list[Instance], seconds: float) -> None:
    print("| kind | instance | best known | found | gap | status | bound | seconds |")
    print("|---|---|---|---|---|---|---|---|")
    gaps: dict[str, list[float]] = {}
    for instance in chosen:
        kind = KINDS[instance.kind]
        result = solve(kind, kind.read(instance.problem | {"time_limit": seconds}))
        gap = float("inf") if result.objective is None else float(result.objective / instance.best - 1)
        gaps.setdefault(kind.name, []).append(gap)
        bound = "" if result.bound is None else result.bound
        cells = [kind.name, instance.name, instance.best, result.objective, f"{gap:.2%}", result.status, bound]
        print("|", " | ".join(map(str, cells)), f"| {result.seconds:.1f} |", flush=True)
    print("\nMean gaps: " + ", ".join(f"{name} {fmean(found):.2%}" for name, found in gaps.items()) + ".")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("filters", nargs="*", default=[""])
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--data", type=Path, default=DATA)
    arguments = parser.parse_args()

    def wanted(*words: str) -> bool:
        return any(part.lower() in " ".join(words).lower() for part in arguments.filters)

    if wanted("assignment", "plain"):
        plain()
    if not arguments.data.is_dir():
        parser.exit(1, f"There are no instances at {arguments.data}. Name their folder with --data.\n")
    if chosen := [found for found in instances(arguments.data) if wanted(found.kind, found.family, found.name)]:
        quality(chosen, arguments.seconds)


if __name__ == "__main__":
    main()
