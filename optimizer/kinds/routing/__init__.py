"""Which vehicle visits which stops, in which order."""

from collections.abc import Iterator

from optimizer.kinds.common.kind import Kind, Pair, Row, attributes
from optimizer.kinds.common.validation import Fault
from optimizer.kinds.routing import check, roads
from optimizer.kinds.routing.problem import Routes, Routing, find_faults


class RoutingKind(Kind[Routing, Routes]):
    name = "routing"
    description = (
        "Plan the routes of vehicles from depots to stops with the least total distance, within capacities and time "
        "windows. Give either coordinates or a matrix of distances. Times are numbers in any one unit."
    )
    who, what = "vehicle", "stop"
    problem_type, plan_type = Routing, Routes
    example_file = "bakery.json"
    find_violations = staticmethod(check.find_violations)

    def faults(self, problem: Routing, *, ruled: bool) -> Iterator[Fault]:
        yield from find_faults(problem)
        yield from roads.find_faults(problem)

    def pairs(self, problem: Routing) -> Iterator[Pair]:
        stops = {stop.name: attributes(stop) for stop in problem.stops}
        for vehicle in problem.vehicles:
            facts = attributes(vehicle)
            for name, stop in stops.items():
                yield Pair(vehicle.name, name, facts, stop)

    def rows(self, problem: Routing, plan: Routes) -> list[Row]:
        demands = {stop.name: stop.demand for stop in problem.stops}
        rows: list[Row] = [["route", "vehicle", "order", "stop", "time", "demand"]]
        for number, route in enumerate(plan.routes, 1):
            for index, stop in enumerate(route.stops):
                time = route.times[index] if route.times else None
                rows.append([number, route.vehicle, index + 1, stop, time, demands[stop]])
        return rows
