"""Each guarantee, proved for all valid facts or refuted with an example."""

from datetime import datetime
from functools import partial
from typing import Any, Literal

import msgspec

from dmn.analysis.deadline import Inconclusive, inconclusive_on_crash
from dmn.analysis.proofs.claims import Breaks, ProverResult
from dmn.analysis.proofs.counterexamples import Candidate
from dmn.analysis.proofs.prover import Prover
from dmn.analysis.wording import say_clock
from dmn.errors import Place
from dmn.feel.messages import shortened
from dmn.model import Model
from dmn.plain import say_value

_RESULT_LENGTH = 300


class GuaranteeResult(msgspec.Struct, frozen=True, kw_only=True):
    """`guarantee` is a position from 0, and `message` one or more sentences that name it.

    A refuted one has an `example`, as JSON data by key, with the `rules` that fire for it. `place` is what lies beyond
    the prover.
    """

    guarantee: int
    name: str
    status: Literal["proved", "refuted", "not_proved"]
    message: str
    example: dict[str, Any] | None = None
    now: datetime | None = None
    rules: list[str] = []
    place: Place | None = None


def prove_guarantees(model: Model, *, seconds: float = 20) -> list[GuaranteeResult]:
    """One result for each guarantee, in order."""
    count = len(model.definitions.guarantees)
    if model.entry is None or any(problem.severity == "error" for problem in model.problems):
        reason = "Mend the model's problems first." if model.entry else "Choose the decision that answers a call."
        return [_result(model, index, ProverResult("unknown", reason=reason)) for index in range(count)]
    with Prover(model, seconds=seconds) as prover:
        results = []
        for index in range(count):
            # A hard one must leave some time for those after it.
            share = prover.seconds_left / min(count - index, 2)
            try:
                with inconclusive_on_crash():
                    results.append(_result(model, index, _find_counterexample(model, index, prover, share)))
            except Inconclusive as cause:
                results.append(_result(model, index, ProverResult("unknown", reason=cause.sentence)))
        return results


def _find_counterexample(model: Model, index: int, prover: Prover, seconds: float) -> ProverResult:
    def works(answer: ProverResult, now: datetime) -> bool:
        """A call that fails makes a poorer example than one that gets the wrong answer."""
        tried = Candidate(model, answer.examples[0], now)
        is_as_good = not tried.outcome.errors or bool(Candidate(model, found.examples[0], found.now).outcome.errors)
        return is_as_good and tried.breaks(model.definitions.guarantees[index])

    found = prover.find(Breaks(index), seconds=seconds)
    present = prover.find_for_the_present(Breaks(index), works, seconds=seconds / 4) if found.now else None
    return present or found


def _result(model: Model, index: int, answer: ProverResult) -> GuaranteeResult:
    name = model.definitions.guarantees[index].name
    title = f"The guarantee “{shortened(name)}”" if name else f"Guarantee {index + 1}"
    result = partial(GuaranteeResult, guarantee=index, name=name)
    if answer.status == "none":
        return result(status="proved", message=f"{title} is proved for all valid facts.")
    if answer.example is None:
        message = f"{title} is not proved. {answer.reason}"
        return result(status="not_proved", message=message, place=answer.place)
    call = Candidate(model, answer.example, answer.now)
    message = f"{title} does not hold. {_say_counterexample(call, index, answer)}"
    rules = [rule.id for rule in call.outcome.rules]
    return result(status="refuted", message=message, example=answer.example, now=answer.now, rules=rules)


def _say_counterexample(call: Candidate, index: int, answer: ProverResult) -> str:
    when = call.model.definitions.guarantees[index].when
    if call.outcome.errors:
        text = f"For the example, the call fails, so it has no result and is not held. {call.outcome.errors[0]}"
        text += " A fact's type and allowed values can refuse such a call."
    else:
        value = call.model.signature().measures.result.label(call.outcome.result)
        result = f"the result is {say_value(value)[:_RESULT_LENGTH]}"
        text = f"For the example, {result if call.outcome.matched else 'no rule matches'}, and "
        text += "it is held." if call.holds else "it is not held."
    if (truth := call.condition(when)) is not True:
        why = "is neither true nor false" if truth is None else "fails"
        text += f" `{shortened(when)}` {why} there, which counts as true."
    if answer.now:
        text += f" {say_clock(answer.now)}"
    if answer.rounded:
        text += " This comes of rounding to 34 digits: leave some room at the bound, or narrow the allowed values."
    return text
