"""Compares `model.evaluate` with zen-engine in one run, and measures loading: `python -m benchmarks.engine`.

`evaluate` checks the facts' types and reports the rules that fired. ZEN takes its fastest path: a static loader and
`evaluate_batch`. Each figure is the best of several rounds, in which the two take turns.
"""

import argparse
import math
import multiprocessing
import re
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import zen

import dmn
from benchmarks.engine_models import Workload, graph, one_table

TARGETS = {6: 2, 100: 2, 1_000: 4, 10_000: 15}
LOAD_SIZES = (1_000, 10_000, 100_000)
ROUNDS = 9


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def compare(title: str, workload: Workload, target: int | None) -> bool:
    """Prints one row, and says whether the ratio meets its target."""
    model = dmn.Model(workload.definitions)
    engine = zen.ZenEngine({"loader": {"type": "static", "content": {"model": workload.zen}}})
    requests: list[zen.EvaluateBatchRequest] = [{"key": "model", "context": facts} for facts in workload.calls]

    def ours() -> list[dmn.Outcome]:
        return [model.evaluate(facts) for facts in workload.calls]

    outcomes = ours()
    for facts, outcome, reply in zip(workload.calls, outcomes, engine.evaluate_batch(requests), strict=True):
        if outcome.errors or not math.isclose(outcome.result, reply["data"]["result"]["price"], rel_tol=1e-12):
            raise SystemExit(f"The engines disagree on {facts}: {outcome} and {reply}")
    rounds = [(seconds(ours), seconds(lambda: engine.evaluate_batch(requests))) for _ in range(ROUNDS)]
    mine, theirs = (min(times) / len(requests) * 1e6 for times in zip(*rounds, strict=True))
    hit = f"{statistics.median(outcome.result for outcome in outcomes):,.0f}" if len(model.tables) == 1 else ""
    print(f"| {title} | {hit} | {mine:.1f} | {theirs:.1f} | {theirs / mine:.1f} | {target or ''} |", flush=True)
    return bool(theirs / mine >= (target or 0))


def load(path: Path) -> tuple[float, float]:
    """Seconds to read and compile a file, and the whole process's peak memory in MB, as Linux reports it."""
    elapsed = seconds(lambda: dmn.load(path))
    peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    return elapsed, int(peak) / 1024


def measure_loading() -> None:
    print("\n| rules | file, MB | load, s | peak memory, MB |\n|---|---|---|---|")
    spawn = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as pool:
        for rules in LOAD_SIZES:
            # Under another exporter's name the reader also infers, as it does for any upload.
            content = dmn.write(one_table(rules).definitions).replace(b'exporter="Rulewright"', b'exporter="other"')
            path = Path(folder, f"{rules}.dmn")
            path.write_bytes(content)
            elapsed, memory = pool.submit(load, path).result()
            print(f"| {rules:,} | {len(content) / 2**20:.1f} | {elapsed:.2f} | {memory:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--skip-loading", action="store_true", help="measure only the calls")
    arguments = parser.parse_args()
    print("| model | median hit | Rulewright, µs | ZEN, µs | times faster | target |\n|---|---|---|---|---|---|")
    met = [
        compare(f"{rules:,} rules{title}", one_table(rules, shape), target)
        for shape, title in (("ranges", ""), ("cents", " with cents, as floats"))
        for rules, target in TARGETS.items()
    ]
    # ZEN has an index of its own for strings, so this is its best case.
    for rules in (1_000, 10_000):
        compare(f"{rules:,} rules that differ by strings", one_table(rules, "strings"), None)
    compare("5 decisions", graph(), None)
    if not arguments.skip_loading:
        measure_loading()
    if not all(met):
        raise SystemExit("A ratio is below its target.")


if __name__ == "__main__":
    main()
