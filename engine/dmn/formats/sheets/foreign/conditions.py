"""Conditions that a cell does not spell out: limits under `Min` and `Max`, and words such as `Otherwise`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from functools import cmp_to_key, lru_cache
from itertools import pairwise, starmap

from dmn import feel
from dmn.errors import Error
from dmn.feel import Value
from dmn.feel.messages import quoted
from dmn.formats.sheets import dates
from dmn.formats.sheets.foreign import keywords
from dmn.formats.sheets.foreign.plan import Column, TablePlan
from dmn.formats.sheets.grid import EMPTY, Cell, grouped, normalize_heading
from dmn.formats.sheets.questions import Choice
from dmn.naming import name_from
from dmn.plain.values import read_untyped, time

_NO_LIMIT = re.compile(
    r"|[-\N{EN DASH}\N{EM DASH}*+∞]|any|n/a|none|no limit|unlimited|(?:and|or) (?:above|over|up|more)"
)
_THE_REST = re.compile(r"otherwise|(?:(?:any|every)(?:thing|where|one|body) )?else|(?:all|any) other(?:s| \w+)?")
_ALL_BUT = re.compile(r"(?:all|any|(?:any|every)(?:thing|where|one)) (?:except|but) (?:for )?(?=\S)", re.I)
# A limit on one side, by the sign of the values that lie beyond it.
_STEPS = {
    ">": re.compile(r"(?:up ?to|at most|(<=|≤)) ?(.+)|(.+) (?:or|and) (?:less|under|below)", re.I),
    ">=": re.compile(r"(?:under|below|less than|(<)(?!=)) ?(.+)", re.I),
    "<": re.compile(r"(?:from|at least|(>=|≥)) ?(.+)|(.+?)(?: ?\+| (?:or|and) (?:more|over|above|up))", re.I),
    "<=": re.compile(r"(?:over|above|more than|(>)(?!=)) ?(.+)", re.I),
}
_PLAIN = re.compile(r"[0-9]+(?:\.[0-9]+)?")
_SIGNS_IN_WORDS = {">=": "at least", ">": "more than", "<=": "at most", "<": "less than"}
_OPPOSITES = {">=": "<", ">": "<=", "<=": ">", "<": ">="}
_UNNAMED = "Value"
_NAMES = {"date": "Date", "time": "Time", "date and time": "Date"}
_CURRENCY_CODE = re.compile("[A-Z]{3}")


def limit_pairs(plan: TablePlan) -> list[tuple[Column, Column]]:
    """The columns that are headed as a lower and an upper limit, and hold figures."""
    return [pair for pair in pairwise(plan.having("input")) if _subject(*pair) and _are_figures(*pair)]


def expand_conditions(plan: TablePlan) -> None:
    inputs, pairs = plan.having("input"), limit_pairs(plan)
    for column in inputs:
        _catch_alls(plan, column)
    for pair in pairwise(inputs):
        for column in pair if _subject(*pair) else ():
            _check_dates(plan, column)
    for low, high in pairs:
        _limits(plan, low, high)
    paired = {column.at for pair in pairs for column in pair}
    for column in inputs if not plan.is_formal else ():
        if column.at in paired:
            continue
        if (keywords.is_limit(column.heading) and _are_bare(column)) or _may_be_steps(plan, column):
            _one_limit(plan, column)
        elif plan.policy in ("", "UNIQUE", "FIRST"):
            _steps(plan, column)


def _check_dates(plan: TablePlan, column: Column) -> None:
    if partial := {cell for cell in set(column.cells) if dates.is_partial(cell.text)}:
        index = next(at for at, cell in enumerate(column.cells) if cell in partial)
        message = f"{quoted(column.cells[index].text)} lacks its day or its year."
        raise plan.error("bad_cell", column, index, message, "Write it like 2027-03-31.")


def _catch_alls(plan: TablePlan, column: Column) -> None:
    if column.allowed.text:
        return
    # Among currencies, ALL is Albania's.
    are_codes = all(_CURRENCY_CODE.fullmatch(cell.text) for cell in column.cells if cell.text)
    spelled = {}
    for cell in dict.fromkeys(column.cells):
        is_rest = bool(_THE_REST.fullmatch(text := normalize_heading(cell.text)))
        if is_rest or (text == "all" and not are_codes):
            spelled[cell] = EMPTY
            plan.has_otherwise |= is_rest
        elif start := _ALL_BUT.match(cell.text):
            spelled[cell] = Cell(f"except {cell.text[start.end() :]}")
    column.cells = [spelled.get(cell, cell) for cell in column.cells]
    for text in dict.fromkeys(cell.text for cell, new in spelled.items() if new is EMPTY):
        plan.note(f"In column {column.title}, “{text}” matches any value. For the word itself, put it in quotes.")


def _rests(column: Column, end: re.Pattern[str]) -> list[str]:
    """`Min sales` gives `sales`, and `Min` gives an empty text."""
    heading = keywords.INCLUSION.sub("", column.heading.replace("_", " "))
    return [name_from(f"{heading[: found.start()]} {heading[found.end() :]}") for found in end.finditer(heading)]


def _subject(low: Column, high: Column) -> str:
    """The name of the fact whose limits the two columns are headed as, if they are."""
    uppers = {normalize_heading(rest) for rest in _rests(high, keywords.UPPER)}
    shared = (rest for rest in _rests(low, keywords.LOWER) if uppers & {normalize_heading(rest), ""})
    return next((rest or _UNNAMED for rest in shared), "")


def _is_open(cell: Cell) -> bool:
    return bool(_NO_LIMIT.fullmatch(normalize_heading(cell.text)))


def _are_figures(low: Column, high: Column) -> bool:
    """Most of them, so that a stray word is named later."""
    cells = {cell for cell in {*low.cells, *high.cells} if not _is_open(cell)}
    return 2 * sum(keywords.kind(cell) != "text" for cell in cells) > len(cells)


def _are_bare(column: Column) -> bool:
    cells = {cell for cell in column.cells if not _is_open(cell)}
    return bool(cells) and all(keywords.kind(cell) == "figure" for cell in cells)


def _may_be_steps(plan: TablePlan, column: Column) -> bool:
    """Weights of 1, 2 and 5 leave gaps, which a lookup in a spreadsheet would fill."""
    if not keywords.is_measured(column.heading) or column.allowed.text:
        return False
    if not all(_PLAIN.fullmatch(cell.text) for cell in set(column.cells)):
        return False
    series = ({Decimal(column.cells[index].text) for index in one} for one in _series(plan, column))
    return any(len(values) > 2 and max(values) - min(values) != len(values) - 1 for values in series)


@lru_cache(maxsize=4096)
def _value(text: str) -> Value:
    try:
        value = read_untyped(text)
        return time(text) if value is None else value
    except Error:
        return None


def _order(one: Cell, other: Cell) -> int | None:
    values = _value(one.text), _value(other.text)
    try:
        return None if None in values else feel.compare(*values)
    except Error:
        return None


def _series(plan: TablePlan, column: Column, *apart: Column) -> Iterator[list[int]]:
    """The rules that have a value in this column and are alike in their other conditions, in its order."""
    others = [one for one in plan.having("input") if one.at not in (column.at, *(one.at for one in apart))]
    filled = (index for index, cell in enumerate(column.cells) if _value(cell.text) is not None)
    groups = grouped((tuple(one.cells[index].text for one in others), index) for index in filled)

    def order(one: int, other: int) -> int:
        return _order(column.cells[one], column.cells[other]) or 0

    for indexes in groups.values():
        yield sorted(indexes, key=cmp_to_key(order))


def _limits(plan: TablePlan, low: Column, high: Column) -> None:
    """Both columns then test one fact, and a new name for either is the name of that."""
    subject, kind = _subject(low, high), _type_of(low)
    usual = (subject, _NAMES.get(kind)) if subject == _UNNAMED else (subject,)
    names = list(dict.fromkeys(one.name for one in (low, high) if one.is_renamed and one.name not in usual))
    backward = [index for index in plan.indexes if _order(low.cells[index], high.cells[index]) == 1]
    # Times of day go round, so the last rule is followed by the first.
    rounds = [series + series[: kind == "time" and len(series) > 1] for series in _series(plan, low, high)]
    meeting = {step: _order(high.cells[step[0]], low.cells[step[1]]) for one in rounds for step in pairwise(one)}
    # A hit policy that lets rules overlap says what happens there.
    answered = (plan.region.question_id(one, low.key or low.heading) for one in ("limits", "shared-limit"))
    must_part = plan.policy in ("", "UNIQUE") or any(id in plan.questionnaire.answers for id in answered)
    is_odd = kind == "number" and (bool(backward) or (1 in meeting.values() and must_part))
    # Zones are left and reached alike.
    are_places = bool(backward) and {cell.text for cell in low.cells} == {cell.text for cell in high.cells}
    if (is_odd and (are_places or plan.is_formal)) or (len(names) > 1 and (is_odd or not meeting)):
        return
    if (len(names) > 1 or is_odd) and _ask_pair(plan, low, high, (names or [subject])[0]) == "two-facts":
        return
    if backward and kind != "time":
        message = f"It lies before the start of its range, in {plan.address(low, backward[0])}."
        raise plan.error("bad_cell", high, backward[0], message, "Put the lower end first.")
    stated = [_sign(low, ">"), _sign(high, "<")]
    signs, are_included = {index: [*stated] for index in plan.indexes}, stated == [">=", "<="]
    if shared := [step for step, order in meeting.items() if order == 0 and must_part and are_included]:
        is_lower = _ask_shared(plan, low, high, shared) == "lower"
        for before, after in shared:
            signs[after if is_lower else before][not is_lower] = ">" if is_lower else "<"
    name = names[0] if names else subject if subject != _UNNAMED else _ask_name(plan, low)
    for side, column in enumerate((low, high)):
        column.name = name
        column.cells = [_limit(cell, signs[index][side]) for index, cell in enumerate(column.cells)]
    for index in backward:
        # Past midnight, either end is enough.
        low.cells[index], high.cells[index] = Cell(f"{low.cells[index].text}, {high.cells[index].text}"), EMPTY
    plan.note(
        f"Columns {low.title} and {high.title} are taken as the limits of one fact, `{name}`"
        f"{', both included' if are_included and not shared else ''}. If they are two facts, give each a new name."
    )


def _sign(column: Column, direction: str) -> str:
    return direction if keywords.is_strict(column.heading) else f"{direction}="


def _type_of(column: Column) -> str:
    values = (value for cell in column.cells if (value := _value(cell.text)) is not None)
    return feel.type_name(next(values, None))


def _ask_name(plan: TablePlan, column: Column) -> str:
    """A heading such as `From` does not say of what it is the limit."""
    text, proposed = f"What is “{column.heading}” the limit of?", _NAMES.get(_type_of(column), _UNNAMED)
    return name_from(plan.ask_name("limit-name", column, text, [plan.position(column)], proposed)) or proposed


def _ask_pair(plan: TablePlan, low: Column, high: Column, name: str) -> str:
    signs = {low: _sign(low, ">"), high: _sign(high, "<")}
    between = ((at, {one.at: _in_words(one.cells[at], sign) for one, sign in signs.items()}) for at in plan.indexes)
    limits = Choice("limits", f"The lowest and the highest value of one fact, {name}", plan.in_words(between))
    facts = Choice("two-facts", "Two facts that must match exactly", plan.as_written(plan.indexes))
    text = f"What are “{low.heading}” and “{high.heading}”?"
    return plan.ask("limits", low, text, map(plan.position, (low, high)), [limits, facts])


def _ask_shared(plan: TablePlan, low: Column, high: Column, shared: list[tuple[int, int]]) -> str:
    before, after = shared[0]
    value = high.cells[before].text
    lower = [(before, {high.at: f"at most {value}"}), (after, {low.at: f"more than {value}"})]
    upper = [(before, {high.at: f"less than {value}"}), (after, {low.at: f"at least {value}"})]
    ends = Choice("lower", f"The rule that ends at {value}", plan.in_words(lower))
    starts = Choice("upper", f"The rule that starts at {value}", plan.in_words(upper))
    text = f"One rule ends at {value}, and the next starts there. Which is for exactly {value}?"
    return plan.ask("shared-limit", low, text, plan.positions(high, (at for at, _ in shared)), [ends, starts])


def _one_limit(plan: TablePlan, column: Column) -> None:
    """Under `Min score`, 80 may be for every score from there up to the next rule's. Under `Score`, also down."""
    is_headed, indexes = keywords.is_limit(column.heading), plan.indexes
    direction = ">" if keywords.LOWER.search(column.heading.replace("_", " ")) else "<"
    signs = {"limit": _sign(column, direction)} if is_headed else {"from": ">=", "up-to": "<="}
    ends = {sign: _far_ends(plan, column, is_lower=sign.startswith(">")) for sign in signs.values()}

    def choice(id: str, sign: str) -> Choice:
        both = ((_in_words(column.cells[at], sign), _in_words(ends[sign][at], _OPPOSITES[sign])) for at in indexes)
        rules = plan.in_words((at, {column.at: " and ".join(filter(None, texts))}) for at, texts in enumerate(both))
        label = f"From this value {'up' if sign.startswith('>') else 'down'} to the next rule's"
        return Choice(id, label, rules)

    choices = [*starmap(choice, signs.items()), Choice("exact", "Exactly this value", plan.as_written(indexes))]
    text = f"Which values does a cell under “{column.heading}” stand for?"
    sign = signs.get(plan.ask("limit", column, text, plan.positions(column, indexes), choices))
    if sign is None:
        return
    if is_headed and not column.is_renamed:
        rests = _rests(column, keywords.LOWER if direction == ">" else keywords.UPPER)
        column.name = next(iter(rests), "") or _ask_name(plan, column)
    column.cells = [_limit(cell, sign) for cell in column.cells]
    _add_limits(plan, column, [_limit(cell, _OPPOSITES[sign]) for cell in ends[sign]])


def _far_ends(plan: TablePlan, column: Column, *, is_lower: bool) -> list[Cell]:
    """For each rule, the limit of the next one."""
    ends = [EMPTY] * len(plan.rows)
    for series in _series(plan, column) if not plan.policy.startswith(("COLLECT", "RULE", "OUTPUT")) else ():
        for index, beyond in pairwise(series if is_lower else reversed(series)):
            ends[index] = column.cells[beyond] if _order(column.cells[index], column.cells[beyond]) else EMPTY
    if not is_lower:
        # A last rule with no limit is for what lies above all the others.
        for index, (before, cell) in enumerate(pairwise(column.cells), 1):
            if _is_open(cell):
                ends[index] = before
    return ends


def _steps(plan: TablePlan, column: Column) -> None:
    """`Up to 2` and then `Up to 5` are bands, as are `10+` and `50+`. In rows, signs mean just what they say."""
    ends, tests = [EMPTY] * len(plan.rows), [cell for cell in set(column.cells) if keywords.kind(cell) == "test"]
    for sign, form in _STEPS.items():
        found = {cell: form.fullmatch(cell.text) for cell in tests}
        figures = {
            cell: cell._replace(text=match[match.lastindex or 0])
            for cell, match in found.items()
            if match and (not match[1] or plan.region.shape == "crosstab")
        }
        if len(figures) < 2:
            continue
        bare = replace(column, cells=[figures.get(cell, EMPTY) for cell in column.cells])
        for series in _series(plan, bare):
            for index, inner in pairwise(series if sign.startswith("<") else reversed(series)):
                if _order(bare.cells[index], bare.cells[inner]):
                    ends[index] = _limit(bare.cells[inner], sign)
    if any(cell.text for cell in ends):
        plan.note(f"In column {column.title}, each step reaches only as far as the next one.")
        _add_limits(plan, column, ends)


def _add_limits(plan: TablePlan, column: Column, cells: list[Cell]) -> None:
    if any(cell.text for cell in cells):
        plan.columns.insert(plan.columns.index(column) + 1, replace(column, cells=cells, is_added=True))


def _in_words(cell: Cell, sign: str) -> str:
    return _limit(cell, _SIGNS_IN_WORDS[sign]).text


def _limit(cell: Cell, sign: str) -> Cell:
    """`n/a` stays, to be asked about: the limit may be missing rather than open."""
    if _is_open(cell) and normalize_heading(cell.text) != "n/a":
        return cell._replace(text="")
    return cell if keywords.kind(cell) != "figure" else cell._replace(text=f"{sign} {cell.text}")
