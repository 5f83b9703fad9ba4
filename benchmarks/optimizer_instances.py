"""Reads public benchmark instances, in their native formats, as problems in the product's own JSON."""

import csv
import math
from collections.abc import Callable, Iterator
from decimal import Decimal
from itertools import batched
from pathlib import Path
from typing import Any, NamedTuple

type Json = dict[str, Any]


class Instance(NamedTuple):
    family: str
    name: str
    kind: str
    best: Decimal
    problem: Json


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip() and not line.lstrip().startswith("#")]


def gap(text: str) -> Json:
    """OR-Library's generalized assignment: the sizes, the costs, the demands, the capacities."""
    agents, jobs, *numbers = map(int, text.split())
    rows = [list(row) for row in batched(numbers[: 2 * agents * jobs], jobs)]
    return {
        "resources": [f"agent {agent}" for agent in range(agents)],
        "tasks": [f"job {job}" for job in range(jobs)],
        "costs": rows[:agents],
        "demands": rows[agents:],
        "capacities": numbers[2 * agents * jobs :][:agents],
    }


def jobshop(text: str) -> Json:
    """JSPLIB: a line for each job, with a machine and a duration for each step."""
    (_, machines), *jobs = [list(map(int, line.split())) for line in _lines(text)]
    tasks = [
        {
            "name": f"job {job} step {step}",
            "duration": duration,
            "machines": [f"machine {machine}"],
            "after": [f"job {job} step {step - 1}"] if step else [],
        }
        for job, steps in enumerate(jobs)
        for step, (machine, duration) in enumerate(batched(steps, 2))
    ]
    return {"machines": [{"name": f"machine {machine}"} for machine in range(machines)], "tasks": tasks}


def rostering(text: str) -> Json:
    """The shift scheduling instances of Curtois and Qu. Day 0 is a Monday."""
    sections = {}
    for section in "\n".join(_lines(text)).split("SECTION_")[1:]:
        title, *lines = section.splitlines()
        sections[title] = [line.split(",") for line in lines]
    days = [str(day) for day in range(int(sections["HORIZON"][0][0]))]
    days_off = {name: off for name, *off in sections["DAYS_OFF"]}
    return {
        "days": days,
        "weekends": [days[saturday : saturday + 2] for saturday in range(5, len(days), 7)],
        "shifts": [
            {"name": name, "minutes": int(minutes), "not_followed_by": banned.split("|") if banned else []}
            for name, minutes, banned in sections["SHIFTS"]
        ],
        "people": [_person(*line) | {"days_off": days_off.get(line[0], [])} for line in sections["STAFF"]],
        "wishes": [
            {"person": person, "day": day, "shift": shift, "work": title == "SHIFT_ON_REQUESTS", "weight": int(weight)}
            for title in ("SHIFT_ON_REQUESTS", "SHIFT_OFF_REQUESTS")
            for person, day, shift, weight in sections[title]
        ],
        "cover": [
            {"day": day, "shift": shift, "required": int(count), "under_cost": int(under), "over_cost": int(over)}
            for day, shift, count, under, over in sections["COVER"]
        ],
    }


def _person(name: str, limits: str, *numbers: str) -> Json:
    fields = "max_minutes min_minutes max_consecutive_days min_consecutive_days min_consecutive_days_off max_weekends"
    most = [{"shift": shift, "max": int(count)} for shift, count in (limit.split("=") for limit in limits.split("|"))]
    return {"name": name, "shift_limits": most} | dict(zip(fields.split(), map(int, numbers), strict=True))


def cvrp(text: str) -> Json:
    """VRPLIB with EUC_2D: distances are rounded to whole numbers, and the fleet has no limit."""
    header: dict[str, str] = {}
    sections: dict[str, list[list[str]]] = {}
    rows: list[list[str]] = []
    for line in _lines(text):
        if ":" in line:
            key, value = line.split(":", 1)
            header[key.strip()] = value.strip()
        elif line[0].isalpha():
            rows = sections[line] = []
        else:
            rows.append(line.split())
    places = {name: {"name": name, "x": Decimal(x), "y": Decimal(y)} for name, x, y in sections["NODE_COORD_SECTION"]}
    depot = places.pop(sections["DEPOT_SECTION"][0][0])
    return {
        "depots": [depot],
        "stops": [places[name] | {"demand": int(load)} for name, load in sections["DEMAND_SECTION"] if name in places],
        "vehicles": [{"name": "truck", "count": len(places), "capacity": int(header["CAPACITY"])}],
        "decimals": 0,
    }


def vrptw(text: str) -> Json:
    """Solomon's format. As in the DIMACS challenge, distances are cut to one decimal, which takes a matrix."""
    (count, capacity), *rows = [list(map(int, line.split())) for line in _lines(text)[1:] if line[0].isdigit()]
    depot, *stops = rows
    return {
        "depots": [{"name": "depot"}],
        "stops": [
            {"name": str(number), "demand": demand, "earliest": ready, "latest": due, "service": service}
            for number, _, _, demand, ready, due, service in stops
        ],
        "vehicles": [{"name": "truck", "count": count, "capacity": capacity, "earliest": depot[4], "latest": depot[5]}],
        "distances": [[Decimal(int(10 * math.dist(a[1:3], b[1:3]))) / 10 for b in rows] for a in rows],
    }


FAMILIES: dict[str, tuple[str, Callable[[str], Json]]] = {
    "gap": ("assignment", gap),
    "jobshop": ("scheduling", jobshop),
    "rostering": ("rostering", rostering),
    "cvrp": ("routing", cvrp),
    "vrptw": ("routing", vrptw),
}


def instances(folder: Path) -> Iterator[Instance]:
    """Those that the folder's best_known.tsv lists. Each lies in a folder named after its family."""
    for row in csv.DictReader((folder / "best_known.tsv").read_text().splitlines(), delimiter="\t"):
        family, name = row["kind"], row["name"]
        kind, read = FAMILIES[family]
        path = next(path for path in (folder / family).iterdir() if name in (path.name, path.stem))
        yield Instance(family, name, kind, Decimal(row["value"]), read(path.read_text()))
