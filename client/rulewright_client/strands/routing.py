"""Strategies for Strands' ModelRouter. They know each model by the name of its RoutingCandidate."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from strands import Agent
from strands.models.routing import FallbackStrategy, RoutingCandidate, RoutingContext
from strands.types.content import Messages

from rulewright_client import calls
from rulewright_client.clients import BaseClient
from rulewright_client.errors import Error, Unavailable
from rulewright_client.replies import Held
from rulewright_client.strands import conversation

logger = logging.getLogger(__name__)


class SelectModel:
    """Route by a toolset whose tools stand for models, each with a description and example requests.

    The router's first model serves when none fits or the server is away. If a model fails, the next best is tried.
    """

    def __init__(self, client: BaseClient[Any], toolset: str) -> None:
        self._client, self._toolset = client, toolset

    async def select(self, context: RoutingContext, **kwargs: Any) -> RoutingCandidate | None:
        rank = {name: at for at, name in enumerate(await self._best(context))}
        ranked = sorted(context.candidates, key=lambda each: rank.get(each.name or "", len(rank)))
        return await _first_untried(context, ranked)

    async def _best(self, context: RoutingContext) -> list[str]:
        if not (said := _requests(context)):
            return []
        flow = conversation.select(self._client.api, self._toolset, said, len(context.candidates))
        try:
            selection = await self._client.run_async(flow)
        except Unavailable as error:
            logger.warning("The models are tried in the router's own order. %s", error)
            return []
        return [] if selection.choice == calls.ASK_HUMAN else [each.name for each in selection.candidates]


class DecideModel:
    """Route by a rule set, which answers a model's name, or a list of names to try in order.

    `facts` makes its facts from the routing context. Such rules may keep data from a provider, so no model that they
    did not name is ever used: without an answer, the invocation raises.
    """

    def __init__(self, client: BaseClient[Any], ruleset: str, facts: Callable[[RoutingContext], calls.Facts]) -> None:
        self._client, self._ruleset, self._facts = client, ruleset, facts

    async def select(self, context: RoutingContext, **kwargs: Any) -> RoutingCandidate | None:
        api, run = self._client.api, self._client.run_async
        outcome = await run(calls.decide(api, self._ruleset, self._facts(context)))
        result = (await run(calls.redeem(api, outcome)) if isinstance(outcome, Held) else outcome).result
        names = [name for name in (result if isinstance(result, list) else [result]) if isinstance(name, str)]
        named = [each for name in names for each in context.candidates if each.name == name]
        if not named:
            raise Error(f"The rule set {self._ruleset} answered {result!r}, which names none of the router's models.")
        return await _first_untried(context, named)


def _requests(context: RoutingContext) -> list[str]:
    agent = context.invocation_state.get("agent")
    # Among several agents, that may be another one.
    if not isinstance(agent, Agent) or _last_id(agent.messages) != _last_id(context.messages):
        return conversation.texts(context.messages)
    conversation.follow_late(agent)
    return conversation.requests(agent)


def _last_id(messages: Messages) -> list[str | None]:
    return [each.get("tracking_id") for each in messages[-1:]]


async def _first_untried(context: RoutingContext, ranked: Sequence[RoutingCandidate]) -> RoutingCandidate | None:
    return await FallbackStrategy().select(replace(context, candidates=ranked))
