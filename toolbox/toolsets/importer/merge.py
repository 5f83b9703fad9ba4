"""Importing a tool again. What the file changed is taken, and what people edited since the last import stays."""

from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, Struct

from access.refusals import Invalid
from toolbox.guard import json_schema
from toolbox.guard.json_schema import LIMITS, LOWER_BOUNDS, MAPS, UPPER_BOUNDS, BadSchema
from toolbox.guard.validation import is_number
from toolbox.models import Risk, Tool
from toolbox.toolsets.changes import differences
from toolbox.toolsets.changes.differences import Difference, equal
from toolbox.toolsets.changes.edits import Tools
from toolbox.toolsets.importer import limits
from toolbox.toolsets.importer.schemas import flattened

# What people are taken to have written, where there is no earlier import to compare with.
_EDITABLE = {"description", "required", "additionalProperties", *LIMITS} - {"type"}
_UNKNOWN = object()


class Changed(Struct):
    """What importing did to one tool."""

    tool: str
    status: Literal["added", "changed", "unchanged"]
    differences: Annotated[list[Difference], Meta(description="From the tool as it was to the tool as it is.")]
    kept: Annotated[
        list[Difference], Meta(description="Edits that stay: from what the file says to what the tool has.")
    ]


def merge(stored: Tools, imported: Tools) -> tuple[dict[str, Tool], list[Changed]]:
    """All tools, and the changes. Those leave out the tools that are as the file has them, and were so before."""
    tools, changes = dict(stored), []
    renamed = {tool.imported["name"]: tool for tool in stored.values() if tool.imported and tool.name not in imported}
    for name, theirs in imported.items():
        ours = stored.get(name) or renamed.get(name)
        if ours is None:
            tools[name] = theirs
            changes.append(Changed(name, "added", [], []))
            continue
        tool = tools[ours.name] = _tool(ours, theirs)
        changed = list(differences.between(ours.definition, tool.definition))
        kept = list(differences.between(_meaning(theirs), _meaning(tool)))
        if changed or kept:
            changes.append(Changed(tool.name, "changed" if changed else "unchanged", changed, kept))
    return tools, changes


def _meaning(tool: Tool) -> dict[str, Any]:
    return {"description": tool.description, "parameters": tool.parameters}


def _tool(ours: Tool, theirs: Tool) -> Tool:
    base = {key: ours.imported[key] for key in _meaning(ours)} if ours.imported else _UNKNOWN
    edited = _meaning(ours)
    if base is _UNKNOWN and "allOf" in ours.parameters and "allOf" not in theirs.parameters:
        # The file's parts were made one object, and these must be too for their limits to meet.
        parts = dict(ours.parameters)
        definitions = {"$defs": parts.pop("$defs")} if "$defs" in parts else {}
        edited["parameters"] = flattened(ours.parameters, parts) | definitions
    meaning = _merged(base, edited, _meaning(theirs))
    meaning = meaning | {"parameters": _with_edited_limits(ours, meaning["parameters"])}
    # A tool that the file describes anew may do something else, even if an edit hides that.
    redescribed = theirs.description not in (ours.description, ours.imported.get("description"))
    tool = ours.copy_with(**meaning, imported=theirs.imported)
    has_changed = redescribed or not equal(meaning, _meaning(ours))
    return tool.copy_with(risk=Risk.HIGH.value, ruleset="") if has_changed else tool


def _with_edited_limits(ours: Tool, merged: Any) -> Any:
    base = ours.imported.get("parameters", {})
    if equal(base, ours.parameters) or equal(merged, ours.parameters):
        return merged
    try:
        json_schema.prepare(merged)
        return limits.carry_over(base, ours.parameters, merged)
    except (BadSchema, RecursionError) as error:
        cause = error.detail if isinstance(error, BadSchema) else "Its schema is nested too deeply."
        detail = f"The edits of `{ours.name}` do not fit the new file. {cause} Remove that tool, and import again."
        raise Invalid.at("", "bad_tools", detail) from None


def _merged(base: Any, ours: Any, theirs: Any, keyword: str = "") -> Any:
    """`keyword` is the one whose value this is. UNSET stands for no value."""
    if equal(ours, theirs) or (base is not _UNKNOWN and equal(base, theirs)):
        return ours
    if base is not _UNKNOWN and equal(base, ours):
        return theirs
    if isinstance(ours, dict) and isinstance(theirs, dict):
        earlier = (lambda key: base.get(key, UNSET)) if isinstance(base, dict) else (lambda _: _UNKNOWN)
        members = {
            key: _merged(earlier(key), ours.get(key, UNSET), theirs.get(key, UNSET), "" if keyword in MAPS else key)
            for key in theirs | ours
        }
        present = {key: value for key, value in members.items() if value is not UNSET}
        return present if keyword in MAPS else _without_lost(present, ours)
    if differences.are_parts(ours, theirs):
        bases = base if differences.are_parts(base, ours) else [_UNKNOWN] * len(ours)
        return [_merged(*each) for each in zip(bases, ours, theirs, strict=True)]
    return _resolve_conflict(base, ours, theirs, keyword)


def _without_lost(schema: dict[str, Any], ours: dict[str, Any]) -> dict[str, Any]:
    """An argument that the file dropped is no longer required."""
    if all(isinstance(each.get("properties"), dict) for each in (ours, schema)) and "required" in schema:
        lost = ours["properties"].keys() - schema["properties"].keys()
        schema["required"] = [name for name in schema["required"] if name not in lost]
    return schema


def _resolve_conflict(base: Any, ours: Any, theirs: Any, keyword: str) -> Any:
    """Both sides changed one value. The stricter wins, and otherwise the edit."""
    if is_number(ours) and is_number(theirs) and keyword in LOWER_BOUNDS | UPPER_BOUNDS:
        return max(ours, theirs) if keyword in LOWER_BOUNDS else min(ours, theirs)
    if isinstance(ours, list) and isinstance(theirs, list):
        if keyword == "enum":
            return [each for each in ours if any(equal(each, other) for other in theirs)] or ours
        if keyword == "required":
            earlier = base if isinstance(base, list) else []
            dropped = [name for name in earlier if name not in ours or name not in theirs]
            return [name for name in dict.fromkeys([*ours, *theirs]) if name not in dropped]
    if ours is UNSET:
        # An argument that people took out stays out.
        return ours if base is not _UNKNOWN and not keyword else theirs
    return ours if keyword in _EDITABLE and ours != "" else theirs
