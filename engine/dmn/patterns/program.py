"""A pattern's tree as linked instructions. Each has the one to go on with as `then`."""

from __future__ import annotations

from functools import cached_property, lru_cache

import regex
from msgspec import Struct

from dmn.patterns import tree

_KEPT_CHARACTERS = 512
_MOST_AHEAD = 16
OPENING_LENGTH = 8


class Characters(dict[str, bool]):
    """Whether each character is in a class. `weight` is about how many tests the library makes for one."""

    def __init__(self, source: str) -> None:
        self.source, self.weight = source, 1 + len(source) // 32
        self.one = regex.compile(source, cache_pattern=False)

    def __missing__(self, character: str) -> bool:
        found = self.one.match(character, concurrent=False) is not None
        if len(self) < _KEPT_CHARACTERS:
            self[character] = found
        return found

    @cached_property
    def many(self) -> regex.Pattern[str]:
        return regex.compile(f"(?:{self.source})*+", cache_pattern=False)

    @cached_property
    def last(self) -> regex.Pattern[str]:
        return regex.compile(self.source, regex.REVERSE, cache_pattern=False)


_characters = lru_cache(maxsize=1024)(Characters)


class Take(Struct, eq=False):
    characters: Characters
    then: Step


class Run(Struct, eq=False):
    """A repeat of one character. What follows it must start with one of `ahead`, if that is known."""

    characters: Characters
    repeat: tree.Repeat
    then: Step
    ahead: Characters | None = None


class Check(Struct, eq=False):
    anchor: regex.Pattern[str]
    then: Step


class Branch(Struct, eq=False):
    options: list[Step]


class Mark(Struct, eq=False):
    """Notes the position as the start of a group, or as its end."""

    group: int
    closes: bool
    then: Step


class Loop(Struct, eq=False):
    """Any other repeat. `body` leads back here. A `nullable` one ends after a round that took no character."""

    repeat: tree.Repeat
    nullable: bool
    then: Step
    body: Step = None


class Enter(Struct, eq=False):
    then: Loop


class Submatch(Struct, eq=False):
    kind: str
    body: Step
    widths: tuple[int, int]
    then: Step


class Compare(Struct, eq=False):
    reference: tree.BackReference
    then: Step


# None is the end of the pattern, or of a submatch's body.
type Step = Take | Run | Check | Branch | Mark | Loop | Enter | Submatch | Compare | None


class Program:
    """A match must start with one of `ahead`, and with what `opening` matches, if those are known.

    `memoizes` is false if there is a back-reference.
    """

    def __init__(self, compiled: regex.Pattern[str]) -> None:
        self.memoizes = True
        self._runs: list[Run] = []
        root = tree.parse(compiled)
        self.first = self._link(root, None)
        self.ahead = self._ahead(self.first)
        source, _ = _opening([root], OPENING_LENGTH)
        self.opening = regex.compile(source, cache_pattern=False) if source else None
        for run in self._runs:
            run.ahead = self._ahead(run.then)

    def _link(self, node: tree.Node, then: Step) -> Step:
        match node:
            case tree.Character(source):
                return Take(_characters(source), then)
            case tree.Anchor(source):
                return Check(_characters(source).one, then)
            case tree.BackReference():
                self.memoizes = False
                return Compare(node, then)
            case tree.Atomic(body, kind):
                return Submatch(kind, self._link(body, None), tree.widths(body), then)
            case tree.Repeat(tree.Character(source)):
                self._runs.append(Run(_characters(source), node, then))
                return self._runs[-1]
            case tree.Repeat(body):
                loop = Loop(node, tree.widths(body)[0] == 0, then)
                loop.body = self._link(body, loop)
                return Enter(loop)
            case tree.Choice(options, group):
                end = Mark(group, True, then) if group else then
                starts = [self._sequence(option, end) for option in options]
                start = Branch(starts) if starts[1:] else starts[0]
                return Mark(group, False, start) if group else start

    def _sequence(self, nodes: list[tree.Node], then: Step) -> Step:
        for node in reversed(nodes):
            then = self._link(node, then)
        return then

    def _ahead(self, start: Step) -> Characters | None:
        """The characters that can come first from here. None if it may be any, or none, or if they are too varied."""
        sources: dict[str, None] = {}
        steps = [start]
        for step in steps:
            if step is None or isinstance(step, Compare) or len(steps) > 4 * _MOST_AHEAD:
                return None
            if isinstance(step, Take | Run):
                sources[step.characters.source] = None
            steps += [other for other in _without_a_character(step) if other not in steps]
        return _characters("|".join(sources)) if 0 < len(sources) <= _MOST_AHEAD else None


def _opening(nodes: list[tree.Node], room: int) -> tuple[str, int]:
    """A pattern for up to `room` characters with which these start, and the room that is left for what follows them.

    It ends with its first choice or open repeat, so the library never goes back in it and may search for it unwatched.
    """
    source = ""
    for node in nodes:
        if not room:
            break
        match node:
            case tree.Character(one):
                part, room = f"(?:{one})", room - 1
            case tree.Anchor():
                part = ""
            case tree.Choice([only]):
                part, room = _opening(only, room)
            case tree.Choice(options):
                starts = [_opening(option, room)[0] for option in options]
                part, room = f"(?:{'|'.join(starts)})" if all(starts) else "", 0
            case tree.Repeat(body, least, most):
                part, room = _opening([body] * min(least, room), room)
                room = room if least == most else 0
            case _:
                part, room = "", 0
        source += part
    return source, room


def _without_a_character(step: Take | Run | Check | Branch | Mark | Loop | Enter | Submatch) -> list[Step]:
    """Where matching can go on from a step without having taken a character."""
    match step:
        case Take():
            return []
        case Run():
            return [] if step.repeat.least else [step.then]
        case Branch():
            return step.options
        case Loop():
            return [step.body, step.then]
        case Submatch(">"):
            return [step.body]
    return [step.then]
