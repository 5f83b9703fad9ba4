"""Which kinds of function each client guards."""

import asyncio

import httpx
import pytest
from rulewright_client import AsyncClient, Client

ALLOWED = {"status": "allowed", "call": {"tool": "pay", "args": {"amount": 5}}}


def allowing(client_class):
    transport = httpx.MockTransport(lambda request: httpx.Response(200, json=ALLOWED))
    return client_class("http://rules.test", "token", transport=transport)


def test_a_plain_function_needs_the_blocking_client():
    def pay(amount):
        return amount

    with allowing(Client) as client:
        guarded = client.guarded("shop")(pay)
        assert (guarded.__name__, guarded(9)) == ("pay", 5)
    with pytest.raises(TypeError, match="Use a Client for pay"):
        allowing(AsyncClient).guarded("shop")(pay)


@pytest.mark.parametrize("client_class", [Client, AsyncClient])
def test_either_client_guards_an_async_function(client_class):
    @allowing(client_class).guarded("shop")
    async def pay(amount):
        return amount

    assert (pay.__name__, asyncio.run(pay(9))) == ("pay", 5)
