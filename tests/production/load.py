"""Agents, an approver and a reader who keep calling, and the promises that are checked against what they received."""

import json
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from uuid import UUID, uuid4

import httpx

import dmn
from tests import rules
from tests.production.database import sql
from tests.services import eventually

DECIDE = "/decisions/payments"
PROBLEM = {"resources": ["a", "b"], "tasks": ["x", "y"], "costs": [[1, 5], [5, 2]]}
MAX_ROUNDS = 5000
MAX_SECONDS = 180
PREPARE = """
from django.test import Client
from access.models import Account
from approvals.outbox import actions, models
events = ["approval.redeemed", "job.finished"]
actions.save_endpoint(models.Endpoint(name="tests", url={url!r}, events=events), actor=Account.objects.get(pk=1))
client = Client()
client.force_login(Account.objects.get(username="auditor"))
print(client.cookies["rulewright_session"].value)
"""


class Site:
    """A server with a rule set, a receiver of its webhooks, and an auditor who is signed in."""

    def __init__(self, server, receiver):
        self.server, self.receiver = server, receiver
        server.publish("payments", dmn.write(rules.payments()))
        self.session = server.python(PREPARE.format(url=receiver.url)).strip()


class Load:
    """On leaving, the callers finish what they have begun, and then all that they were told is checked."""

    def __init__(self, site):
        self.server, self.receiver = site.server, site.receiver
        self.agent, self.approver = self.server.api("agent"), self.server.api("approver1")
        self.reader = self.server.api("auditor")
        self.reader.cookies["rulewright_session"] = site.session
        # By kind of call: those that were answered, and those that got a 503.
        self.answered, self.refused = Counter(), Counter()
        self.cut, self.wrong, self.slowest = [], [], 0
        self.records, self.redeemed, self.jobs = {}, {}, set()
        self._stop, self._deadline = threading.Event(), time.monotonic() + MAX_SECONDS

    def send(self, kind, client, method, url, **options):
        """The reply, or None if the caller should try again."""
        assert time.monotonic() < self._deadline, f"{kind} never got through"
        began = time.monotonic()
        try:
            response = client.request(method, url, **options)
        except httpx.ConnectError:
            return None
        except httpx.TransportError as error:
            self.cut.append(f"{kind}: {error!r}")
            return None
        self.slowest = max(self.slowest, time.monotonic() - began)
        if response.status_code == 503 and response.headers.get("Retry-After", "").isdecimal():
            self.refused[kind] += 1
        elif response.status_code >= 500:
            self.wrong.append(f"{kind}: {response.status_code} {response.text[:200]}")
        elif "Retry-After" not in response.headers:
            self.answered[kind] += 1
            return response
        return None

    def insist(self, kind, client, url, **options):
        while not (response := self.send(kind, client, "POST", url, **options)):
            time.sleep(0.2)
        return response

    def decide(self):
        if response := self.send("decide", self.agent, "POST", DECIDE, json={"amount": 50}):
            self.records[response.json()["id"]] = response.json()["result"]

    def batch(self):
        items = [{"amount": amount} for amount in range(20, 40)]
        if response := self.send("batch", self.agent, "POST", f"{DECIDE}/batch", json={"items": items}):
            self.records.update((each["id"], each["result"]) for each in response.json()["items"])

    def read(self):
        page = self.send("page", self.reader, "GET", f"{self.server.url}/rulesets/", headers={"Accept": "text/html"})
        listed = self.send("list", self.reader, "GET", "/rulesets")
        assert all("Payments" in each.text for each in (page, listed) if each)

    def approve(self):
        """Two tries with different keys race for each outcome, and each insists until it has an answer."""
        held = self.insist("hold", self.agent, DECIDE, json={"amount": 200}, params={"reference": uuid4().hex}).json()
        self.records[held["id"]] = {"verdict": rules.SECRET, "pay": 200}
        id = held["approval"]["id"]
        assert self.insist("approve", self.approver, f"/approvals/{id}/approve").status_code in (200, 409)

        def redeem(key):
            return self.insist("redeem", self.agent, f"/approvals/{id}/redeem", headers={"Idempotency-Key": key})

        with ThreadPoolExecutor(2) as pool:
            self.redeemed[id] = sorted(each.status_code for each in pool.map(redeem, "ab"))

    def optimize(self, kind="assignment", problem=PROBLEM):
        key = {"Idempotency-Key": uuid4().hex}
        id = self.insist("optimize", self.agent, f"/optimize/{kind}", json=problem, headers=key).json()["id"]
        self.jobs.add(id)
        return id

    def _repeat(self, call, pause):
        for _ in range(MAX_ROUNDS):
            call()
            if self._stop.wait(pause):
                return

    def __enter__(self):
        callers = [*[(self.decide, 0.03)] * 6, (self.batch, 0.3), (self.read, 0.3), *[(self.approve, 0.3)] * 2]
        self._pool = ThreadPoolExecutor(len(callers) + 1)
        self._callers = [self._pool.submit(self._repeat, *each) for each in [*callers, (self.optimize, 2)]]
        try:
            self.goes_on()
        except BaseException:
            self._abort()
            raise
        return self

    def goes_on(self, *kinds):
        """Wait until more calls of these kinds are answered."""
        before = self.answered.copy()
        kinds = kinds or ("decide", "batch", "page", "list", "approve", "redeem")

        def done():
            for caller in self._callers:
                if caller.done():
                    caller.result()
            return all(self.answered[kind] >= before[kind] + 2 for kind in kinds)

        eventually(done, 60)

    def is_refused(self, *kinds):
        before = self.refused.copy()
        eventually(lambda: self.wrong or all(self.refused[kind] >= before[kind] + 2 for kind in kinds), 60)
        assert not self.wrong

    def _abort(self):
        self._deadline = 0
        self._stop.set()
        self._pool.shutdown()

    def __exit__(self, error, *_):
        try:
            if not error:
                self._stop.set()
                self._settle(lambda: all(caller.done() for caller in self._callers))
                for caller in self._callers:
                    caller.result()
                self._check()
        finally:
            self._abort()

    def _settle(self, condition):
        eventually(lambda: condition() or self._hasten(), 90, every=0.5)

    def _hasten(self):
        """Claims lapse by themselves, a webhook's after 60 seconds and a key's after 30. Here both do after five."""
        now = datetime.now(UTC).replace(tzinfo=None)
        for table, column, claimed, seconds in (
            ("approvals_delivery", "due_at", "lease IS NOT NULL", 55),
            ("access_receipt", "expires_at", "status IS NULL", 25),
        ):
            old = f"{claimed} AND {column} < '{now + timedelta(seconds=seconds)}'"
            sql(self.server, f"UPDATE {table} SET {column} = '{now}' WHERE {old}")

    def stored(self):
        rows = sql(self.server, "SELECT id, result FROM decisions_record")
        return {str(UUID(str(id))): json.loads(result) for id, result in rows}

    def _check(self):
        assert not self.wrong
        stored = self.stored()
        assert {id: stored.get(id) for id in self.records} == self.records

        assert all(statuses == [200, 409] for statuses in self.redeemed.values()), self.redeemed
        logged = Counter(sql(self.server, "SELECT subject FROM audit_entry WHERE action = 'approval.redeemed'"))
        assert {logged[f"approval:{id}",] for id in self.redeemed} == {1}

        for unfinished in (
            "optimizer_job WHERE status IN ('queued', 'running')",
            "approvals_delivery WHERE status <> 'sent'",
            "decisions_record WHERE sealed_by IS NULL",
        ):
            self._settle(lambda rows=unfinished: not sql(self.server, f"SELECT 1 FROM {rows} LIMIT 1"))
        assert {self.agent.get(f"/jobs/{id}").json()["status"] for id in self.jobs} <= {"optimal", "feasible"}
        assert {each["data"]["id"] for each in self.receiver.messages} >= {*self.redeemed, *self.jobs}
