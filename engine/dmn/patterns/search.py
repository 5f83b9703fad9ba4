"""Runs a pattern's instructions on a text, going back to the last choice whenever one fails."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import regex

from dmn.patterns.program import (
    OPENING_LENGTH,
    Branch,
    Characters,
    Check,
    Compare,
    Enter,
    Loop,
    Mark,
    Program,
    Run,
    Step,
    Submatch,
    Take,
)
from dmn.patterns.tree import UNBOUNDED, BackReference

type Spend = Callable[[int], None]
# The repeats in progress, innermost first: the rounds so far, where the last one began, and those further out.
type Rounds = tuple[int, int, Rounds] | None
# For each group: where it starts, where it ends, and where it was last opened. -1 is nowhere.
type Marks = tuple[int, ...]
type State = tuple[Step, int, Rounds, Marks]

# A step is about the time that it takes to test one character here.
_CHOICE_STEPS = 5
_CALL_STEPS = 4
_SCANNED_PER_STEP = 32
_BATCH = 10_000


class Match(NamedTuple):
    text: str
    start: int
    end: int
    marks: Marks

    def group(self, number: int = 0) -> str:
        """Empty for a group that took no part."""
        start, end = self.marks[3 * number - 3 : 3 * number - 1] if number else (self.start, self.end)
        return self.text[start:end]


class Pattern:
    """Flags count only where they are written in the pattern, as in `(?i)`. Any number of threads may share one."""

    def __init__(self, compiled: regex.Pattern[str]) -> None:
        self.groups = compiled.groups
        self._program = Program(compiled)

    def search(self, text: str, spend: Spend) -> Match | None:
        return next(self.matches(text, spend), None)

    def matches(self, text: str, spend: Spend) -> Iterator[Match]:
        """From left to right. As in Python, an empty match may be followed by a longer one at the same place."""
        search, position, taken = _Search(self._program, text, spend), 0, -1
        while match := search.next(position, taken, (-1,) * (3 * self.groups)):
            search.flush_steps()
            yield match
            position, taken = match.end, match.end if match.start == match.end else -1
        search.flush_steps()


class _Tried(NamedTuple):
    """`states` have failed, or are being tried. For a run of characters, `ends` has failed from there to its end."""

    states: set[tuple[Step, int, Rounds]]
    ends: dict[tuple[Run, int, Rounds], int]


class _Search:
    def __init__(self, program: Program, text: str, spend: Spend) -> None:
        self.program, self.text, self.spend = program, text, spend
        self.steps = 0
        self.scanned: dict[Run, tuple[int, int]] = {}

    def flush_steps(self) -> None:
        self.spend(self.steps)
        self.steps = 0

    def next(self, start: int, taken: int, marks: Marks) -> Match | None:
        """The first match from `start` on that does not end at `taken`."""
        program, tried, size = self.program, _Tried(set(), {}), len(self.text)
        first = program.first
        while type(first) is Mark:
            first = first.then
        last = 0 if type(first) is Check and first.anchor.pattern == r"\A" else size
        while (at := self._find_start(start, last)) >= 0:
            if found := self._walk((program.first, at, None, marks), tried, lambda end: end != taken):
                return Match(self.text, at, *found)
            start = at + 1
            if type(first) is Run and first.repeat.most == UNBOUNDED and program.memoizes and at != taken:
                start = self._run_end(first, at) + 1  # a later start within the run has no other way to end
        return None

    def _find_start(self, low: int, high: int) -> int:
        """The first position from `low` to `high` at which a match could start, or -1."""
        if (opening := self.program.opening) is None or low == high:
            return self._find(self.program.ahead, low, high, backwards=False)
        weight = 1 + len(opening.pattern) // 64
        for start in range(low, high + 1, _BATCH):
            end = min(start + _BATCH, high + 1)
            found = opening.search(self.text, start, end + OPENING_LENGTH, concurrent=False)
            at = min(found.start(), end) if found else end
            self._spend_on_scan(weight, at - start)
            if at < end:
                return at
            self.flush_steps()
        return -1

    def _walk(self, state: State, tried: _Tried, accept: Callable[[int], bool] | None) -> tuple[int, Marks] | None:
        """Where the first way from this state ends, and its marks."""
        choices: list[Iterator[State]] = [iter((state,))]
        text, size, memoizes = self.text, len(self.text), self.program.memoizes
        while choices:
            self.steps += _CHOICE_STEPS
            if self.steps > _BATCH:
                self.flush_steps()
            if (chosen := next(choices[-1], None)) is None:
                choices.pop()
                continue
            step, at, rounds, marks = chosen
            if memoizes:
                if (step, at, rounds) in tried.states:
                    continue
                tried.states.add((step, at, rounds))
            while at >= 0:
                self.steps += 1
                if type(step) is Take:
                    at = at + 1 if at < size and step.characters[text[at]] else -1
                elif step is None:
                    if accept is None or accept(at):
                        return at, marks
                    break
                elif isinstance(step, (Run, Loop, Branch)):
                    choices.append(self._ways(step, at, rounds, marks, tried))
                    break
                elif isinstance(step, Mark):
                    self.steps += len(marks) // _SCANNED_PER_STEP + 2
                    marks = _marked(marks, step, at)
                elif isinstance(step, Enter):
                    rounds = (0, -1, rounds)
                elif isinstance(step, Check):
                    self.steps += _CALL_STEPS
                    at = at if step.anchor.match(text, at, concurrent=False) else -1
                elif isinstance(step, Submatch):
                    at, marks = self._submatch(step, at, marks)
                elif isinstance(step, Compare):
                    at = self._compare(step.reference, at, marks)
                step = step.then
        return None

    def _ways(self, step: Run | Loop | Branch, at: int, rounds: Rounds, marks: Marks, tried: _Tried) -> Iterator[State]:
        """The states to go on from, the preferred one first."""
        if isinstance(step, Run):
            return self._run(step, at, rounds, marks, tried)
        if isinstance(step, Branch):
            self.steps += len(step.options)
            return iter([(option, at, rounds, marks) for option in step.options])
        count, began, outer = rounds or (0, -1, None)
        _, least, most, lazy = step.repeat
        # Once there are enough rounds and no limit, their number makes no difference.
        counted = min(count + 1, least) if most == UNBOUNDED else count + 1
        more: list[State] = [(step.body, at, (counted, at if step.nullable else -1, outer), marks)]
        if count < least:
            return iter(more)
        done: list[State] = [(step.then, at, outer, marks)]
        return iter(done if count == most or began == at else done + more if lazy else more + done)

    def _run(self, run: Run, at: int, rounds: Rounds, marks: Marks, tried: _Tried) -> Iterator[State]:
        _, least, most, lazy = run.repeat
        end = self._run_end(run, at)
        key, low, high = (run, end, rounds), at + least, min(end, at + most)
        failed = tried.ends.get(key, end + 1)
        high = min(high, failed - 1)
        while (found := self._find(run.ahead, low, high, backwards=not lazy)) >= 0:
            yield run.then, found, rounds, marks
            low, high = (found + 1, high) if lazy else (low, found - 1)
        if self.program.memoizes and at + most >= end:
            tried.ends[key] = min(at + least, tried.ends.get(key, failed))

    def _run_end(self, run: Run, at: int) -> int:
        """Where its characters end. The stretch that was scanned last is not scanned again."""
        start, end = self.scanned.get(run, (-1, -1))
        if not start <= at <= end:
            found = run.characters.many.match(self.text, at, start if at < start else None, concurrent=False)
            reached = found.end() if found else at
            self._spend_on_scan(run.characters.weight, reached - at)
            end = end if reached == start else reached
            self.scanned[run] = (at, end)
        return end

    def _find(self, wanted: Characters | None, low: int, high: int, *, backwards: bool) -> int:
        """The first or last position from `low` to `high` that has one of these characters, or -1."""
        if low > high:
            return -1
        nearest = high if backwards else low
        if wanted is None or (nearest < len(self.text) and wanted[self.text[nearest]]):
            return nearest
        found = (wanted.last if backwards else wanted.one).search(self.text, low, high + 1, concurrent=False)
        self._spend_on_scan(wanted.weight, abs(found.start() - nearest) if found else high - low)
        return found.start() if found else -1

    def _spend_on_scan(self, weight: int, length: int) -> None:
        self.steps += _CALL_STEPS + length * weight // _SCANNED_PER_STEP

    def _submatch(self, submatch: Submatch, at: int, marks: Marks) -> tuple[int, Marks]:
        behind, (fewest, most) = submatch.kind[0] == "<", submatch.widths
        tried, found = _Tried(set(), {}), None
        for start in range(max(at - most, 0), at - fewest + 1) if behind else (at,):
            self.steps += _CALL_STEPS
            if found := self._walk((submatch.body, start, None, marks), tried, at.__eq__ if behind else None):
                break
        if submatch.kind[-1] == "!":
            return -1 if found else at, marks
        return (found[0] if submatch.kind == ">" else at, found[1]) if found else (-1, marks)

    def _compare(self, reference: BackReference, at: int, marks: Marks) -> int:
        start, end = marks[3 * reference.group - 3 : 3 * reference.group - 1]
        if end < 0:
            return at if reference.lenient else -1
        self.steps += _CALL_STEPS + (end - start) // (1 if reference.any_case else 8 * _SCANNED_PER_STEP)
        earlier, here = self.text[start:end], self.text[at : at + end - start]
        same = earlier == here or (reference.any_case and [*map(str.casefold, earlier)] == [*map(str.casefold, here)])
        return at + len(here) if same else -1


def _marked(marks: Marks, mark: Mark, at: int) -> Marks:
    index = 3 * mark.group - 3
    own = (marks[index + 2], at, -1) if mark.closes else (marks[index], marks[index + 1], at)
    return marks[:index] + own + marks[index + 3 :]
