"""Whether two rules of a table could match at once, where its hit policy does not allow that."""

from itertools import product

from dmn import document as doc
from dmn.parsing import constant_values
from dmn.tables.sets import EVERYTHING, Interval, ValueSet

# A column with more different cells than this is taken to tell no rules apart.
_MAX_TEXTS = 300


def may_overlap(table: doc.Table) -> bool:
    """True unless the cells' constants prove otherwise. A set of rules is a number, with a bit for each."""
    together = [(1 << len(table.rules)) - 1] * len(table.rules)
    for texts in zip(*(rule.when for rule in table.rules), strict=True):
        rules = _rules_by(texts)
        if rules:
            sets = {text: constant_values(text) or EVERYTHING for text in rules}
            meeting = {one: sum(rules[other] for other in rules if _meet(sets[one], sets[other])) for one in rules}
            together = [found & meeting[text] for found, text in zip(together, texts, strict=True)]
    results = tuple("\n".join(rule.then) for rule in table.rules)
    agreeing = _rules_by(results) if table.hit_policy == "ANY" else {}
    return any(found & ~agreeing.get(results[row], 1 << row) for row, found in enumerate(together))


def _rules_by(texts: tuple[str, ...]) -> dict[str, int]:
    rules: dict[str, int] = {}
    for row, text in enumerate(texts if len(set(texts)) <= _MAX_TEXTS else ()):
        rules[text] = rules.get(text, 0) | 1 << row
    return rules


def _meet(one: ValueSet, other: ValueSet) -> bool:
    if (one.null and other.null) or (one.family and other.family and one.family != other.family):
        return True
    return any(not (_below(a, b) or _below(b, a)) for a, b in product(one.intervals, other.intervals))


def _below(one: Interval, other: Interval) -> bool:
    if one.high is None or other.low is None:
        return False
    return bool(one.high < other.low or (one.high == other.low and not (one.high_closed and other.low_closed)))
