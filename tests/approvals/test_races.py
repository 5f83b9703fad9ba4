"""Races between the two web processes and the worker of a real server."""

import socket
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import dmn
from dmn.document import Hold
from tests import rules
from tests.approvals.calls import ask, held, together


def test_like_calls_at_once_get_one_approval(server, slug):
    server.publish(slug, dmn.write(rules.payments()))
    agent = server.api("agent")
    for query in ({}, {"reference": slug}):
        answers = together(
            20, lambda query=query: agent.post(f"/decisions/{slug}", json={"amount": 500}, params=query).json()
        )
        assert len({each["approval"]["id"] for each in answers}) == 1
        assert sum(not each["repeat"] for each in answers) == 1


def test_publishing_fails_no_held_call(server, slug):
    held(server, slug)
    agent = server.api("agent")
    with ThreadPoolExecutor(8) as pool:
        calls = [pool.submit(agent.post, f"/decisions/{slug}", json={"amount": 20 + n}) for n in range(100)]
        holds = [Hold(when="true")]
        files = [dmn.write(rules.payments(2000 + n, holds)) for n in range(5)]
        assert [server.publish(slug, file) for file in files] == [2, 3, 4, 5, 6]
        assert {call.result().status_code for call in calls} == {202}


def test_twenty_redeems_give_one_result(server, slug):
    url, agent = held(server, slug), server.api("agent")
    server.api("approver1").post(f"{url}/approve")
    assert sorted(each.status_code for each in together(20, lambda: agent.post(f"{url}/redeem"))) == [200] + [409] * 19


def test_approve_against_reject_gives_one_verdict(server, slug):
    held(server, slug)
    agent, yes, no = (server.api(name) for name in ("agent", "approver1", "approver2"))
    with ThreadPoolExecutor(2) as pool:
        for amount in range(20, 35):
            url = ask(agent, amount, f"/decisions/{slug}")
            votes = [
                pool.submit(yes.post, f"{url}/approve"),
                pool.submit(no.post, f"{url}/reject", json={"comment": "No"}),
            ]
            statuses = tuple(vote.result().status_code for vote in votes)
            assert (statuses, agent.get(url).json()["status"]) in [((200, 409), "approved"), ((409, 200), "rejected")]


def test_approve_against_expiry_gives_one_verdict(server, slug):
    held(server, slug, expires_in="PT1S")
    agent, approver = server.api("agent"), server.api("approver1")

    def race(number):
        url = ask(agent, 20 + number, f"/decisions/{slug}")
        time.sleep(0.7 + number * 0.02)
        return (
            approver.post(f"{url}/approve").status_code,
            agent.post(f"{url}/redeem").status_code,
            agent.get(url).json(),
        )

    with ThreadPoolExecutor(20) as pool:
        for vote, redeem, state in pool.map(race, range(20)):
            # On a slow machine even an approved one may lapse before it is redeemed.
            outcomes = [(200, 200, "redeemed", 1), (409, 409, "expired", 0), (200, 409, "expired", 1)]
            assert (vote, redeem, state["status"], state["approvals_given"]) in outcomes


def threads(server):
    pids = subprocess.run(["pgrep", "-P", str(server.process.pid)], capture_output=True, text=True).stdout.split()
    return len(
        subprocess.run(
            ["ps", "-M" if sys.platform == "darwin" else "-L", "-p", ",".join(pids)], capture_output=True
        ).stdout.splitlines()
    )


def test_looks_that_arrive_together_each_show_only_the_callers_own(server, slug):
    mine, callers = held(server, slug), [server.api("agent"), server.api("agent2")]
    theirs = ask(callers[1], url=f"/decisions/{slug}")
    asked = [(caller, url) for caller in callers for url in (mine, theirs)] * 20
    with ThreadPoolExecutor(len(asked)) as pool:
        replies = pool.map(lambda each: each[0].get(each[1]).json().get("requester"), asked)
        assert list(replies) == ["agent", None, None, "agent2"] * 20


def test_five_hundred_waiting_agents_hold_no_thread_each_and_one_gets_the_result(server, slug):
    url = held(server, slug)
    request = (
        f"POST /api/v1{url}/redeem?wait=60 HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n"
        f"Authorization: Bearer {server.tokens['agent']}\r\n\r\n"
    )
    with ExitStack() as stack:
        waiting = [stack.enter_context(socket.create_connection(("127.0.0.1", server.port), 90)) for _ in range(500)]
        for each in waiting:
            each.sendall(request.encode())
        assert server.api("agent").get(url).json()["status"] == "pending"
        assert threads(server) < 100
        server.api("approver1").post(f"{url}/approve")
        assert Counter(each.recv(12)[-3:] for each in waiting) == {b"200": 1, b"409": 499}
