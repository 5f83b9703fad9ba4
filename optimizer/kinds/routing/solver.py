"""Choosing the method: a proof that there is no plan, an exact search for a few stops, or PyVRP."""

from optimizer.kinds.common.search import Search
from optimizer.kinds.common.wording import conflict
from optimizer.kinds.routing import exact, heuristic, infeasibility
from optimizer.kinds.routing.network import Network
from optimizer.kinds.routing.problem import Routes, Routing


def solve(problem: Routing, search: Search[Routes]) -> None:
    network = Network(problem)
    if reasons := infeasibility.find(network):
        search.report(conflict=conflict(reasons))
    elif exact.within_reach(network):
        exact.solve(network, search)
    else:
        heuristic.solve(network, search)
