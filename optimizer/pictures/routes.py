"""Routes as a map, where the places have positions, and as a list."""

import math
from typing import Any

from optimizer.kinds.routing.problem import Routes, Routing
from optimizer.pictures.scales import hue

MAX_ROUTES = 200
MAX_LABELS = 25
_MARGIN = 7


def route_map(problem: Routing, plan: Routes) -> dict[str, Any]:
    spots, vehicles = _spots(problem), {vehicle.name: vehicle for vehicle in problem.vehicles}
    routes = []
    for index, route in enumerate(plan.routes[:MAX_ROUTES]):
        start, end = problem.ends(vehicles[route.vehicle])
        path = [spots[name] for name in (start, *route.stops, end)] if spots else []
        line = " ".join(f"{spot['x']},{spot['y']}" for spot in path)
        routes.append(
            {"route": route, "hue": hue(index), "line": line, "stops": path[1:-1], "start": start, "end": end}
        )
    return {
        "routes": routes,
        "route_count": len(plan.routes),
        "depots": [spots[depot.name] for depot in problem.depots] if spots else [],
        "labelled": len(spots) <= MAX_LABELS,
    }


def _positions(problem: Routing) -> list[tuple[float, float]]:
    places = problem.places()
    if all(place.x is not None and place.y is not None for place in places):
        return [(float(place.x or 0), float(place.y or 0)) for place in places]
    if any(place.latitude is None or place.longitude is None for place in places):
        return []
    # Flat, around the first depot, and the short way across the date line.
    squeeze, middle = math.cos(math.radians(places[0].latitude or 0)), float(places[0].longitude or 0)
    return [(((float(p.longitude or 0) - middle + 180) % 360) * squeeze, float(p.latitude or 0)) for p in places]


def _spots(problem: Routing) -> dict[str, dict[str, str]]:
    """Each place on a square of 100 by 100, with north at the top."""
    if not (positions := _positions(problem)):
        return {}
    xs, ys = zip(*positions, strict=True)
    scale = (100 - 2 * _MARGIN) / (max(max(xs) - min(xs), max(ys) - min(ys)) or 1)
    spots = {}
    for place, (east, north) in zip(problem.places(), positions, strict=True):
        x, y = 50 + (east - (min(xs) + max(xs)) / 2) * scale, 50 - (north - (min(ys) + max(ys)) / 2) * scale
        side = "start" if x < 20 else "end" if x > 80 else "middle"
        spots[place.name] = {"name": place.name, "x": f"{x:.2f}", "y": f"{y:.2f}", "anchor": side}
    return spots
