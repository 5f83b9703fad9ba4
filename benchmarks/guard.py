"""Guard calls a second, beside decisions on the same rules: `python -m benchmarks.guard`. It needs wrk.

A 100-rule table allows or denies each call. The tool has patterns, limits, a list and an optional argument, and each
call brings the user's message. The two routes take turns, and each figure is the median of the rounds.
The part `unusual` adds a keyword that the guard's fast path does not know, so that jsonschema checks every call.
"""

from functools import partial
from typing import Any

from msgspec.structs import replace

import dmn
from benchmarks.harness import WORKLOAD, in_turns, main, wrk
from dmn.document import Definitions, Table
from tests.server import Server

MESSAGE = "Hello, the parcel of order A1042 came two weeks late, and the box was crushed. I would like my money back."
PARAMETERS = {
    "type": "object",
    "properties": {
        "order_id": {"type": "string", "pattern": "^[A-Z][0-9]{4,8}$", "description": "As on the invoice."},
        "region": {"type": "string", "enum": [f"r{number}" for number in range(6)]},
        "product": {"type": "string", "minLength": 1, "maxLength": 40},
        "amount": {"type": "number", "minimum": 0, "maximum": 10_000, "multipleOf": 0.01},
        "score": {"type": "integer", "minimum": 0},
        "member": {"type": "boolean", "default": False},
        "photos": {"type": "array", "items": {"type": "string"}, "maxItems": 5},
        "note": {"anyOf": [{"type": "string", "maxLength": 500}, {"type": "null"}]},
    },
    "required": ["order_id", "region", "product", "amount", "score"],
    "additionalProperties": False,
}


def policy() -> Definitions:
    """The serving benchmark's table, in which every fifth rule denies and the others allow."""
    [decision] = WORKLOAD.definitions.decisions
    table = decision.logic
    assert isinstance(table, Table)
    rules = [replace(rule, then=['"allow"' if n % 5 else '"deny"']) for n, rule in enumerate(table.rules)]
    table = replace(table, outputs=[replace(table.outputs[0], type="string")], rules=rules)
    return replace(WORKLOAD.definitions, decisions=[replace(decision, logic=table)])


def set_tool(server: Server, ruleset: str, parameters: dict[str, Any]) -> None:
    """A toolset and its one tool, both named after the rule set that decides."""
    tool = {"name": ruleset, "description": "A tool.", "parameters": parameters, "risk": "rules", "ruleset": ruleset}
    server.api("publisher").put(f"/toolsets/{ruleset}", json={"tools": [tool]}).raise_for_status()


def compare(server: Server, seconds: int, rounds: int, parameters: dict[str, Any] = PARAMETERS) -> None:
    server.publish("refund", dmn.write(policy()))
    set_tool(server, "refund", parameters)
    more = {"order_id": "A1042", "photos": ["box.jpg"], "note": "Crushed."}
    calls = [{"call": {"tool": "refund", "args": facts | more}, "message": MESSAGE} for facts in WORKLOAD.calls]
    replies = [server.api("agent").post("/toolsets/refund/guard", json=call).json() for call in calls[:20]]
    if not all(each["status"] == "allowed" or each["reason"].startswith("The rules deny") for each in replies):
        raise SystemExit(f"The rules must judge every call: {replies}")
    routes = {"decisions/refund": WORKLOAD.calls, "toolsets/refund/guard": calls}
    url, token = f"{server.url}/api/v1", server.tokens["agent"]
    contenders = {route: partial(wrk, f"{url}/{route}", token, bodies) for route, bodies in routes.items()}
    decisions, guarded = (run.per_second for run in in_turns(server, contenders, seconds, rounds))
    print(f"{decisions:,.0f} decisions and {guarded:,.0f} guard calls a second: {guarded / decisions:.2f} times.")


if __name__ == "__main__":
    unusual = partial(compare, parameters=PARAMETERS | {"dependentRequired": {"photos": ["note"]}})
    main(__doc__, {"sqlite": compare, "postgresql": compare, "unusual": unusual}, seconds=2, rounds=7)
