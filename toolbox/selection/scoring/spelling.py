"""Likeness in spelling: TF-IDF over runs of 3 to 5 letters. It catches the names and jargon that a model blurs."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from toolbox.selection.scoring.encoder import Floats

READ_CHARACTERS = 600


class Sparse(NamedTuple):
    """A vector, by the hashes of its runs of letters."""

    runs: NDArray[np.uint32]
    weights: Floats


@lru_cache(maxsize=10_000)
def _runs_of(word: str) -> bytes:
    word = f" {word} "
    runs = [word[start : start + size] for size in (3, 4, 5) for start in range(len(word) - size + 1)]
    return np.array([crc32(run.encode()) for run in runs], np.uint32).tobytes()


def _counted(text: str) -> Sparse:
    words = re.findall(r"\w+", text[:READ_CHARACTERS].casefold())
    runs, counts = np.unique(np.frombuffer(b"".join(map(_runs_of, words)), np.uint32), return_counts=True)
    return Sparse(runs, 1 + np.log(counts, dtype=np.float32))


class Vocabulary:
    """Weighs a text's runs by how rare they are among these texts."""

    def __init__(self, texts: Sequence[str]) -> None:
        runs, counts = np.unique(np.concatenate([_counted(text).runs for text in texts]), return_counts=True)
        # The last entry stands for every run that none of the texts has.
        self._runs = np.append(runs, np.uint32(2**32 - 1))
        self._rarity = 1 + np.log((1 + len(texts)) / (1 + np.append(counts, 0)), dtype=np.float32)

    def __call__(self, text: str) -> Sparse:
        runs, weights = _counted(text)
        at = self._runs.searchsorted(runs)
        weights = weights * self._rarity[np.where(self._runs[at] == runs, at, -1)]
        return Sparse(runs, weights / np.linalg.norm(weights))


def total(vectors: Sequence[Sparse]) -> Sparse:
    runs, at = np.unique(np.concatenate([each.runs for each in vectors]), return_inverse=True)
    return Sparse(runs, np.bincount(at, np.concatenate([each.weights for each in vectors])).astype(np.float32))


class Postings:
    """Many vectors, filed by run, so that a product with all of them reads only the runs that they share."""

    def __init__(self, vectors: Sequence[Sparse]) -> None:
        runs = np.concatenate([each.runs for each in vectors])
        order = runs.argsort()
        self._count = len(vectors)
        self._runs, starts = np.unique(runs[order], return_index=True)
        self._starts = np.append(starts, len(runs))
        self._owners = np.arange(self._count, dtype=np.int16).repeat([len(each.runs) for each in vectors])[order]
        self._weights = np.concatenate([each.weights for each in vectors])[order]
        self.nbytes = sum(each.nbytes for each in (self._runs, self._starts, self._owners, self._weights))

    def dot(self, vector: Sparse) -> Floats:
        starts, ends = (self._starts[self._runs.searchsorted(vector.runs, side)] for side in ("left", "right"))
        sizes = ends - starts
        at = np.arange(sizes.sum()) + (ends - sizes.cumsum()).repeat(sizes)
        products = self._weights[at] * vector.weights.repeat(sizes)
        return np.bincount(self._owners[at], products, self._count).astype(np.float32)
