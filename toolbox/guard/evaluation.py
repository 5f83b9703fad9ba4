"""What a toolset says to a proposed call."""

from collections.abc import Mapping
from difflib import get_close_matches
from itertools import islice
from typing import Any

from msgspec import Struct

from access.authorization import ResourceName
from access.db.batch_cache import once_per_batch
from access.db.prepared import PreparedQuery
from access.models import Account
from access.refusals import Refusal
from approvals.kinds import Content, HoldReason
from decisions.actions import deciding
from decisions.compiled import version_model
from decisions.models import RuleSet
from dmn import count_steps
from dmn.measures import CallMeasures, Measures
from toolbox.guard import approver_warnings, arguments, call_parser, fact_mapping, json_schema, members
from toolbox.guard.call_parser import Denial, quoted
from toolbox.models import ASK_HUMAN, Protection, Risk, Tool, Toolset, Verdict

CALL = "tool_call"
QUESTION = "question"
MAX_MESSAGE = 100_000
_LISTED_TOOLS = 30
_NAME_STEPS = 50
# As plain text: looking up a member of a choices class is slow.
ALLOWED, DENIED, HELD = (Verdict.Status(name).value for name in ("allowed", "denied", "held"))

_toolset = PreparedQuery(lambda slug: Toolset.objects.current().filter(slug=slug))
_stored_tool = PreparedQuery(lambda id, name: Tool.objects.filter(toolset=id).filter(name=name))
_mapping = once_per_batch(fact_mapping.mapping)


class GuardResult(Struct):
    """Denied, until something says otherwise. Nobody may be told before it is recorded."""

    toolset: Toolset | None
    caller: Account
    # The call as it came.
    proposed: object
    message: str
    status: str = DENIED
    tool: Tool | None = None
    # `tool` and `args`, if they could be read.
    call: dict[str, Any] | None = None
    reasons: list[str] = []
    hold_reasons: list[HoldReason] = []
    # The slug of the tool's rule set, if it has one.
    ruleset: str = ""
    # What that said, if it could be asked.
    evaluation: deciding.Evaluation | None = None
    # The arguments that it takes as sensitive facts.
    sensitive: list[str] = []

    @property
    def kind(self) -> str:
        return QUESTION if self.tool and self.tool.name == ASK_HUMAN else CALL

    @property
    def reason(self) -> str:
        return " ".join(self.reasons)

    @property
    def rules_deny(self) -> bool:
        return self.evaluation is not None and self.evaluation.record.result == "deny"

    @property
    def question(self) -> object:
        # Other words must not get a rejected call asked again. But one user's answer must not go to another.
        return [self.toolset and self.toolset.key, self.call, self.message if self.kind == QUESTION else None]

    @property
    def warnings(self) -> list[str]:
        if self.call is None or self.kind == QUESTION or self.status != HELD:
            return []
        denied = ["The rules say to deny this call."] if self.rules_deny else []
        return denied + approver_warnings.warnings(self.call["args"], self.message)

    @property
    def content(self) -> Content:
        """What an approver would be asked to approve."""
        record = self.evaluation.record if self.evaluation else None
        details: dict[str, Any] = {
            "toolset": self.toolset and self.toolset.slug,
            "revision": self.toolset and self.toolset.revision,
            "description": self.tool and self.tool.description,
            "ruleset": self.ruleset,
            "version": record and record.version,
            "message": self.message,
            "reasons": self.reasons,
            "warnings": self.warnings,
            "sensitive": self.sensitive,
        }
        if self.evaluation:
            args = self.evaluation.model.signature().measures.facts
            details |= CallMeasures(args, Measures.of_fields({"args": args})).stored()
        rules = record and [rule["id"] for rule in record.rules]
        similarity_key = [self.toolset and self.toolset.key, self.tool and self.tool.name, rules]
        call = {"call": self.call}
        details, payload = (details | call, {}) if self.kind == QUESTION else (details, call)
        return Content(details=details, payload=payload, hold_reasons=self.hold_reasons, similarity_key=similarity_key)

    def hold(self, *hold_reasons: HoldReason) -> None:
        self.status = HELD
        self.hold_reasons += hold_reasons


@once_per_batch
def find_toolset(slug: str) -> Toolset:
    """Read for every batch of calls, so that a change counts at once in every process."""
    if toolset := _toolset(slug):
        return toolset
    raise ResourceName("toolset", slug).not_found()


def evaluate(
    toolset: Toolset | None,
    proposed: object,
    message: str = "",
    *,
    actor: Account,
    defaults: Mapping[str, Any] | None = None,
) -> GuardResult:
    """Allow, deny or hold what a model proposed, as JSON or as its raw text."""
    result = GuardResult(toolset, actor, proposed, message)
    try:
        name, args = call_parser.read(proposed)
        result.call = {"tool": name, "args": args}
        tool = result.tool = _tool(toolset.pk if toolset else None, name)
        if defaults:
            # No model can set what the tool does not list, so such a default is a constant of the caller's function.
            root = json_schema.prepare(tool.parameters)
            listed = members.listed(root, [root])
            args = {name: defaults[name] for name in listed if name in defaults} | args
        args = result.call["args"] = arguments.read(tool.parameters, args)
    except Denial as denial:
        result.reasons = [str(denial)]
        return result
    if tool.name == ASK_HUMAN:
        result.hold(HoldReason("The agent asks for a person's answer."))
    elif tool.risk == Risk.LOW:
        result.status = ALLOWED
    elif tool.risk == Risk.RULES:
        _ask_rules(result, tool, tool.ruleset, args)
    else:
        # One publisher may make a protected tool high risk, so that must lift none of its rules' denials and holds.
        if slug := toolset and Protection.rulesets(toolset, name=tool.name).get(tool.name):
            _ask_rules(result, tool, slug, args)
        if not slug or result.status == ALLOWED:
            result.hold(HoldReason(f"{tool.name} is a high-risk tool."))
    return result


@once_per_batch
def _tool(toolset_id: int | None, name: str) -> Tool:
    if name == ASK_HUMAN:
        return Tool.ask_human()
    if toolset_id and (tool := _stored_tool(toolset_id, name)):
        return tool
    names = [*Tool.objects.filter(toolset=toolset_id).values_list("name", flat=True), ASK_HUMAN]
    if len(names) <= _LISTED_TOOLS:
        raise Denial(f"There is no tool {quoted(name)}. The tools are: {', '.join(names)}.")
    count_steps(_NAME_STEPS * len(names))
    nearest = get_close_matches(name[:100], names, 5, 0)
    raise Denial(f"There is no tool {quoted(name)}. The nearest names are: {', '.join(nearest)}.")


def _ask_rules(result: GuardResult, tool: Tool, slug: str, args: dict[str, Any]) -> None:
    """Only a plain `allow` or `deny`, which no hold of the rule set touches, goes without a person."""
    result.ruleset, faults = slug, []
    try:
        rules = deciding.live(slug)
        result.sensitive = fact_mapping.alike(args, rules.ruleset.sensitive)
        mapping, unmapped = _mapping(tool, rules.model)
        faults = [each.message_for(tool.name) for each in unmapped]
        faults = faults or list(islice(mapping.near_misses(args), fact_mapping.MAX_NAMED))
        evaluation = result.evaluation = deciding.evaluate(rules, mapping.facts(args), actor=result.caller)
    except Refusal as refusal:
        if refusal.code == "retired" and _was_denied(tool, slug, args, result.caller):
            result.reasons = [f"The rule set {slug} is retired, and its last version denies this call."]
        else:
            result.reasons = [*faults, refusal.detail]
            result.hold(*_every_hold(slug) or [_unanswered(slug)])
        return

    record = evaluation.record
    result.reasons = [rule["reason"] for rule in record.rules if rule["reason"]]
    if faults or record.errors:
        result.reasons = faults or [f"The rules failed. {record.errors[0]['detail']}"]
        result.hold(*_every_hold(slug) or [_unanswered(slug)])
    elif record.status == deciding.NO_MATCH:
        result.reasons = ["No rule matches these arguments."]
        result.hold(*evaluation.hold_reasons or [_unanswered(slug)])
    elif record.result not in ("allow", "deny", "hold"):
        result.reasons.append(f"The rules answered {quoted(record.result)}, which is not allow, deny or hold.")
        result.hold(*evaluation.hold_reasons or [_unanswered(slug)])
    elif evaluation.hold_reasons or record.result == "hold":
        result.hold(*evaluation.hold_reasons or [HoldReason(f"The rule set {slug} asks for a person.")])
    elif record.result == "allow":
        result.status = ALLOWED
    else:
        result.reasons.insert(0, "The rules deny this call.")


def _unanswered(slug: str) -> HoldReason:
    return HoldReason(f"The rule set {slug} gave no clear answer, so the call is held to be safe.")


def _was_denied(tool: Tool, slug: str, args: dict[str, Any], actor: Account) -> bool:
    """One publisher may retire a rule set that requires two people, so that must lift none of its denials."""
    ruleset = RuleSet.objects.get(slug=slug)
    if not ruleset.two_people or not (version := ruleset.latest):
        return False
    rules = deciding.LiveVersion.of(ruleset, version)
    try:
        evaluation = deciding.evaluate(rules, fact_mapping.mapping(tool, rules.model)[0].facts(args), actor=actor)
    except Refusal:
        return False
    return evaluation.record.result == "deny" and not evaluation.hold_reasons


def _every_hold(slug: str) -> list[HoldReason]:
    """For a call that the rules could not decide, so that it cannot get by with fewer approvers."""
    version = RuleSet.objects.get(slug=slug).latest
    return [deciding.to_hold_reason(hold) for hold in version_model(version).undecided_holds()] if version else []
