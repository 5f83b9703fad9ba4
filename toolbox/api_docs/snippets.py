"""What an engineer pastes to call one rule set."""

import json
import shlex
from datetime import UTC, datetime
from itertools import islice
from typing import Any, NamedTuple

from django.conf import settings

import dmn
from access.api.requests import PREFIX
from decisions.actions.deciding import LiveVersion
from dmn import analysis, jsontext

VARIABLE = "RULEWRIGHT_TOKEN"
_TRIES = 50


class Snippet(NamedTuple):
    id: str
    title: str
    note: str
    text: str


def example_facts(model: dmn.Model) -> dict[str, Any]:
    """Valid facts and, if some tries find them, ones that are decided at once: a first call should bother nobody."""
    signature, now = model.signature(), datetime.now(UTC)

    def merit(example: dict[str, Any]) -> int:
        try:
            facts = signature.read(example)
        except dmn.InvalidFacts:
            return 0
        outcome, holds = model.decide(facts, now)
        return 1 if outcome.errors else 2 + outcome.matched + 2 * (not holds)

    best: tuple[int, dict[str, Any]] = (-1, {})
    for sample in islice(analysis.sample_calls(model), _TRIES):
        example = {key: value for key, value in sample.items() if value is not None}
        best = max(best, (merit(example), example), key=lambda each: each[0])
        if best[0] == 5:
            break
    # Free text, such as an order's number, has been given one of the rules' own words. That would only puzzle.
    free = {fact.key: "example" for fact in signature.facts if fact.type == "string" and fact.allowed is None}
    plainer = best[1] | {key: text for key, text in free.items() if key in best[1]}
    return plainer if merit(plainer) >= best[0] else best[1]


def _curl(url: str, token: str | None, *more: str) -> str:
    header = f'-H "Authorization: Bearer {token or f"${VARIABLE}"}"'
    return " \\\n  ".join([f"curl {shlex.quote(url)}", header, *more])


def _python(path: str, facts: str, token: str | None) -> str:
    lines = "".join(f"    {key!r}: {value!r},\n" for key, value in json.loads(facts).items())
    secret = f'"{token}"' if token else f'os.environ["{VARIABLE}"]'
    return f"""{"" if token else "import os\n\n"}import httpx

token = {secret}
api = httpx.Client(
    base_url="{settings.SITE_URL}{PREFIX}",
    headers={{"Authorization": f"Bearer {{token}}"}},
    timeout=60,
)
facts = {{
{lines}}}
reply = api.post("{path}", json=facts)
if reply.status_code == 202:  # A person must approve it first.
    approval = reply.json()["approval"]["id"]
    while reply.status_code == 202:
        reply = api.post(f"/approvals/{{approval}}/redeem?wait=30")
if reply.is_error:
    raise SystemExit(reply.json()["detail"])
print(reply.json()["result"])"""


def _mcp(token: str | None) -> str:
    headers = {"Authorization": f"Bearer {token or f'${{{VARIABLE}}}'}"}
    server = {"type": "http", "url": f"{settings.SITE_URL}/mcp", "headers": headers}
    return json.dumps({"mcpServers": {"rulewright": server}}, indent=2)


def snippets(rules: LiveVersion, token: str | None) -> list[Snippet]:
    """Without a token, they read it from the environment."""
    api, path = settings.SITE_URL + PREFIX, f"/decisions/{rules.ruleset.slug}"
    facts = jsontext.write(example_facts(rules.model)).decode()
    return [
        Snippet(
            "curl",
            "curl",
            "The facts are an example. The call is real, and is recorded.",
            _curl(api + path, token, '-H "Content-Type: application/json"', f"-d {shlex.quote(facts)}"),
        ),
        Snippet(
            "mcp",
            "MCP settings",
            f"Put this into your MCP client's settings, such as .mcp.json. The tool is {rules.ruleset.tool}.",
            _mcp(token),
        ),
        Snippet(
            "python",
            "Python",
            "It needs only httpx. If the outcome is held, it waits for the approver.",
            _python(path, facts, token),
        ),
        Snippet(
            "definitions",
            "Tool definitions",
            "For openai, anthropic, gemini or bedrock. To run a model's call, POST its arguments to "
            f"{PREFIX}/tools/{rules.ruleset.tool}/call.",
            _curl(f"{api}/tools?provider=openai", token),
        ),
    ]
