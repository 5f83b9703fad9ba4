import numpy as np
import pytest

from benchmarks.selection import load
from toolbox.selection.report import measure
from toolbox.selection.scoring import calibration
from toolbox.selection.scoring.encoder import Encoder
from toolbox.selection.scoring.scorer import Scorer, Text, invert
from toolbox.selection.scoring.selector import Selector
from toolbox.selection.scoring.spelling import Postings, Vocabulary


def made_up(seed, count=14):
    random = np.random.default_rng(seed)
    words = [" ".join(random.choice(["pay", "parcel", "park", "refund", "fund", "?"], 2)) for _ in range(count)]
    spell, meanings = Vocabulary(words), random.normal(0.5, 1, (count, 8)).astype(np.float32)
    return [Text(each / np.linalg.norm(each), spell(text)) for each, text in zip(meanings, words, strict=True)]


@pytest.mark.parametrize("seed", range(5))
def test_postings_give_the_plain_products(seed):
    vectors = [text.spelling for text in made_up(seed)]
    plain = [dict(zip(*each, strict=True)) for each in vectors]
    for vector, one in zip(vectors, plain, strict=True):
        expected = [sum(weight * other.get(run, 0) for run, weight in one.items()) for other in plain]
        assert Postings(vectors[:9]).dot(vector) == pytest.approx(expected[:9], abs=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_a_held_out_score_is_that_of_a_fit_without_the_text(seed):
    texts, owners = made_up(seed), np.arange(14) % 3
    whole = Scorer(texts, owners)
    for at in range(3, 14):
        without = Scorer(texts[:at] + texts[at + 1 :], np.delete(owners, at))
        without._ridge_weight = whole._ridge_weight
        assert whole.held_out(at, texts[at]) == pytest.approx(without(texts[at]), abs=2e-3)


def test_inverting_by_halves():
    points = np.random.default_rng(0).normal(1, 1, (451, 30))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    kernel = (points @ points.T) ** 2 + 0.2 * np.eye(451)
    assert np.abs(invert(kernel.astype(np.float32)) - np.linalg.inv(kernel)).max() < 1e-3


def test_the_fit_finds_the_temperature_behind_the_labels_and_distrusts_a_few():
    random = np.random.default_rng(0)
    scores = random.uniform(0.1, 0.5, (3000, 8)).astype(np.float32)
    right = (calibration.probabilities(scores, 0.2).cumsum(axis=1) > random.random((3000, 1))).argmax(axis=1)
    fitted = calibration.fit(scores, right, calibration.START, calibration.BY_EXAMPLES)
    assert fitted.temperature == pytest.approx(0.2, abs=0.02)
    assert (scores.max(axis=1) < fitted.threshold).mean() == pytest.approx(0.05, abs=0.015)
    few = calibration.fit(scores[:3], right[:3], calibration.START, calibration.BY_EXAMPLES)
    assert few == pytest.approx(calibration.START, abs=0.02)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["toole", "clinc"])
def test_the_targets_on_public_data(model_files, shared_data, name):
    menu, labelled = load(shared_data / "selector" / f"{name}.catalogue.json")
    embed = Encoder(*model_files)
    report = measure(menu, labelled, Selector(menu, embed, embed).rank, 5)
    assert report.top_1 >= {"toole": 0.6, "clinc": 0.9}[name]
    assert report.in_top_k >= 0.82
    assert report.calibration_error <= 0.06
    assert report.asked_needlessly <= 0.08
    assert name == "toole" or report.asked_rightly >= 0.85
