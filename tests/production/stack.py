"""docker-compose.yml without a Docker engine: its own commands, settings and health checks, run as processes."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psycopg
import pytest

from tests.data import ROOT
from tests.server import Server
from tests.services import Postgres, Redis, eventually

# It would break a URL, and a shell.
PASSWORD = "p@ss/word #1"
LONG_RUNNING = ["web", "worker", "solver", "sweep"]


def configure(folder, **settings):
    """Run `docker-compose config` on a copy of the file, beside an .env of these settings."""
    if not shutil.which("docker-compose"):
        pytest.skip("docker-compose is not installed")
    shutil.copy(ROOT / "docker-compose.yml", folder)
    (folder / ".env").write_text("".join(f"{name}='{value}'\n" for name, value in settings.items()))
    env = {"PATH": os.environ["PATH"], "HOME": str(folder)}
    command = ["docker-compose", "config", "--format", "json"]
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)


def children(pid):
    return [int(each) for each in subprocess.run(["pgrep", "-P", str(pid)], capture_output=True).stdout.split()]


class Stack(Server):
    """Only addresses and paths are changed, since these processes share one network and one file system."""

    def __init__(self, folder, **settings):
        done = configure(folder, POSTGRES_PASSWORD=PASSWORD, **settings)
        assert done.returncode == 0, done.stderr
        super().__init__(folder)
        self.services = json.loads(done.stdout)["services"]
        self.postgres, self.redis = Postgres(), Redis()
        self.processes = {}
        self.env |= self._environment("setup")

    def _local(self, text, replica=""):
        for theirs, ours in {
            "@postgres:": "@127.0.0.1:",
            "//redis:": "//127.0.0.1:",
            "0.0.0.0": "127.0.0.1",
            "/tmp/heartbeat": self.folder / f"heartbeat-{replica}",
        }.items():
            text = text.replace(theirs, str(ours))
        for theirs, ours in {"5432": self.postgres.port, "6379": self.redis.port, "8000": self.port}.items():
            if text == theirs:
                return str(ours)
            if f"127.0.0.1:{theirs}" in text:
                return text.replace(f":{theirs}", f":{ours}")
        return text

    def _environment(self, name):
        return {key: self._local(value) for key, value in self.services[name]["environment"].items()}

    def _start_postgres(self):
        """As its image does: a user with a password, and a database of the same name."""
        given = self.services["postgres"]["environment"]
        user, rules = given["POSTGRES_USER"], Path(self.postgres.folder, "pg_hba.conf")
        rules.write_text(f"host all {user} 127.0.0.1/32 scram-sha-256\n{rules.read_text()}")
        with psycopg.connect(self.postgres.start().url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE USER {user} PASSWORD '{given['POSTGRES_PASSWORD']}'")
            connection.execute(f"CREATE DATABASE {user} OWNER {user}")

    def start(self):
        self._start_postgres()
        self.redis.start()
        assert self.is_healthy("postgres")
        assert self.is_healthy("redis")
        done = self.run(*self.services["setup"]["command"])
        assert done.returncode == 0, done.stderr
        self.log.write_text(done.stdout)
        self.up(*LONG_RUNNING)
        return self

    def _replicas(self, name):
        return [f"{name}{number}" for number in range(self.services[name].get("deploy", {}).get("replicas", 1))]

    def up(self, *names):
        """Start these services, as the engine does at first and after each end, and wait for their health."""
        with self.log.open("a") as log:
            for name in names:
                self.processes[name] = []
                for replica in self._replicas(name):
                    (self.folder / f"heartbeat-{replica}").unlink(missing_ok=True)
                    command = [*self.program, *(self._local(word, replica) for word in self.services[name]["command"])]
                    env = self.env | self._environment(name)
                    self.processes[name].append(
                        subprocess.Popen(command, env=env, cwd=self.folder, stdout=log, stderr=log)
                    )
        for name in names:
            eventually(lambda name=name: self.is_healthy(name), 120, every=0.5)

    def is_healthy(self, name):
        kind, *words = self.services[name]["healthcheck"]["test"]
        path = os.pathsep.join([str(Path(sys.executable).parent), str(self.postgres.bin), os.environ["PATH"]])
        shell = ["sh", "-c"] if kind == "CMD-SHELL" else []
        commands = ([*shell, *(self._local(word, replica) for word in words)] for replica in self._replicas(name))
        return not any(subprocess.run(each, env={"PATH": path}, capture_output=True).returncode for each in commands)

    def pids(self):
        running = [each.pid for group in self.processes.values() for each in group if each.poll() is None]
        return {*running, *children(self.processes["web"][0].pid)}

    def signal(self, number, *names):
        for name in names:
            for process in self.processes.get(name, []):
                process.send_signal(number)

    def wait(self, *names):
        """The statuses with which they end, within the time that the engine would give them."""
        return [
            process.wait(int(self.services[name]["stop_grace_period"].removesuffix("s")))
            for name in names
            for process in self.processes.get(name, [])
        ]

    def stop(self):
        try:
            self.signal(signal.SIGTERM, *LONG_RUNNING)
            self.wait(*LONG_RUNNING)
        finally:
            self.signal(signal.SIGKILL, *LONG_RUNNING)
            self.redis.stop()
            self.postgres.remove()
