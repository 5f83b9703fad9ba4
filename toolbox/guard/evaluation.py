"""What a toolset says to a proposed call."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

from access.models import Account
from access.refusals import Refusal
from approvals.kinds import Content, HoldReason
from decisions.actions import deciding
from decisions.compiled import reference_key, version_model
from decisions.models import RuleSet
from dmn.engine.measuring import CallMeasures, Measures
from toolbox.guard import arguments, feeding, members, mentions, proposals
from toolbox.guard.proposals import Denial, quoted
from toolbox.models import ASK_HUMAN, Protection, Risk, Tool, Toolset, Verdict

CALL = "tool_call"
QUESTION = "question"
MAX_MESSAGE = 100_000
_LISTED_TOOLS = 30


@dataclass
class GuardResult:
    """Denied, until something says otherwise. Nobody may be told before it is recorded."""

    toolset: Toolset | None
    message: str
    status: Verdict.Status = Verdict.Status.DENIED
    tool: Tool | None = None
    # `tool` and `args`, if they could be read.
    call: dict[str, Any] | None = None
    reasons: list[str] = field(default_factory=list)
    hold_reasons: list[HoldReason] = field(default_factory=list)
    # The slug of the tool's rule set, if it has one.
    ruleset: str = ""
    # What that said, if it could be asked.
    evaluation: deciding.Evaluation | None = None
    # The arguments that it takes as sensitive facts.
    sensitive: list[str] = field(default_factory=list)

    @property
    def slug(self) -> str | None:
        return self.toolset.slug if self.toolset else None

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
        if self.call is None or self.kind == QUESTION or self.status != Verdict.Status.HELD:
            return []
        denied = ["The rules say to deny this call."] if self.rules_deny else []
        return denied + mentions.warnings(self.call["args"], self.message)

    @property
    def content(self) -> Content:
        """What an approver would be asked to approve."""
        record = self.evaluation.record if self.evaluation else None
        details = {
            "toolset": self.slug,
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
        if self.kind == QUESTION:
            return Content(
                details=details | {"call": self.call},
                payload={},
                hold_reasons=self.hold_reasons,
                similarity_key=similarity_key,
            )
        return Content(
            details=details, payload={"call": self.call}, hold_reasons=self.hold_reasons, similarity_key=similarity_key
        )

    def hold(self, *hold_reasons: HoldReason) -> None:
        self.status = Verdict.Status.HELD
        self.hold_reasons += hold_reasons


def evaluate(
    toolset: Toolset | None,
    proposed: object,
    message: str = "",
    *,
    actor: Account,
    defaults: Mapping[str, Any] | None = None,
) -> GuardResult:
    ruling = GuardResult(toolset, message)
    try:
        name, args = proposals.read(proposed)
        ruling.call = {"tool": name, "args": args}
        tool = ruling.tool = _tool(toolset, name)
        if defaults:
            # No model can set what the tool does not list, so such a default is a constant of the caller's function.
            listed = members.arguments(tool.parameters)
            args = {name: defaults[name] for name in listed if name in defaults} | args
        args = ruling.call["args"] = arguments.read(tool.parameters, args)
    except Denial as denial:
        ruling.reasons = [str(denial)]
        return ruling
    if tool.name == ASK_HUMAN:
        ruling.hold(HoldReason("The agent asks for a person's answer."))
    elif tool.risk == Risk.LOW:
        ruling.status = Verdict.Status.ALLOWED
    elif tool.risk == Risk.RULES:
        _ask_rules(ruling, tool, tool.ruleset, args, actor)
    else:
        # One publisher may make a protected tool high risk, so that must lift none of its rules' denials and holds.
        if slug := toolset and Protection.rulesets(toolset, name=tool.name).get(tool.name):
            _ask_rules(ruling, tool, slug, args, actor)
        if not slug or ruling.status == Verdict.Status.ALLOWED:
            ruling.hold(HoldReason(f"{tool.name} is a high-risk tool."))
    return ruling


def _tool(toolset: Toolset | None, name: str) -> Tool:
    if name == ASK_HUMAN:
        return Tool.ask_human()
    tools = Tool.objects.filter(toolset=toolset)
    if tool := tools.filter(name=name).first():
        return tool
    names = [*tools.values_list("name", flat=True), ASK_HUMAN]
    if len(names) <= _LISTED_TOOLS:
        raise Denial(f"There is no tool {quoted(name)}. The tools are: {', '.join(names)}.")
    nearest = get_close_matches(name[:100], names, 5, 0)
    raise Denial(f"There is no tool {quoted(name)}. The nearest names are: {', '.join(nearest)}.")


def _ask_rules(ruling: GuardResult, tool: Tool, slug: str, args: dict[str, Any], actor: Account) -> None:
    """Only a plain `allow` or `deny`, which no hold of the rule set touches, goes without a person."""
    unanswered = HoldReason(f"The rule set {slug} gave no clear answer, so the call is held to be safe.")
    ruling.ruleset, gaps = slug, []
    try:
        rules = deciding.live(slug)
        ruling.sensitive = feeding.alike(args, rules.ruleset.sensitive)
        unfed = feeding.unfed(tool, rules.model)
        gaps = [each.worded(tool.name) for each in unfed] or feeding.strays(args, rules.model)
        evaluation = ruling.evaluation = deciding.evaluate(
            rules, feeding.facts_of(tool, args, rules.model), actor=actor
        )
    except Refusal as refusal:
        if refusal.code == "retired" and _was_denied(tool, slug, args, actor):
            ruling.reasons = [f"The rule set {slug} is retired, and its last version denies this call."]
            return None
        ruling.reasons = [*gaps, refusal.detail]
        return ruling.hold(*_every_hold(slug) or [unanswered])

    record = evaluation.record
    ruling.reasons = [rule["reason"] for rule in record.rules if rule["reason"]]
    if gaps or record.errors:
        ruling.reasons = gaps or [f"The rules failed. {record.errors[0]['detail']}"]
        ruling.hold(*_every_hold(slug) or [unanswered])
    elif record.status == deciding.NO_MATCH:
        ruling.reasons = ["No rule matches these arguments."]
        ruling.hold(*evaluation.hold_reasons or [unanswered])
    elif record.result not in ("allow", "deny", "hold"):
        ruling.reasons.append(f"The rules answered {quoted(record.result)}, which is not allow, deny or hold.")
        ruling.hold(*evaluation.hold_reasons or [unanswered])
    elif evaluation.hold_reasons or record.result == "hold":
        ruling.hold(*evaluation.hold_reasons or [HoldReason(f"The rule set {slug} asks for a person.")])
    elif record.result == "allow":
        ruling.status = Verdict.Status.ALLOWED
    else:
        ruling.reasons.insert(0, "The rules deny this call.")
    return None


def _was_denied(tool: Tool, slug: str, args: dict[str, Any], actor: Account) -> bool:
    """One publisher may retire a rule set that requires two people, so that must lift none of its denials."""
    ruleset = RuleSet.objects.get(slug=slug)
    if not ruleset.two_people or not (version := ruleset.latest):
        return False
    model = version_model(version)
    try:
        rules = deciding.Live(ruleset, version.number, model, reference_key(model))
        evaluation = deciding.evaluate(rules, feeding.facts_of(tool, args, model), actor=actor)
    except Refusal:
        return False
    return evaluation.record.result == "deny" and not evaluation.hold_reasons


def _every_hold(slug: str) -> list[HoldReason]:
    """For a call that the rules could not judge, so that it cannot get by with fewer approvers."""
    version = RuleSet.objects.get(slug=slug).latest
    return [deciding.reason_of(hold) for hold in version_model(version).undecided_holds()] if version else []
