"""From scores to probabilities, and the score below which no tool fits. Both are fitted on trials.

A trial is a text of the toolset, scored as if it were a new request.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from toolbox.selection.scoring.encoder import Floats

# The share of fitting requests that may go to a person, so that most of the unfitting ones do.
ASKED_NEEDLESSLY = 0.05
# With this many trials, the fit counts as much as what was assumed before it.
EVEN_WEIGHT = 50
# How far below the threshold a score must be for the odds that no tool fits to grow by a factor of e.
DOUBT = 0.1


class Calibration(NamedTuple):
    temperature: float
    threshold: float


START = Calibration(temperature=0.1, threshold=0.18)
# A name is a poor stand-in for a request, so trials of names may move the figures only a little.
BY_NAMES = Calibration(0.08, 0.15), Calibration(0.13, 0.24)
BY_EXAMPLES = Calibration(0.04, 0.15), Calibration(0.25, 0.5)


def probabilities(scores: Floats, temperature: float) -> Floats:
    """A softmax of the scores as shares of the best. Without that it is too sure of high scores, and too shy of low."""
    logits = scores / np.maximum(scores.max(axis=-1, keepdims=True), 0.1) / temperature
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    shares: Floats = odds / odds.sum(axis=-1, keepdims=True)
    return shares


def none_fits(best: float, threshold: float) -> float:
    return float(1 / (1 + np.exp((best - threshold) / DOUBT)))


def fit(
    scores: Floats, right: NDArray[np.intp], start: Calibration, bounds: tuple[Calibration, Calibration]
) -> Calibration:
    """`scores` has a row for each trial, and `right` its tool. Few trials move the figures little from `start`."""
    if not len(right):
        return start
    # Each tool has one say, however many trials it brings.
    weights = 1 / np.bincount(right)[right]

    def loss(temperature: float) -> float:
        # The floor keeps a few mislabelled examples from flattening every answer.
        return float(-(weights * np.log(probabilities(scores, temperature)[np.arange(len(right)), right] + 1e-4)).sum())

    low, high = bounds
    temperature = min(np.geomspace(low.temperature, high.temperature, 25).tolist(), key=loss)
    threshold = np.quantile(scores.max(axis=1), ASKED_NEEDLESSLY, weights=weights, method="inverted_cdf")
    fitted = np.array([temperature, np.clip(threshold, low.threshold, high.threshold)])
    trust = len(right) / (len(right) + EVEN_WEIGHT)
    return Calibration(*(trust * fitted + (1 - trust) * np.array(start)).tolist())
