"""Answer each message on the command line, or else each line that is typed."""

import os
import sys

from rulewright_client import Client, Error
from rulewright_client.strands import GuardTools, SelectTools, paused_on, resume
from strands import Agent
from strands.models import Model

from . import tools
from .scripted import ScriptedModel

PROMPT = "You are a shop's support agent. Use your tools, and tell the customer only what they report."


def chosen_model(setting: str) -> Model:
    """Each provider is imported only when it is chosen, since most need a package of their own."""
    match setting.split(":", 1):
        case ["scripted"]:
            return ScriptedModel()
        case ["anthropic", name]:
            from strands.models.anthropic import AnthropicModel

            return AnthropicModel(model_id=name, max_tokens=1024)
        case ["openai", name]:
            from strands.models.openai import OpenAIModel

            return OpenAIModel(model_id=name)
        case ["ollama", name]:
            from strands.models.ollama import OllamaModel

            return OllamaModel(None, model_id=name)
        case ["bedrock", name]:
            from strands.models.bedrock import BedrockModel

            return BedrockModel(model_id=name)
    raise ValueError("SUPPORT_AGENT_MODEL is `scripted`, or anthropic, openai, ollama or bedrock, a colon and a model.")


def answer(agent: Agent, client: Client, message: str) -> str:
    result = agent(message)
    while approvals := paused_on(result):
        for each in approvals:
            print(f"{each['tool']} waits for a person: {each['url']}", flush=True)
        for each in approvals:
            client.approval(each["approval"], wait=3600)
        result = agent(resume(result))
    return str(result).strip()


def main() -> None:
    model = chosen_model(os.environ.get("SUPPORT_AGENT_MODEL") or "scripted")
    with Client() as client:
        agent = Agent(
            model=model,
            system_prompt=PROMPT,
            tools=[tools.order_status, tools.book_repair, tools.search_handbook, tools.refund],
            hooks=[SelectTools(client, "shop", k=2), GuardTools(client, "shop")],
            callback_handler=None,
        )
        if not sys.argv[1:]:
            print("Type a message, such as: Where is my order A2077?", flush=True)
        for message in filter(None, map(str.strip, sys.argv[1:] or sys.stdin)):
            print(answer(agent, client, message), flush=True)


if __name__ == "__main__":
    try:
        main()
    except (Error, ValueError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
