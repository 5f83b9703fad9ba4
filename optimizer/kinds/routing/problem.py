"""A routing problem and its plan. The places are the depots and then the stops, in that order."""

from collections.abc import Iterator
from typing import Annotated

from optimizer.kinds.common import faults
from optimizer.kinds.common.limits import MAX_ENTRIES, MAX_ROADS, MAX_STOPS, MAX_VEHICLES
from optimizer.kinds.common.numbers import Number
from optimizer.kinds.common.schemas import Amount, Attributes, Cost, Meta, Name, Part, PlanningProblem, Total
from optimizer.kinds.common.validation import Fault

_MAX_PLACES = MAX_STOPS + MAX_VEHICLES
Matrix = Annotated[list[Annotated[list[Amount], Meta(maxItems=_MAX_PLACES)]], Meta(maxItems=_MAX_PLACES)]


class Place(Part, frozen=True, kw_only=True):
    name: Name
    x: Annotated[Cost | None, Meta("With y, a position on a plane.")] = None
    y: Cost | None = None
    latitude: Annotated[
        Number | None, Meta("With longitude, a position on the globe; distances are in km.", minimum=-90, maximum=90)
    ] = None
    longitude: Annotated[Number | None, Meta(minimum=-180, maximum=180)] = None


class Stop(Place, frozen=True, kw_only=True):
    demand: Annotated[Amount, Meta("How much of a vehicle's capacity it takes.")] = 0
    service: Annotated[Amount, Meta("How long the vehicle stays.")] = 0
    earliest: Annotated[Amount, Meta("The earliest start of service. A vehicle that is early waits.")] = 0
    latest: Annotated[Amount | None, Meta("The latest start of service.")] = None
    attributes: Attributes = {}


class Vehicle(Part, frozen=True):
    name: Name
    count: Annotated[int, Meta("How many there are of this kind.", minimum=1, maximum=MAX_VEHICLES)] = 1
    capacity: Annotated[Amount | None, Meta("If left out, there is no limit.")] = None
    depot: Annotated[Name | None, Meta("Where it starts. By default the first depot.")] = None
    end_depot: Annotated[Name | None, Meta("Where it ends. By default where it starts.")] = None
    earliest: Annotated[Amount, Meta("When it can leave.")] = 0
    latest: Annotated[Amount | None, Meta("When it must be back.")] = None
    fixed_cost: Annotated[Amount, Meta("The cost of using it at all, in units of distance.")] = 0
    attributes: Attributes = {}


class Route(Part, frozen=True):
    vehicle: Name
    stops: Annotated[list[Name], Meta("In order, without the depots.", maxItems=MAX_ENTRIES)]
    times: Annotated[
        list[Total] | None, Meta("When service starts at each stop. By default at once.", maxItems=MAX_ENTRIES)
    ] = None
    end: Annotated[Total | None, Meta("When it is back.")] = None
    distance: Total | None = None
    load: Total | None = None


class Routes(Part, frozen=True):
    routes: Annotated[list[Route], Meta("One for each vehicle that is used.", maxItems=2 * MAX_VEHICLES)]


class Routing(PlanningProblem, frozen=True, kw_only=True):
    depots: Annotated[list[Place], Meta("Where vehicles start and end.", minItems=1, maxItems=MAX_VEHICLES)]
    stops: Annotated[list[Stop], Meta("Each is visited once.", minItems=1, maxItems=MAX_STOPS)]
    vehicles: Annotated[list[Vehicle], Meta("Each drives at most one route.", minItems=1, maxItems=MAX_VEHICLES)]
    distances: Annotated[
        Matrix | None,
        Meta("From each place (row) to each (column): the depots, then the stops. By default, straight lines."),
    ] = None
    durations: Annotated[Matrix | None, Meta("Travel times, laid out alike. By default distance over speed.")] = None
    speed: Annotated[Number, Meta("Distance per unit of time.", exclusiveMinimum=0, maximum=1_000_000)] = 1
    decimals: Annotated[
        int, Meta("The places to which computed distances and times are rounded.", minimum=0, maximum=6)
    ] = 3

    def places(self) -> list[Place]:
        return [*self.depots, *self.stops]

    def ends(self, vehicle: Vehicle) -> tuple[str, str]:
        """The depots at which it starts and ends."""
        start = vehicle.depot or self.depots[0].name
        return start, vehicle.end_depot or start

    def loads(self) -> list[Number | None]:
        return [*(stop.demand for stop in self.stops), *(vehicle.capacity for vehicle in self.vehicles)]

    def moments(self) -> list[Number | None]:
        return [
            *(time for stop in self.stops for time in (stop.earliest, stop.latest, stop.service)),
            *(time for vehicle in self.vehicles for time in (vehicle.earliest, vehicle.latest)),
        ]

    def charges(self) -> list[Number | None]:
        return [*(vehicle.fixed_cost for vehicle in self.vehicles), *(each.cost for each in self.constraints)]


def find_faults(problem: Routing) -> Iterator[Fault]:
    depots, size = {depot.name for depot in problem.depots}, (len(problem.places()), "depot and stop")
    yield from faults.repeated((depot.name for depot in problem.depots), "/depots/{}/name")
    yield from faults.repeated((stop.name for stop in problem.stops), "/stops/{}/name")
    yield from faults.repeated((vehicle.name for vehicle in problem.vehicles), "/vehicles/{}/name")
    yield from faults.ragged(problem.distances, size, size, "/distances")
    yield from faults.ragged(problem.durations, size, size, "/durations")
    for index, stop in enumerate(problem.stops):
        if stop.name in depots:
            yield Fault(f"/stops/{index}/name", f"`{stop.name}` is the name of a depot.")
    for index, vehicle in enumerate(problem.vehicles):
        yield from faults.unknown(vehicle.depot, depots, "depot", f"/vehicles/{index}/depot")
        yield from faults.unknown(vehicle.end_depot, depots, "depot", f"/vehicles/{index}/end_depot")
    for field in ("stops", "vehicles"):
        for index, entry in enumerate(getattr(problem, field)):
            if entry.latest is not None and entry.latest < entry.earliest:
                yield Fault(f"/{field}/{index}/latest", f"This lies before `earliest`, which is {entry.earliest}.")
    if problem.distances is None:
        yield from _position_faults(problem)
    yield from faults.too_many(sum(v.count for v in problem.vehicles), MAX_VEHICLES, "vehicles", "/vehicles")
    charged = {constraint.who for constraint in problem.constraints if constraint.cost}
    roads = "roads, counted for each vehicle to which the rule set gives costs"
    yield from faults.too_many(len(charged) * size[0] ** 2, MAX_ROADS, roads, "/vehicles")
    yield from faults.too_fine([problem.loads()], "demands and capacities", "/stops")


def _position_faults(problem: Routing) -> Iterator[Fault]:
    axes = ("x", "y") if problem.depots[0].latitude is None else ("latitude", "longitude")
    for field in ("depots", "stops"):
        for index, place in enumerate(getattr(problem, field)):
            if missing := [axis for axis in axes if getattr(place, axis) is None]:
                yield Fault(
                    f"/{field}/{index}/{missing[0]}",
                    "Without `distances`, every place needs `x` and `y`, or every place `latitude` and `longitude`.",
                )
