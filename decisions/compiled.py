"""Stored content as the engine's models. They are cached by digest, so a cached model can never be out of date."""

import threading
from typing import Any

from cachetools import LRUCache, cached

import dmn
from decisions.models import RuleSet, Version, digest_of

# Counted in characters of stored JSON. A compiled model takes some ten times as much memory.
_BUDGET = 32_000_000
_DRAFT_BUDGET = 4_000_000
REFERENCE_KEY = "request_reference"
# Raise it whenever `signature_of` would say something else of the same content.
SIGNATURE_FORMAT = 2

type _Sized = tuple[dmn.Model, int]


def _compile(content: str, budget: int) -> _Sized:
    # No single model may push out all the others, or be too large to keep.
    return dmn.Model(dmn.decode(content)), min(len(content), budget // 2)


_versions: LRUCache[str, _Sized] = LRUCache(_BUDGET, lambda sized: sized[1])


@cached(_versions, key=lambda version: version.digest, condition=threading.Condition())
def _published(version: Version) -> _Sized:
    return _compile(version.content, _BUDGET)


@cached(LRUCache(_DRAFT_BUDGET, lambda sized: sized[1]), key=digest_of, condition=threading.Condition())
def _drafted(content: str) -> _Sized:
    return _compile(content, _DRAFT_BUDGET)


def version_model(version: Version) -> dmn.Model:
    if version.digest not in _versions:
        # Compiling a large model is slow work, and so is waiting for the thread that compiles it.
        dmn.count_steps(len(version.content) // 4)
    return _published(version)[0]


def draft_model(ruleset: RuleSet) -> dmn.Model:
    """Shared between threads: change a copy from `dmn.decode(ruleset.draft)`, never its definitions."""
    return _drafted(ruleset.draft)[0]


def content_model(content: str) -> dmn.Model:
    """Any other stored content, such as a submission's."""
    return _drafted(content)[0]


def reference_key(model: dmn.Model) -> str:
    """Tools have no query, so they take the reference among the facts, under a name that no fact has."""
    key = REFERENCE_KEY
    while key in model.signature().names:
        key += "_"
    return key


def signature_of(model: dmn.Model) -> dict[str, Any]:
    """What a version tells its callers."""
    definitions, signature = model.definitions, model.signature()
    entry = next((decision for decision in definitions.decisions if decision.id == model.entry), None)
    return {
        "format": SIGNATURE_FORMAT,
        "name": definitions.name,
        "description": definitions.description or (entry.description if entry else ""),
        "facts": signature.facts_schema(),
        "result": signature.result_schema(),
        "reference_key": reference_key(model),
        "may_hold": bool(definitions.holds),
        **signature.measures.stored(),
    }
