"""Reading a caller's problem, and checking a caller's plan. Free of Django, so that a child process can do it."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from itertools import islice
from typing import Any

import dmn
from access.api.requests import MAX_NAME, parse_json
from access.refusals import Invalid, NotFound
from dmn import jsontext
from optimizer import offloading
from optimizer.kinds import KINDS
from optimizer.kinds.common.kind import CheckResult, Kind, Pair
from optimizer.kinds.common.validation import Fault, InvalidInput
from optimizer.kinds.common.wording import counted
from optimizer.rule_constraints import PairEvaluator

MAX_BODY = 64 * 1024 * 1024
MAX_RULED_PAIRS = 250_000
# Reading this much takes about as long as a busy server makes a call wait anyway.
LIGHT_BYTES = 256 * 1024

type Findings = tuple[CheckResult, list[dmn.FiredHold]]

REFERENCE = "request_reference"
_OPTIONS: dict[str, tuple[Callable[[Any], bool], str]] = {
    "ruleset": (lambda value: type(value) is str, "Send the slug of a published rule set."),
    "hold": (lambda value: type(value) is bool, "Send true or false."),
    "wait": (lambda value: type(value) in (int, Decimal) and value >= 0, "Send a number of seconds, from 0."),
    REFERENCE: (
        lambda value: type(value) is str and len(value) <= MAX_NAME and value.isprintable(),
        f"Send text of at most {MAX_NAME} printable characters.",
    ),
}


@dataclass(frozen=True, kw_only=True)
class JobRequest:
    kind: str
    # The problem as JSON, and for a check the plan too.
    problem: str
    plan: str
    size: str
    maximizes: bool
    time_limit: float
    # Of all that bears on the answer.
    digest: str
    ruleset: str
    hold: bool
    reference: str
    wait: float | None
    # With a rule set: how many pairs it is asked about, and the first of them.
    pairs: int
    sample: Pair | None


def read(kind: str, body: bytes, *, with_plan: bool = False) -> Future[JobRequest]:
    """Wait for it with `.result()`, or with `asyncio.wrap_future`. It raises a Refusal that holds every fault."""
    if kind not in KINDS:
        raise NotFound("no_kind", f"There is no such kind of problem. The kinds are {', '.join(KINDS)}.")
    return offloading.submit(_read, kind, body, with_plan, heavy=len(body) > LIGHT_BYTES)


def check_plan(request: JobRequest, rules: dmn.Model | str | None, now: datetime) -> Findings:
    """`rules` may be a version's content, since a model cannot be handed to another process."""
    kind, holds = KINDS[request.kind], []
    problem = kind.restore(request.problem)
    if rules is not None:
        evaluator = PairEvaluator(kind, dmn.Model(dmn.decode(rules)) if isinstance(rules, str) else rules, now)
        problem, holds = evaluator.apply(problem), list(evaluator.holds.values())
    return kind.check(problem, kind.restore_plan(request.plan)), holds


def _read(name: str, body: bytes, with_plan: bool) -> JobRequest:
    kind, data = KINDS[name], parse_json(body)
    if not isinstance(data, dict):
        raise Invalid.at("", "bad_problem", "Send the problem as one JSON object.")
    keys = ["ruleset", REFERENCE] if with_plan else list(_OPTIONS)
    options = {key: value for key in keys if (value := data.pop(key, None)) is not None}
    faults = [Fault(f"/{key}", _OPTIONS[key][1]) for key, value in options.items() if not _OPTIONS[key][0](value)]
    plan = _plan(kind, data.pop("plan", None), faults) if with_plan else None
    ruleset, hold = options.get("ruleset", ""), options.get("hold", False)
    try:
        problem = kind.read(data, ruled=bool(ruleset))
    except InvalidInput as invalid:
        raise InvalidInput(faults + invalid.faults) from None
    pairs = sum(1 for _ in islice(kind.pairs(problem), MAX_RULED_PAIRS + 1)) if ruleset else 0
    if pairs > MAX_RULED_PAIRS:
        detail = f"A rule set judges at most {MAX_RULED_PAIRS:,} pairs of a {kind.who} and a {kind.what}."
        faults.append(Fault("/ruleset", detail))
    if faults:
        raise InvalidInput(faults)
    return JobRequest(
        kind=name,
        problem=jsontext.write(problem).decode(),
        plan=jsontext.write(plan).decode() if with_plan else "",
        size=_size(kind, problem),
        maximizes=kind.maximizes(problem),
        time_limit=float(problem.time_limit),
        digest=jsontext.digest([name, problem, plan, ruleset, hold]),
        ruleset=ruleset,
        hold=hold,
        reference=options.get(REFERENCE, ""),
        wait=float(min(options["wait"], 3600)) if "wait" in options else None,
        pairs=pairs,
        sample=next(kind.pairs(problem)) if pairs else None,
    )


def _plan(kind: Kind[Any, Any], data: object, faults: list[Fault]) -> Any:
    if data is None:
        faults.append(Fault("/plan", "`plan` is required: send it beside the problem's fields."))
        return None
    try:
        return kind.read_plan(data)
    except InvalidInput as invalid:
        faults += [Fault(f"/plan{fault.pointer}", fault.detail) for fault in invalid.faults]
        return None


def _size(kind: Kind[Any, Any], problem: object) -> str:
    """The lengths of the first lists that the kind requires."""
    values = {name: getattr(problem, name) for name in kind.problem_schema()["required"][:3]}
    return ", ".join(_counted(value, name) for name, value in values.items() if isinstance(value, list))


def _counted(entries: list[Any], plural: str) -> str:
    """An entry such as a vehicle may stand for several."""
    count = sum(1 if isinstance(entry, str | list) else getattr(entry, "count", 1) for entry in entries)
    return counted(count, "person" if plural == "people" else plural.removesuffix("s"), plural)
