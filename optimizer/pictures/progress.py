"""The objective and its bound over time, as two lines of steps on a square of 100 by 100."""

from typing import Any

from optimizer.models import Job
from optimizer.pictures.scales import share


def chart(job: Job) -> dict[str, object] | None:
    """For those who may see the job's outcome. A job that was solved at a stroke has none.

    It starts at the first plan.
    """
    if not job.progress or (len(job.progress) == 1 and not job.is_open):
        return None
    figures = [figure for point in job.progress for figure in point[1:] if figure is not None]
    high, low, start = max(figures), min(figures), float(job.progress[0][0])
    end = max(job.seconds or 0, float(job.progress[-1][0]) + 0.01)

    def steps(points: list[tuple[Any, Any]]) -> str:
        placed = [
            (share(float(at) - start, end - start), share(high - y, high - low) if high > low else "50")
            for at, y in points
        ]
        if not placed:
            return ""
        return "M{},{}".format(*placed[0]) + "".join(f"H{x}V{y}" for x, y in placed[1:]) + "H100"

    objective = steps([(at, figure) for at, figure, _ in job.progress])
    bound = steps([(at, figure) for at, _, figure in job.progress if figure is not None])
    return {"objective": objective, "bound": bound, "high": high, "low": low, "start": start, "end": end}
