"""How well a text fits each tool: its similarity to the tool's mean text, plus a kernel ridge fit on single texts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from toolbox.selection.scoring.encoder import Floats
from toolbox.selection.scoring.spelling import Postings, Sparse, total

# The weight of spelling beside meaning, in the averages and in the kernel.
SPELLING = 0.7
KERNEL_SPELLING = 0.35
RIDGE_WEIGHT = 0.6
RIDGE_PENALTY = 0.2
# The ridge fit takes the square of this in memory, and the cube in time.
MAX_ANCHORS = 2000


class Text(NamedTuple):
    meaning: Floats
    spelling: Sparse


def blend(meaning: Floats, spelling: Floats, weight: float = SPELLING) -> Floats:
    return (meaning + weight * spelling) / (1 + weight)


def invert(matrix: Floats) -> Floats:
    """Inverts a positive definite matrix in place, by halves. numpy alone would take eight times its memory."""
    half = len(matrix) // 2
    if half < 100:
        matrix[:] = np.linalg.inv(matrix)
        return matrix
    first, across, second = matrix[:half, :half], matrix[:half, half:], matrix[half:, half:]
    solved = invert(first) @ across
    second -= across.T @ solved
    across[:] = -solved @ invert(second)
    first -= across @ solved.T
    matrix[half:, :half] = across.T
    return matrix


class Scorer:
    """`owners` gives each text's tool. The first texts are the anchors of the ridge fit."""

    def __init__(self, texts: Sequence[Text], owners: NDArray[np.intp]) -> None:
        groups: list[list[Text]] = [[] for _ in range(owners.max() + 1)]
        for text, owner in zip(texts, owners, strict=True):
            groups[owner].append(text)
        self._meanings = np.array([np.sum([text.meaning for text in group], axis=0) for group in groups])
        spellings = [total([text.spelling for text in group]) for group in groups]
        self._spellings = Postings(spellings)
        # The sums' squared lengths: a row for meaning, and a row for spelling.
        self._squares = np.array([(self._meanings**2).sum(axis=1), [(each.weights**2).sum() for each in spellings]])

        anchors, self._owners = texts[:MAX_ANCHORS], owners[:MAX_ANCHORS]
        # On descriptions alone the fit adds nothing to the averages, so it counts by the share of examples.
        self._ridge_weight = RIDGE_WEIGHT * max(1 - len(groups) / len(anchors), 0)
        self._anchor_meanings = np.array([text.meaning for text in anchors])
        self._anchor_spellings = Postings([text.spelling for text in anchors])
        kernel: Floats = np.fromiter(map(self._kernel, anchors), (np.float32, (len(anchors),)), len(anchors))
        kernel[np.diag_indices_from(kernel)] += RIDGE_PENALTY
        inverse = invert(kernel)
        self._weights = np.array([inverse[self._owners == tool].sum(axis=0) for tool in range(len(groups))])
        self._diagonal = inverse.diagonal().copy()

    @property
    def nbytes(self) -> int:
        parts = (self._meanings, self._spellings, self._anchor_meanings, self._anchor_spellings, self._weights)
        return sum(part.nbytes for part in parts)

    def __call__(self, text: Text) -> Floats:
        # vecdot, unlike `@`, starts no threads.
        ridge = np.vecdot(self._weights, self._kernel(text))
        return self._score(self._products(text), self._squares, ridge)

    def held_out(self, anchor: int, text: Text) -> Floats:
        """The scores that an anchor would get, had it been left out. That is exact, but for the IDF of its n-grams."""
        owner, products, squares = self._owners[anchor], self._products(text), self._squares.copy()
        own = np.array([1, len(text.spelling.ngrams) > 0])
        squares[:, owner] += own - 2 * products[:, owner]
        products[:, owner] -= own
        ridge = -self._weights[:, anchor] / self._diagonal[anchor]
        ridge[owner] += 1
        return self._score(products, squares, ridge)

    def nearest(self, text: Text) -> float:
        """Its similarity in meaning to the anchor that is most like it."""
        return float(np.vecdot(self._anchor_meanings, text.meaning).max())

    def _products(self, text: Text) -> Floats:
        return np.array([np.vecdot(self._meanings, text.meaning), self._spellings.dot(text.spelling)])

    def _kernel(self, text: Text) -> Floats:
        meaning = np.vecdot(self._anchor_meanings, text.meaning)
        # Squared, so that near texts count for much more than loosely related ones.
        return np.maximum(blend(meaning, self._anchor_spellings.dot(text.spelling), KERNEL_SPELLING), 0) ** 2

    def _score(self, products: Floats, squares: Floats, ridge: Floats) -> Floats:
        meaning, spelling = products / np.sqrt(np.maximum(squares, 1e-4))
        return blend(meaning, spelling) + self._ridge_weight * ridge
