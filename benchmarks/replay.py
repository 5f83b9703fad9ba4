"""A replay's speed and memory, over 10,000 records and over 100,000.

    python -m benchmarks.replay

It works in a data folder of its own. The peer is the engine alone, on as many calls held in memory. Memory is the peak
of what Python allocates during a second, traced run.
"""

import os
import random
import tempfile
import time
import tracemalloc
from datetime import date, timedelta
from itertools import batched
from typing import Any

import django
from django.conf import settings
from django.core.management import call_command

import dmn

SIZES = (10_000, 100_000)


def facts(pick: random.Random) -> dict[str, Any]:
    bought = date(2026, 1, 1) + timedelta(days=pick.randrange(300))
    return {
        "order_id": f"A{pick.randrange(10_000):04}",
        "amount": pick.randrange(1, 2000),
        "purchase_date": str(bought),
        "request_date": str(bought + timedelta(days=pick.randrange(60))),
        "reason": pick.choice(["damaged", "wrong_item", "not_delivered", "changed_mind"]),
    }


def measure() -> None:
    from access.accounts import actions
    from access.models import Account
    from decisions import recording
    from decisions.actions import deciding, drafts, publishing
    from decisions.proving import replays
    from decisions.proving.models import Replay

    editor = actions.save_account(Account(username="editor", roles=["author", "publisher"]), actor="benchmark")
    agent = actions.save_account(Account(username="agent", roles=["agent"]), actor="benchmark")
    ruleset = drafts.create("refund", dmn.load(settings.EXAMPLES_DIR / "refund.dmn").definitions, actor=editor)
    publishing.publish(ruleset, actor=editor)
    rules, pick = deciding.live("refund"), random.Random(1)
    content = ruleset.draft.replace("> 30", "> 14")

    def replay() -> int:
        started = replays.start(ruleset, content, actor=editor)
        while Replay.objects.due().exists():
            replays.take_turn(started.id)
        started.refresh_from_db()
        return replays.tally_of(started).changed

    print(f"{'records':>8} {'changed':>8} {'seconds':>8} {'to the engine':>14} {'peak MB':>8}")
    calls: list[dict[str, Any]] = []
    for size in SIZES:
        fresh = [facts(pick) for _ in range(size - len(calls))]
        calls += fresh
        for batch in batched(fresh, 1000):
            evaluations = [deciding.evaluate(rules, call, actor=agent) for call in batch]
            for evaluation in evaluations:
                evaluation.record.status = deciding.HELD if evaluation.hold_reasons else evaluation.record.status
            recording.insert([evaluation.record for evaluation in evaluations])
        began = time.perf_counter()
        for call in calls:
            rules.model.evaluate(call)
        engine, began = time.perf_counter() - began, time.perf_counter()
        changed = replay()
        seconds = time.perf_counter() - began
        tracemalloc.start()
        replay()
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        print(f"{size:8,} {changed:8,} {seconds:8.1f} {seconds / engine:13.1f}x {peak:8.2f}")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ.pop("DATABASE_URL", None)
        os.environ.update(RULEWRIGHT_DATA=folder, DJANGO_SETTINGS_MODULE="rulewright.settings")
        django.setup()
        call_command("migrate", verbosity=0)
        measure()


if __name__ == "__main__":
    main()
