"""Ranking a source's tools with whichever back end is set."""

from collections.abc import Callable
from functools import partial

from toolbox.models import ASK_HUMAN
from toolbox.selection import local, remote
from toolbox.selection.choices import Ranking
from toolbox.selection.models import Backend
from toolbox.selection.sources import Source, request_key

type Ranker = Callable[[str, int], Ranking]


class _NoTools(Exception):
    """The tools are read only when a selector must be built, so their absence is found late."""


def ranker(source: Source, backend: Backend, *, wait: bool = True) -> Ranker:
    """A function of a request and k. Raises `local.Preparing` while the local model is needed and not ready."""
    try:
        if backend.is_local:
            return _local(source, wait)
        _require_tools(source)
    except _NoTools:
        return lambda request, k: Ranking(None, 1, [])
    # `ask_human` takes one of the choices.
    shortlister = _local(source, wait) if len(source.options) >= backend.max_choices else None
    return partial(_remote, source, backend, shortlister)


def _require_tools(source: Source) -> Source:
    if not source.options:
        raise _NoTools
    return source


def _local(source: Source, wait: bool) -> Ranker:
    cache = local.workshop()
    return cache.selector(source.identity, source.fingerprint(), lambda: _require_tools(source).menu, wait=wait).rank


def _remote(source: Source, backend: Backend, shortlister: Ranker | None, request: str, k: int) -> Ranking:
    options = {option.name: option for option in source.options}
    taught = source.corrections.filter(key=request_key(request)).values_list("tool", flat=True).first()
    if taught == ASK_HUMAN:
        return Ranking(None, 1, [])
    if taught and taught in options:
        return Ranking(taught, 1, [(taught, 1)])
    names = [name for name, _ in shortlister(request, backend.max_choices - 1).candidates] if shortlister else options
    return remote.rank(backend, [options[name] for name in names], request, k)
