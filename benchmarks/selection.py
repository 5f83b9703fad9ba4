"""Tool selection with its defaults, beside BM25 and the nearest neighbour on the same embeddings.

    python -m benchmarks.selection FOLDER

FOLDER holds pairs of NAME.catalogue.json, a body for `PUT /toolsets/{slug}`, and NAME.jsonl, with a `request` and its
`tool` on each line. Times are this process's CPU time, so they hold on a busy machine.
"""

import json
import math
import re
import resource
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from toolbox.selection import files
from toolbox.selection.choices import Menu, Option, Ranking
from toolbox.selection.report import Labelled, calibration_error, measure

K = 5
COMMON = re.findall(
    r"\w+",
    "a about an and any are as at be by can could do for from have help i in is it m me my need of on or please s some "
    "that the this to want what with would you your",
)

type Rank = Callable[[str, int], Ranking]


def texts_of(menu: Menu) -> list[tuple[str, str]]:
    return [(o.name, text) for o in menu.options for text in (f"{o.title}: {o.description}", *o.examples)]


def best_first(scores: dict[str, float], k: int) -> Ranking:
    names = sorted(scores, key=lambda name: -scores[name])[:k]
    return Ranking(names[0], 0, [(name, 0) for name in names])


def terms(text: str) -> list[str]:
    """Without the commonest words, and cut to five letters as a rough stem: BM25 does far worse on raw words."""
    return [word.removesuffix("s")[:5] for word in re.findall(r"\w+", text.lower()) if word not in COMMON]


def bm25(menu: Menu, k1: float = 1.5, b: float = 0.75) -> Rank:
    """Each tool is one document, of its name, description and examples."""
    documents = defaultdict[str, Counter[str]](Counter)
    for name, text in texts_of(menu):
        documents[name].update(terms(text))
    holders = Counter(word for words in documents.values() for word in words)
    rarity = {word: math.log(1 + (len(documents) - n + 0.5) / (n + 0.5)) for word, n in holders.items()}
    usual = sum(words.total() for words in documents.values()) / len(documents)
    damping = {name: k1 * (1 - b + b * words.total() / usual) for name, words in documents.items()}

    def rank(request: str, k: int) -> Ranking:
        asked = terms(request)
        scores = {
            name: sum(rarity[word] * has[word] / (has[word] + damping[name]) for word in asked if word in has)
            for name, has in documents.items()
        }
        return best_first(scores, k)

    return rank


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def load(catalogue: Path) -> tuple[Menu, list[Labelled]]:
    tools = json.loads(catalogue.read_text())["tools"]
    lines = catalogue.with_name(catalogue.name.replace(".catalogue.json", ".jsonl")).read_text().splitlines()
    menu = Menu([Option(tool["name"], tool["description"], tool["examples"]) for tool in tools])
    return menu, [Labelled(row["request"], row["tool"]) for row in map(json.loads, lines)]


def costs(calls: Sequence[Callable[[str], object]], requests: Sequence[str]) -> list[float]:
    """Milliseconds a request. The calls take turns, so that they meet the same conditions."""
    spent = [0.0] * len(calls)
    for request in requests:
        for index, call in enumerate(calls):
            start = time.process_time()
            call(request)
            spent[index] += time.process_time() - start
    return [1000 * each / len(requests) for each in spent]


def percent(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.1f}"


def main(folder: Path) -> None:
    # The libraries are imported only now, so that their memory counts.
    before = peak_megabytes()
    import numpy as np

    from toolbox.selection.scoring.encoder import Encoder
    from toolbox.selection.scoring.selector import Selector

    embed = Encoder(*files.from_hub(Path(tempfile.gettempdir(), "selector-download")))
    recall = cache(embed)

    def nearest(menu: Menu) -> Rank:
        names, texts = zip(*texts_of(menu), strict=True)
        vectors = np.array([recall(text) for text in texts])

        def rank(request: str, k: int) -> Ranking:
            similarity = np.vecdot(vectors, embed(request))
            return best_first({names[at]: float(similarity[at]) for at in similarity.argsort()}, k)

        return rank

    def compare(name: str, menu: Menu, labelled: list[Labelled]) -> None:
        start = time.process_time()
        selector = Selector(menu, embed, recall)
        print(f"\n{name}: {len(menu.options)} tools, prepared in {time.process_time() - start:.1f} s")
        rank = cache(selector.rank)
        for label, peer in ("BM25", bm25(menu)), ("nearest neighbour", nearest(menu)), ("Rulewright", rank):
            report = measure(menu, labelled, peer, K)
            print(f"  {label:18} top-1 {percent(report.top_1)}, in the top {K} {percent(report.in_top_k)}")
        print(f"  {report.scored} requests scored; {report.left_out} left out as the toolset's own texts")
        print(f"  right choice, ask_human included: {percent(report.accuracy)}")
        print(f"  ask_human: {percent(report.asked_rightly)} of the unfitting,", end=" ")
        print(f"{percent(report.asked_needlessly)} of the rest")
        firsts = [(rank(text, K).candidates[0], tool) for text, tool in labelled if tool]
        of_first = calibration_error([(share, name == tool) for (name, share), tool in firsts])
        print(f"  calibration error: {report.calibration_error} of the choice, {of_first} of the first candidate")
        bare, whole = costs([embed, lambda text: selector.rank(text, K)], [text for text, _ in labelled[:300]])
        print(f"  {whole:.2f} ms a request, {whole / bare:.2f} times a bare embedding")

    for catalogue in sorted(folder.glob("*.catalogue.json")):
        compare(catalogue.name.partition(".")[0], *load(catalogue))
    print(f"\nMemory, at its peak: {peak_megabytes() - before:.0f} MB more")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
