"""The proved best routes for a few stops, by dynamic programming over sets of stops, each the bits of an integer."""

from collections import defaultdict
from collections.abc import Iterator

from optimizer.kinds.common.search import Search
from optimizer.kinds.common.words import conflict
from optimizer.kinds.routing.network import UNLIMITED, Network, Tour, Van
from optimizer.kinds.routing.obstacles import together
from optimizer.kinds.routing.problem import Routes

_MOST_STEPS = 2_000_000  # about a second

type _Path = tuple[int, int, tuple[int, ...]]  # its cost, when it can go on, and its stops


def within_reach(network: Network) -> bool:
    stops = len(network.calls)
    return sum(2**stops * stops**2 + min(van.number, stops) * 3**stops for van in network.vans) <= _MOST_STEPS


def solve(network: Network, search: Search[Routes]) -> None:
    stops = len(network.calls)
    everything = 2**stops - 1
    best: dict[int, tuple[int, list[Tour]]] = {0: (0, [])}
    for vehicle, van in enumerate(network.vans):
        routes = _routes(network, van)
        for _ in range(min(van.number, stops)):
            for served, (cost, tours) in list(best.items()):
                for added in _subsets(everything ^ served):
                    if added in routes and cost + routes[added][0] < best.get(served | added, (UNLIMITED,))[0]:
                        best[served | added] = cost + routes[added][0], [*tours, (vehicle, routes[added][1])]
    if everything in best:
        search.found(network.plan(best[everything][1]), bound=network.cost.exact(best[everything][0]))
        return
    possible = {part for served in best for part in _subsets(served)}
    fewest = min((group for group in _subsets(everything) if group not in possible), key=int.bit_count)
    search.blocked(conflict(together(network, [stop for stop in range(stops) if fewest >> stop & 1])))


def _subsets(whole: int) -> Iterator[int]:
    part = whole
    while part:
        yield part
        part = (part - 1) & whole


def _routes(network: Network, van: Van) -> dict[int, tuple[int, tuple[int, ...]]]:
    """The cheapest route of this vehicle for each set of stops that it can serve."""
    distances, durations = network.distances.tolist(), network.durations.tolist()
    timed = min(van.latest, *(call.latest for call in network.calls)) < UNLIMITED
    routes: dict[int, tuple[int, tuple[int, ...]]] = {}
    paths: dict[int, dict[int, list[_Path]]] = defaultdict(lambda: defaultdict(list))  # by set, then by last place
    paths[0][van.start].append((van.fixed_cost, van.earliest, ()))
    for served in range(2 ** len(network.calls)):
        room = van.capacity - sum(call.demand for stop, call in enumerate(network.calls) if served >> stop & 1)
        ahead = [
            (stop, call)
            for stop, call in enumerate(network.calls)
            if not served >> stop & 1 and stop not in van.banned and call.demand <= room
        ]
        for place, found in paths.pop(served, {}).items():
            for cost, time, order in _unbeaten(found) if timed else [min(found)]:
                total = cost + distances[place][van.end]
                if time + durations[place][van.end] <= van.latest and total < routes.get(served, (UNLIMITED,))[0]:
                    routes[served] = total, order
                for stop, call in ahead:
                    if (start := max(time + durations[place][call.place], call.earliest)) <= call.latest:
                        paid = cost + distances[place][call.place] + van.charges[stop]
                        paths[served | 1 << stop][call.place].append((paid, start + call.service, (*order, stop)))
    return routes


def _unbeaten(paths: list[_Path]) -> Iterator[_Path]:
    """Those than which none is both cheaper and sooner."""
    soonest = UNLIMITED
    for path in sorted(paths):
        if path[1] < soonest:
            soonest = path[1]
            yield path
