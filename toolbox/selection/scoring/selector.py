"""The selector of one toolset as it stands. It never changes: a changed toolset gets a new one."""

import threading
from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest

import numpy as np
from threadpoolctl import threadpool_limits

from toolbox.selection.choices import READ_CHARACTERS, Menu, Option, Ranking, normalized
from toolbox.selection.scoring import calibration
from toolbox.selection.scoring.encoder import Floats
from toolbox.selection.scoring.scorer import MAX_ANCHORS, Scorer, Text, blend
from toolbox.selection.scoring.spelling import Postings, Vocabulary

type Embed = Callable[[str], Floats]

NAME_WEIGHT = 0.5
# Beyond these, further examples add next to nothing but time and memory.
MAX_EXAMPLES = 20_000
MAX_EXAMPLE_CHARACTERS = 1_000_000
# How like a request that fitted no tool another must be, to share its fate.
LIKE_UNFIT = 0.6

# One fit at a time, since each takes a core and up to 100 MB for a moment.
_fitting = threading.Lock()


class Selector:
    """`embed` is for requests. `embed_cached` does the same for the toolset's own texts, and may keep its results."""

    def __init__(self, menu: Menu, embed: Embed, embed_cached: Embed) -> None:
        options, examples = menu.options, list(_examples(menu))
        self._names, self._embed = [option.name for option in options], embed
        self._taught = {normalized(text): at for at, option in enumerate(options) for text in option.learned}
        self._unfit = np.array([embed_cached(text) for text in menu.unfit])
        wording = [f"{option.title} {option.description}" for option in options] + [text for _, text in examples]
        meanings = [_meaning(option, embed_cached) for option in options] + [embed_cached(text) for _, text in examples]
        owners = np.array([*range(len(options)), *(owner for owner, _ in examples)])
        self._has_examples = np.bincount(owners) > 1

        with _fitting, threadpool_limits(1):
            self._spell = Vocabulary(wording)
            texts = [Text(meaning, self._spell(words)) for meaning, words in zip(meanings, wording, strict=True)]
            self._scorer = Scorer(texts, owners)
            self.by_names = _fit_by_names(options, embed_cached)
            trials = range(len(options), min(len(texts), MAX_ANCHORS))
            scores = np.array([self._scorer.held_out(each, texts[each]) for each in trials])
            self.by_examples = calibration.fit(scores, owners[trials], self.by_names, calibration.BY_EXAMPLES)

    @property
    def nbytes(self) -> int:
        return self._scorer.nbytes + self._unfit.nbytes

    def rank(self, request: str, k: int) -> Ranking:
        request = request[:READ_CHARACTERS]
        text = Text(self._embed(request), self._spell(request))
        scores = self._scorer(text)
        if (taught := self._taught.get(normalized(request))) is not None:
            scores[taught] += 1
        order = np.argsort(-scores, kind="stable")[:k]
        # Examples raise a tool's scores, so one that has none is not held to the same bar.
        fitted = self.by_examples if self._has_examples[order[0]] else self.by_names
        shares = calibration.probabilities(scores, fitted.temperature)
        candidates = [(self._names[each], float(shares[each])) for each in order]
        doubt = max(calibration.none_fits(scores[order[0]], fitted.threshold), self._like_unfit(text))
        return Ranking(None, doubt, candidates) if doubt > 0.5 else Ranking(*candidates[0], candidates)

    def _like_unfit(self, text: Text) -> float:
        """Its similarity to a request that fitted no tool, if that is nearer than anything that did fit one."""
        similarity = float(np.vecdot(self._unfit, text.meaning).max()) if len(self._unfit) else 0
        return min(similarity, 1) if similarity > LIKE_UNFIT and similarity > self._scorer.nearest(text) else 0


def _examples(menu: Menu) -> Iterator[tuple[int, str]]:
    """Each tool's examples in turn, corrections first, so that a limit cuts all tools alike."""
    # A correction overrules the same words among another tool's examples.
    learned = [text for option in menu.options for text in option.learned]
    corrected = set(map(normalized, [*learned, *menu.unfit]))
    # A twin would vouch for an example that is held out, and the fit would be too sure.
    lists = [
        {normalized(text): text for text in option.learned}
        | {key: text for text in option.examples if (key := normalized(text)) and key not in corrected}
        for option in menu.options
    ]
    count = characters = 0
    for turn in zip_longest(*(each.values() for each in lists)):
        for owner, text in enumerate(turn):
            if text is not None:
                count, characters = count + 1, characters + min(len(text), READ_CHARACTERS)
                if count > MAX_EXAMPLES or characters > MAX_EXAMPLE_CHARACTERS:
                    return
                yield owner, text[:READ_CHARACTERS]


def _described(option: Option) -> str:
    return option.description.strip()[:READ_CHARACTERS] or option.title


def _meaning(option: Option, embed_cached: Embed) -> Floats:
    both = NAME_WEIGHT * embed_cached(option.title) + embed_cached(_described(option))
    return both / np.linalg.norm(both)


def _fit_by_names(options: Sequence[Option], embed_cached: Embed) -> calibration.Calibration:
    """Without examples, the only trial is whether a tool's name finds its description."""
    descriptions = [_described(option) for option in options]
    spell, meanings = Vocabulary(descriptions), np.array([embed_cached(text) for text in descriptions])
    spellings = Postings([spell(text) for text in descriptions])
    titles = [option.title for option in options]
    scores = np.array([blend(meanings @ embed_cached(title), spellings.dot(spell(title))) for title in titles])
    # A description that only repeats the name tests nothing.
    informative = np.flatnonzero(scores.diagonal() < 0.9)
    return calibration.fit(scores[informative], informative, calibration.START, calibration.BY_NAMES)
