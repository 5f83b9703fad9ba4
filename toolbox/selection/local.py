"""This process's model and selectors. They are made in the background at first use, while callers wait briefly."""

from __future__ import annotations

import hashlib
import logging
import threading
import time
from collections.abc import Callable, Hashable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from cachetools import LRUCache, cached
from django.conf import settings

from access.refusals import Unavailable
from toolbox.selection import files
from toolbox.selection.choices import Menu

if TYPE_CHECKING:
    from toolbox.selection.scoring.selector import Embed, Selector

logger = logging.getLogger(__name__)

WAIT_SECONDS = 5.0
# Each takes one of the threads that serve pages, so further callers are told at once to come back.
MAX_WAITING = 4
SECONDS_BETWEEN_TRIES = 15
KEPT_TEXTS = 30_000
KEPT_BYTES = 96 * 1024 * 1024


class Preparing(Unavailable):
    def __init__(self, what: str, percent: int | None) -> None:
        super().__init__("preparing", f"{what} Try again shortly.", retry_after=1, percent=percent)
        self.what = what


class Build:
    """The building of one selector."""

    def __init__(self, fingerprint: Hashable) -> None:
        self.fingerprint = fingerprint
        self.done = threading.Event()
        self.selector: Selector | None = None
        self.failure = ""
        self.ended = 0.0

    def serves(self, fingerprint: Hashable) -> bool:
        may_retry = self.failure and time.monotonic() - self.ended > SECONDS_BETWEEN_TRIES
        return self.fingerprint == fingerprint and not may_retry


class SelectorCache:
    def __init__(self, folder: Path | None, progress_file: Path) -> None:
        self._folder, self._progress_file = folder, progress_file
        self._lock, self._loading = threading.Lock(), threading.Lock()
        self._waiting = threading.Semaphore(MAX_WAITING)
        self._model: tuple[Embed, Embed] | None = None
        self._running: dict[Hashable, Build] = {}
        self._ended = LRUCache[Hashable, Build](KEPT_BYTES, _size)

    def selector(
        self, name: Hashable, fingerprint: Hashable, menu: Callable[[], Menu], *, wait: bool = True
    ) -> Selector:
        """The selector of a toolset in the state that has this fingerprint. `menu` is read only to build one."""
        deadline = time.monotonic() + (WAIT_SECONDS if wait else 0)
        while True:
            with self._lock:
                ended, build = self._ended.get(name), self._running.get(name)
            if ended and ended.serves(fingerprint):
                if ended.selector is None:
                    raise Unavailable("no_selector", ended.failure)
                return ended.selector
            # One for an older state runs to its end first. Its texts' vectors are kept, so little is lost.
            if not self._await(build or self._start(name, fingerprint, menu()), deadline):
                raise self._preparing()

    def _start(self, name: Hashable, fingerprint: Hashable, menu: Menu) -> Build:
        with self._lock:
            if name not in self._running:
                self._running[name] = build = Build(fingerprint)
                threading.Thread(target=self._build, args=(name, build, menu), name="selector", daemon=True).start()
            return self._running[name]

    def _await(self, build: Build, deadline: float) -> bool:
        if not self._waiting.acquire(blocking=False):
            return False
        try:
            return build.done.wait(deadline - time.monotonic())
        finally:
            self._waiting.release()

    def _preparing(self) -> Preparing:
        if self._model:
            return Preparing("The toolset is being prepared for selection.", None)
        if (percent := files.percent_fetched(self._progress_file)) is None:
            return Preparing("The selector's model is being fetched and loaded.", None)
        return Preparing(f"The selector's model is being downloaded: {percent}% so far.", percent)

    def _build(self, name: Hashable, build: Build, menu: Menu) -> None:
        try:
            from toolbox.selection.scoring.selector import Selector

            build.selector = Selector(menu, *self._load())
        except files.ModelUnavailable as error:
            logger.error("%s (%s)", error, error.__cause__ or self._folder)
            build.failure = str(error)
        except Exception:
            logger.exception("A selector could not be made")
            build.failure = "The toolset could not be prepared for selection. The server's log has the cause."
        build.ended = time.monotonic()
        with self._lock:
            self._ended[name] = self._running.pop(name)
        build.done.set()

    def _load(self) -> tuple[Embed, Embed]:
        """The model, and the same with a memory of the texts that it has seen."""
        from toolbox.selection.scoring.encoder import Encoder

        with self._loading:
            if self._model is None:
                found = files.in_folder(self._folder) if self._folder else files.from_hub(self._progress_file)
                try:
                    embed = Encoder(*found)
                    embed("A first text shows that it works.")
                except Exception as error:
                    raise files.ModelUnavailable("The selector's model is damaged, or is no sentence model.") from error
                with_cache = cached(LRUCache(KEPT_TEXTS), _digest, threading.Lock())
                self._model = embed, with_cache(embed.__call__)
            return self._model


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()


def _size(build: Build) -> int:
    return min(100_000 + (build.selector.nbytes if build.selector else 0), KEPT_BYTES)


@cache
def selector_cache() -> SelectorCache:
    return SelectorCache(settings.SELECTOR_MODEL, settings.DATA_DIR / "selector-download")
