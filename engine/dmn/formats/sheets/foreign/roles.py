"""Settles each column's use and name: by what the user stated, then by the sheet's marks, then by habit."""

import re
from collections.abc import Sequence

from openpyxl.utils import column_index_from_string

from dmn.errors import Error
from dmn.formats.sheets.foreign import keywords
from dmn.formats.sheets.foreign.plan import Column, TablePlan
from dmn.formats.sheets.foreign.pydmnrules.book import EXECUTE
from dmn.formats.sheets.grid import filled_down, normalize_heading
from dmn.formats.sheets.layout import POLICIES, TYPES, TableLayout, policy_named, type_named
from dmn.formats.sheets.questions import Choice
from dmn.naming import is_expression, name_from
from dmn.plain.sentences import joined

_MAY_BE_A_FACT = ("U", "A", "P", "F", "C", "R", "O", "ANY", "PRIORITY", "FIRST")
_MAX_CHOICES, _FEW_COLUMNS = 6, 3
_UNNAMED_SHEET = re.compile(r"(?:sheet|tabelle|feuil(?:le)?|hoja|foglio|blad|planilha)? ?[0-9]*", re.I)


def resolve_roles(plan: TablePlan, stated: TableLayout) -> None:
    _state(plan, stated)
    _corner(plan)
    _edges(plan)
    _by_lines(plan)
    _remarks(plan)
    _results(plan)
    _one_reason(plan)
    _name(plan, stated)


def _state(plan: TablePlan, stated: TableLayout) -> None:
    by_place = {column.at: column for column in plan.columns}
    for one in stated.columns:
        column = by_place.get(column_index_from_string(one.column.upper()))
        if column is None:
            raise plan.sheet.error("bad_layout", plan.header, None, f"The table has no column {one.column}.")
        if one.type and not type_named(one.type):
            raise Error("bad_layout", f"`{one.type}` is no type.", hint=f"Use one of: {', '.join(TYPES)}.")
        column.role, column.name = one.role or column.role, one.name.strip() or column.name
        column.is_renamed = bool(one.name.strip())
        column.type = type_named(one.type) or column.type
    if stated.hit_policy and not policy_named(stated.hit_policy):
        hint = f"Use one of: {', '.join(POLICIES)}."
        raise Error("bad_layout", f"`{stated.hit_policy}` is no hit policy.", hint=hint)
    plan.policy = policy_named(stated.hit_policy) or plan.policy
    plan.is_policy_stated = bool(stated.hit_policy)
    plan.stated = {column_index_from_string(one.column.upper()) for one in stated.columns if one.role}


def _corner(plan: TablePlan) -> None:
    """A hit policy above named rules. With no double line to tell, `F` or `ANY` may as well be a fact."""
    first = plan.columns[0]
    policy, texts = policy_named(first.heading), [cell.text for cell in first.cells if cell.text]
    are_letters = all(len(one.heading) <= 2 for one in plan.columns)
    is_code = (first.heading.isupper() or first.heading.upper() not in _MAY_BE_A_FACT) and not are_letters
    are_names = len(set(texts)) == len(texts) and all(keywords.kind(one) == "text" for one in first.cells if one.text)
    if first.role or len(plan.columns) < 3 or not (policy and is_code and are_names):
        return
    if first.heading in _MAY_BE_A_FACT and not plan.having("input") and not plan.allowed_row:
        others = [one for one in plan.columns[1:] if one.heading and not keywords.is_remark(one.heading)]
        choices = [
            Choice("policy", f"{POLICIES[policy][1]}, and the names are the rules'", _rules_if(plan, others)),
            Choice("fact", "It is the heading of a condition", _rules_if(plan, [first, *others])),
        ]
        if plan.ask("corner", None, f"What does “{first.heading}” mean?", [plan.position(first)], choices) == "fact":
            return
    plan.policy, first.role, first.heading, plan.is_formal = plan.policy or policy, "id", "", True


def _rules_if(plan: TablePlan, columns: list[Column], results: Sequence[Column] = ()) -> list[str]:
    """The first rules in words, were some of these columns the results, or else the last, and the others conditions."""
    before = [column.role for column in columns]
    for column in columns:
        column.role = "output" if column in (results or columns[-1:]) else "input"
    found = plan.as_written(plan.indexes)
    for column, role in zip(columns, before, strict=True):
        column.role = role
    return found


def _edges(plan: TablePlan) -> None:
    """The rules' numbers, and columns that have no heading."""
    sheet, first = plan.sheet, plan.columns[0]
    texts = [cell.text for cell in first.cells]
    filled = list(filter(None, texts))
    are_distinct = len(set(filled)) == len(filled)
    is_count = not first.heading and (keywords.is_numbering(texts) or plan.having("input") or are_distinct)
    if first.role is None and len(plan.columns) > 2 and ((keywords.is_id(first.heading) and are_distinct) or is_count):
        first.role = "id"
    last_headed = max((column.at for column in plan.columns if column.heading), default=0)
    for column in plan.having(None, "input", "output", "reason"):
        spans = sheet.merged.get((plan.header, column.at), (0, column.at))[1] != column.at
        is_empty = all((row, column.at) in sheet.merged or not sheet.text(row, column.at) for row in plan.rows)
        if spans and is_empty:
            column.role = column.role if column.at in plan.stated else "ignore"
        elif column.role is None and not column.heading and column.at > last_headed:
            column.role = "reason"


def _by_lines(plan: TablePlan) -> None:
    """Double lines part inputs from outputs, and those from annotations."""
    sheet, open_columns = plan.sheet, plan.having(None)
    inner = plan.columns[:-1]
    by_row = ([one.at for one in inner if (row, one.at) in sheet.double_lines] for row in (plan.header, *plan.rows[:1]))
    drawn = next(filter(None, by_row), [])
    # A line counts once, and only between two columns that are still open.
    lines = {sum(one.at <= at for one in open_columns) for at in drawn} - {len(open_columns)}
    if not (0 in lines and _lacks_conditions(plan, is_only_line=len(lines) == 1)):
        lines.discard(0)  # it only sets off the rules' numbers
    if lines and not plan.having("output"):
        plan.is_formal = True
        for position, column in enumerate(open_columns):
            passed = sum(line <= position for line in lines)
            column.role = "input" if passed == 0 else "output" if passed == 1 else "reason"


def _lacks_conditions(plan: TablePlan, *, is_only_line: bool) -> bool:
    """Whether a double line right after the rules' numbers starts the results. Then all rules always match."""
    if not plan.region.corner or any(column.has_tests for column in plan.having(None)[:1]):
        return False
    if plan.region.is_sequenced:
        return len(plan.rows) == 1 or plan.policy not in ("UNIQUE", "FIRST")
    return is_only_line and len(plan.rows) == 1


def _remarks(plan: TablePlan) -> None:
    """A column headed Reason or Description may be a condition too, so its place and its texts count."""
    for column in reversed(plan.having(None)):
        is_last = column is plan.having(None)[-1] and all(one.at < column.at for one in plan.having("output"))
        heading, has_spaces = normalize_heading(column.heading), all(" " in cell.text for cell in column.cells)
        prose = not heading.startswith("reason") and (has_spaces or not heading.startswith("description"))
        others = len(plan.having(None, "input", "output")) - 1
        if keywords.is_remark(column.heading) and (is_last or prose) and others >= 2:
            column.role = "reason"


def _results(plan: TablePlan) -> None:
    unsure = plan.having(None)
    if unsure and not plan.having("output"):
        named = [one for one in unsure[1:] if _is_headed_result(plan, one)]
        named = [one for one in named if not any(later.has_tests for later in unsure if later.at >= one.at)]
        results = unsure[unsure.index(named[0]) :] if named else _unmarked_results(plan, unsure)
        for column in unsure:
            column.role = "output" if column in results else "input"
        titles = " and ".join(column.title for column in plan.having("output"))
        if plan.region.question_id("results") not in plan.questionnaire.asked:
            plan.note(f"Nothing marks the results, so they are taken to be in column {titles}.")
    for column in plan.having(None):
        column.role = "input" if column.has_tests or column.at < plan.having("output")[-1].at else "output"


def _unmarked_results(plan: TablePlan, unsure: list[Column]) -> list[Column]:
    """The last column, unless those before it could be results too: they hold values that no rule needs as a test."""
    if len(unsure) > 2 and keywords.is_limit(unsure[-1].heading) and _are_a_pair(*unsure[-2:]):
        return unsure[-2:]
    readings = {f"from {unsure[-1].heading or unsure[-1].title}": unsure[-1:]}
    is_last_given = keywords.is_given(unsure[-1].heading)
    for position in range(len(unsure) - 2, max(0, len(unsure) - _MAX_CHOICES - 1), -1):
        column = unsure[position]
        kinds = set(map(keywords.kind, column.cells))
        # In a very short or a wide table, the other columns tell the rules apart by chance.
        is_plain = kinds == {"figure"} or (kinds == {"text"} and len(plan.rows) > 3 and position <= _FEW_COLUMNS)
        is_tested = is_last_given and keywords.is_tested(column.heading)
        if not is_plain or is_tested or _are_a_pair(unsure[position - 1], column) or not _tell_apart(unsure[:position]):
            break
        readings[f"from {column.heading or column.title}"] = unsure[position:]
    # A price may also stand before what it is for.
    first = unsure[0]
    may_lead = keywords.is_given(first.heading) and not keywords.is_limit(first.heading)
    if may_lead and not is_last_given and set(map(keywords.kind, first.cells)) == {"figure"}:
        readings = ({} if unsure[-1].has_tests else readings) | {f"only {first.heading}": [first]}
    if len(readings) == 1:
        return next(iter(readings.values()))
    choices = []
    for id, results in readings.items():
        names = joined([column.heading or column.title for column in results], "and")
        choices.append(Choice(id, names if results[1:] else f"Only {names}", _rules_if(plan, unsure, results)))
    cells = (plan.position(column) for column in unsure if any(column in one for one in readings.values()))
    return readings[plan.ask("results", None, "Which columns are results?", cells, choices)]


def _are_a_pair(low: Column, high: Column) -> bool:
    lower, upper = normalize_heading(low.heading), normalize_heading(high.heading)
    return bool(keywords.LOWER.search(lower) and keywords.UPPER.search(upper))


def _tell_apart(columns: list[Column]) -> bool:
    """Empty cells are taken as above, since that leaves the fewest rules apart."""
    texts = (["" if keywords.DITTO.fullmatch(cell.text) else cell.text for cell in one.cells] for one in columns)
    keys = list(zip(*map(filled_down, texts), strict=True))
    return len(keys) == len(set(keys)) > 1


def _is_headed_result(plan: TablePlan, column: Column) -> bool:
    """By its own heading, or by one over a group of columns that the first is not part of."""
    first, group = (plan.sheet.text(plan.header - 1, one.at) for one in (plan.columns[0], column))
    return keywords.is_result(column.heading) or (group != first and keywords.is_result(group))


def _one_reason(plan: TablePlan) -> None:
    """The standard lets a table have several annotations. Any other table has one reason."""
    reasons = [one for one in plan.having("reason") if one.at in plan.stated]
    reasons = reasons or plan.having("reason")[: None if plan.region.standard else 1]
    for column in plan.having("reason"):
        if column not in reasons:
            column.role = "ignore"
            plan.note(f"Column {column.title} is left out.")
        elif column.at not in plan.stated:
            plan.note(f"Column {column.title} is taken as the rules' reasons.")


def _name(plan: TablePlan, stated: TableLayout) -> None:
    for column in plan.columns:
        name = column.name or ("Value" if keywords.SIGN.fullmatch(column.heading) else column.heading)
        column.name = name if column.role == "input" and is_expression(name) else name_from(name)
    for number, column in enumerate((one for one in plan.having("output") if one.heading == EXECUTE), 1):
        column.name = f"{EXECUTE} {number}" if number > 1 else column.name
    sheet_name = "" if _UNNAMED_SHEET.fullmatch(plan.sheet.name) else plan.sheet.name
    names = (plan.region.title, sheet_name)[:: 1 if plan.region.standard or plan.region.key else -1]
    plan.name = name_from(stated.name) or name_from(names[0]) or name_from(names[1])
