"""Times `rulewright analyze` against `rulewright evaluate` on the same files, as whole commands.

    python -m benchmarks.analysis [RULES ...]

`tiled` is a UNIQUE table that divides seven columns among its rules, with one rule in a hundred left out and one in a
hundred widened. `tangled` is a FIRST table of random rules that overlap everywhere, which is the hard case.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter, deque
from pathlib import Path
from typing import Any

import dmn
from dmn.document import Decision, Definitions, Fact, HitPolicy, Input, Output, Rule, Table

# Each column's values are counted from 0 up to its size.
COLUMNS = {"amount": 100_000, "score": 1_000, "age": 100, "term": 360, "region": 12, "product": 8, "member": 2}
TYPES = ["number", "number", "integer", "integer", "string", "string", "boolean"]
FACTS = {"amount": 5, "score": 5, "age": 5, "term": 5, "region": "v1", "product": "v1", "member": True}
ROUNDS = 3

type Ranges = list[tuple[int, int]]


def tiled(count: int, rng: random.Random) -> list[Ranges]:
    tiles = deque([[(0, size) for size in COLUMNS.values()]])
    while len(tiles) < count + count // 100:
        tile = tiles.popleft()
        at = rng.choice([at for at, (low, high) in enumerate(tile) if high - low > 1])
        cut = rng.randrange(tile[at][0] + 1, tile[at][1])
        tiles += [[*tile[:at], part, *tile[at + 1 :]] for part in ((tile[at][0], cut), (cut, tile[at][1]))]
    rules = rng.sample(list(tiles), count)
    for rule in rng.sample(rules, count // 100):
        rule[0] = (rule[0][0], min(rule[0][1] + 10, COLUMNS["amount"]))
    return rules


def tangled(count: int, rng: random.Random) -> list[Ranges]:
    def stretch(size: int) -> tuple[int, int]:
        low, high = sorted(rng.sample(range(size + 1), 2))
        return (0, size) if rng.random() < 0.2 else (low, high)

    return [[stretch(size) for size in COLUMNS.values()] for _ in range(count)]


def cell(kind: str, size: int, low: int, high: int) -> str:
    if high - low == size:
        return "-"
    if kind == "boolean":
        return "true" if low else "false"
    if kind == "string":
        return ", ".join(f'"v{number}"' for number in range(low, high))
    return f"< {high}" if low == 0 else f">= {low}" if high == size else f"[{low}..{high})"


def model_of(rows: list[Ranges], policy: HitPolicy) -> Definitions:
    columns = list(zip(COLUMNS, TYPES, COLUMNS.values(), strict=True))
    facts = [
        Fact(id=name, name=name, type=kind, allowed=cell(kind, size + 1, 0, size) if kind == "string" else "")
        for name, kind, size in columns
    ]
    rules = [
        Rule(
            id=f"r{number}",
            when=[cell(kind, size, *ends) for (_, kind, size), ends in zip(columns, row, strict=True)],
            then=[str(number % 50)],
        )
        for number, row in enumerate(rows)
    ]
    inputs = [Input(id=f"in-{name}", expression=name) for name in COLUMNS]
    table = Table(id="table", hit_policy=policy, inputs=inputs, outputs=[Output(id="out", type="number")], rules=rules)
    return Definitions(name="Tariff", facts=facts, decisions=[Decision(id="tariff", name="Tariff", logic=table)])


def command(*words: str) -> tuple[float, float, Any]:
    """The seconds, the peak of memory in MB, and the JSON that it printed."""
    began = time.perf_counter()
    with subprocess.Popen([sys.executable, "manage.py", *words], stdout=subprocess.PIPE) as process:
        printed = process.stdout.read() if process.stdout else b""
        usage = os.wait4(process.pid, 0)[2]
    return time.perf_counter() - began, usage.ru_maxrss / 1024, json.loads(printed or b"null")


def main() -> None:
    print("| table | rules | evaluate | analyze | ratio | memory | findings |\n|---|---|---|---|---|---|---|")
    shapes: list[tuple[Any, HitPolicy]] = [(tiled, "UNIQUE"), (tangled, "FIRST")]
    for count in map(int, sys.argv[1:] or ["1500", "15000"]):
        for shape, policy in shapes:
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "table.dmn")
                path.write_bytes(dmn.write(model_of(shape(count, random.Random(1)), policy), "dmn"))
                peer = min(command("evaluate", str(path), "--facts", json.dumps(FACTS))[0] for _ in range(ROUNDS))
                runs = [command("analyze", str(path), "--json") for _ in range(ROUNDS)]
            seconds, memory, printed = min(runs, key=lambda run: run[0])
            kinds = Counter(finding["kind"] for finding in printed["findings"])
            found = ", ".join(f"{number} {kind}" for kind, number in kinds.items())
            times = f"{peer:.2f} s | {seconds:.2f} s | {seconds / peer:.1f}"
            print(f"| {shape.__name__} | {count:,} | {times} | {memory:.0f} MB | {found} |", flush=True)


if __name__ == "__main__":
    main()
