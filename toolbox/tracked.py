"""What `audit verify` checks of toolsets."""

from collections.abc import Iterator
from typing import Any

from audit.models import Entry
from audit.paging import scan
from audit.states import Part, Tracked, miscount
from toolbox.models import PendingChange, Protection, Tool, Toolset
from toolbox.toolsets.changes.differences import equal

_LOGGED = ["name", "description", "parameters", "risk", "ruleset"]


def _toolsets_against_log() -> Iterator[str]:
    yield from miscount(Toolset.objects.all(), "toolset.created")
    for toolset in Toolset.objects.all():
        logged: dict[str, Any] = {}
        entries = Entry.objects.filter(subject=toolset.subject, action__in=["toolset.created", "toolset.changed"])
        for entry in scan(entries, 5):
            gone = entry.before["tools"] if entry.before else ()
            logged = {name: each for name, each in logged.items() if name not in gone}
            logged |= {name: {key: each[key] for key in _LOGGED} for name, each in entry.after["tools"].items()}
        if not equal(logged, {each["name"]: each for each in toolset.tools.values(*_LOGGED)}):
            yield f"The log and the toolset {toolset} differed in its tools."


TOOLSETS = Tracked(
    Toolset,
    ["slug", "key", "revision", "deleted_at"],
    parts=[
        Part(Tool, "toolset", [*_LOGGED, "absent_facts"]),
        Part(PendingChange, "toolset", ["id", "asked_by", "reasons", "digest", "before", "after", "renamed"]),
    ],
    page=5,
    discrepancies=_toolsets_against_log,
)
PROTECTIONS = Tracked(Protection, ["toolset", "name", "ruleset", "risk", "parameters", "absent_facts"], page=50)
