"""Which changes take a second publisher: those that loosen a tool whose rule set requires two people."""

from collections.abc import Iterable, Iterator, Mapping

from decisions.compiled import version_model
from decisions.models import RuleSet
from toolbox.guard import fact_mapping, members
from toolbox.models import Protection, Risk, Tool
from toolbox.toolsets.changes import subschema
from toolbox.toolsets.changes.edits import Edit

type Protections = Mapping[str, Protection]


def protections(slug: str, tools: Iterable[Tool]) -> dict[str, Protection]:
    """By name: for these tools of a toolset, and for those that it had. Not every stored one is still in force."""
    strict = RuleSet.objects.filter(two_people=True).in_bulk(field_name="slug")
    stored = Protection.objects.filter(toolset=slug).select_related("ruleset").defer("ruleset__draft")
    own = [Protection.of(slug, tool, strict[tool.ruleset]) for tool in tools if tool.ruleset in strict]
    return {each.name: each for each in (*stored, *own)}


def loosenings(edit: Edit, known: Protections) -> list[str]:
    """How the edit loosens protected tools. With none, one publisher may make it."""
    binding = [each for each in known.values() if each.ruleset.two_people]
    found = []
    for tool in (edit.after[name] for name in edit.touched if name in edit.after):
        for old in binding:
            if old.name == tool.name:
                ways = list(_loosenings_of(tool, old))
            else:
                replaces = tool.name not in edit.before and old.name in edit.before and old.name not in edit.after
                ways = [f"may take the place of `{old.name}`"] if replaces or is_successor(tool, old, edit) else []
            because = f"the rule set `{old.ruleset.slug}` requires two people"
            found += [f"`{tool.name}` {way}, and {because}." for way in ways]
    return found


def clashes(own: Protections, there: Protections) -> list[str]:
    """For a toolset that takes an earlier one's name: the tools that the two protect by different rule sets."""
    pairs = [(name, each.ruleset, there[name].ruleset) for name, each in own.items() if name in there]
    return [
        f"`{name}` goes to the rule set `{new.slug}`, and the rule set `{old.slug}` requires two people."
        for name, new, old in pairs
        if new != old and new.two_people and old.two_people
    ]


def is_successor(tool: Tool, old: Protection, edit: Edit) -> bool:
    """Whether a new tool is a protected one under another name."""
    if tool.name in edit.before:
        return False
    if edit.renamed.get(tool.name) == old.name or fact_mapping.folded(tool.name) == fact_mapping.folded(old.name):
        return True
    if old.name in edit.after:
        return False
    arguments = set(members.arguments(old.parameters))
    return bool(arguments) and arguments == set(members.arguments(tool.parameters))


def _loosenings_of(tool: Tool, old: Protection) -> Iterator[str]:
    if tool.risk == Risk.LOW:
        yield "becomes low risk"
    elif tool.risk == Risk.RULES and tool.ruleset != old.ruleset.slug:
        yield f"goes to the rule set `{tool.ruleset}`"
    elif tool.risk == Risk.RULES and old.risk == Risk.HIGH:
        yield "stops being high risk"
    if not subschema.is_subschema(tool.parameters, old.parameters):
        yield "may take arguments that it denied"
    elif version := old.ruleset.latest:
        # Rules that lack a fact deny nothing: they hold every call.
        model, earlier = version_model(version), tool.copy_with(parameters=old.parameters)
        if len(fact_mapping.unmapped_facts(tool, model)) > len(fact_mapping.unmapped_facts(earlier, model)):
            yield "stops feeding a fact"
    if added := [name for name in tool.absent_facts if name not in old.absent_facts]:
        yield f"goes without `{'`, `'.join(added)}`"
