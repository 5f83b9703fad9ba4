"""Gathers the findings about one table."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from dmn.analysis.results import Finding, FindingKind, Severity, time_of
from dmn.analysis.wording import say_clock, say_rules
from dmn.compiler.parts import CompiledPart
from dmn.document import Table
from dmn.limits import MAX_FINDINGS, MAX_GAPS

_SEVERITIES: dict[FindingKind, Severity] = {"overlap": "error", "mergeable": "info", "more": "info"}
_PLURALS: dict[FindingKind, str] = {"gap": "gaps", "overlap": "overlaps", "mergeable": "ways to merge rules"}


class LimitReached(Exception):
    """No more findings of this kind are listed."""


class Collector:
    """`named` puts the decision's name before each message, which a model of several decisions needs."""

    def __init__(self, part: CompiledPart, table: Table, *, named: bool) -> None:
        self._part, self._table = part, table
        self._prefix = f"{part.source.name}: " if named else ""
        self._counts: Counter[FindingKind] = Counter()
        self._unproved: dict[tuple[str, str, bool], dict[int, None]] = {}
        self._findings: list[Finding] = []

    def add(
        self, kind: FindingKind, message: str, rows: Sequence[int] = (), related: Sequence[int] = (), **more: Any
    ) -> None:
        limit = MAX_GAPS if kind == "gap" else MAX_FINDINGS
        if self._counts[kind] == limit:
            self.add("more", f"There are more {_PLURALS.get(kind, 'such findings')} than the {limit:,} listed.")
            raise LimitReached
        self._counts[kind] += 1
        more.setdefault("severity", _SEVERITIES.get(kind, "warning"))
        rules, others = ([self._table.rules[row].id for row in some] for some in (rows, related))
        text = self._prefix + message[0].upper() + message[1:]
        if now := time_of(more.get("example")):
            more["now"], text = now, f"{text} {say_clock(now)}"
        self._findings.append(
            Finding(kind=kind, message=text, decision=self._part.id, rules=rules, related=others, **more)
        )

    def add_unproved(
        self, claim: str, reason: str, rows: Sequence[int] = (), *, needs_confirming: bool = False
    ) -> None:
        """`claim` may name the rules as `{rules}`. Equal claims about several rules make one finding."""
        self._unproved.setdefault((claim, reason, needs_confirming), {}).update(dict.fromkeys(rows))

    def findings(self) -> list[Finding]:
        unproved = sorted(self._unproved.items(), key=lambda item: not item[0][2])
        for (claim, reason, confirm), rows in unproved[:MAX_FINDINGS]:
            said = claim.replace("{rules}", say_rules(sorted(rows)))
            self.add("not_proved", f"It is not proved that {said}. {reason}", sorted(rows), needs_confirming=confirm)
        self._unproved.clear()
        return self._findings
