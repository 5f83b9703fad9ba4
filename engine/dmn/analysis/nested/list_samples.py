"""Lists to try where a rule or a hold tests what a table gave for their items, such as an order's total.

The prover cannot see into a list. So only a sample can show that such a rule can win, or that a gap can be reached.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from functools import cached_property
from itertools import islice
from random import Random

from dmn import feel
from dmn.analysis.nested.origins import Origin, origins
from dmn.analysis.nested.tables import nested_tables
from dmn.analysis.samples import item_of, values_of
from dmn.analysis.symbolic.space import Space
from dmn.compiler.references import path_of
from dmn.compiler.types import fields_of
from dmn.errors import Error
from dmn.feel import Type, Value
from dmn.model import Model
from dmn.tables.sets import literals

_ATTEMPTS = 200
_MOST_ITEMS = 40
_MOST_DIGITS = 5
_DEEPEST = 4
_CELLS_READ = 200  # of each column


class ListSampler:
    def __init__(self, model: Model, space: Space) -> None:
        self._model, self._space = model, space
        self._rng = Random(0)  # noqa: S311 - the same model always gives the same examples

    @cached_property
    def _named(self) -> dict[Origin, list[Value]]:
        """For each item, and each field of one, that a table gets: the values that its cells name."""
        found: dict[Origin, list[Value]] = defaultdict(list)
        for nested in nested_tables(self._model):
            known = {name: origin for name, origin in origins(self._model, *nested).items() if 0 in origin}
            names = nested.part.names.extended(list(known))
            found |= {origin: found[origin] for origin in known.values()}
            for position, column in enumerate(nested.table.inputs):
                with suppress(Error):  # it is among the model's problems
                    root, *fields = path_of(feel.parse(column.expression, names)) or [""]
                    texts = dict.fromkeys(text for rule in nested.table.rules for text in rule.when[position:][:1])
                    for text in islice(texts, _CELLS_READ) if root in known else ():
                        found[*known[root], *fields] += [one.value for one in literals(feel.parse_tests(text, names))]
        return found

    def variants(self, facts: dict[str, Value]) -> Iterator[dict[str, Value]]:
        """The facts with other lists, short ones first. There are none if no table runs for a list's items."""
        for attempt in range(_ATTEMPTS if self._named else 0):
            size = 1 + _MOST_ITEMS * attempt**3 // _ATTEMPTS**3
            yield {
                name: self._with_lists(facts[name], one.feel_type, (name,), size)
                for name, one in self._space.facts.items()
            }

    def _with_lists(self, value: Value, kind: Type, place: Origin, size: int) -> Value:
        if not any(origin[: len(place)] == place for origin in self._named):
            return value
        if any(origin[: len(place) + 1] == (*place, 0) for origin in self._named):
            # Items that are alike reach the extremes, such as "all", that a mixture would miss.
            kinds = [self._item(item_of(kind), (*place, 0)) for _ in range(self._rng.randint(1, 2))]
            return self._rng.choices(kinds, k=1 if 0 in place else size)
        if type(value) is not dict:
            return value
        return value | {
            name: self._with_lists(value.get(name), own, (*place, name), size) for name, own in fields_of(kind).items()
        }

    def _item(self, kind: Type, place: Origin) -> Value:
        rng, named = self._rng, self._named.get(place, [])
        numbers = [one for one in (*named, *self._space.shared.get("number", ())) if type(one) is Decimal]
        near = [rng.choice(sorted(numbers)) + rng.choice((-1, 0, 1))] if numbers and rng.random() < 0.4 else []
        known = [*near, Decimal(round(10 ** rng.uniform(0, _MOST_DIGITS) / 2))]
        if named and type(named[0]) is not Decimal:
            known = [rng.choice(named)] if rng.random() < 0.8 else []
        values = values_of(kind, known)
        value = next((one for one in known if kind.conforms(one)), rng.choice(values or [None]))
        if fields := fields_of(kind):
            usual = next((one for one in values if type(one) is dict), {})
            if len(place) > _DEEPEST:  # a type may contain itself
                return usual
            return {name: self._item(own, (*place, name)) for name, own in fields.items()}
        return self._with_lists(value, kind, place, 1)
