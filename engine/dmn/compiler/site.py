"""Where a text stands in the model: the names that it sees, and the place that its faults are reported at."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import msgspec

from dmn import feel
from dmn.compiler.foreign_languages import foreign_language, language_error
from dmn.compiler.references import Use, references
from dmn.document import Definitions
from dmn.errors import Error, Place, Problem
from dmn.feel import Evaluator, Names, Scope, Type, Value, syntax
from dmn.limits import MAX_PROBLEMS

# The variable under which a call collects the rules that fire. No FEEL name can spell it.
FIRED = "\0fired"


class LocatedError(Error):
    """An error that has found its place. It passes unchanged through whatever called the part at fault."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.code, problem.message, hint=problem.hint)
        self.problem = problem


@dataclass(slots=True)
class Report:
    """What compiling one part brought to light.

    `problems` stop every call that involves the part. `remarks` are warnings, and errors that only block publishing.
    """

    problems: list[Problem] = field(default_factory=list)
    remarks: list[Problem] = field(default_factory=list)
    types: set[Type] = field(default_factory=set)  # the model's own that the part names
    uses: dict[str, Use] = field(default_factory=dict)  # the model's names, in order of first use


@dataclass(frozen=True, slots=True)
class Site:
    model: Definitions
    names: Names
    report: Report
    where: str = ""
    place: Place = field(default_factory=Place)
    local: frozenset[str] = frozenset()  # parameters and context entries, which hide the model's names
    depth: int = 0

    def at(self, where: str = "", **place: Any) -> Site:
        """A site within this one."""
        words = ", ".join(filter(None, (self.where, where)))
        return replace(self, where=words, place=msgspec.structs.replace(self.place, **place), depth=self.depth + 1)

    def seeing(self, variables: Mapping[str, Type | None], fields: Iterable[str] = ()) -> Site:
        return replace(self, names=self.names.extended(variables, fields=fields), local=self.local | variables.keys())

    def problem(self, error: Error, severity: Literal["error", "warning"] = "error") -> Problem:
        place = msgspec.structs.replace(self.place, span=error.span)
        return Problem(
            code=error.code, message=error.message, hint=error.hint, severity=severity, place=place, where=self.where
        )

    def failure(self, error: Error) -> LocatedError:
        return error if isinstance(error, LocatedError) else LocatedError(self.problem(error))

    def coerce(self, result: Value, kind: Type) -> Value:
        try:
            return feel.coerce(result, kind, "The result")
        except Error as error:
            raise self.failure(error) from None

    def note(self, error: Error) -> None:
        if len(self.report.problems) < MAX_PROBLEMS:
            self.report.problems.append(self.problem(error))

    def remark(self, error: Error, severity: Literal["error", "warning"] = "error") -> None:
        if len(self.report.remarks) < MAX_PROBLEMS:
            self.report.remarks.append(self.problem(error, severity))

    def error(self, code: str, message: str, hint: str = "") -> None:
        self.note(Error(code, message, hint=hint))

    def warn(self, code: str, message: str, hint: str = "") -> None:
        self.remark(Error(code, message, hint=hint), "warning")

    def check_language(self, key: str, text: str) -> None:
        if (foreign := self.model.foreign.get(key)) and foreign.text == text:
            raise language_error(foreign.language)

    def use(self, tree: syntax.Node | syntax.Tests) -> None:
        for name, use in references(tree).items():
            if name not in self.local:
                self.report.uses[name] = max(use, self.report.uses.get(name, use))

    def compile(self, text: str, *, function: bool = False) -> tuple[syntax.Node, Evaluator]:
        """Raises an error that is not located yet. An empty text is null."""
        try:
            tree = feel.parse(text if text.strip() else "null", self.names)
            self.use(tree)
            return tree, feel.compile_expression(tree, self.names, function=function)
        except Error as error:
            raise explained(error, text) from None

    def expression(self, text: str, key: str = "", *, function: bool = False) -> Evaluator:
        """A closure whose errors name this site. A faulty text is reported, and fails when it is run."""
        try:
            self.check_language(key, text)
            return self.located(self.compile(text, function=function)[1])
        except Error as error:
            return self.broken(error)

    def located(self, run: Evaluator) -> Evaluator:
        def evaluate(scope: Scope) -> Value:
            try:
                return run(scope)
            except Error as error:
                raise self.failure(error) from None

        return evaluate

    def broken(self, error: Error) -> Evaluator:
        self.note(error)
        return self.failing(error)

    def failing(self, error: Error) -> Evaluator:
        def fail(scope: Scope) -> Value:
            raise self.failure(error)

        return fail


def explained(error: Error, text: str) -> Error:
    """A text that is no FEEL may well be something else, and then that is the more useful thing to say."""
    language = foreign_language(text) if error.code != "limit" else ""
    return language_error(language, guessed=True, hint=error.hint, span=error.span) if language else error
