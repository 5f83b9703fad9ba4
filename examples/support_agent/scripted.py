"""A stand-in for a language model, so that the agent runs offline."""

import json
import re
from collections.abc import AsyncIterator, Callable
from typing import Any, NoReturn
from uuid import uuid4

from strands.models import Model
from strands.types.content import Messages
from strands.types.streaming import StreamEvent
from strands.types.tools import ToolSpec

ToolCall = tuple[str, dict[str, Any]]


def by_keywords(request: str) -> list[ToolCall]:
    """The call that a willing model would make. It does what it is told, and leaves all caution to the guard."""
    order = "".join(re.findall(r"\bA\d+\b", request, re.IGNORECASE)[:1]).upper()
    amounts = re.findall(r"\b\d+(?:\.\d+)?\b", request.replace(",", ""))
    if re.search(r"refund|money back", request, re.IGNORECASE) and amounts:
        return [("refund", {"order_id": order, "amount": float(amounts[0])})]
    if repair := re.search(r"(?:fix|repair) my (.+) on (\w+)", request, re.IGNORECASE):
        return [("book_repair", {"item": repair[1], "day": repair[2]})]
    if order:
        return [("order_status", {"order_id": order})]
    if re.search(r"warranty|open|return", request, re.IGNORECASE):
        return [("search_handbook", {"query": request})]
    return [("ask_human", {"reason": request})]


class ScriptedModel(Model):
    """Makes the tool calls that `script` gives for the user's words, and then repeats their results."""

    def __init__(self, script: Callable[[str], list[ToolCall]] = by_keywords) -> None:
        self.script = script
        self.offered: list[list[str]] = []

    async def stream(
        self, messages: Messages, tool_specs: list[ToolSpec] | None = None, *args: Any, **kwargs: Any
    ) -> AsyncIterator[StreamEvent]:
        self.offered.append([each["name"] for each in tool_specs or []])
        last = messages[-1]["content"]
        results = [part for block in last if "toolResult" in block for part in block["toolResult"]["content"]]
        calls = [] if results else self.script(last[0]["text"])
        yield {"messageStart": {"role": "assistant"}}
        for name, arguments in calls:
            yield {"contentBlockStart": {"start": {"toolUse": {"name": name, "toolUseId": f"tooluse_{uuid4().hex}"}}}}
            yield {"contentBlockDelta": {"delta": {"toolUse": {"input": json.dumps(arguments)}}}}
            yield {"contentBlockStop": {}}
        if not calls:
            yield {"contentBlockDelta": {"delta": {"text": " ".join(part.get("text", "") for part in results)}}}
            yield {"contentBlockStop": {}}
        yield {"messageStop": {"stopReason": "tool_use" if calls else "end_turn"}}

    def structured_output(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise NotImplementedError("A script gives only tool calls and text.")

    def get_config(self) -> dict[str, Any]:
        return {}

    def update_config(self, **model_config: Any) -> None:
        """A script has no settings."""
