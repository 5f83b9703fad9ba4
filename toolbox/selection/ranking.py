"""Ranking a source's tools with whichever back end is set."""

from collections.abc import Callable
from functools import partial

from toolbox.models import ASK_HUMAN
from toolbox.selection import local, remote
from toolbox.selection.choices import Menu, Ranking
from toolbox.selection.models import Backend
from toolbox.selection.sources import Source, request_key

type Ranker = Callable[[str, int], Ranking]


class _NoTools(Exception):
    """The tools are read only when a selector must be built, so their absence is found late."""


def ranker(source: Source, backend: Backend, *, wait: bool = True) -> Ranker:
    """A function of a request and k. Raises `local.Preparing` while the local model is needed and not ready."""

    def menu() -> Menu:
        if not source.options:
            raise _NoTools
        return source.menu

    # With too many tools, of which `ask_human` is one, a service gets the local model's shortlist.
    if not backend.is_local and len(source.options) < backend.max_choices:
        return partial(_remote, source, backend, None) if source.options else _none_fits
    try:
        rank = local.selector_cache().selector(source.identity, source.fingerprint(), menu, wait=wait).rank
    except _NoTools:
        return _none_fits
    return rank if backend.is_local else partial(_remote, source, backend, rank)


def _none_fits(request: str, k: int) -> Ranking:
    return Ranking(None, 1, [])


def _remote(source: Source, backend: Backend, shortlister: Ranker | None, request: str, k: int) -> Ranking:
    options = {option.name: option for option in source.options}
    taught = source.corrections.filter(key=request_key(request)).values_list("tool", flat=True).first()
    if taught == ASK_HUMAN:
        return Ranking(None, 1, [])
    if taught and taught in options:
        return Ranking(taught, 1, [(taught, 1)])
    names = [name for name, _ in shortlister(request, backend.max_choices - 1).candidates] if shortlister else options
    return remote.rank(backend, [options[name] for name in names], request, k)
