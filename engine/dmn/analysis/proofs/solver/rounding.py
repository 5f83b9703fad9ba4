"""Rounding to 34 digits. The formulas know only that it changes a number very little; more is added where needed."""

import decimal
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction

import z3

from dmn.analysis.proofs.solver.formulas import Cond, Expr, either, implies, real, size, true_in, value_in
from dmn.limits import MAX_DECIMALS, NUMBER_DIGITS

_DIGITS = decimal.Context(prec=NUMBER_DIGITS, rounding=decimal.ROUND_HALF_EVEN)
_GREATEST_ERROR = Fraction(5, 10**NUMBER_DIGITS)


def nearest(value: Fraction) -> Decimal:
    return _DIGITS.divide(value.numerator, value.denominator)


class Rounding:
    """`numbers` are terms whose values have at most 34 digits, and `constants` are such values.

    `bounds` are truths that are hard to solve with, such as those with very long numbers in them. They are kept from
    the formulas until a solution breaks one.
    """

    def __init__(self, axioms: list[Cond]) -> None:
        self.numbers: list[Expr] = []
        self.constants: set[Fraction] = set()
        self.bounds: list[Cond] = []
        self.exact = z3.FreshBool()  # assumed while looking for an example in round numbers
        self._axioms = axioms
        self._round = z3.Function("round", z3.RealSort(), z3.RealSort())
        self._pairs: dict[int, tuple[Expr, Expr]] = {}

    def __call__(self, exact: Expr, places: int | None) -> Expr:
        rounded = self._round(exact)
        if rounded.get_id() not in self._pairs:
            self._pairs[rounded.get_id()] = (exact, rounded)
            self.numbers.append(rounded)
            slack = size(exact) * real(_GREATEST_ERROR)
            short = places is not None and size(exact) <= real(Fraction(10) ** (NUMBER_DIGITS - places))
            self._axioms += [rounded - exact <= slack, exact - rounded <= slack]
            self.bounds += [z3.IsInt(rounded * 10**places)] if places and places <= MAX_DECIMALS else []
            self._axioms.append(implies(either(self.exact, short), rounded == exact))
        return rounded

    @property
    def used(self) -> bool:
        return bool(self._pairs)

    def lemmas(self, model: z3.ModelRef) -> list[Cond]:
        """Truths about rounding that the model breaks. General ones go first, since they rule out much more."""
        broken = [bound for bound in self.bounds if not true_in(model, bound)]
        return broken or list(self._of_order(model)) or list(self._of_digits(model))

    def _of_order(self, model: z3.ModelRef) -> Iterator[Cond]:
        """Rounding keeps the order, and leaves a number of 34 digits as it is."""
        constants = sorted(self.constants)
        points = [(term, term) for term in self.numbers] + list(self._pairs.values())
        valued = [(a, b, value_in(model, a), value_in(model, b)) for a, b in points]
        for exact, rounded, before, after in valued[len(self.numbers) :]:
            low, high = sorted((before, after))
            passed = constants[bisect_left(constants, low) : bisect_right(constants, high)]
            for a, b, a_value, b_value in [*valued, *((real(c), real(c), c, c) for c in passed)]:
                if before >= a_value and after < b_value:
                    yield implies(exact >= a, rounded >= b)
                elif before <= a_value and after > b_value:
                    yield implies(exact <= a, rounded <= b)

    def _of_digits(self, model: z3.ModelRef) -> Iterator[Cond]:
        for term in self.numbers:
            value = value_in(model, term)
            if (near := nearest(value)) != value:
                low, high = (near, _DIGITS.next_plus(near)) if near < value else (_DIGITS.next_minus(near), near)
                yield either(term <= real(low), term >= real(high))
        for exact, rounded in self._pairs.values():
            right, given = nearest(value_in(model, exact)), value_in(model, rounded)
            if right and given != right:
                neighbour = _DIGITS.next_minus(right) if given < right else _DIGITS.next_plus(right)
                middle = (Fraction(neighbour) + Fraction(right)) / 2
                tie = nearest(middle) == right and exact == real(middle)
                if given < right:
                    yield implies(either(exact > real(middle), tie), rounded >= real(right))
                else:
                    yield implies(either(exact < real(middle), tie), rounded <= real(right))
