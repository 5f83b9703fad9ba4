"""A routing problem in whole numbers. Stops and vehicles go by position; `place` gives a stop's row in the matrices."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from optimizer.kinds.common.arrays import Whole, whole_matrix
from optimizer.kinds.common.numbers import Scale, tidy
from optimizer.kinds.common.shapes import Number
from optimizer.kinds.common.terms import Rulings
from optimizer.kinds.routing.problem import Route, Routes, Routing, Vehicle
from optimizer.kinds.routing.roads import Roads

UNLIMITED = 2**56

type Tour = tuple[int, Sequence[int]]  # a vehicle, and its stops in order


class Call(NamedTuple):
    place: int
    demand: int
    service: int
    earliest: int
    latest: int


class Van(NamedTuple):
    number: int
    start: int
    end: int
    capacity: int
    earliest: int
    latest: int
    fixed_cost: int
    banned: frozenset[int]
    charges: tuple[int, ...]  # for each stop


class Network:
    def __init__(self, problem: Routing) -> None:
        self.problem, self.rulings, roads = problem, Rulings(problem), Roads(problem)
        self.cost = Scale(*roads.distance_rows(), problem.charges())
        self.time = Scale(*roads.duration_rows(), problem.moments())
        self.load = Scale(problem.loads())
        self.distances, self.durations = self._matrices(roads)
        time = self.time.whole
        self.calls = [
            Call(place, self.load.whole(s.demand), time(s.service), time(s.earliest), _limit(s.latest, self.time))
            for place, s in enumerate(problem.stops, len(problem.depots))
        ]
        self.vans = [self._van(vehicle) for vehicle in problem.vehicles]

    def _matrices(self, roads: Roads) -> tuple[Whole, Whole]:
        problem, size = self.problem, len(self.problem.places())
        if problem.distances:
            distances = whole_matrix(problem.distances, self.cost)[0]
        else:
            distances = np.zeros((size, size), np.int64)
            for origin in range(size):
                distances[origin, :origin] = [roads.steps(origin, target) for target in range(origin)]
            distances = (distances + distances.T) * self.cost.whole(roads.step)
        if problem.durations:
            durations = whole_matrix(problem.durations, self.time)[0]
        elif roads.timed_by_distance:
            durations = np.rint(distances * (self.time.factor / self.cost.factor)).astype(np.int64)
        else:
            durations = np.array([[roads.time_steps(d, self.cost.factor) for d in row] for row in distances.tolist()])
            durations *= self.time.whole(roads.step)
        # No route stays in one place, so whatever the caller put on the diagonal does not count.
        np.fill_diagonal(distances, 0)
        np.fill_diagonal(durations, 0)
        return distances, durations

    def _van(self, vehicle: Vehicle) -> Van:
        start, end = map([depot.name for depot in self.problem.depots].index, self.problem.ends(vehicle))
        stops = [stop.name for stop in self.problem.stops]
        return Van(
            vehicle.count,
            start,
            end,
            _limit(vehicle.capacity, self.load),
            self.time.whole(vehicle.earliest),
            _limit(vehicle.latest, self.time),
            self.cost.whole(vehicle.fixed_cost),
            frozenset(index for index, stop in enumerate(stops) if not self.rulings.allows(vehicle.name, stop)),
            tuple(self.cost.whole(self.rulings.cost(vehicle.name, stop)) for stop in stops),
        )

    def plan(self, tours: Iterable[Tour]) -> Routes:
        return Routes([self._route(*tour) for tour in sorted(tours)])

    def _route(self, vehicle: int, stops: Sequence[int]) -> Route:
        van, calls = self.vans[vehicle], [self.calls[stop] for stop in stops]
        legs = list(pairwise([van.start, *(call.place for call in calls), van.end]))
        time, times = van.earliest, []
        for call, leg in zip(calls, legs, strict=False):
            time = max(time + int(self.durations[leg]), call.earliest)
            times.append(self.time.exact(time))
            time += call.service
        return Route(
            self.problem.vehicles[vehicle].name,
            [self.problem.stops[stop].name for stop in stops],
            times,
            self.time.exact(time + int(self.durations[legs[-1]])),
            self.cost.exact(sum(int(self.distances[leg]) for leg in legs)),
            tidy(sum(self.problem.stops[stop].demand for stop in stops)),
        )


def _limit(number: Number | None, scale: Scale) -> int:
    return UNLIMITED if number is None else scale.whole(number)
