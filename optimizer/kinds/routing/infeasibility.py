"""Quick proofs that some stops cannot be served, and the words for them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np

from optimizer.kinds.common.arrays import IntArray
from optimizer.kinds.common.wording import Reason, cited, counted, listed
from optimizer.kinds.routing.network import UNLIMITED, Network

_MOST_TIMED_PLACES = 300  # Quickest times between all places take the cube of this in steps.
_SEEDS = 30


def find(network: Network) -> list[Reason]:
    """No reasons means only that none was found."""
    able, reasons = [], []
    for stop in range(len(network.clients)):
        why = [_why_unable(network, vehicle, stop) for vehicle in range(len(network.fleet))]
        able.append(frozenset(vehicle for vehicle, text in enumerate(why) if not text))
        if not able[-1]:
            reasons.append(_unservable(network, stop, why))
    return reasons or _overload(network, able) or _too_few(network)


def _why_unable(network: Network, index: int, stop: int) -> str:
    """Why this vehicle cannot serve this stop in any route, as the end of a sentence about the vehicle."""
    vehicle, client, from_int = network.fleet[index], network.clients[stop], network.time.from_int
    if stop in vehicle.banned:
        return f"may not go there{cited(_rules(network, [index], [stop]))}"
    if client.demand > vehicle.capacity:
        capacity, demand = network.load.from_int(vehicle.capacity), network.load.from_int(client.demand)
        return f"can carry {capacity}, and it needs {demand}"
    start = max(vehicle.earliest + network.durations[vehicle.start, client.place], client.earliest)
    back = start + client.service + network.durations[client.place, vehicle.end]
    if start <= client.latest and back <= vehicle.latest:
        return ""
    # In a caller's matrix, a detour may be quicker than the direct way.
    start = max(vehicle.earliest + int(_quickest(network, vehicle.start, outward=True)[client.place]), client.earliest)
    back = start + client.service + int(_quickest(network, vehicle.end, outward=False)[client.place])
    if start > client.latest:
        return f"cannot be there before {from_int(start)}, and its latest time is {from_int(client.latest)}"
    if back > vehicle.latest:
        return f"cannot be back before {from_int(back)}, and must be back by {from_int(vehicle.latest)}"
    return ""


@cache
def _quickest(network: Network, depot: int, *, outward: bool) -> IntArray:
    """The least travel time from a depot, or to it, by way of any stops (Dijkstra)."""
    durations = network.durations if outward else network.durations.T
    times: IntArray = durations[depot].copy()
    done = np.arange(len(times)) < len(network.problem.depots)
    while not done.all():
        nearest = np.where(done, UNLIMITED, times).argmin()
        done[nearest] = True
        np.minimum(times, times[nearest] + durations[nearest], out=times)
    return times


def _rules(network: Network, vehicles: Iterable[int], stops: Sequence[int]) -> list[str]:
    problem, rules = network.problem, network.problem.banning_rules
    return [r for v in vehicles for s in stops for r in rules(problem.vehicles[v].name, problem.stops[s].name)]


def _unservable(network: Network, stop: int, why: list[str]) -> Reason:
    name, alike = network.problem.stops[stop].name, defaultdict(list)
    for vehicle, text in zip(network.problem.vehicles, why, strict=True):
        alike[text].append(vehicle.name)
    causes = "; ".join([f"{listed(vehicles)} {text}" for text, vehicles in alike.items()][:5])
    return Reason(f"{name} cannot be served: {causes}.", [name], _rules(network, range(len(why)), [stop]))


def _overload(network: Network, able: list[frozenset[int]]) -> list[Reason]:
    """Stops that need more than the only vehicles that can serve them carry."""
    whole, from_int = frozenset(range(len(network.fleet))), network.load.from_int
    for group in sorted({*able, whole}, key=lambda group: (len(group), sorted(group))):
        room = sum(network.fleet[vehicle].capacity * network.fleet[vehicle].number for vehicle in group)
        confined = [stop for stop, vehicles in enumerate(able) if vehicles <= group]
        stops, needed = [], 0
        for stop in sorted(confined, key=lambda stop: -network.clients[stop].demand):
            stops.append(stop)
            needed += network.clients[stop].demand
            if needed > room:
                names, rules = _names(network, stops), _rules(network, sorted(whole - group), stops)
                vehicles = [network.problem.vehicles[vehicle].name for vehicle in sorted(group)]
                who = "The vehicles" if group == whole else f"Only {listed(vehicles)} can serve them{cited(rules)}, and"
                return [
                    Reason(f"{listed(names)} need {from_int(needed)} in all.", names),
                    Reason(f"{who} can carry {from_int(room)} in all.", vehicles, rules),
                ]
    return []


def _too_few(network: Network) -> list[Reason]:
    """More stops than there are vehicles, of which no two can share a route."""
    vehicles = sum(vehicle.number for vehicle in network.fleet)
    if vehicles >= len(network.clients):
        return []
    places, demand, service, earliest, latest = np.array(network.clients).T
    heavy = demand[:, None] + demand > max(vehicle.capacity for vehicle in network.fleet)
    travel = np.zeros_like(heavy, np.int64)
    if len(places) <= _MOST_TIMED_PLACES:
        travel = network.durations[np.ix_(places, places)]
        for via in range(len(places)):
            np.minimum(travel, travel[:, via, None] + travel[via], out=travel)
    late = (earliest + service)[:, None] + travel > latest
    apart = heavy | (late & late.T)
    np.fill_diagonal(apart, False)
    degrees = apart.sum(axis=1)
    for seed in np.argsort(-degrees)[:_SEEDS]:
        group, candidates = [int(seed)], apart[seed].copy()
        while candidates.any() and len(group) <= vehicles:
            group.append(int(np.where(candidates, degrees, -1).argmax()))
            candidates &= apart[group[-1]]
        if len(group) > vehicles:
            pairs = heavy[np.ix_(group, group)][np.triu_indices(len(group), 1)]
            cause = "demands" if pairs.all() else "demands and time windows" if pairs.any() else "time windows"
            names = _names(network, group)
            return [
                Reason(f"No two of {listed(names)} can share a route, because of their {cause}.", names),
                Reason(f"There {'is' if vehicles == 1 else 'are'} only {counted(vehicles, 'vehicle')}."),
            ]
    return []


def _names(network: Network, stops: Iterable[int]) -> list[str]:
    return [network.problem.stops[stop].name for stop in sorted(stops)]


def describe_stops(network: Network, stops: list[int], *, proved: bool = True) -> list[Reason]:
    """Stops that do not all fit, with what each of them asks for."""
    problem, names = network.problem, _names(network, stops)
    count = counted(sum(vehicle.number for vehicle in network.fleet), "vehicle")
    text = f"{count} cannot serve all of {listed(names)}." if proved else f"The best attempt left out {listed(names)}."
    reasons = [Reason(text, names)]
    for index in stops:
        stop, rules = problem.stops[index], _rules(network, range(len(network.fleet)), [index])
        banned = [v.name for v in problem.vehicles if not problem.allows(v.name, stop.name)]
        needs = [
            f"has a demand of {stop.demand}" if stop.demand else "",
            f"takes {stop.service}" if stop.service else "",
            f"opens at {stop.earliest}" if stop.earliest else "",
            f"must be reached by {stop.latest}" if stop.latest is not None else "",
            f"is closed to {listed(banned)}{cited(rules)}" if banned else "",
        ]
        if any(needs):
            reasons.append(Reason(f"{stop.name} {listed(filter(None, needs))}.", [stop.name], rules))
    for vehicle in problem.vehicles:
        limits = [
            f"can carry {vehicle.capacity}" if vehicle.capacity is not None else "",
            f"cannot leave before {vehicle.earliest}" if vehicle.earliest else "",
            f"must be back by {vehicle.latest}" if vehicle.latest is not None else "",
        ]
        if any(limits):
            reasons.append(Reason(f"{vehicle.name} {listed(filter(None, limits))}."))
    return reasons
