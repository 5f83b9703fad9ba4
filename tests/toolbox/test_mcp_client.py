"""The official MCP client, and the Connect page's snippets, against a real `serve`."""

import asyncio
import html
import json
import os
import re
import subprocess
import sys
from contextlib import asynccontextmanager

import httpx
import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from dmn import formats
from tests import rules

pytestmark = pytest.mark.slow


@asynccontextmanager
async def connected(url, headers, mode="auto"):
    async with (
        httpx2.AsyncClient(headers=headers, timeout=60, trust_env=False) as http,
        Client(streamable_http_client(url, http_client=http), mode=mode) as client,
    ):
        yield client


def as_agent(server, mode):
    return connected(f"{server.url}/mcp", {"Authorization": f"Bearer {server.tokens['agent']}"}, mode)


@pytest.fixture
def tool(server, slug):
    server.publish(slug, formats.write(rules.payments(), "dmn"))
    return f"decide_{slug.replace('-', '_')}"


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_deciding_being_held_and_collecting_after_approval(server, tool, mode):
    async def run():
        async with as_agent(server, mode) as client:
            assert tool in [each.name for each in (await client.list_tools()).tools]
            decided = await client.call_tool(tool, {"amount": 50, "remark": None})
            assert decided.structured_content["result"]["pay"] == 50
            assert (await client.call_tool(tool, {"amount": "many"})).is_error

            held = await client.call_tool(tool, {"amount": 200})
            assert (held.is_error, held.structured_content["status"]) == (False, "held")
            assert rules.SECRET not in held.model_dump_json()
            asked = {"approval_id": held.structured_content["approval"]["id"]}
            pending = await client.call_tool("collect_approval", asked | {"wait": 0})
            assert pending.structured_content["status"] == "pending"

            waiting = asyncio.create_task(client.call_tool("collect_approval", asked))
            await asyncio.to_thread(server.api("approver1").post, f"/approvals/{asked['approval_id']}/approve")
            assert (await waiting).structured_content["result"]["pay"] == 200
            again = await client.call_tool("collect_approval", asked)
            assert (again.is_error, again.structured_content["code"]) == (True, "redeemed")

    asyncio.run(run())


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_call_that_was_given_up_does_not_spend_the_outcome(server, tool, mode):
    async def run():
        async with as_agent(server, mode) as client:
            id = (await client.call_tool(tool, {"amount": 200})).structured_content["approval"]["id"]
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(client.call_tool("collect_approval", {"approval_id": id}), 0.5)
            await asyncio.sleep(0.3)
            await asyncio.to_thread(server.api("approver1").post, f"/approvals/{id}/approve")
            await asyncio.sleep(0.6)
            return await client.call_tool("collect_approval", {"approval_id": id})

    assert asyncio.run(run()).structured_content["status"] == "redeemed"


def test_planning(server):
    async def run():
        async with as_agent(server, "auto") as client:
            problem = {"resources": ["a", "b"], "tasks": ["s", "t"], "costs": [[1, 5], [2, 9]], "wait": 0}
            job = (await client.call_tool("optimize_assignment", problem)).structured_content
            return (await client.call_tool("collect_job", {"job_id": job["id"], "wait": 50})).structured_content

    job = asyncio.run(run())
    assert (job["status"], job["objective"]) == ("optimal", 7)


def connect_page(server, slug, *, fill_in):
    def csrf(page):
        return {"csrfmiddlewaretoken": re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', page.text)[1]}

    with httpx.Client(base_url=server.url, trust_env=False, timeout=60) as browser:
        sign_in = {"username": "editor", "password": server.password("editor")}
        browser.post("/sign-in/", data=sign_in | csrf(browser.get("/sign-in/")))
        page = browser.get(f"/rulesets/{slug}/connect/")
        if fill_in:
            page = browser.post(page.url, data={"account": "demo-agent"} | csrf(page))
    return {id: html.unescape(text) for id, text in re.findall(r'id="snippet-(\w+)">(.*?)</pre>', page.text, re.DOTALL)}


@pytest.mark.parametrize("fill_in", [True, False])
def test_the_connect_pages_snippets_work_as_pasted(server, slug, tool, fill_in):
    snippets = connect_page(server, slug, fill_in=fill_in)
    token = "" if fill_in else server.tokens["agent"]

    def run(*command):
        env = os.environ | {"RULEWRIGHT_TOKEN": token, "no_proxy": "127.0.0.1,localhost"}
        return subprocess.run(command, env=env, check=True, capture_output=True, text=True).stdout

    assert json.loads(run("sh", "-c", snippets["curl"]))["status"] == "decided"
    assert "'verdict'" in run(sys.executable, "-c", snippets["python"])
    defined = [each["function"]["name"] for each in json.loads(run("sh", "-c", snippets["definitions"]))["tools"]]
    # Clients that read this file put environment variables into it.
    settings = json.loads(snippets["mcp"].replace("${RULEWRIGHT_TOKEN}", token))["mcpServers"]["rulewright"]

    async def names():
        async with connected(settings["url"], settings["headers"]) as client:
            return [each.name for each in (await client.list_tools()).tools]

    assert tool in defined
    assert asyncio.run(names()) == defined
    assert ("decide_parking_permit" in defined) != fill_in
