"""What the client does when the network or the server falters."""

import asyncio
import time
from decimal import Decimal

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rulewright_client import AsyncClient, Client, Error, Expired, Refused, Unavailable, exact

ANSWER = {"id": "1", "status": "decided", "result": 1, "rules": [], "ruleset": "r", "version": 1}


def problem(status, code, retry_after=None):
    headers = {"Retry-After": str(retry_after)} if retry_after else {}
    return httpx.Response(status, json={"status": status, "code": code, "detail": f"It is {code}."}, headers=headers)


@pytest.fixture(params=[Client, AsyncClient])
def play(request, monkeypatch):
    """Make a call against these replies, the last one repeating. `play.sent` and `play.pauses` tell what happened."""

    def run(replies, method="decide", args=("r", {}), **options):
        def answer(sent):
            reply = replies[min(len(run.sent), len(replies) - 1)]
            run.sent.append(sent)
            if isinstance(reply, Exception):
                raise reply
            return httpx.Response(reply.status_code, headers=reply.headers, content=reply.content)

        client = request.param("http://localhost/api/v1/", "t", transport=httpx.MockTransport(answer))
        outcome = getattr(client, method)(*args, **options)
        return asyncio.run(outcome) if request.param is AsyncClient else outcome

    async def pause(seconds):
        run.pauses.append(seconds)

    run.sent, run.pauses = [], []
    monkeypatch.setattr(time, "sleep", run.pauses.append)
    monkeypatch.setattr(asyncio, "sleep", pause)
    return run


def test_retries_repeat_the_key_and_heed_retry_after(play):
    replies = [
        httpx.ReadTimeout("lost"),
        problem(409, "key_in_use", 1),
        problem(429, "too_many", 7),
        problem(503, "preparing", 2),
        httpx.Response(502, text="<h1>Bad gateway</h1>"),
        httpx.Response(200, json=ANSWER),
    ]
    assert play(replies).result == 1
    assert len({each.headers["Idempotency-Key"] for each in play.sent}) == 1
    assert play.pauses == [pytest.approx(0.19, abs=0.07), 1, 7, 2, pytest.approx(0.38, abs=0.13)]
    play(replies)
    assert play.sent[-1].headers["Idempotency-Key"] != play.sent[0].headers["Idempotency-Key"]


@pytest.mark.parametrize(
    ("reply", "tries"),
    [
        (httpx.ConnectError("refused"), 5),
        (httpx.Response(200, text="Sign in to the hotel's network"), 5),
        (problem(500, "failed"), 5),
        (problem(503, "preparing", 25), 3),
        (problem(429, "too_many", 3600), 1),
    ],
)
def test_it_gives_up_and_tells_the_key(play, reply, tries):
    with pytest.raises(Unavailable) as raised:
        play([reply])
    assert [each.headers["Idempotency-Key"] for each in play.sent] == [raised.value.key] * tries


@pytest.mark.parametrize(("reply", "kind"), [(problem(409, "expired"), Expired), (problem(401, "no_token"), Refused)])
def test_a_refusal_is_final(play, reply, kind):
    with pytest.raises(Refused) as raised:
        play([reply], "redeem", ["id"])
    assert (type(raised.value), len(play.sent)) == (kind, 1)


def test_a_strange_reply_allows_nothing(play):
    with pytest.raises(Error):
        play([httpx.Response(200, json={"ok": True, "call": {"tool": "refund", "args": {}}})], "guard")


@pytest.mark.parametrize(("slug", "written"), [("../a?b", b"%2E%2E%2Fa%3Fb"), ("..", b"%2E%2E")])
def test_names_stay_text_in_the_url(play, slug, written):
    play([httpx.Response(200, json=ANSWER)], args=(slug, {}), reference="a&wait=1")
    assert play.sent[0].url.raw_path == b"/api/v1/decisions/" + written + b"?reference=a%26wait%3D1"


@given(
    st.recursive(
        st.none() | st.booleans() | st.integers() | st.text() | st.decimals(allow_nan=False, allow_infinity=False),
        lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
        max_leaves=10,
    )
)
def test_json_is_exact(value):
    assert exact.read(exact.write(value)) == value


@pytest.mark.parametrize("value", [float("nan"), Decimal("Infinity"), {1: 2}, object()])
def test_what_json_cannot_hold_is_not_sent(value):
    with pytest.raises((TypeError, ValueError)):
        exact.write([value])


@pytest.mark.parametrize(("url", "token"), [("localhost:8000", "t"), (None, None), (None, "sec\nret")])
def test_bad_settings_are_named_at_once(monkeypatch, url, token):
    monkeypatch.delenv("RULEWRIGHT_TOKEN", raising=False)
    with pytest.raises(ValueError, match=r"http://|RULEWRIGHT_TOKEN"):
        Client(url, token)
