"""Checking routes."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from optimizer.kinds.common.kind import Violations
from optimizer.kinds.common.numbers import Number
from optimizer.kinds.common.wording import cited
from optimizer.kinds.routing.problem import Route, Routes, Routing, Vehicle
from optimizer.kinds.routing.roads import Roads


def find_violations(problem: Routing, plan: Routes) -> Violations:
    vehicles, checker = {vehicle.name: vehicle for vehicle in problem.vehicles}, _RouteChecker(problem)
    total: Number = 0
    for route in plan.routes:
        if route.vehicle not in vehicles:
            yield f"There is no vehicle named {route.vehicle}."
        elif unknown := [name for name in route.stops if name not in checker.stops]:
            yield from (f"There is no stop named {name}." for name in unknown)
        elif route.stops:
            total += yield from checker.check(vehicles[route.vehicle], route)
    used = Counter(route.vehicle for route in plan.routes if route.stops)
    for vehicle in problem.vehicles:
        if used[vehicle.name] > vehicle.count:
            yield f"{vehicle.name} drives {used[vehicle.name]} routes, but can drive only {vehicle.count}."
    visits = Counter(name for route in plan.routes for name in route.stops)
    for name in checker.stops:
        if visits[name] != 1:
            yield f"{name} is visited {visits[name]} times." if visits[name] else f"{name} is not visited."
    return total


class _RouteChecker:
    def __init__(self, problem: Routing) -> None:
        self.stops = {stop.name: stop for stop in problem.stops}
        self._problem, self._roads = problem, Roads(problem)
        self._positions = {place.name: index for index, place in enumerate(problem.places())}

    def check(self, vehicle: Vehicle, route: Route) -> Violations:
        start, end = self._problem.ends(vehicle)
        legs = list(pairwise(self._positions[name] for name in (start, *route.stops, end)))
        distance = sum(self._roads.distance(*leg) for leg in legs)
        load = sum(self.stops[name].demand for name in route.stops)
        if vehicle.capacity is not None and load > vehicle.capacity:
            yield f"{vehicle.name} carries {load}, over its capacity of {vehicle.capacity}."
        for what, stated, true in (("distance", route.distance, distance), ("load", route.load, load)):
            if stated not in (None, true):
                yield f"The {what} of {vehicle.name} is {true}, not {stated}."
        for name in route.stops:
            if not self._problem.allows(vehicle.name, name):
                yield f"{vehicle.name} may not serve {name}{cited(self._problem.banning_rules(vehicle.name, name))}."
        if route.times is not None and len(route.times) != len(route.stops):
            yield f"The route of {vehicle.name} needs one time for each of its stops."
        else:
            yield from self._timing(vehicle, route, [self._roads.duration(*leg) for leg in legs])
        return distance + vehicle.fixed_cost + sum(self._problem.rule_cost(vehicle.name, name) for name in route.stops)

    def _timing(self, vehicle: Vehicle, route: Route, travel: list[Number]) -> Iterator[str]:
        time = vehicle.earliest
        for index, name in enumerate(route.stops):
            stop = self.stops[name]
            time = max(time + travel[index], stop.earliest)
            if route.times:
                if route.times[index] < time:
                    yield f"{vehicle.name} cannot start at {name} before {time}, but the plan has {route.times[index]}."
                time = max(time, route.times[index])
            if stop.latest is not None and time > stop.latest:
                yield f"{vehicle.name} serves {name} at {time}, after its latest time of {stop.latest}."
            time += stop.service
        time += travel[-1]
        if route.end is not None and route.end < time:
            yield f"{vehicle.name} cannot be back before {time}, but the plan has {route.end}."
        time = max(time, route.end or 0)
        if vehicle.latest is not None and time > vehicle.latest:
            yield f"{vehicle.name} is back at {time}, after its latest time of {vehicle.latest}."
