"""Runs a model's test cases, each as a real call would run: the facts are checked, and the holds apply."""

from datetime import UTC, datetime

import msgspec

from dmn import feel
from dmn.document import Case, decision_tables
from dmn.errors import Error, Place, Problem
from dmn.feel.messages import shortened
from dmn.measures import Measures
from dmn.model import Model
from dmn.outcome import Outcome
from dmn.plain import say_value


class CaseResult(msgspec.Struct, frozen=True):
    """`outcome` is None if the case could not be run. A broken model runs none, and that is no problem of the cases."""

    passed: bool = False
    outcome: Outcome | None = None
    held: bool = False
    problem: Problem | None = None


class CaseRun(msgspec.Struct, frozen=True):
    """`results` follow the order of the cases. `unreached` holds, by decision, the ids of rules that no case fired."""

    results: list[CaseResult]
    unreached: dict[str, list[str]]

    @property
    def problems(self) -> list[Problem]:
        return [result.problem for result in self.results if result.problem]


def run_cases(model: Model, now: datetime | None = None) -> CaseRun:
    """With no cases, or none that can run, no rule counts as unreached."""
    cases = model.definitions.cases
    if not cases or model.entry is None or model.plan().errors:
        return CaseRun([CaseResult() for _ in cases], {})
    now = now or datetime.now(UTC)
    now = model.clock(now) or now
    results = [_run(model, case, index, now) for index, case in enumerate(cases)]
    fired = {(rule.decision, rule.id) for result in results if result.outcome for rule in result.outcome.rules}
    unreached = {
        decision.id: [rule.id for rule in table.rules if (decision.id, rule.id) not in fired]
        for decision, table in decision_tables(model.definitions)
    }
    return CaseRun(results, {id: rules for id, rules in unreached.items() if rules})


def _run(model: Model, case: Case, index: int, now: datetime) -> CaseResult:
    def problem(code: str, message: str, field: str) -> Problem:
        where = f"Test case “{shortened(case.name)}”" if case.name else f"Test case {index + 1}"
        return Problem(code=code, message=message, place=Place(case=index, field=field), where=where)

    try:
        facts = model.signature().read({name: _value(text, f"`{name}`", now) for name, text in case.facts.items()})
    except Error as error:
        return CaseResult(problem=problem("bad_case", str(error), "facts"))
    outcome, holds = model.decide(facts, now)
    held = bool(holds)
    if outcome.errors:
        message = f"It ends in an error. {outcome.errors[0]}"
        return CaseResult(False, outcome, held, problem("case_failed", message, "result"))
    try:
        expected = _value(case.result, "The expected result", now)
    except Error as error:
        return CaseResult(False, outcome, held, problem("bad_case", str(error), "result"))
    if not feel.same(expected, outcome.result):
        message = _difference(expected, outcome.result, model.signature().measures.result)
        return CaseResult(False, outcome, held, problem("case_failed", message, "result"))
    if case.held is not None and case.held != held:
        how = "is held, but should be" if held else "should be held, but is"
        return CaseResult(False, outcome, held, problem("case_failed", f"It {how} answered at once.", "held"))
    return CaseResult(True, outcome, held)


def _value(text: str, subject: str, now: datetime) -> feel.Value:
    try:
        return feel.evaluate(text.strip() or "null", now=now)
    except Error as error:
        raise Error(error.code, f"{subject} cannot be read. {error}") from None


def _difference(expected: feel.Value, actual: feel.Value, measures: Measures, subject: str = "The result") -> str:
    if isinstance(expected, dict) and isinstance(actual, dict) and expected.keys() == actual.keys():
        differing = [key for key in actual if not feel.same(expected[key], actual[key])]
        return " ".join(_difference(expected[key], actual[key], measures.at(key), f"`{key}`") for key in differing[:5])
    expected, actual = measures.label(expected), measures.label(actual)
    # The text "5" and the number 5 are the same in words.
    say = feel.to_text if say_value(expected) == say_value(actual) else say_value
    return f"{subject} is {shortened(say(actual))}, but should be {shortened(say(expected))}."
