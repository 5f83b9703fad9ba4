"""Send each tool call through the guard, and pause the agent while people decide."""

import hashlib
import json
from collections.abc import Callable, Collection
from decimal import Decimal
from itertools import count
from typing import Any

from strands import tool
from strands.agent import AgentResult
from strands.hooks import (
    AfterToolCallEvent,
    AgentInitializedEvent,
    BeforeToolCallEvent,
    HookOrder,
    HookProvider,
    HookRegistry,
)
from strands.interrupt import Interrupt
from strands.types.interrupt import InterruptResponseContent
from strands.types.tools import AgentTool

from rulewright_client import calls, exact
from rulewright_client.clients import BaseClient
from rulewright_client.errors import Denied, Error, Pending, Rejected, Unavailable
from rulewright_client.exchange import Flow
from rulewright_client.replies import Held, Json
from rulewright_client.strands import conversation
from rulewright_client.strands.builtin import is_housekeeping, split_input

INTERRUPT = "rulewright_approval"
REJECTED = "rulewright_rejected"
AMENDED = "rulewright_amended"
REDEEMED = "rulewright_redeemed"


class GuardTools(HookProvider):
    """Run a tool only with the arguments that the guard allowed or a person approved, and add the tool `ask_human`.

    A held call waits `wait` seconds, and then pauses the agent: see `paused_on` and `resume`. Tools in `unguarded`
    pass unasked. A call's reference is `prefix` and its tool-use id, so copies of an agent meet the same approval.
    """

    def __init__(
        self,
        client: BaseClient[Any],
        toolset: str,
        *,
        wait: float = 0,
        unguarded: Collection[str] = (),
        prefix: str = "",
    ) -> None:
        self._client, self._toolset, self._wait = client, toolset, wait
        self._unguarded, self._prefix = set(unguarded), prefix

    def register_hooks(self, registry: HookRegistry, **kwargs: Any) -> None:
        conversation.follow(registry)
        registry.add_callback(AgentInitializedEvent, _add_ask_human)
        # After every other hook, so that what is judged is what runs.
        registry.add_callback(BeforeToolCallEvent, self._check, order=HookOrder.SDK_LAST + 1)
        registry.add_callback(AfterToolCallEvent, _tell_of_amendment)
        registry.add_callback(AfterToolCallEvent, _refuse_retry, order=HookOrder.SDK_LAST + 1)

    async def _check(self, event: BeforeToolCallEvent) -> None:
        name, selected = event.tool_use["name"], event.selected_tool
        # An approval is handed out once, so none is spent on a call that will not run now.
        if event.cancel_tool or any(each.response is None for each in _interrupts(event, ours=False)):
            return
        if selected is None or selected.tool_name != name:
            event.cancel_tool = f"The tool {name} is not available."
        elif name not in self._unguarded and not is_housekeeping(selected):
            await self._guard(event)

    async def _guard(self, event: BeforeToolCallEvent) -> None:
        message = "".join(conversation.requests(event.agent)[-1:])[: conversation.LONGEST_MESSAGE]
        # A model's second try has a new tool-use id, which the server takes for a new request.
        rejected, fingerprint = event.agent.state.get(REJECTED) or {}, _fingerprint(event, message)
        if fingerprint in rejected:
            event.cancel_tool = rejected[fingerprint]
            return
        try:
            await self._client.run_async(self._clear(event, message))
        except Pending as pending:
            _pause(event, {"approval": pending.approval.id, "url": pending.approval.url})
        except Error as error:
            if isinstance(error, Unavailable) and (earlier := _interrupts(event, ours=True)):
                _pause(event, earlier[-1].reason)
            event.cancel_tool = f"The tool was not run. {error}"
            if isinstance(error, Rejected):
                state = event.agent.state
                state.set(REJECTED, (state.get(REJECTED) or {}) | {fingerprint: event.cancel_tool})

    def _clear(self, event: BeforeToolCallEvent, message: str) -> Flow[None]:
        api, use = self._client.api, event.tool_use
        arguments, flag = split_input(event)
        proposed = {"tool": use["name"], "args": arguments}
        reference = self._prefix + use["toolUseId"]
        defaults = _defaults(event.selected_tool)
        call = yield from calls.guard(
            api, self._toolset, proposed, message=message, defaults=defaults, reference=reference
        )
        if isinstance(call, Held):
            # Each redeem has a fresh key, so that of two copies of an agent only one gets the call.
            redeemed = yield from calls.redeem(api, call, wait=self._wait)
            if redeemed.call is None:
                event.selected_tool = _ask_human(redeemed.result["answer"])
                return
            call = redeemed.call
            event.invocation_state.setdefault(REDEEMED, []).append(use["toolUseId"])
            if redeemed.amended:
                changed = {name for each in redeemed.raw["amendments"] for name in each["changes"]}
                if removed := (changed & defaults.keys()) - call.args.keys():
                    raise Denied(f"An approver removed `{min(removed)}`, and the tool would use its own value for it.")
                event.invocation_state.setdefault(AMENDED, {})[use["toolUseId"]] = exact.write(call.args)
        event.tool_use = {**use, "input": _converted(call.args, _plain) | flag}


def paused_on(result: AgentResult) -> list[Json]:
    """The approvals that the agent waits for, each as `{"approval": its id, "url", "tool"}`."""
    return [each.reason for each in result.interrupts or () if each.name.startswith(INTERRUPT)]


def resume(result: AgentResult) -> list[InterruptResponseContent]:
    """What to call a paused agent with. It approves nothing: the hook asks the server again."""
    ours = [each for each in result.interrupts or () if each.name.startswith(INTERRUPT)]
    return [{"interruptResponse": {"interruptId": each.id, "response": "ask again"}} for each in ours]


def _defaults(tool: AgentTool | None) -> Json:
    """They run too, so the guard sees them too. A default of None means that the argument is absent."""
    properties = tool.tool_spec["inputSchema"].get("json", {}).get("properties", {}) if tool else {}
    described = {name: part for name, part in properties.items() if isinstance(part, dict)}
    return {name: part["default"] for name, part in described.items() if part.get("default") is not None}


def _pause(event: BeforeToolCallEvent, reason: Json) -> None:
    conversation.save_words(event.agent)
    # An interrupt that was answered returns instead of raising, so each pause needs a name of its own.
    for number in count():
        event.interrupt(f"{INTERRUPT}_{number}", reason | {"tool": event.tool_use["name"]})


def _interrupts(event: BeforeToolCallEvent, *, ours: bool) -> list[Interrupt]:
    """Those that hooks have raised for this tool call. Strands has no public way to list them."""
    raised = event.agent._interrupt_state.interrupts.values()
    here = [each for each in raised if each.id == event._interrupt_id(each.name)]
    return [each for each in here if each.name.startswith(INTERRUPT) == ours]


def _fingerprint(event: BeforeToolCallEvent, message: str) -> str:
    """The same for equal calls. As on the server, the user's words are part of a question only."""
    name = event.tool_use["name"]
    call = [name, split_input(event)[0], message if name == calls.ASK_HUMAN else ""]
    return hashlib.sha256(json.dumps(_converted(call, _whole), sort_keys=True, default=str).encode()).hexdigest()


def _converted(value: Any, convert: Callable[[Any], Any]) -> Any:
    if isinstance(value, dict):
        return {key: _converted(each, convert) for key, each in value.items()}
    return [_converted(each, convert) for each in value] if isinstance(value, list) else convert(value)


def _whole(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _plain(value: Any) -> Any:
    """Strands' tools expect floats. A decimal that no float spells exactly stays a Decimal."""
    return float(value) if isinstance(value, Decimal) and Decimal(repr(float(value))) == value else value


def _ask_human(answer: str = "No person could be asked.") -> AgentTool:
    @tool
    def ask_human(reason: str) -> str:
        """Ask a person, when no other tool fits or you are unsure. Gives their answer.

        Args:
            reason: What you need to know or to have done, and why.
        """
        return answer

    return ask_human


def _add_ask_human(event: AgentInitializedEvent) -> None:
    if calls.ASK_HUMAN not in event.agent.tool_registry.registry:
        event.agent.tool_registry.register_tool(_ask_human())


def _refuse_retry(event: AfterToolCallEvent) -> None:
    """An approval runs a tool once, and in the background Strands would retry without asking the guard."""
    if event.tool_use["toolUseId"] in event.invocation_state.get(REDEEMED, ()):
        event.retry = False


def _tell_of_amendment(event: AfterToolCallEvent) -> None:
    """The conversation has the arguments that the model asked for, and it would report those to the user."""
    if args := event.invocation_state.get(AMENDED, {}).pop(event.tool_use["toolUseId"], None):
        note = f"An approver changed this call. It ran with the arguments {args}."
        event.result = {**event.result, "content": [*event.result["content"], {"text": note}]}
