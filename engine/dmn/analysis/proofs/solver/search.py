"""Looks for an example in round numbers. Failing that, it sharpens the formulas until they have no solution."""

import re
from collections.abc import Sequence
from datetime import datetime
from fractions import Fraction
from itertools import chain
from typing import Any

import z3

from dmn import feel
from dmn.analysis.deadline import Deadline, Unfinished
from dmn.analysis.proofs.claims import OUT_OF_TIME, Breaks, ProverResult, Query
from dmn.analysis.proofs.counterexamples import Candidate, is_true
from dmn.analysis.proofs.solver.claims import encode_claim
from dmn.analysis.proofs.solver.comparisons import same
from dmn.analysis.proofs.solver.environment import Environment, Unknown
from dmn.analysis.proofs.solver.example_preferences import clock_preferences, preferences, steps
from dmn.analysis.proofs.solver.facts import SymbolicFacts, read
from dmn.analysis.proofs.solver.formulas import Cond, Expr, all_of, implies, no, real, size, true_in, value_in
from dmn.analysis.proofs.solver.models import ModelEncoding
from dmn.analysis.proofs.solver.solutions import SolutionReader, lemma
from dmn.errors import Error
from dmn.facts.faults import InvalidValue
from dmn.model import Model

_EXAMPLE_ROUNDS = 24
_PROOF_ROUNDS = 120
_PREFERENCE_SECONDS = 0.25


class Encoding:
    """The models, translated for some fixed facts."""

    def __init__(self, models: Sequence[Model], query: Query) -> None:
        self.env = Environment(query.now)
        self.facts = SymbolicFacts(self.env, query.fixed, query.apart)
        self.models = [ModelEncoding(model, self.facts) for model in models]
        self.valid = all_of(self.facts.valid)


class Solver:
    def __init__(self, encoding: Encoding, query: Query, deadline: Deadline) -> None:
        self.encoding, self.query, self.deadline = encoding, query, deadline
        self.env = encoding.env
        self.claim = encode_claim(query.claim, encoding.models, encoding.facts)
        self.solver = z3.SimpleSolver()
        self.solver.add(self.claim, encoding.valid)
        self._axioms = 0
        self._blamed: Unknown | None = None
        self._sent = {id(symbol): (fact, symbol) for sent in encoding.facts.sent for fact, symbol in sent.values()}
        self._timed = query.now is None and any(model.reads_clock for model in encoding.models)

    def run(self) -> ProverResult:
        try:
            return self._example() or self._proof()
        except Unfinished:
            return self._inconclusive() if self._blamed else OUT_OF_TIME

    def _example(self) -> ProverResult | None:
        exact = self.env.rounded.exact
        for attempt in range(_EXAMPLE_ROUNDS):
            if (model := self._solve([exact])) is None:
                return None if self.solver.unsat_core() else ProverResult("none")
            if not self.query.shown and (answer := self._confirm(SolutionReader(self.env, model, attempt))):
                return answer
            readable = self._most_readable(model, [exact])
            reader = SolutionReader(self.env, readable, attempt)
            if answer := self._confirm(reader) or self._confirm(SolutionReader(self.env, model, attempt)):
                return answer
            broken = [bound for bound in self.env.rounded.bounds if not true_in(readable, bound)]
            self.solver.add(*broken)
            if not self._learn(readable) and not broken and reader.exact:
                self.solver.add(implies(exact, no(all_of(reader.pinned))))
        return None

    def _proof(self) -> ProverResult:
        rounding = self.env.rounded
        for attempt in range(_PROOF_ROUNDS):
            if (model := self._solve([])) is None:
                return ProverResult("none")
            reader = SolutionReader(self.env, model, attempt)
            if answer := self._confirm(reader, rounded=rounding.used and not self.env.unknowns):
                return answer
            lemmas = rounding.lemmas(model)
            self.solver.add(*lemmas)
            if not self._learn(model) and not lemmas:
                break
        # Among huge numbers, rounding swallows whatever is added to them.
        for number in rounding.numbers[:_EXAMPLE_ROUNDS] if rounding.used else ():
            huge = self._solve([size(number) == 10**40])
            if huge is not None and (answer := self._confirm(SolutionReader(self.env, huge), rounded=True)):
                return answer
        return self._inconclusive()

    def _check(self, assumptions: Sequence[Cond], seconds: float) -> Any:
        self.solver.add(*self.env.axioms[self._axioms :])
        self._axioms = len(self.env.axioms)
        self.solver.set(timeout=max(int(seconds * 1000), 1))
        return self.solver.check(*assumptions)

    def _solve(self, assumptions: Sequence[Cond]) -> z3.ModelRef | None:
        self.deadline.check()
        if (status := self._check(assumptions, self.deadline.left)) == z3.unknown:
            raise Unfinished("the solver gave up")
        return self.solver.model() if status == z3.sat else None

    def _most_readable(self, model: z3.ModelRef, assumptions: list[Cond]) -> z3.ModelRef:
        def prefer(preference: Cond) -> bool:
            nonlocal model
            if type(preference) is bool:
                return preference
            if not true_in(model, preference):
                seconds = min(_PREFERENCE_SECONDS, self.deadline.left / 4)
                if seconds < 0.01 or self._check([*assumptions, preference], seconds) != z3.sat:
                    return False
                model = self.solver.model()
            assumptions.append(preference)
            return True

        for preference in self.encoding.facts.usual:
            prefer(preference)
        if isinstance(self.query.claim, Breaks):
            prefer(no(self.encoding.models[0].result.error))
        for term, target, sizes in self._distances(prefer):
            if step := next((step for step in sizes if prefer(z3.IsInt(term / real(step)))), None):
                distance = size(term - real(target))
                low, high = 0, int(value_in(model, distance) / step) + 1
                while low < high:
                    middle = (low + high) // 2
                    if prefer(distance < real((middle + 1) * step)):
                        high = int(value_in(model, distance) / step)
                    else:
                        low = middle + 1
                prefer(term == real(value_in(model, term)))
        of_facts = (preference for _, symbol in self._sent.values() for preference in preferences(self.env, symbol))
        for preference in chain(clock_preferences(self.env) if self._timed else (), self.env.preferences, of_facts):
            prefer(preference)
        return model

    def _distances(self, prefer: Any) -> list[tuple[Expr, Fraction, list[Fraction]]]:
        """Keeps what it can of `near` as it is. The rest are terms, each with its target and its steps."""
        near, sent = self.query.near, self._sent.values()
        pairs = [(one, self.env.constant(read(fact, near[fact.key]))) for fact, one in sent if fact.key in near]
        moved = []
        for symbol, target in pairs:
            if prefer(same(self.env, symbol, target)):
                continue
            [(kind, case)] = target.cases.items()
            if kind in symbol.cases and prefer(symbol.of(kind)):
                own = symbol.cases[kind]
                if isinstance(kind, frozenset):
                    pairs += [(own.term[name], field) for name, field in case.term.items()]
                elif sizes := steps(kind, own):
                    term = z3.ToReal(own.term) if z3.is_int(own.term) else own.term
                    moved.append((term, Fraction(z3.simplify(case.term).as_string()), sizes))
        return moved

    def _confirm(self, reader: SolutionReader, *, rounded: bool = False) -> ProverResult | None:
        try:
            values = {key: reader.value(symbol, fact.feel_type) for key, (fact, symbol) in self._sent.items()}
            now = feel.to_python(reader.value(self.env.clock)) if self._timed else self.query.now
            if now is not None and not isinstance(now, datetime):
                return None
            examples = [
                {key: feel.to_json(values[id(symbol)]) for key, (_, symbol) in sent.items()}
                for sent in self.encoding.facts.sent
            ]
            models = [one.model for one in self.encoding.models]
            calls = [Candidate(model, example, now) for model, example in zip(models, examples, strict=True)]
        except (Error, InvalidValue):
            return None
        if not is_true(self.query.claim, calls):
            return None
        return ProverResult("found", examples, now if self._timed else None, rounded)

    def _learn(self, model: z3.ModelRef) -> bool:
        """Asks the evaluator about the unknown values, and says whether that was news."""
        unknowns = list(self.env.unknowns.values())
        if not unknowns:
            return False
        used = set(re.findall(r"unknown\d+_", self.claim.sexpr())) if type(self.claim) is not bool else set()
        lemmas = [(unknown, lemma(self.env, model, unknown)) for unknown in unknowns]
        news = [(unknown, learnt) for unknown, learnt in lemmas if learnt is not True]
        self.solver.add(*(learnt for _, learnt in news))
        suspects = [*(unknown for unknown, _ in news), *filter(None, [self._blamed]), *unknowns]
        self._blamed = next((unknown for unknown in suspects if unknown.name in used), None)
        return bool(news)

    def _inconclusive(self) -> ProverResult:
        site = self._blamed.site if self._blamed else None
        if self._blamed and self._blamed.limit:
            where = f" in {site.where}" if site else ""
            reason = f"A call with very long texts or lists may pass the engine's limits{where}, and fail."
        elif site:
            reason = f"It depends on {site.where}, which is beyond the prover."
        elif self.env.rounded.used:
            reason = "It depends on how numbers are rounded to 34 digits. Leave some room at the bound."
        else:
            reason = "The prover found neither a proof nor an example."
        return ProverResult("unknown", reason=reason, place=site.place if site else None)
