import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from dmn.subprocesses import Child, Died, Pool, TimedOut

MEMORY = 300 * 1024**2
PATIENCE = 60


class Refused(Exception):
    def __init__(self, code, *, detail):
        super().__init__(detail)
        self.code = code


def refuse(code):
    raise Refused(code, detail="No.")


def count_and_hang(most, *, report):
    for number in range(most):
        report(number)
    time.sleep(600)


def child_for(function):
    return Child(function, memory=MEMORY)


def test_a_child_answers_call_after_call_and_ends_on_closing():
    with child_for("operator:mul") as child:
        assert child.call(6, 7, seconds=PATIENCE) == 42
        assert child.call(b"ab", 10**6, seconds=PATIENCE) == b"ab" * 10**6
    assert not child.is_alive


def test_what_it_prints_does_not_spoil_its_answer():
    with child_for("os:write") as child:
        assert child.call(1, b"noise", seconds=PATIENCE) == 5


def test_an_exception_arrives_whole_and_the_child_goes_on():
    with child_for(f"{__name__}:refuse") as child:
        for code in ("first", "second"):
            with pytest.raises(Refused) as raised:
                child.call(code, seconds=PATIENCE)
            assert (raised.value.code, str(raised.value)) == (code, "No.")
            assert "in refuse" in raised.value.__notes__[0]


def test_one_that_overruns_its_time_is_killed():
    with child_for("time:sleep") as child:
        with pytest.raises(TimedOut):
            child.call(600, seconds=0.1)
        assert not child.is_alive


@pytest.mark.skipif(sys.platform != "linux", reason="the memory limit holds on Linux only")
def test_it_cannot_take_more_than_its_memory():
    with child_for("builtins:bytearray") as child, pytest.raises(MemoryError):
        child.call(2 * MEMORY, seconds=PATIENCE)


def test_a_death_is_told_from_a_timeout():
    with child_for("os:_exit") as child:
        for _ in range(2):
            with pytest.raises(Died) as raised:
                child.call(3, seconds=PATIENCE)
            assert raised.type is Died


def test_reports_arrive_before_the_end_and_can_move_the_time_limit():
    seen = []

    def on_report(number):
        seen.append(number)
        if number == 2:
            child.set_time_limit(0)

    with child_for(f"{__name__}:count_and_hang") as child, pytest.raises(TimedOut):
        child.submit(3, seconds=600, on_report=on_report).result(PATIENCE)
    assert seen == [0, 1, 2]


def test_a_child_outlives_the_thread_that_asked_for_it():
    def start():
        child = child_for("os:getpid")
        return child, child.call(seconds=PATIENCE)

    with ThreadPoolExecutor(1) as thread:
        child, pid = thread.submit(start).result()
    with child:
        assert child.call(seconds=PATIENCE) == pid != os.getpid()


def test_a_pool_is_bounded_and_uses_only_living_children_again():
    pool = Pool("time:sleep", memory=MEMORY, size=1)
    first = pool.acquire(0)
    assert pool.acquire(0) is None
    pool.release(first)
    assert pool.acquire(0) is first
    with pytest.raises(TimedOut):
        first.call(600, seconds=0.1)
    pool.release(first)
    with pool.acquire(0) as second:
        assert second is not first
        assert second.call(0, seconds=PATIENCE) is None


def test_one_that_its_watchdog_has_struck_is_not_alive_while_it_ends(monkeypatch):
    with child_for("operator:neg") as child, monkeypatch.context() as patch:
        struck = threading.Event()
        patch.setattr(subprocess.Popen, "kill", lambda process: struck.set())
        child.set_time_limit(0)
        assert struck.wait(PATIENCE)
        assert not child.is_alive
