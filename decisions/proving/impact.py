"""Whose outcome differs between two contents."""

import dmn
from decisions.proving.cache import ResultCache, digest
from dmn.analysis import Impact, diff

SECONDS = 10

_results: ResultCache[Impact] = ResultCache(lambda impact: impact.complete)


def impact_of(old: dmn.Model, new: dmn.Model) -> Impact:
    return _results.get((digest(old), digest(new)), SECONDS, lambda: diff(old, new, seconds=SECONDS))
