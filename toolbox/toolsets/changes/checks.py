"""What is wrong with tools: by themselves, and beside the rule sets that decide them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

import dmn
from access.refusals import Invalid
from decisions.compiled import version_model
from decisions.models import RuleSet
from dmn import jsontext
from toolbox.guard import fact_mapping, json_schema
from toolbox.models import MAX_NAME, Protection, Risk, Tool

MAX_TOOLS = 2000
MAX_EXAMPLES = 1000
MAX_ABSENT_FACTS = 1000
MAX_TEXT = 20_000
MAX_BYTES = 16 * 1024 * 1024
# Room for what `GET` adds to the tools, so that its reply can always be sent back.
_ENVELOPE = 1024
_ERRORS_IN_DETAIL = 10

# A pointer into a tool, and what is wrong there.
type Fault = tuple[str, str]
type Errors = list[dict[str, str]]


def check_size(tools: Sequence[Tool]) -> None:
    if len(tools) > MAX_TOOLS:
        raise Invalid.at("/tools", "too_many_tools", f"A toolset can have {MAX_TOOLS:,} tools.")
    if len(jsontext.write([tool.definition for tool in tools])) > MAX_BYTES - _ENVELOPE:
        raise Invalid.at("/tools", "too_large", f"A toolset can have {MAX_BYTES // 2**20} MiB.")


def faults(tool: Tool) -> Iterator[Fault]:
    """What is wrong with a tool by itself. This may take a while."""
    yield from _plain_faults(tool)
    yield from _schema_faults(tool)


def errors(tools: Sequence[Tool], stored: Mapping[str, Tool]) -> Errors:
    """All that is wrong with these tools. Where one is over a limit, the slow checks of schemas are left out."""
    check_size(tools)
    counts = Counter(tool.name for tool in tools)
    rewired = [tool.is_rewired(stored.get(tool.name)) for tool in tools]
    excess = [_excess(tool) if changed else [] for tool, changed in zip(tools, rewired, strict=True)]
    within_limits, found = not any(excess), []
    for index, tool in enumerate(tools):
        own = [("/name", "Two tools have this name.")] if counts[tool.name] > 1 else []
        own += [*_plain_faults(tool), *excess[index]]
        if within_limits and rewired[index]:
            own += _schema_faults(tool) or unfed(tool)
        found += with_pointers(index, tool, own)
    return found


def with_pointers(index: int, tool: Tool, some: Iterable[Fault]) -> Errors:
    name = tool.name[:MAX_NAME]
    return [{"pointer": f"/tools/{index}{at}", "detail": f"{name}, at {at[1:]}: {detail}"} for at, detail in some]


def raise_errors(found: Errors) -> None:
    if found:
        raise Invalid("bad_tools", " ".join(each["detail"] for each in found[:_ERRORS_IN_DETAIL]), errors=found)


def unfed(tool: Tool) -> list[Fault]:
    """A rule set with no live version is checked when it is published."""
    ruleset = RuleSet.objects.filter(slug=tool.ruleset).first() if tool.risk == Risk.RULES else None
    if ruleset is None or ruleset.live is None:
        return []
    return [
        ("/parameters", f"{each.message_for(tool.name)} The rule set `{ruleset.slug}` would go without it. {each.hint}")
        for each in fact_mapping.unmapped_facts(tool, version_model(ruleset.live))
    ]


def unfed_by_tools(ruleset: RuleSet, model: dmn.Model) -> list[dmn.Problem]:
    """What keeps this content from being published: the facts that a tool which it decides does not feed."""
    ids = {fact.name: fact.id for fact in model.signature().facts}
    return [
        dmn.Problem(
            code="unfed_fact",
            message=each.message_for(tool.name),
            hint=each.hint,
            place=dmn.Place(fact=ids[each.name], field="name"),
            where=f"Toolset {tool.toolset}",
        )
        for tool in Tool.objects.filter(ruleset=ruleset.slug).select_related("toolset").defer("examples", "imported")
        for each in fact_mapping.unmapped_facts(tool, model)
    ]


def dependents_of(ruleset: RuleSet) -> Iterator[str]:
    """Why the rule set cannot be deleted."""
    for toolset, name in Tool.objects.filter(ruleset=ruleset.slug).values_list("toolset__slug", "name")[:5]:
        yield f"It decides the tool `{name}` of the toolset `{toolset}`. Change that tool first."
    for toolset, name in Protection.objects.filter(ruleset=ruleset).values_list("toolset", "name")[:5]:
        yield f"It protects the name `{name}` in the toolset `{toolset}`."


def _plain_faults(tool: Tool) -> Iterator[Fault]:
    if not re.fullmatch(rf"[A-Za-z0-9_-]{{1,{MAX_NAME}}}", tool.name):
        yield "/name", f"A name has 1 to {MAX_NAME} letters, digits, underscores and hyphens."
    if len(tool.description) > MAX_TEXT:
        yield "/description", f"A description can have {MAX_TEXT:,} characters."
    if len(tool.examples) > MAX_EXAMPLES or any(len(each) > MAX_TEXT for each in tool.examples):
        yield "/examples", f"A tool can have {MAX_EXAMPLES:,} examples, of {MAX_TEXT:,} characters each."
    if len(tool.absent_facts) > MAX_ABSENT_FACTS:
        yield "/absent_facts", f"A tool can go without {MAX_ABSENT_FACTS:,} facts."
    if (tool.risk == Risk.RULES) != bool(tool.ruleset):
        yield "/ruleset", "A tool has either a fixed risk, or a rule set that decides. Give one of the two."
    elif tool.ruleset and not RuleSet.objects.filter(slug=tool.ruleset).exists():
        yield "/ruleset", f"There is no rule set `{tool.ruleset[:100]}`."


def _excess(tool: Tool) -> list[Fault]:
    try:
        json_schema.shape(tool.parameters)
    except json_schema.BadSchema as bad:
        if isinstance(bad, json_schema.OverLimit):
            return [(f"/parameters{bad.pointer}", bad.detail)]
    return []


def _schema_faults(tool: Tool) -> list[Fault]:
    try:
        json_schema.prepare(tool.parameters)
    except json_schema.BadSchema as bad:
        return [(f"/parameters{at}", detail) for at, detail in bad.faults]
    return []
