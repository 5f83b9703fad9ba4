"""Changing toolsets. Every way ends in `_replace`, which checks the tools and logs what changed."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from access.models import Account
from access.refusals import Conflict, Invalid, Stale
from access.roles import Role
from audit.actions import log
from decisions.models import RuleSet
from dmn import jsontext
from toolbox.guard import schemas
from toolbox.models import ASK_HUMAN, BUILT_IN, Risk, Tool, Toolset

MAX_TOOLS = 2000
MAX_EXAMPLES = 1000
MAX_TEXT = 20_000
MAX_BYTES = 16 * 1024 * 1024


def faults(tool: Tool) -> Iterator[tuple[str, str]]:
    """What is wrong with a tool, and where."""
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", tool.name):
        yield "/name", "A name has 1 to 64 letters, digits, underscores and hyphens."
    if len(tool.description) > MAX_TEXT:
        yield "/description", f"A description can have {MAX_TEXT:,} characters."
    if len(tool.examples) > MAX_EXAMPLES or any(len(each) > MAX_TEXT for each in tool.examples):
        yield "/examples", f"A tool can have {MAX_EXAMPLES:,} examples, of {MAX_TEXT:,} characters each."
    if (tool.risk == Risk.RULES) != bool(tool.ruleset):
        yield "/ruleset", "A tool has either a fixed risk, or a rule set that decides. Give one of the two."
    elif tool.ruleset and not RuleSet.objects.filter(slug=tool.ruleset).exists():
        yield "/ruleset", f"There is no rule set `{tool.ruleset}`."
    try:
        schemas.prepare(tool.parameters)
    except schemas.BadSchema as bad:
        yield f"/parameters{bad.pointer}", bad.detail


def _check(tools: Sequence[Tool]) -> None:
    """This may take a while, so it comes before the transaction."""
    _check_count(tools)
    counts = Counter(tool.name for tool in tools)
    errors = []
    for index, tool in enumerate(tools):
        twice = [("/name", "Two tools have this name.")] if counts[tool.name] > 1 else []
        for at, detail in [*twice, *faults(tool)]:
            errors.append({"pointer": f"/tools/{index}{at}", "detail": f"{tool.name[:64]}, at {at[1:]}: {detail}"})
    if errors:
        raise Invalid("bad_tools", " ".join(each["detail"] for each in errors[:10]), errors=errors)


def _check_count(tools: Sequence[Tool]) -> None:
    if len(tools) > MAX_TOOLS:
        raise Invalid.at("/tools", "too_many_tools", f"A toolset can have {MAX_TOOLS:,} tools.")


def put(slug: str, tools: Sequence[Tool], *, actor: Account, must_be_new: bool = False) -> tuple[Toolset, bool]:
    """Make these the toolset's tools, and say whether the toolset is new."""
    actor.require(Role.PUBLISHER)
    try:
        Toolset._meta.get_field("slug").clean(slug, None)
    except ValidationError as error:
        raise Invalid.at("", "bad_slug", f"That cannot be a toolset's name. {error.messages[0]}") from None
    if slug == BUILT_IN:
        raise Invalid.at("", "bad_slug", f"`{slug}` is the name of the built-in toolset. Choose another.")
    _check(tools)
    with transaction.atomic():
        toolset, new = Toolset.objects.get_or_create(slug=slug, defaults={"edited_by": actor})
        if must_be_new and not new:
            raise Conflict("slug_taken", f"There is already a toolset `{slug}`.")
        return _replace(_locked(toolset), tools, actor, new=new), new


def save_tool(toolset: Toolset, tool: Tool, *, actor: Account, replaces: str = "", revision: int | None = None) -> None:
    """Add a tool, or put it in the place of the one that it `replaces`. `revision` is the one that the editor saw."""
    actor.require(Role.PUBLISHER)
    _check([tool])
    with transaction.atomic():
        toolset = _locked(toolset)
        tools = {each.name: each for each in toolset.tools.all()}
        if tool.name == ASK_HUMAN or (tool.name != replaces and tool.name in tools):
            raise Conflict("name_taken", f"There is already a tool `{tool.name}`.")
        if replaces and revision not in (None, toolset.revision):
            raise Stale("stale", "Somebody changed the toolset while you were editing. Save again to overrule them.")
        _replace(toolset, list((tools | {replaces: tool}).values()), actor)


@transaction.atomic
def remove_tool(toolset: Toolset, name: str, *, actor: Account) -> None:
    actor.require(Role.PUBLISHER)
    toolset = _locked(toolset)
    _replace(toolset, list(toolset.tools.exclude(name=name)), actor)


def merge(toolset: Toolset, imported: Sequence[Tool], *, actor: Account) -> None:
    """Add imported tools as high risk. A known one keeps its examples, and its risk unless the file changes it."""
    actor.require(Role.PUBLISHER)
    _check(imported)
    with transaction.atomic():
        toolset = _locked(toolset)
        tools = {each.name: each for each in toolset.tools.all()}
        for tool in imported:
            old = tools.get(tool.name)
            if old is None or _meaning(old) != _meaning(tool):
                examples = old.examples if old else tool.examples
                tools[tool.name] = Tool(
                    name=tool.name, description=tool.description, parameters=tool.parameters, examples=examples
                )
        _replace(toolset, list(tools.values()), actor)


def _meaning(tool: Tool) -> bytes:
    return jsontext.canonical([tool.description, tool.parameters])


def _locked(toolset: Toolset) -> Toolset:
    return Toolset.objects.select_for_update(no_key=True).get(pk=toolset.pk)


def _replace(toolset: Toolset, tools: Sequence[Tool], actor: Account, *, new: bool = False) -> Toolset:
    _check_count(tools)
    rows = {row.name: row for row in toolset.tools.all()}
    old = {name: row.definition for name, row in rows.items()}
    now = {tool.name: tool.definition for tool in tools if tool.name != ASK_HUMAN}
    # As text, because Python takes `true` for 1.
    changed = {name for name in old | now if jsontext.write(old.get(name)) != jsontext.write(now.get(name))}
    if not new and not changed and list(old) == list(now):
        return toolset

    # A tool keeps its row while it keeps its name, so that other rows can point at it.
    toolset.tools.exclude(name__in=now).delete()
    written = [
        Tool(toolset=toolset, position=position, **definition)
        for position, (name, definition) in enumerate(now.items())
        if name in changed or rows[name].position != position
    ]
    fields = ["position", *Tool.FIELDS[1:]]
    Tool.objects.bulk_create(written, update_conflicts=True, unique_fields=["toolset", "name"], update_fields=fields)
    toolset.revision += not new
    toolset.edited_at, toolset.edited_by = timezone.now(), actor
    toolset.save()
    before, after = ({name: each for name, each in side.items() if name in changed} for side in (old, now))
    log(
        "toolset.created" if new else "toolset.changed",
        toolset.subject,
        f"{'Created' if new else 'Changed'} the toolset {toolset}",
        actor=actor,
        before=None if new else {"revision": toolset.revision - 1, "tools": before},
        after={"revision": toolset.revision, "tools": after},
    )
    return toolset
