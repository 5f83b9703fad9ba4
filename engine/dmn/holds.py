"""Holds, and the conditions of guarantees. Both speak of the facts and the result."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from decimal import Decimal

import msgspec

from dmn import document as doc
from dmn import feel
from dmn.compiler.references import path_of
from dmn.compiler.site import Site
from dmn.compiler.types import type_at, wrong_literal
from dmn.errors import Error
from dmn.feel import Evaluator, Scope, Value, syntax
from dmn.feel.messages import shortened
from dmn.feel.temporal import DAY, SECOND
from dmn.limits import MAX_APPROVALS, MAX_HOLD_DAYS
from dmn.outcome import FiredHold

# These need no converting, and most results hold nothing else.
_READY = {Decimal, bool, type(None), feel.Date}

type CompiledHold = tuple[Evaluator, FiredHold]


def compile_holds(holds: Sequence[doc.Hold], site: Site) -> list[CompiledHold]:
    return [_hold(index, hold, site.at(f"Hold {index + 1}", hold=index)) for index, hold in enumerate(holds)]


def check_guarantees(guarantees: Sequence[doc.Guarantee], site: Site) -> None:
    site = site.seeing({"held": feel.BOOLEAN})
    for index, guarantee in enumerate(guarantees):
        here = site.at(f"Guarantee {shortened(guarantee.name) or index + 1}", guarantee=index)
        _condition(guarantee.when, here.at("when", field="when"))
        _condition(guarantee.then, here.at("then", field="then"))


def fired_holds(
    holds: Sequence[CompiledHold], facts: Mapping[str, Value], result: Value, now: datetime | None
) -> list[FiredHold]:
    """Only a condition that is plainly false lets an outcome pass. `result` may be a plain Python value."""
    fired = []
    for part in result.values() if type(result) is dict else (result,):
        if type(part) not in _READY and not (type(part) is str and part.isascii()):
            result = feel.to_feel(result)
            break
    scope = Scope({**facts, "result": result}, now)
    for condition, hold in holds:
        try:
            answer = condition(scope)
        except Error:
            answer = None
        if answer is not False:
            fired.append(hold if answer is True else msgspec.structs.replace(hold, undecided=True))
    return fired


def _hold(index: int, hold: doc.Hold, site: Site) -> CompiledHold:
    if not 1 <= hold.approvals <= MAX_APPROVALS:
        site.at(field="approvals").error("bad_hold", f"A hold takes from 1 to {MAX_APPROVALS} approvals.")
    fired = FiredHold(
        index=index,
        when=hold.when,
        reason=hold.reason,
        approvals=max(hold.approvals, 1),
        queue=hold.queue,
        expires_in=_lifetime(hold.expires_in, site.at(field="expires_in")),
    )
    return _condition(hold.when, site.at(field="when")), fired


def _lifetime(text: str, site: Site) -> timedelta:
    with suppress(Error):
        duration = feel.read_duration(text.strip())
        if isinstance(duration, feel.DaysDuration) and SECOND <= duration.key <= MAX_HOLD_DAYS * DAY:
            return timedelta(microseconds=duration.key // 1000)
    message = f"`{shortened(text)}` is not a time from one second to {MAX_HOLD_DAYS} days."
    site.error("bad_hold", message, "Write it like P2D for two days, or PT4H for four hours.")
    return timedelta(days=1)


def _condition(text: str, site: Site) -> Evaluator:
    try:
        tree, run = site.compile(text)
        if _is_no_condition(tree, site):
            hint = "Write one like `amount > 500`, or `true` for always."
            raise Error("type_mismatch", "This must be a condition, which is true or false.", hint=hint, span=tree.span)
        _check_comparisons(tree, site)
    except Error as error:
        return site.broken(error)
    return run


def _is_no_condition(tree: syntax.Node, site: Site) -> bool:
    if isinstance(tree, syntax.Literal):
        return type(tree.value) is not bool
    values = syntax.Arithmetic | syntax.UnaryComparison | syntax.Interval | syntax.ListOf | syntax.ContextOf
    return isinstance(tree, values) or type_at(path_of(tree), site).structure not in (feel.ANY, feel.BOOLEAN)


def _check_comparisons(tree: syntax.Node, site: Site) -> None:
    """`result = "approve"` would fail on every call where the result has several columns. Say so now."""
    free = set(feel.free_names(tree, filters=False))
    for node in feel.walk(tree):
        if isinstance(node, syntax.Comparison) and isinstance(node.right, syntax.Literal):
            path, kind = path_of(node.left), type_at(path_of(node.left), site)
            if free.intersection(feel.free_names(node.left)) and not kind.structure.conforms(node.right.value):
                error = wrong_literal(node.right, kind, f"The values of `{'.'.join(path)}`")
                if isinstance(kind.structure, feel.ContextType) and kind.structure.fields:
                    first = next(iter(kind.structure.fields))
                    error.hint = f"Name one of its parts, such as `{'.'.join(path)}.{first}`."
                raise error
