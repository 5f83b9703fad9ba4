"""Distances and travel times between places, by position. Computed ones are rounded, so that sums are exact."""

import math
from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction

from optimizer.kinds.common import faults
from optimizer.kinds.common.limits import MAX_NUMBER
from optimizer.kinds.common.numbers import Number, normalize
from optimizer.kinds.common.validation import Fault
from optimizer.kinds.routing.problem import Routing

_EARTH_KM = 6371.0088


class Roads:
    def __init__(self, problem: Routing) -> None:
        self._problem = problem
        self._factor: int = 10**problem.decimals
        self._speed = Fraction(problem.speed)
        self._globe = problem.depots[0].latitude is not None
        self._points = [
            _on_globe(float(p.latitude or 0), float(p.longitude or 0))
            if self._globe
            else (float(p.x or 0), float(p.y or 0))
            for p in problem.places()
        ]
        self.step = self._exact(1)
        self.timed_by_distance = problem.durations is None and problem.speed == 1

    def steps(self, origin: int, target: int) -> int:
        """The straight line in units of the last decimal place, rounded half up."""
        line = math.dist(self._points[origin], self._points[target])
        if self._globe:
            line = 2 * _EARTH_KM * math.asin(min(1.0, line / 2))
        return int(line * self._factor + 0.5)

    def time_steps(self, distance: int, factor: int) -> int:
        """The time for `distance / factor`, in the same units and rounded alike."""
        above, below = distance * self._factor * self._speed.denominator, factor * self._speed.numerator
        return (2 * above + below) // (2 * below)

    def distance(self, origin: int, target: int) -> Number:
        matrix = self._problem.distances
        return matrix[origin][target] if matrix else self._exact(self.steps(origin, target))

    def duration(self, origin: int, target: int) -> Number:
        if self._problem.durations:
            return self._problem.durations[origin][target]
        distance = self.distance(origin, target)
        return distance if self.timed_by_distance else self._exact(self.time_steps(*distance.as_integer_ratio()))

    def _exact(self, steps: int) -> Number:
        return normalize(Decimal(steps).scaleb(-self._problem.decimals))

    def distance_rows(self) -> Sequence[Sequence[Number]]:
        """Numbers that are as fine and as large as any distance."""
        if self._problem.distances:
            return self._problem.distances
        return [[self.step, self._exact(2 * max(self.steps(0, place) for place in range(len(self._points))))]]

    def duration_rows(self) -> Sequence[Sequence[Number]]:
        if self._problem.durations or self.timed_by_distance:
            return self._problem.durations or self.distance_rows()
        longest = max((max(row, default=0) for row in self.distance_rows()), default=0)
        return [[self.step, self._exact(self.time_steps(*longest.as_integer_ratio()))]]


def _on_globe(latitude: float, longitude: float) -> tuple[float, ...]:
    up, around = math.radians(latitude), math.radians(longitude)
    return math.cos(up) * math.cos(around), math.cos(up) * math.sin(around), math.sin(up)


def find_faults(problem: Routing) -> Iterator[Fault]:
    roads = Roads(problem)
    distances, durations = roads.distance_rows(), roads.duration_rows()
    if any(len(rows) == 1 and max(rows[0], default=0) > MAX_NUMBER for rows in (distances, durations)):
        yield Fault("/stops", f"Distances or travel times come to more than the limit of {MAX_NUMBER:,}.")
    at = "/distances" if problem.distances else "/decimals"
    yield from faults.too_fine([*distances, problem.charges()], "distances and costs", at)
    yield from faults.too_fine([*durations, problem.moments()], "times", "/durations" if problem.durations else at)
