"""What the user has asked for."""

from strands.types.content import Messages

from rulewright_client import calls
from rulewright_client.exchange import Api, Flow
from rulewright_client.replies import Selection

# The server's limit for a user's words.
LONGEST_MESSAGE = 100_000
TURNS_OF_CONTEXT = 3


def requests(messages: Messages) -> list[str]:
    """The user's own words, turn by turn. A tool's result also has the role `user`, and is left out."""
    spoken = [each["content"] for each in messages if each["role"] == "user"]
    texts = ("\n".join(block["text"] for block in content if "text" in block) for content in spoken)
    return [text.strip() for text in texts if text.strip()]


def select(api: Api, toolset: str, said: list[str], k: int) -> Flow[Selection]:
    """Select for the last turn. One that fits nothing alone, such as "yes, do", is read with those before it."""
    selection = yield from calls.select(api, toolset, said[-1][:LONGEST_MESSAGE], k=k)
    if selection.choice == calls.ASK_HUMAN and len(said) > 1:
        # Newest first, because the selector reads only the start of a long text.
        context = "\n".join(reversed(said[-TURNS_OF_CONTEXT:]))[:LONGEST_MESSAGE]
        return (yield from calls.select(api, toolset, context, k=k))
    return selection
