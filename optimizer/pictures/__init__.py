"""A plan as a picture. Each module works out what templates/optimizer/pictures/ draws, up to a size that it states."""

from collections.abc import Callable
from typing import Any

from django.template.loader import render_to_string

from optimizer.kinds import KINDS
from optimizer.models import Job
from optimizer.pictures import gantt, grids, routes

MAX_ROWS = 200

_DRAWERS: dict[str, Callable[[Any, Any], dict[str, Any] | None]] = {
    "assignment": grids.matrix,
    "rostering": grids.roster,
    "scheduling": gantt.chart,
    "routing": routes.route_map,
}


def draw(job: Job) -> str:
    """For those who may see the job's outcome. A kind or a size that has no picture gets a table."""
    if not job.answer.plan:
        return ""
    kind = KINDS[job.kind]
    problem, plan = kind.restore(job.statement.text), kind.restore_plan(job.answer.plan)
    header, *rows = kind.rows(problem, plan)
    table = {"header": header, "rows": rows[:MAX_ROWS], "count": len(rows)}
    drawn = _DRAWERS[job.kind](problem, plan) if job.kind in _DRAWERS else None
    return render_to_string(f"optimizer/pictures/{job.kind if drawn else 'table'}.html", table | (drawn or {}))
