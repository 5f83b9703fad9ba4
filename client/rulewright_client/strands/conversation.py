"""What the user has asked for.

Strands gives the role `user` to words of its own too: guidance, steering, summaries, and the prompts that force
structured output or continue a turn. Nothing tells such a message apart, so hooks note what the agent is called with.
"""

import hashlib
import re
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

from strands import Agent
from strands.hooks import (
    AfterInvocationEvent,
    BeforeInvocationEvent,
    BeforeModelCallEvent,
    HookOrder,
    HookRegistry,
    MessageAddedEvent,
)
from strands.types.content import Messages

from rulewright_client import calls
from rulewright_client.exchange import Api, Flow
from rulewright_client.replies import Selection

# The server's limit for a user's words.
LONGEST_MESSAGE = 100_000
TURNS_OF_CONTEXT = 3
# In the agent's state: digests of the last turns' words, so that what leaves the conversation is not kept here.
STATE = "rulewright_turns"

_DIRECT_CALL = re.compile(r"agent\.tool\.\S+ direct tool call\.\n")


@dataclass
class _Turn:
    # By their digest. A summary may take them out of the conversation before the turn ends.
    words: dict[str, str] = field(default_factory=dict)
    # Whether the messages that are being added are those that the agent was called with.
    listening: bool = False
    # The request that a hook has asked to continue.
    continued: object = None


_turns: WeakKeyDictionary[Any, _Turn] = WeakKeyDictionary()


def follow(registry: HookRegistry) -> None:
    """It does no harm to call it twice."""
    registry.add_callback(BeforeInvocationEvent, _adopt, order=HookOrder.SDK_FIRST - 1)
    registry.add_callback(BeforeInvocationEvent, _listen, order=HookOrder.SDK_LAST + 1)
    registry.add_callback(MessageAddedEvent, _hear, order=HookOrder.SDK_LAST + 1)
    registry.add_callback(BeforeModelCallEvent, _stop_listening, order=HookOrder.SDK_FIRST - 1)
    registry.add_callback(AfterInvocationEvent, _end, order=HookOrder.SDK_LAST + 1)


def follow_late(agent: Agent) -> None:
    """Start in the middle of a turn, in which guidance may already stand after the user's message."""
    if agent not in _turns:
        messages = list(agent.messages)
        while len(messages) > 1 and messages[-2]["role"] == "user":
            messages.pop()
        _note(agent, texts(messages))
        follow(agent.hooks)


def requests(agent: Any) -> list[str]:
    """The user's own words in the last turns, oldest first."""
    noted = agent.state.get(STATE) or {"turns": []}
    found = {digest(text): text for text in texts(agent.messages)} | noted.get("words", {}) | _turn(agent).words
    return [found[each] for each in noted["turns"] if each in found]


def save_words(agent: Any) -> None:
    """Before a pause: a restored copy must send the guard the same words, even if the conversation has lost them."""
    if said := requests(agent):
        agent.state.set(STATE, agent.state.get(STATE) | {"words": {digest(said[-1]): said[-1]}})


def texts(messages: Messages) -> list[str]:
    """The text of each message with the role `user`, but for the results of tools and the notes of direct calls."""
    spoken = (
        [block["text"] for block in each["content"] if "text" in block] for each in messages if each["role"] == "user"
    )
    joined = ("\n".join(text for text in blocks if not _DIRECT_CALL.match(text)).strip() for blocks in spoken)
    return [text for text in joined if text]


def select(api: Api, toolset: str, said: list[str], k: int) -> Flow[Selection]:
    """Select for the last turn. One that fits nothing alone, such as "yes, do", is read with those before it."""
    selection = yield from calls.select(api, toolset, said[-1][:LONGEST_MESSAGE], k=k)
    if selection.choice == calls.ASK_HUMAN and len(said) > 1:
        # Newest first, because the selector reads only the start of a long text.
        context = "\n".join(reversed(said[-TURNS_OF_CONTEXT:]))[:LONGEST_MESSAGE]
        return (yield from calls.select(api, toolset, context, k=k))
    return selection


def digest(text: str) -> str:
    return hashlib.sha256(ascii(text).encode()).hexdigest()


def _turn(agent: Any) -> _Turn:
    return _turns.setdefault(agent, _Turn())


def _note(agent: Any, said: list[str]) -> None:
    turns = (agent.state.get(STATE) or {"turns": []})["turns"]
    for turn in map(digest, said[-TURNS_OF_CONTEXT:]):
        if turns[-1:] != [turn]:
            turns.append(turn)
    agent.state.set(STATE, {"turns": turns[-TURNS_OF_CONTEXT:]})
    _turn(agent).words = {digest(text): text for text in said[-1:]}


def _adopt(event: BeforeInvocationEvent) -> None:
    """What your code has put into the conversation is taken for the user's."""
    agent = event.agent
    if agent.state.get(STATE) is None:
        _note(agent, texts(agent.messages))
    elif not (event.messages or agent._interrupt_state.activated) and (said := texts(agent.messages[-1:])):
        _note(agent, said)


def _listen(event: BeforeInvocationEvent) -> None:
    turn = _turn(event.agent)
    turn.listening = bool(event.messages) and (turn.continued is None or turn.continued is not event.invocation_context)


def _hear(event: MessageAddedEvent) -> None:
    if _turn(event.agent).listening and (said := texts([event.message])):
        _note(event.agent, said)


def _stop_listening(event: BeforeModelCallEvent) -> None:
    _turn(event.agent).listening = False


def _end(event: AfterInvocationEvent) -> None:
    turn = _turn(event.agent)
    turn.listening, turn.continued = False, None if event.resume is None else event.invocation_context
