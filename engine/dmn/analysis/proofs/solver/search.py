"""Looks for an example in round numbers. Failing that, it sharpens the formulas until they have no solution."""

import re
import time
from collections.abc import Iterator, Sequence
from datetime import datetime
from fractions import Fraction
from itertools import chain
from typing import Any

import z3

from dmn import feel
from dmn.analysis.proofs.claims import OUT_OF_TIME, Answer, Breaks, Question
from dmn.analysis.proofs.solver.comparing import same
from dmn.analysis.proofs.solver.facts import Facts, Retyped, read
from dmn.analysis.proofs.solver.formulas import (
    Cond,
    Term,
    all_of,
    implies,
    no,
    real,
    size,
    true_in,
    value_in,
)
from dmn.analysis.proofs.solver.meanings import meaning
from dmn.analysis.proofs.solver.models import Translation
from dmn.analysis.proofs.solver.values import Reading, lesson
from dmn.analysis.proofs.solver.wishes import present_wishes, steps, wishes
from dmn.analysis.proofs.solver.world import Unknown, World
from dmn.analysis.proofs.witness import Call, is_true
from dmn.errors import Error
from dmn.facts.faults import Misfit
from dmn.model import Model

_EXAMPLE_ROUNDS = 24
_PROOF_ROUNDS = 120
_WISH_SECONDS = 0.25
_KEPT = 3  # translations: for any time, for the present, and for a little later


class _OutOfTime(Exception):
    pass


class Formulas:
    """The models, translated for some fixed facts."""

    def __init__(self, models: Sequence[Model], question: Question) -> None:
        self.world = World(question.now)
        self.facts = Facts(self.world, question.fixed, question.apart)
        self.models = [Translation(model, self.facts) for model in models]
        self.valid = all_of(self.facts.valid)


class Session:
    def __init__(self, models: Sequence[Model]) -> None:
        self.models = models
        self._translated: dict[str, Formulas] = {}

    def answer(self, question: Question) -> Answer:
        deadline = time.monotonic() + question.seconds
        key = repr((question.fixed, question.apart, question.now))
        try:
            formulas = self._translated.pop(key, None) or Formulas(self.models, question)
            answer = Search(formulas, question, deadline).run()
        except Retyped as retyped:
            return Answer("unknown", reason=f"The fact `{retyped}` is of another type in each version.")
        except (Error, Misfit) as error:
            return Answer("unknown", reason=str(error) if isinstance(error, Error) else "A given fact is not valid.")
        self._translated = dict([*self._translated.items(), (key, formulas)][-_KEPT:])
        return answer


class Search:
    def __init__(self, formulas: Formulas, question: Question, deadline: float) -> None:
        self.formulas, self.question, self.deadline = formulas, question, deadline
        self.world = formulas.world
        self.claim = meaning(question.claim, formulas.models, formulas.facts)
        self.solver = z3.SimpleSolver()
        self.solver.add(self.claim, formulas.valid)
        self._axioms = 0
        self._blamed: Unknown | None = None
        self._sent = {id(symbol): (fact, symbol) for sent in formulas.facts.sent for fact, symbol in sent.values()}
        self._timed = question.now is None and any(model.reads_clock for model in formulas.models)

    def run(self) -> Answer:
        try:
            return self._example() or self._proof()
        except _OutOfTime:
            return self._beyond() if self._blamed else OUT_OF_TIME

    def _example(self) -> Answer | None:
        exact = self.world.rounded.exact
        for attempt in range(_EXAMPLE_ROUNDS):
            if (model := self._solve([exact])) is None:
                return None if self.solver.unsat_core() else Answer("none")
            if not self.question.shown and (answer := self._confirm(model, attempt)[0]):
                return answer
            nicest = self._nicest(model, [exact])
            answer, reading = self._confirm(nicest, attempt)
            if answer or (answer := self._confirm(model, attempt)[0]):
                return answer
            broken = [bound for bound in self.world.rounded.bounds if not true_in(nicest, bound)]
            self.solver.add(*broken)
            if not self._learn(nicest) and not broken and reading.exact:
                self.solver.add(implies(exact, no(all_of(reading.pinned))))
        return None

    def _proof(self) -> Answer:
        rounding = self.world.rounded
        for attempt in range(_PROOF_ROUNDS):
            if (model := self._solve([])) is None:
                return Answer("none")
            if answer := self._confirm(model, attempt, rounded=rounding.used and not self.world.unknowns)[0]:
                return answer
            lessons = rounding.lessons(model)
            self.solver.add(*lessons)
            if not self._learn(model) and not lessons:
                break
        # Among huge numbers, rounding swallows whatever is added to them.
        for number in rounding.numbers[:_EXAMPLE_ROUNDS] if rounding.used else ():
            huge = self._solve([size(number) == 10**40])
            if huge is not None and (answer := self._confirm(huge, 0, rounded=True)[0]):
                return answer
        return self._beyond()

    def _check(self, assumptions: Sequence[Cond], seconds: float) -> Any:
        self.solver.add(*self.world.axioms[self._axioms :])
        self._axioms = len(self.world.axioms)
        self.solver.set(timeout=max(int(seconds * 1000), 1))
        return self.solver.check(*assumptions)

    def _solve(self, assumptions: Sequence[Cond]) -> z3.ModelRef | None:
        left = self.deadline - time.monotonic()
        if left <= 0 or (verdict := self._check(assumptions, left)) == z3.unknown:
            raise _OutOfTime
        return self.solver.model() if verdict == z3.sat else None

    def _nicest(self, model: z3.ModelRef, granted: list[Cond]) -> z3.ModelRef:
        def grant(wish: Cond) -> bool:
            nonlocal model
            if type(wish) is bool:
                return wish
            if not true_in(model, wish):
                seconds = min(_WISH_SECONDS, (self.deadline - time.monotonic()) / 4)
                if seconds < 0.01 or self._check([*granted, wish], seconds) != z3.sat:
                    return False
                model = self.solver.model()
            granted.append(wish)
            return True

        for wish in self.formulas.facts.usual:
            grant(wish)
        if isinstance(self.question.claim, Breaks):
            grant(no(self.formulas.models[0].result.error))
        for term, target, sizes in self._distances(grant):
            if step := next((step for step in sizes if grant(z3.IsInt(term / real(step)))), None):
                distance = size(term - real(target))
                low, high = 0, int(value_in(model, distance) / step) + 1
                while low < high:
                    middle = (low + high) // 2
                    if grant(distance < real((middle + 1) * step)):
                        high = int(value_in(model, distance) / step)
                    else:
                        low = middle + 1
                grant(term == real(value_in(model, term)))
        of_facts = (wish for _, symbol in self._sent.values() for wish in wishes(self.world, symbol))
        for wish in chain(present_wishes(self.world) if self._timed else (), self.world.wishes, of_facts):
            grant(wish)
        return model

    def _distances(self, grant: Any) -> Iterator[tuple[Term, Fraction, list[Fraction]]]:
        """Keeps what it can of `near` as it is. The rest are terms, each with its target and its steps."""
        near = self.question.near
        pairs = [
            (one, self.world.constant(read(fact, near[fact.key])))
            for fact, one in self._sent.values()
            if fact.key in near
        ]
        moved = []
        for symbol, target in pairs:
            if grant(same(self.world, symbol, target)):
                continue
            [(kind, case)] = target.cases.items()
            if kind in symbol.cases and grant(symbol.of(kind)):
                own = symbol.cases[kind]
                if isinstance(kind, frozenset):
                    pairs += [(own.term[name], field) for name, field in case.term.items()]
                elif sizes := steps(kind, own):
                    moved.append(
                        (
                            z3.ToReal(own.term) if z3.is_int(own.term) else own.term,
                            Fraction(z3.simplify(case.term).as_string()),
                            sizes,
                        )
                    )
        return iter(moved)

    def _confirm(self, model: z3.ModelRef, attempt: int, *, rounded: bool = False) -> tuple[Answer | None, Reading]:
        reading = Reading(self.world, model, attempt)
        try:
            values = {key: reading.value(symbol, fact.feel_type) for key, (fact, symbol) in self._sent.items()}
            now = feel.to_python(reading.value(self.world.clock)) if self._timed else self.question.now
            if now is not None and not isinstance(now, datetime):
                return None, reading
            examples = [
                {key: feel.to_json(values[id(symbol)]) for key, (_, symbol) in sent.items()}
                for sent in self.formulas.facts.sent
            ]
            calls = [Call(one.model, example, now) for one, example in zip(self.formulas.models, examples, strict=True)]
        except (Error, Misfit):
            return None, reading
        if not is_true(self.question.claim, calls):
            return None, reading
        return Answer("found", examples, now if self._timed else None, rounded), reading

    def _learn(self, model: z3.ModelRef) -> bool:
        """Asks the evaluator about the unknown values, and says whether that was news."""
        unknowns = list(self.world.unknowns.values())
        if not unknowns:
            return False
        used = set(re.findall(r"unknown\d+_", self.claim.sexpr())) if type(self.claim) is not bool else set()
        lessons = [(unknown, lesson(self.world, model, unknown)) for unknown in unknowns]
        news = [(unknown, learnt) for unknown, learnt in lessons if learnt is not True]
        self.solver.add(*(learnt for _, learnt in news))
        suspects = [*(unknown for unknown, _ in news), *filter(None, [self._blamed]), *unknowns]
        self._blamed = next((unknown for unknown in suspects if unknown.name in used), None)
        return bool(news)

    def _beyond(self) -> Answer:
        if self._blamed and self._blamed.limit:
            site = self._blamed.site
            where = f" in {site.where}" if site else ""
            reason = f"A call with very long texts or lists may pass the engine's limits{where}, and fail."
            return Answer(
                "unknown", reason=reason, place=site.place if site else None, where=site.where if site else ""
            )
        if self._blamed and (site := self._blamed.site):
            reason = f"It depends on {site.where}, which is beyond the prover."
            return Answer("unknown", reason=reason, place=site.place, where=site.where)
        if not self.world.rounded.used:
            return Answer("unknown", reason="The prover found neither a proof nor an example.")
        return Answer(
            "unknown", reason="It depends on how numbers are rounded to 34 digits. Leave some room at the bound."
        )
