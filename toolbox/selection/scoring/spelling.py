"""Similarity in spelling: TF-IDF over n-grams of 3 to 5 letters. It catches names and jargon that a model blurs."""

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
    """A vector, by the hashes of its n-grams."""

    ngrams: NDArray[np.uint32]
    weights: Floats


@lru_cache(maxsize=10_000)
def _ngrams_of(word: str) -> bytes:
    word = f" {word} "
    ngrams = [word[start : start + size] for size in (3, 4, 5) for start in range(len(word) - size + 1)]
    return np.array([crc32(ngram.encode()) for ngram in ngrams], np.uint32).tobytes()


def _counted(text: str) -> Sparse:
    words = re.findall(r"\w+", text[:READ_CHARACTERS].casefold())
    ngrams, counts = np.unique(np.frombuffer(b"".join(map(_ngrams_of, words)), np.uint32), return_counts=True)
    return Sparse(ngrams, 1 + np.log(counts, dtype=np.float32))


class Vocabulary:
    """Weighs a text's n-grams by how rare they are among these texts."""

    def __init__(self, texts: Sequence[str]) -> None:
        ngrams, counts = np.unique(np.concatenate([_counted(text).ngrams for text in texts]), return_counts=True)
        # The last entry stands for every n-gram that none of the texts has.
        self._ngrams = np.append(ngrams, np.uint32(2**32 - 1))
        self._idf = 1 + np.log((1 + len(texts)) / (1 + np.append(counts, 0)), dtype=np.float32)

    def __call__(self, text: str) -> Sparse:
        ngrams, weights = _counted(text)
        at = self._ngrams.searchsorted(ngrams)
        weights = weights * self._idf[np.where(self._ngrams[at] == ngrams, at, -1)]
        return Sparse(ngrams, weights / np.linalg.norm(weights))


def total(vectors: Sequence[Sparse]) -> Sparse:
    ngrams, at = np.unique(np.concatenate([each.ngrams for each in vectors]), return_inverse=True)
    return Sparse(ngrams, np.bincount(at, np.concatenate([each.weights for each in vectors])).astype(np.float32))


class Postings:
    """Many vectors, filed by n-gram, so that a product with all of them reads only the n-grams that they share."""

    def __init__(self, vectors: Sequence[Sparse]) -> None:
        ngrams = np.concatenate([each.ngrams for each in vectors])
        order = ngrams.argsort()
        self._count = len(vectors)
        self._ngrams, starts = np.unique(ngrams[order], return_index=True)
        self._starts = np.append(starts, len(ngrams))
        self._owners = np.arange(self._count, dtype=np.int16).repeat([len(each.ngrams) for each in vectors])[order]
        self._weights = np.concatenate([each.weights for each in vectors])[order]
        self.nbytes = sum(each.nbytes for each in (self._ngrams, self._starts, self._owners, self._weights))

    def dot(self, vector: Sparse) -> Floats:
        starts, ends = (self._starts[self._ngrams.searchsorted(vector.ngrams, side)] for side in ("left", "right"))
        sizes = ends - starts
        at = np.arange(sizes.sum()) + (ends - sizes.cumsum()).repeat(sizes)
        products = self._weights[at] * vector.weights.repeat(sizes)
        return np.bincount(self._owners[at], products, self._count).astype(np.float32)
