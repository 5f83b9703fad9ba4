"""A routing problem in whole numbers. Stops and vehicles go by position; `place` gives a stop's row in the matrices."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from optimizer.kinds.common.arrays import IntArray, int_matrix
from optimizer.kinds.common.numbers import Number, Scale, normalize
from optimizer.kinds.routing.problem import Route, Routes, Routing, Vehicle
from optimizer.kinds.routing.roads import Roads

UNLIMITED = 2**56

type Tour = tuple[int, Sequence[int]]  # a vehicle, and its stops in order


class Client(NamedTuple):
    place: int
    demand: int
    service: int
    earliest: int
    latest: int


class VehicleType(NamedTuple):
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
        self.problem, roads = problem, Roads(problem)
        self.cost = Scale(*roads.distance_rows(), problem.charges())
        self.time = Scale(*roads.duration_rows(), problem.moments())
        self.load = Scale(problem.loads())
        self.distances, self.durations = self._matrices(roads)
        time = self.time.to_int
        self.clients = [
            Client(place, self.load.to_int(s.demand), time(s.service), time(s.earliest), _limit(s.latest, self.time))
            for place, s in enumerate(problem.stops, len(problem.depots))
        ]
        self.fleet = [self._vehicle_type(vehicle) for vehicle in problem.vehicles]

    def _matrices(self, roads: Roads) -> tuple[IntArray, IntArray]:
        problem, size = self.problem, len(self.problem.places())
        if problem.distances:
            distances = int_matrix(problem.distances, self.cost)[0]
        else:
            distances = np.zeros((size, size), np.int64)
            for origin in range(size):
                distances[origin, :origin] = [roads.steps(origin, target) for target in range(origin)]
            distances = (distances + distances.T) * self.cost.to_int(roads.step)
        if problem.durations:
            durations = int_matrix(problem.durations, self.time)[0]
        elif roads.timed_by_distance:
            durations = np.rint(distances * (self.time.factor / self.cost.factor)).astype(np.int64)
        else:
            durations = np.array([[roads.time_steps(d, self.cost.factor) for d in row] for row in distances.tolist()])
            durations *= self.time.to_int(roads.step)
        # No route stays in one place, so whatever the caller put on the diagonal does not count.
        np.fill_diagonal(distances, 0)
        np.fill_diagonal(durations, 0)
        return distances, durations

    def _vehicle_type(self, vehicle: Vehicle) -> VehicleType:
        start, end = map([depot.name for depot in self.problem.depots].index, self.problem.ends(vehicle))
        stops = [stop.name for stop in self.problem.stops]
        return VehicleType(
            vehicle.count,
            start,
            end,
            _limit(vehicle.capacity, self.load),
            self.time.to_int(vehicle.earliest),
            _limit(vehicle.latest, self.time),
            self.cost.to_int(vehicle.fixed_cost),
            frozenset(index for index, stop in enumerate(stops) if not self.problem.allows(vehicle.name, stop)),
            tuple(self.cost.to_int(self.problem.rule_cost(vehicle.name, stop)) for stop in stops),
        )

    def plan(self, tours: Iterable[Tour]) -> Routes:
        return Routes([self._route(*tour) for tour in sorted(tours)])

    def _route(self, index: int, stops: Sequence[int]) -> Route:
        vehicle, clients = self.fleet[index], [self.clients[stop] for stop in stops]
        legs = list(pairwise([vehicle.start, *(client.place for client in clients), vehicle.end]))
        time, times = vehicle.earliest, []
        for client, leg in zip(clients, legs, strict=False):
            time = max(time + int(self.durations[leg]), client.earliest)
            times.append(self.time.from_int(time))
            time += client.service
        return Route(
            self.problem.vehicles[index].name,
            [self.problem.stops[stop].name for stop in stops],
            times,
            self.time.from_int(time + int(self.durations[legs[-1]])),
            self.cost.from_int(sum(int(self.distances[leg]) for leg in legs)),
            normalize(sum(self.problem.stops[stop].demand for stop in stops)),
        )


def _limit(number: Number | None, scale: Scale) -> int:
    return UNLIMITED if number is None else scale.to_int(number)
