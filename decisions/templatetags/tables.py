"""Rules as the rows of an HTML table. They are written here because a template is too slow for thousands of them."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import lru_cache
from html import escape
from typing import NamedTuple

from django import template
from django.utils.html import format_html_join
from django.utils.safestring import SafeString
from msgspec.structs import replace

import dmn
from access.templatetags.access import moment
from decisions.authorship import Authorship, Save
from decisions.records.reasons import which_items
from dmn.compare import (
    Cell,
    ColumnChange,
    PartChange,
    RuleChange,
    TableChange,
    normalize_cell,
    part_differences,
    say_cell,
    say_policy,
)
from dmn.measures import Measure

register = template.Library()
register.filter("policy", say_policy)
register.filter(which_items)

FOLD = 100
MAX_CELLS = 250_000
_SIGNS = {"added": "+", "removed": "\N{MINUS SIGN}", "changed": "±", "moved": "↕"}
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_NUMBER = re.compile(r"\s*-?[0-9]*\.?[0-9]+\s*")
_MARKS = {"passed": "✓", "failed": "✗", "error": "!"}


@lru_cache(maxsize=4096)
def in_words(text: str, role: str, measure: Measure) -> str:
    """A cell of an `input`, `output` or `reason` column as an analyst would say it, or else as it is written."""
    if role == "reason" or len(text) > 200:
        return text
    return say_cell(text, test=role == "input", measure=measure)


class Fold(NamedTuple):
    """Some rules. A browser lays out only the folds that are open."""

    first: int
    last: int
    rows: SafeString
    # How many rules are left out after this fold.
    omitted: int


@register.filter
def without_empty_columns(table: TableChange) -> TableChange:
    """The table without the columns in which none of these rules says anything."""

    def tells(at: int, column: ColumnChange) -> bool:
        texts = (text for rule in table.rules for text in (rule.cells[at].before, rule.cells[at].after))
        return column.kind != "same" or column.role == "output" or any(normalize_cell(text or "") for text in texts)

    kept = [at for at, column in enumerate(table.columns) if tells(at, column)]
    rules = [replace(rule, cells=[rule.cells[at] for at in kept]) for rule in table.rules]
    return replace(table, columns=[table.columns[at] for at in kept], rules=rules)


@register.filter
def folds(table: TableChange, authorship: Authorship | None) -> Iterator[Fold]:
    # Where the columns do not fit side by side, each cell is named by its `data-label`.
    columns = [(column, f'<td data-label="{escape(column.title[:40])}"') for column in table.columns]
    shown = table.rules[: MAX_CELLS // max(len(columns), 1)]
    for start in range(0, len(shown), FOLD):
        rules = shown[start : start + FOLD]
        last = start + len(rules)
        rows = SafeString("".join(_row(rule, columns, _authors(table, rule, authorship)) for rule in rules))
        yield Fold(start + 1, last, rows, len(table.rules) - last if last == len(shown) else 0)


@register.filter
def coded(message: object) -> SafeString:
    """A message, with the names that it quotes in backticks set as code."""
    return SafeString(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(str(message))))


@register.filter
def measured(facts: object, model: dmn.Model) -> object:
    """Facts with their units, for `shown`."""
    return model.signature().measures.facts.label(facts)


@register.filter
def sign(kind: str) -> str:
    return _SIGNS.get(kind, "")


@register.filter
def marked_cells(cells: list[tuple[str, str, Measure]]) -> SafeString:
    """A rule's conditions, each with whether a call passed it."""
    html = ""
    for text, mark, measure in cells:
        sign = f'<span role="img" aria-label="{mark}">{_MARKS[mark]}</span>&nbsp;' if mark in _MARKS else ""
        html += f'<td class="{mark}">{sign}{escape(in_words(text, "input", measure))}</td>'
    return SafeString(html)


@register.filter
def result_cells(cells: list[tuple[str, Measure]]) -> SafeString:
    html = (f"<td{_classes(text)}>{escape(in_words(text, 'output', measure))}</td>" for text, measure in cells)
    return SafeString("".join(html))


def _classes(result: str, *others: str) -> str:
    """A result that is a number stands to the right, as in a spreadsheet."""
    names = [*others, *["number"] * bool(_NUMBER.fullmatch(result))]
    return f' class="{" ".join(names)}"' if names else ""


def _row(rule: RuleChange, columns: Sequence[tuple[ColumnChange, str]], authors: str) -> str:
    moved = f' <span class="muted">was {rule.before}</span>' if rule.moved or not rule.after else ""
    badge = f'<span class="badge {rule.kind}">{_SIGNS[rule.kind]} {rule.kind}</span>'
    cells = "".join(_cell(cell, *column) for cell, column in zip(rule.cells, columns, strict=True))
    return f'<tr class="{rule.kind}"><th scope="row">{rule.after or ""} {badge}{moved}{authors}</th>{cells}</tr>'


def _authors(table: TableChange, rule: RuleChange, authorship: Authorship | None) -> str:
    return f'<div class="authors">{_by_person(authorship.within(table, rule))}</div>' if authorship else ""


@register.filter
def changed_by(change: PartChange, authorship: Authorship) -> SafeString:
    return _by_person([(each.label.rpartition(", ")[2], authorship.of(each)) for each in part_differences(change)])


def _by_person(saves: Sequence[tuple[str, Save | None]]) -> SafeString:
    """Each person on a line, with their last save. Where there are several, each line names what they changed."""
    people: dict[str, dict[str, datetime]] = {}
    for place, save in saves:
        if save:
            people.setdefault(save.by, {})[place] = save.at
    is_shared = len(people) > 1 or any(save is None for _, save in saves)
    lines = [(f"{', '.join(own)}: " * is_shared, by, moment(max(own.values()))) for by, own in people.items()]
    return format_html_join("", "<div>{}<bdi>{}</bdi>, {}</div>", lines)


def _unbroken(text: str) -> str:
    """As HTML, in which no line ends within a date."""
    return _DATE.sub(r'<span class="nowrap">\g<0></span>', escape(text))


def _cell(cell: Cell, column: ColumnChange, opening: str) -> str:
    sides = zip((cell.before, cell.after), column.measures, strict=True)
    before, after = (None if text is None else in_words(text, column.role, measure) for text, measure in sides)
    result = (cell.after or cell.before or "") if column.role == "output" else ""
    if not cell.changed:
        return f"{opening}{_classes(result)}>{_unbroken((before if after is None else after) or '')}</td>"
    if before == after:
        before, after = cell.before, cell.after
    old = f'<del><span class="visually-hidden">was </span>{_unbroken(before)}</del> ' if before else ""
    new = f'<ins><span class="visually-hidden">now </span>{_unbroken(after)}</ins>' if after else ""
    return f"{opening}{_classes(result, 'changed')}>{old}{new}</td>"
