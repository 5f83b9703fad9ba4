"""Show the model only the tools that fit the turn."""

import logging
from collections.abc import Collection
from typing import Any
from weakref import WeakKeyDictionary

from strands import Agent
from strands.hooks import AfterInvocationEvent, BeforeModelCallEvent, BeforeToolsEvent, HookProvider, HookRegistry
from strands.types.tools import AgentTool

from rulewright_client.calls import ASK_HUMAN
from rulewright_client.clients import BaseClient
from rulewright_client.errors import Unavailable
from rulewright_client.strands import conversation
from rulewright_client.strands.builtin import is_housekeeping

logger = logging.getLogger(__name__)

STATE = "rulewright_selected"


class SelectTools(HookProvider):
    """For each turn, leave the agent the `k` tools of a toolset that fit best, `ask_human`, and those in `always`.

    The others leave its registry until the turn ends: a tool that is only hidden from the prompt still runs when the
    model names it. If the server is away the agent keeps them all, since it is the guard that makes a call safe.
    """

    def __init__(self, client: BaseClient[Any], toolset: str, *, k: int = 5, always: Collection[str] = ()) -> None:
        self._client, self._toolset, self._k, self._always = client, toolset, k, {ASK_HUMAN, *always}
        self._removed: WeakKeyDictionary[Agent, list[AgentTool]] = WeakKeyDictionary()

    def register_hooks(self, registry: HookRegistry, **kwargs: Any) -> None:
        conversation.follow(registry)
        registry.add_callback(BeforeModelCallEvent, self._narrow)
        # A resumed agent goes straight to its tools, with no call of the model.
        registry.add_callback(BeforeToolsEvent, self._narrow)
        registry.add_callback(AfterInvocationEvent, self._finish)

    async def _narrow(self, event: BeforeModelCallEvent | BeforeToolsEvent) -> None:
        agent = event.agent
        self._put_back(agent)
        if not (said := conversation.requests(agent)):
            return
        # The choice is kept in the agent's state, so that a copy restored from a pause has the same tools.
        turn, chosen = conversation.digest(said[-1]), agent.state.get(STATE)
        if not chosen or chosen["turn"] != turn:
            chosen = {"turn": turn, "tools": await self._choose(said, set(agent.tool_registry.registry))}
            agent.state.set(STATE, chosen)
        tools = agent.tool_registry
        self._removed[agent] = [
            tool for name, tool in tools.registry.items() if name not in chosen["tools"] and not is_housekeeping(tool)
        ]
        for tool in self._removed[agent]:
            tools.remove(tool.tool_name)

    async def _choose(self, said: list[str], owned: set[str]) -> list[str]:
        flow = conversation.select(self._client.api, self._toolset, said, self._k)
        try:
            selection = await self._client.run_async(flow)
        except Unavailable as error:
            logger.warning("The agent keeps all its tools for this turn. %s", error)
            return sorted(owned)
        can_ask = selection.choice == ASK_HUMAN and ASK_HUMAN in owned
        fitting = set() if can_ask else {each.name for each in selection.candidates}
        # Never none: Bedrock refuses an empty list once a tool has been used.
        return sorted(owned & (fitting | self._always) or owned)

    def _finish(self, event: AfterInvocationEvent) -> None:
        self._put_back(event.agent)
        if event.result is None or event.result.stop_reason != "interrupt":
            event.agent.state.delete(STATE)

    def _put_back(self, agent: Agent) -> None:
        for tool in self._removed.pop(agent, []):
            if tool.tool_name not in agent.tool_registry.registry:
                agent.tool_registry.register_tool(tool)
