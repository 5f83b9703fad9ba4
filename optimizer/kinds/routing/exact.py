"""The proved best routes for a few stops, by dynamic programming over sets of stops, each the bits of an integer."""

from collections import defaultdict
from collections.abc import Iterator

from optimizer.kinds.common.search import Search
from optimizer.kinds.common.wording import conflict
from optimizer.kinds.routing.infeasibility import describe_stops
from optimizer.kinds.routing.network import UNLIMITED, Network, Tour, VehicleType
from optimizer.kinds.routing.problem import Routes

_MOST_STEPS = 2_000_000  # about a second

type _Path = tuple[int, int, tuple[int, ...]]  # its cost, when it can go on, and its stops


def within_reach(network: Network) -> bool:
    stops = len(network.clients)
    return sum(2**stops * stops**2 + min(vehicle.number, stops) * 3**stops for vehicle in network.fleet) <= _MOST_STEPS


def solve(network: Network, search: Search[Routes]) -> None:
    stops = len(network.clients)
    everything = 2**stops - 1
    best: dict[int, tuple[int, list[Tour]]] = {0: (0, [])}
    for index, vehicle in enumerate(network.fleet):
        routes = _routes(network, vehicle)
        for _ in range(min(vehicle.number, stops)):
            for served, (cost, tours) in list(best.items()):
                for added in _subsets(everything ^ served):
                    if added in routes and cost + routes[added][0] < best.get(served | added, (UNLIMITED,))[0]:
                        best[served | added] = cost + routes[added][0], [*tours, (index, routes[added][1])]
    if everything in best:
        search.report(plan=network.plan(best[everything][1]), bound=network.cost.from_int(best[everything][0]))
        return
    possible = {part for served in best for part in _subsets(served)}
    fewest = min((group for group in _subsets(everything) if group not in possible), key=int.bit_count)
    search.report(conflict=conflict(describe_stops(network, [stop for stop in range(stops) if fewest >> stop & 1])))


def _subsets(whole: int) -> Iterator[int]:
    part = whole
    while part:
        yield part
        part = (part - 1) & whole


def _routes(network: Network, vehicle: VehicleType) -> dict[int, tuple[int, tuple[int, ...]]]:
    """The cheapest route of this vehicle for each set of stops that it can serve."""
    distances, durations = network.distances.tolist(), network.durations.tolist()
    timed = min(vehicle.latest, *(client.latest for client in network.clients)) < UNLIMITED
    routes: dict[int, tuple[int, tuple[int, ...]]] = {}
    paths: dict[int, dict[int, list[_Path]]] = defaultdict(lambda: defaultdict(list))  # by set, then by last place
    paths[0][vehicle.start].append((vehicle.fixed_cost, vehicle.earliest, ()))
    for served in range(2 ** len(network.clients)):
        load = sum(client.demand for stop, client in enumerate(network.clients) if served >> stop & 1)
        ahead = [
            (stop, client)
            for stop, client in enumerate(network.clients)
            if not served >> stop & 1 and stop not in vehicle.banned and load + client.demand <= vehicle.capacity
        ]
        for place, found in paths.pop(served, {}).items():
            for cost, time, order in _pareto_front(found) if timed else [min(found)]:
                total, back = cost + distances[place][vehicle.end], time + durations[place][vehicle.end]
                if back <= vehicle.latest and total < routes.get(served, (UNLIMITED,))[0]:
                    routes[served] = total, order
                for stop, client in ahead:
                    if (start := max(time + durations[place][client.place], client.earliest)) <= client.latest:
                        paid = cost + distances[place][client.place] + vehicle.charges[stop]
                        paths[served | 1 << stop][client.place].append((paid, start + client.service, (*order, stop)))
    return routes


def _pareto_front(paths: list[_Path]) -> Iterator[_Path]:
    """Those than which none is both cheaper and sooner."""
    soonest = UNLIMITED
    for path in sorted(paths):
        if path[1] < soonest:
            soonest = path[1]
            yield path
