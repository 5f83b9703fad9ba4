"""Running the report on a toolset. Nothing of it is kept or learned."""

from collections.abc import Sequence

from access.refusals import Invalid
from toolbox.models import ASK_HUMAN
from toolbox.selection.models import Backend
from toolbox.selection.ranking import ranker
from toolbox.selection.report import Labelled, Report, measure
from toolbox.selection.sources import Source

MAX_REQUESTS = 2000
# A service is paid by the call, and takes far longer over each.
MAX_REMOTE_REQUESTS = 100


def run(source: Source, labelled: Sequence[Labelled], k: int) -> Report:
    backend = Backend.current()
    most = MAX_REQUESTS if backend.is_local else MAX_REMOTE_REQUESTS
    if len(labelled) > most:
        raise Invalid.at("/requests", "too_many_requests", f"A report can have {most:,} requests.")
    names = {option.name for option in source.options} | {None, ASK_HUMAN}
    errors = [
        {"pointer": f"/requests/{index}/tool", "detail": f"There is no tool `{tool}`."}
        for index, (_, tool) in enumerate(labelled)
        if tool not in names
    ]
    if errors:
        raise Invalid("no_tool", " ".join(each["detail"] for each in errors[:10]), errors=errors)
    labelled = [Labelled(request, None if tool == ASK_HUMAN else tool) for request, tool in labelled]
    return measure(source.menu, labelled, ranker(source, backend), k)
