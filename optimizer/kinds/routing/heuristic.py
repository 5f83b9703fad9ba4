"""Routing by PyVRP's iterated local search, on every core. It proves nothing, so it gives no bound."""

import math
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pyvrp
from pyvrp.exceptions import PenaltyBoundWarning
from pyvrp.search import OPERATORS, LocalSearch, compute_neighbours
from pyvrp.stop import NoImprovement

from optimizer.kinds.common.search import Search
from optimizer.kinds.common.wording import conflict
from optimizer.kinds.routing.infeasibility import describe_stops
from optimizer.kinds.routing.network import UNLIMITED, Network, Tour
from optimizer.kinds.routing.problem import Routes

_REPORT_SECONDS = 0.05
_LAST_RESORT = 0.25  # the share of the time that goes to finding what to leave out, if there is no plan by then
_PATIENCE = 10  # A search ends after this many iterations without gain, times the square of the number of stops.
_HISTORY = 300
_UPDATES = 100


def solve(network: Network, search: Search[Routes]) -> None:
    warnings.simplefilter("ignore", PenaltyBoundWarning)
    if _ParallelSearch(network, search, required=True).run() is None:
        partial = _ParallelSearch(network, search, required=False).run()
        served = {stop for _, stops in _tours(partial) for stop in stops} if partial else set()
        if served and (left_out := [stop for stop in range(len(network.clients)) if stop not in served]):
            search.report(conflict=conflict(describe_stops(network, left_out, proved=False), proved=False))


def _data(network: Network, *, required: bool) -> pyvrp.ProblemData:
    """A rule set's constraints are not native to PyVRP.

    Each set of banned stops is a kind of load, for which its vehicles have no room. The cost of a stop is added to
    the roads that lead there, less the lowest such cost, since no road may be negative.
    """
    fleet, depots = network.fleet, len(network.problem.depots)
    bans = list(dict.fromkeys(vehicle.banned for vehicle in fleet if vehicle.banned))
    tariffs = list(dict.fromkeys(vehicle.charges for vehicle in fleet))
    surcharges = np.array(tariffs) - np.min(tariffs, axis=0)
    distances: list[Any] = [network.distances + np.pad(surcharge, (depots, 0)) for surcharge in surcharges]
    for matrix in distances:
        np.fill_diagonal(matrix, 0)
    prize = 0 if required else 4 * int(np.max(distances)) + max(vehicle.fixed_cost for vehicle in fleet) + 1
    clients = [
        pyvrp.Client(
            client.place,
            delivery=[client.demand, *(int(stop in banned) for banned in bans)],
            service_duration=client.service,
            tw_early=client.earliest,
            tw_late=_latest(client.latest),
            prize=prize,
            required=required,
        )
        for stop, client in enumerate(network.clients)
    ]
    vehicle_types = [
        pyvrp.VehicleType(
            min(vehicle.number, len(clients)),
            [vehicle.capacity, *(0 if banned == vehicle.banned else len(clients) for banned in bans)],
            vehicle.start,
            vehicle.end,
            vehicle.fixed_cost,
            vehicle.earliest,
            _latest(vehicle.latest),
            profile=tariffs.index(vehicle.charges),
        )
        for vehicle in fleet
    ]
    locations = [pyvrp.Location(0, 0)] * len(network.distances)  # Only the matrices are used.
    starts = [pyvrp.Depot(place) for place in range(depots)]
    durations: list[Any] = [network.durations] * len(distances)
    return pyvrp.ProblemData(locations, clients, starts, vehicle_types, distances, durations)


def _latest(time: int) -> int:
    """PyVRP skips its work on time windows only for its own way of writing "never"."""
    return np.iinfo(np.int64).max if time == UNLIMITED else time


def _penalties(network: Network, data: pyvrp.ProblemData) -> pyvrp.PenaltyManager:
    """They start in proportion to the problem's own numbers. From PyVRP's fixed start they take seconds to settle."""
    roads = np.asarray(data.distance_matrix(0))
    road = max(1.0, float(roads.mean()))
    demands = [client.demand for client in network.clients]
    loads = [2 * road / max(1, *demands), *[road] * (data.num_load_dimensions - 1)]
    lateness = road / max(1.0, float(network.durations.mean()))
    longest = int(network.durations.max()) + max(client.earliest + client.service for client in network.clients)
    worst = sum(demands) + 2 * len(demands) * (longest + max(vehicle.earliest for vehicle in network.fleet) + 1)
    costliest = int(roads.max()) + max(vehicle.fixed_cost for vehicle in network.fleet)
    most = min(100.0 * (costliest + max(client.prize for client in data.clients()) + 1), 2**60 / worst)  # no overflow
    least = min(loads[0], lateness, most) / 100
    params = pyvrp.PenaltyParams(solutions_between_updates=_UPDATES, min_penalty=least, max_penalty=most)
    return pyvrp.PenaltyManager((loads, lateness, 1.0), params)


def _tours(solution: pyvrp.Solution) -> list[Tour]:
    return [(route.vehicle_type(), [step.idx for step in route if step.is_client()]) for route in solution.routes()]


class _ParallelSearch(pyvrp.IteratedLocalSearchCallbacks):
    """One search for each core, from different seeds. PyVRP lets go of the GIL while it searches."""

    def __init__(self, network: Network, search: Search[Routes], *, required: bool) -> None:
        """Unless the stops are `required`, it serves as many as it can."""
        self._network, self._search, self._data = network, search, _data(network, required=required)
        self._reserve = search.seconds_left * _LAST_RESORT if required else 0
        self._neighbours = compute_neighbours(self._data)
        self._lock = threading.Lock()
        self._best: pyvrp.Solution | None = None
        self._cost = math.inf
        self._unreported, self._reported_at = False, 0.0

    def run(self) -> pyvrp.Solution | None:
        with ThreadPoolExecutor(self._search.cores) as pool:
            list(pool.map(self._search_from, range(self._search.cores)))
        self._report()
        return self._best

    def _search_from(self, seed: int) -> None:
        data, random = self._data, pyvrp.RandomNumberGenerator(seed=seed + 1)
        local = LocalSearch(data, random, self._neighbours)
        for operator in OPERATORS:
            if operator.supports(data):
                local.add_operator(operator(data))
        penalties = _penalties(self._network, data)
        first = local(pyvrp.Solution.make_random(data, random), penalties.max_cost_evaluator(), exhaustive=True)
        self.on_best(first)
        patience = NoImprovement(_PATIENCE * max(data.num_clients, 30) ** 2)
        params = pyvrp.IteratedLocalSearchParams(history_length=_HISTORY, callbacks=self)
        iterated = pyvrp.IteratedLocalSearch(data, penalties, local, first, params)
        iterated.run(lambda cost: self._should_stop() or patience(cost), collect_stats=False)

    def _should_stop(self) -> bool:
        if self._unreported and time.monotonic() > self._reported_at + _REPORT_SECONDS:
            self._report()
        return self._search.seconds_left <= (self._reserve if self._best is None else 0)

    def on_best(self, best: pyvrp.Solution) -> None:
        cost = best.distance_cost() + best.fixed_vehicle_cost() + best.uncollected_prizes()
        with self._lock:
            if best.is_feasible() and cost < self._cost:
                self._best, self._cost, self._unreported = best, cost, True

    def _report(self) -> None:
        with self._lock:
            if self._unreported and self._best and self._best.num_clients() == self._data.num_clients:
                self._search.report(plan=self._network.plan(_tours(self._best)))
            self._unreported, self._reported_at = False, time.monotonic()
