"""What an expression sees as it runs: variables, and its call's clock and budget."""

from __future__ import annotations

from collections.abc import Callable
from datetime import UTC, datetime
from typing import NamedTuple

import msgspec

from dmn.errors import Error
from dmn.feel.text import normal
from dmn.feel.values import Range, Value
from dmn.limits import MAX_ITEMS, MAX_NESTING, MAX_PATTERN_STEPS, MAX_STEPS, MAX_STRING_LENGTH
from dmn.patterns import Pattern
from dmn.step_limit import count_steps

type Evaluator = Callable[[Scope], Value]
type Test = Callable[[Value, Scope], bool]

CHARACTERS_PER_ITEM = 16
CHARACTERS_PER_STEP = 64
STEPS_PER_ITEM = 2


def check_length(length: int) -> None:
    if length > MAX_STRING_LENGTH:
        raise Error("limit", f"The text would be longer than {MAX_STRING_LENGTH:,} characters.")


def check_items(count: int) -> None:
    if count > MAX_ITEMS:
        raise Error("limit", f"The list would hold more than {MAX_ITEMS:,} items.")


class Item(NamedTuple):
    """An item of a list, by the list's name and its position from 1."""

    list: str
    position: int


class Budget:
    """What one call has left, and the `item` that its outermost loop over a named list is at. All scopes share it."""

    __slots__ = ("_sizes", "depth", "item", "now", "pattern_steps", "patterns", "steps")

    def __init__(self, now: datetime | None) -> None:
        self.now = now
        self.steps = MAX_STEPS
        self.depth = 0
        self.item: Item | None = None
        self.pattern_steps = MAX_PATTERN_STEPS
        self.patterns: dict[tuple[str, str], Pattern] = {}  # those that the call has used, by their text and flags
        # By id, with the value itself, which keeps that id from being used again.
        self._sizes: dict[int, tuple[int, int, Value]] = {}

    def spend(self, steps: int) -> None:
        count_steps(steps)
        self.steps -= steps
        if self.steps < 0:
            hint = "Look for a loop over too many items, or a function that calls itself too often."
            raise Error("limit", f"The calculation takes more than {MAX_STEPS:,} steps.", hint=hint)

    def spend_on_patterns(self, steps: int) -> None:
        count_steps(steps)
        self.pattern_steps -= steps
        if self.pattern_steps < 0:
            hint = "Use a shorter text, or a pattern with fewer repeats and back-references."
            raise Error("limit", f"Matching patterns takes more than {MAX_PATTERN_STEPS:,} steps.", hint=hint)

    def measure(self, value: Value) -> tuple[int, int]:
        """The items and the levels of a list or context.

        A part counts each time that it appears: `[a, a]` is cheap to make, but doubles what a reader must visit.
        """
        if known := self._sizes.get(id(value)):
            return known[0], known[1]
        size, levels = len(value), 0
        self.spend(size // 4 + 1)
        if type(value) is dict:
            size += sum(map(len, value)) // CHARACTERS_PER_ITEM
        for item in value.values() if type(value) is dict else value:
            kind = type(item)
            if kind is str:
                size += len(item) // CHARACTERS_PER_ITEM
            elif kind is list or kind is dict or kind is Range:
                inner_size, inner_levels = self.measure(item.parts if kind is Range else item)
                size, levels = size + inner_size, max(levels, inner_levels)
        if levels or size > 16:
            self._sizes[id(value)] = (size, levels + 1, value)
        return size, levels + 1


class Scope(msgspec.Struct, eq=False):
    """Variables by name. Make one for each call, and derive the others from it; compiled code holds no state.

    `variables` is not copied, so a caller may add to it as results become known. `now` is what `now()` gives, and
    its zone is the one that days begin in. If it is left out, the system's clock is read once, in UTC, when needed.
    """

    variables: dict[str, Value]
    _now: datetime | None = None
    parent: Scope | None = None
    _budget: Budget | None = None

    @property
    def budget(self) -> Budget:
        # Most calls have no loop and no function, and never need one.
        if self._budget is None:
            self._budget = Budget(self._now)
        return self._budget

    @property
    def now(self) -> datetime:
        budget = self.budget
        if budget.now is None:
            budget.now = datetime.now(UTC)
        return budget.now

    def child(self, variables: dict[str, Value]) -> Scope:
        """A scope with these variables in front of this one's."""
        return Scope(variables, None, self, self._budget or self.budget)

    def get(self, name: str, default: Value = None) -> Value:
        scope: Scope | None = self
        while scope is not None:
            if name in scope.variables:
                return scope.variables[name]
            scope = scope.parent
        return default

    def spend(self, steps: int) -> None:
        """Counts work against the call's limit. Whatever loops must call this."""
        self.budget.spend(steps)

    def spend_on(self, value: Value) -> None:
        """Counts the work of reading through the whole of a value."""
        kind = type(value)
        if kind is list or kind is dict:
            self.budget.spend(STEPS_PER_ITEM * self.budget.measure(value)[0])
        elif kind is str:
            self.budget.spend(len(value) // CHARACTERS_PER_STEP)
        elif kind is Range:
            self.spend_on(value.parts)

    def checked_text(self, text: str) -> str:
        """Gives back a new string in normal form, if it is within the limits. Its memory counts as work."""
        check_length(len(text))
        self.budget.spend(len(text) // CHARACTERS_PER_ITEM)
        return normal(text)

    def checked[T](self, value: T) -> T:
        """Gives back a finished list or context, if it is within the limits. Whatever builds one must call this."""
        size, levels = self.budget.measure(value)
        check_items(size)
        if levels > MAX_NESTING:
            raise Error("limit", f"The value is nested more than {MAX_NESTING} levels deep.")
        return value
