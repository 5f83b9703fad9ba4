"""The two hosted protocols. Each is asked one question, with `ask_human` among its choices."""

import asyncio
import logging
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Annotated, Any

import httpx
import msgspec

from access.refusals import Refusal, Unavailable
from approvals.outbox.transport import retry_after
from toolbox.models import ASK_HUMAN
from toolbox.selection.choices import READ_CHARACTERS, Option, Ranking
from toolbox.selection.models import Backend

logger = logging.getLogger(__name__)

MAX_REPLY = 1024 * 1024
EXAMPLES_SENT = 3
INSTRUCTIONS = "Which tool should an assistant use for this request?"
# Each protocol's path, and the address and model that it has unless the administrator gives others.
PATHS = {Backend.Kind.OPENAI.value: "/v1/decisions", Backend.Kind.SYSTEMONE.value: "/v1/systemone"}
DEFAULTS = {
    Backend.Kind.OPENAI.value: ("https://api.openai.com", "gpt-6-luna"),
    Backend.Kind.SYSTEMONE.value: ("https://api.typesafe.ai", "jev-latest"),
}

_tls = cache(httpx.create_ssl_context)

type Share = Annotated[float, msgspec.Meta(ge=0, le=1.001)]


class BadGateway(Refusal):
    """Asking again will not help."""

    status = 502


class _Probability(msgspec.Struct):
    value: str
    probability: Share


class _Choice(msgspec.Struct, tag="choice"):
    choice: str
    probabilities: list[_Probability] | dict[str, Share]


class _Declined(msgspec.Struct, tag="refusal"):
    pass


class _Reply(msgspec.Struct):
    """OpenAI lists what the other protocol names."""

    answers: list[_Choice | _Declined] | dict[str, _Choice | _Declined]


def rank(backend: Backend, options: Sequence[Option], request: str, k: int) -> Ranking:
    choices = {option.name: _describe(option) for option in options} | {ASK_HUMAN: "None of the other tools fits."}
    body = _post(backend, _question(backend, choices, request))
    try:
        answers = msgspec.json.decode(body, type=_Reply).answers
        [answer] = answers.values() if isinstance(answers, dict) else answers
    except (msgspec.DecodeError, ValueError, RecursionError):
        raise _failed("gave a reply that its protocol does not allow") from None
    if isinstance(answer, _Declined):
        return Ranking(None, 0, [])
    given = answer.probabilities
    shares = given if isinstance(given, dict) else {each.value: each.probability for each in given}
    if answer.choice not in shares or not shares.keys() <= choices.keys():
        raise _failed("chose something that was not offered")
    # The services' own `confidence` is a measure of spread, not the chance of being right.
    confidence = min(shares[answer.choice], 1)
    names = sorted(shares.keys() - {ASK_HUMAN}, key=lambda name: (name != answer.choice, -shares[name], name))
    whole = sum(shares[name] for name in names) or 1
    candidates = [(name, shares[name] / whole) for name in names[:k]]
    return Ranking(None if answer.choice == ASK_HUMAN else answer.choice, confidence, candidates)


def _describe(option: Option) -> str:
    """Learned examples are other users' words, so they are never sent."""
    examples = [f"For example: {text}" for text in option.examples[:EXAMPLES_SENT]]
    return "\n".join([option.description or option.title, *examples])[:READ_CHARACTERS]


def _question(backend: Backend, choices: Mapping[str, str], request: str) -> dict[str, Any]:
    question = {"type": "choice", "instructions": INSTRUCTIONS}
    if backend.kind == Backend.Kind.OPENAI:
        listed = [{"value": name, "description": text} for name, text in choices.items()]
        return {"model": backend.model, "input": request, "questions": [{**question, "choices": listed}]}
    return {"model": backend.model, "state": request, "questions": {"tool": {**question, "criteria": choices}}}


def _post(backend: Backend, body: object) -> bytes:
    try:
        # Asynchronous for the sake of one deadline: a socket's own timeout starts anew with each byte that arrives.
        return asyncio.run(asyncio.wait_for(_exchange(backend, body), backend.seconds))
    except TimeoutError:
        raise _busy(f"gave no answer within {backend.seconds} s") from None
    except (httpx.HTTPError, OSError) as error:
        raise _busy(f"could not be reached ({type(error).__name__})") from None


async def _exchange(backend: Backend, body: object) -> bytes:
    """An error's body is never read: it may quote the key."""
    headers = {"User-Agent": "Rulewright"} | ({"Authorization": f"Bearer {backend.key}"} if backend.key else {})
    async with (
        httpx.AsyncClient(verify=_tls(), timeout=None, headers=headers) as client,  # noqa: S113
        client.stream("POST", backend.url + PATHS[backend.kind], json=body) as response,
    ):
        status = response.status_code
        if status in (408, 429) or status >= 500:
            raise _busy(f"answered {status}", int(retry_after(response.headers.get("Retry-After", "")).total_seconds()))
        if not response.is_success:
            raise _failed(f"refused the {'key' if status in (401, 403) else 'call'} with status {status}")
        content = b""
        async for part in response.aiter_bytes():
            if len(content := content + part) > MAX_REPLY:
                raise _failed("gave a reply that is far too long")
        return content


def _failed(what: str) -> BadGateway:
    detail = f"The selection service {what}."
    logger.error(detail)
    return BadGateway("backend_failed", detail)


def _busy(what: str, seconds: int = 0) -> Unavailable:
    detail = f"The selection service {what}. Try again."
    logger.warning(detail)
    return Unavailable("backend_unavailable", detail, retry_after=seconds or 2)
