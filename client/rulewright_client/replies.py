"""What the server answers. A number with a fraction is a Decimal, and `raw` is the whole reply."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NoReturn

Json = dict[str, Any]


@dataclass(frozen=True)
class _Outcome:
    raw: Json = field(repr=False, compare=False, kw_only=True)

    def __bool__(self) -> NoReturn:
        # `if client.decide(...)` would otherwise take a refusal or a hold for a yes.
        raise TypeError(f"A {type(self).__name__} is neither true nor false. Test its type, then read its fields.")


@dataclass(frozen=True)
class Rule:
    """If its table ran for each item of a `list`, `items` are the positions, from 1, that it fired for."""

    id: str
    reason: str
    list: str = ""
    items: tuple[int, ...] = ()


@dataclass(frozen=True)
class Decision(_Outcome):
    """The rules' answer. `id` names its record, and `matched` is false if no rule applies."""

    id: str
    result: Any
    matched: bool
    rules: list[Rule]
    ruleset: str
    version: int

    @staticmethod
    def of(body: Json) -> "Decision":
        rules = [Rule(one["id"], one["reason"], one.get("list", ""), (*one.get("items", ()),)) for one in body["rules"]]
        matched = body["status"] == "decided"
        return Decision(body["id"], body["result"], matched, rules, body["ruleset"], body["version"], raw=body)


@dataclass(frozen=True)
class Approval(_Outcome):
    """`status` is pending, approved, rejected, expired, cancelled or redeemed. A person decides at `url`."""

    id: str
    status: str
    url: str
    expires_at: datetime

    @staticmethod
    def of(body: Json) -> "Approval":
        expires_at = datetime.fromisoformat(body["expires_at"].replace("Z", "+00:00"))  # Python 3.10 reads no Z.
        return Approval(body["id"], body["status"], body["url"], expires_at, raw=body)


@dataclass(frozen=True)
class Held(_Outcome):
    """The outcome waits for people, so this has no result: pass it to `redeem`. A `repeat` was asked before."""

    id: str
    approval: Approval
    repeat: bool

    @staticmethod
    def of(body: Json) -> "Held":
        return Held(body["id"], Approval.of(body["approval"]), body.get("repeat", False), raw=body)


@dataclass(frozen=True)
class Call:
    """A tool call that may run, with exactly these arguments."""

    tool: str
    args: Json

    @staticmethod
    def of(body: Json) -> "Call":
        return Call(body["tool"], body["args"])


@dataclass(frozen=True)
class Redeemed(_Outcome):
    """An approved outcome: the `call` of a tool, or else a `result`. If `amended`, it is not what was asked for."""

    id: str
    result: Any
    call: Call | None
    approved_by: list[str]
    amended: bool

    @staticmethod
    def of(body: Json) -> "Redeemed":
        call = Call.of(body["call"]) if "call" in body else None
        return Redeemed(body["id"], body.get("result"), call, body["approved_by"], body["amended"], raw=body)


@dataclass(frozen=True)
class Missing:
    """The facts that can still change the outcome, most telling first, and those that a call must carry anyway."""

    missing: list[str]
    required: list[str]


@dataclass(frozen=True)
class Candidate:
    name: str
    probability: float


@dataclass(frozen=True)
class Selection:
    """`choice` is the best tool, or `ask_human` if none fits. The candidates are real tools, best first."""

    choice: str
    confidence: float
    candidates: list[Candidate]

    @staticmethod
    def of(body: Json) -> "Selection":
        candidates = [Candidate(each["name"], float(each["probability"])) for each in body["candidates"]]
        return Selection(body["choice"], float(body["confidence"]), candidates)


@dataclass(frozen=True)
class Job(_Outcome):
    """`status` is queued or running, and then optimal, feasible, infeasible, timed_out, cancelled or failed."""

    id: str
    status: str
    objective: Any
    bound: Any
    plan: Any
    conflict: Any

    @property
    def done(self) -> bool:
        return self.status not in ("queued", "running")

    @staticmethod
    def of(body: Json) -> "Job":
        return Job(body["id"], body["status"], *map(body.get, ("objective", "bound", "plan", "conflict")), raw=body)
