"""A real `rulewright serve`, driven from outside."""

import json
import os
import re
import subprocess
import sys
from contextlib import ExitStack
from functools import cached_property

import httpx

from tests.data import ROOT
from tests.services import eventually, free_port

PASSWORD = "a password for tests"
# Accounts by name. `editor` and `editor2` both write and publish.
CAST = {
    "agent": ["agent"],
    "agent2": ["agent"],
    "author": ["author"],
    "publisher": ["publisher"],
    "editor": ["author", "publisher"],
    "editor2": ["author", "publisher"],
    "approver1": ["approver"],
    "approver2": ["approver"],
    "auditor": ["auditor"],
}
MAKE_CAST = f"""
import json
from django.contrib.auth.hashers import make_password
try:
    from access.accounts import actions
except ImportError:  # In release 0.1, which tests/upgrade starts.
    from access import actions
from access.models import Account
password = make_password({PASSWORD!r})
accounts = [Account(username=name, roles=roles, password=password) for name, roles in {CAST!r}.items()]
accounts = [actions.save_account(account, actor="tests") for account in accounts]
print(json.dumps({{account.username: actions.issue_token(account, actor="tests") for account in accounts}}))
"""


class Server:
    def __init__(self, folder, *options, program=(sys.executable, str(ROOT / "manage.py")), **env):
        self.folder, self.options, self.program = folder, options, program
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.env = os.environ | {"RULEWRIGHT_DATA": str(folder / "data")} | env
        self.log = folder / "output.txt"
        self._clients = ExitStack()

    def start(self):
        with self.log.open("w") as log:
            command = [*self.program, "serve", "--port", str(self.port), *self.options]
            self.process = subprocess.Popen(command, env=self.env, cwd=self.folder, stdout=log, stderr=log)
        eventually(lambda: "Ctrl-C" in self.output or self.process.poll() is not None, 120)
        assert self.process.poll() is None, self.output
        return self

    def stop(self):
        self.process.terminate()
        return self.process.wait(30)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self._clients.close()
        self.stop()

    @property
    def output(self):
        return self.log.read_text()

    def printed(self, label):
        """What start-up printed after a label."""
        return re.search(rf"^{label}: +(.+)$", self.output, re.MULTILINE)[1]

    def run(self, *words, **env):
        """Another command on the same data."""
        return subprocess.run(
            [*self.program, *words], env=self.env | env, cwd=self.folder, capture_output=True, text=True
        )

    def python(self, code):
        """Run code with Django set up on the same data, and return what it prints."""
        done = self.run("shell", "--no-imports", "-c", code)
        assert done.returncode == 0, done.stderr
        return done.stdout

    @cached_property
    def tokens(self):
        """Making them also makes the accounts of CAST."""
        return json.loads(self.python(MAKE_CAST))

    def password(self, name):
        for label in ("Sign in", "Second approver"):
            if found := re.search(rf"^{label}: +{name} / (.+)$", self.output, re.MULTILINE):
                return found[1]
        assert name in self.tokens
        return PASSWORD

    def api(self, name=None, *, token=None):
        """An HTTP client for /api/v1, as one of CAST or with a token."""
        headers = {"Authorization": f"Bearer {token or self.tokens[name]}"}
        client = httpx.Client(base_url=f"{self.url}/api/v1", headers=headers, timeout=60, trust_env=False, verify=False)
        return self._clients.enter_context(client)

    def put_draft(self, slug, data):
        response = self.api("editor").put(
            f"/rulesets/{slug}/draft", content=data, headers={"Content-Type": "application/xml"}
        )
        assert response.is_success, response.text

    def publish(self, slug, data=None):
        """Publish the draft, after uploading this DMN if there is one."""
        if data:
            self.put_draft(slug, data)
        response = self.api("editor").post(
            f"/rulesets/{slug}/publish", json={"note": "For a test", "confirm_holds": True}
        )
        assert response.status_code == 201, response.text
        return response.json()["version"]
