"""Excel's functions as FEEL that gives the same values."""

import calendar
import inspect
from collections.abc import Callable
from functools import partial
from itertools import batched

from dmn import feel
from dmn.errors import Error
from dmn.feel.parser import AND, COMPARISON, OR, POSTFIX, POWER, PRODUCT, SUM
from dmn.plain.fragments import LOOSEST, Fragment, comparable, concatenated, listed

type Function = Callable[..., Fragment]

_ZERO, _ONE, _FALSE = Fragment("0"), Fragment("1"), Fragment("false", type="boolean")
_DAYS_IN = {str(month): calendar.monthrange(2001, month)[1] for month in range(1, 13)}
_OF_NUMBERS = {"SUM", "PRODUCT", "AVERAGE", "MIN", "MAX", "INT"}
_OF_TEXT = {"LEN", "LEFT", "MID", "RIGHT"}
_LOOKUP = "Put the values in a table of their own, and use that decision's name here."
_NO_ERRORS = "An error is never an answer here. Test for its cause with IF, as in IF(count = 0, 0, total / count)."
_ADVICE = dict.fromkeys(["VLOOKUP", "HLOOKUP", "XLOOKUP", "LOOKUP", "INDEX", "MATCH"], _LOOKUP)
_ADVICE |= dict.fromkeys(["IFERROR", "IFNA", "ISERROR", "ISNA"], _NO_ERRORS)
_ADVICE |= dict.fromkeys(["SUMIF", "SUMIFS", "COUNTIF", "SUMPRODUCT"], "Run a table for each item of the list.")
_ADVICE |= dict.fromkeys(["RAND", "RANDBETWEEN"], "The same facts must give the same answer, so pass it in as a fact.")


def _same(name: str, type: str = "number") -> Function:
    return lambda first, *others: Fragment(f"{name}({listed([first, *others])})", type=type)


def _of_one(form: str, type: str = "number", level: int = POSTFIX) -> Function:
    """In `form`, `{0}` is the argument as it is, and `{1}` the argument in brackets unless it needs none."""
    return lambda value: Fragment(form.format(value.text, value.at(POSTFIX)), level, type)


def _extreme(name: str) -> Function:
    return lambda first, *others: _same(name, "date" if first.type == "date" else "number")(first, *others)


def _sum(first: Fragment, *others: Fragment) -> Fragment:
    """To FEEL, the sum of an empty list is null."""
    return _same("sum")(first, *others) if others else Fragment(f"sum(concatenate([0], {first.text}))", type="number")


def _count(test: str, first: Fragment, *others: Fragment) -> Fragment:
    values = f"flatten([{listed([first, *others])}])" if others else first.at(POSTFIX)
    return Fragment(f"count({values}[item {test}])", type="number")


def _joined(word: str, level: int, first: Fragment, *others: Fragment) -> Fragment:
    return Fragment(f" {word} ".join(one.as_condition().at(level) for one in (first, *others)), level, "boolean")


def _rounded(name: str) -> Function:
    return lambda number, digits=_ZERO: Fragment(f"{name}({number.text}, {digits.text})", type="number")


def _to_multiple(name: str, number: Fragment, multiple: Fragment = _ONE) -> Fragment:
    if (step := multiple.at(POWER)) == "1":
        return _rounded(name)(number)
    return Fragment(f"{name}({number.at(PRODUCT)} / {step}, 0) * {step}", PRODUCT, "number")


def _if(condition: Fragment, then: Fragment, otherwise: Fragment = _FALSE) -> Fragment:
    text = f"if {condition.as_condition().at(OR)} then {then.at(OR)} else {otherwise.text}"
    return Fragment(text, LOOSEST, then.type if then.type == otherwise.type else "")


def _first_of(pairs: list[tuple[Fragment, ...]], name: str) -> Fragment:
    """Conditions with their results, and perhaps a last result alone. Where Excel shows #N/A, the call fails."""
    last = pairs[-1]
    if len(last) == 1 or last[0].text == "true":
        result, pairs = last[-1], pairs[:-1]
    else:
        result = Fragment(f'assert(null, false, "No case of {name} applies.")')
    for condition, then in reversed(pairs):
        result = _if(condition, then, result)
    return result


def _ifs(condition: Fragment, then: Fragment, *more: Fragment) -> Fragment:
    if len(more) % 2:
        raise Error("syntax", "IFS needs a result after each condition.", hint="For all other cases, end with TRUE, 0.")
    return _first_of(list(batched((condition, then, *more), 2)), "IFS")


def _switch(value: Fragment, case: Fragment, then: Fragment, *more: Fragment) -> Fragment:
    pairs = batched((case, then, *more), 2)
    return _first_of([(_equal(*comparable(value, one[0])), one[1]) if one[1:] else one for one in pairs], "SWITCH")


def _choose(number: Fragment, first: Fragment, *more: Fragment) -> Fragment:
    number = _rounded("floor")(number)
    return _first_of([(_equal(number, Fragment(str(n))), one) for n, one in enumerate((first, *more), 1)], "CHOOSE")


def _equal(left: Fragment, right: Fragment) -> Fragment:
    return Fragment(f"{left.at(SUM)} = {right.at(SUM)}", COMPARISON, "boolean")


def _right(text: Fragment, count: Fragment = _ONE) -> Fragment:
    start = f"max(string length({text.text}) - {count.at(PRODUCT)}, 0) + 1"
    return Fragment(f"substring({text.text}, {start})", type="string")


def _date(year: Fragment, month: Fragment, day: Fragment) -> Fragment:
    """Month 13 is next January, and day 0 the last day of the month before."""
    days = _DAYS_IN.get(month.text.lstrip("0"))
    is_month = bool(days) or (month.level == POSTFIX and month.text.endswith(".month"))
    is_day = day.text.lstrip("0") in map(str, range(1, (days or 28) + 1))
    date = _same("date", "date")(year, month if is_month else _ONE, day if is_day else _ONE)
    if not is_month:
        date = _months_later(date, Fragment(f"{month.at(SUM)} - 1", SUM))
    return date if is_day else Fragment(f'{date.text} + duration("P1D") * ({day.at(SUM)} - 1)', SUM, "date")


def _days(end: Fragment, start: Fragment) -> Fragment:
    return Fragment(f"({end.at(SUM)} - {start.at(PRODUCT)}).days", type="number")


def _date_difference(start: Fragment, end: Fragment, unit: Fragment) -> Fragment:
    span = f"years and months duration({start.text}, {end.text})"
    forms = {'"D"': _days(end, start).text, '"Y"': f"{span}.years", '"M"': f'({span} / duration("P1M"))'}
    if unit.text.upper() not in forms:
        raise Error("syntax", 'DATEDIF counts in "Y", "M" or "D".')
    return Fragment(forms[unit.text.upper()], type="number")


def _weekday(day: Fragment, numbering: Fragment = _ONE) -> Fragment:
    monday = f"{day.at(POSTFIX)}.weekday"
    forms = {"1": f"(modulo({monday}, 7) + 1)", "2": monday, "3": f"({monday} - 1)"}
    if numbering.text not in forms:
        raise Error("syntax", "WEEKDAY numbers the days by type 1, 2 or 3.")
    return Fragment(forms[numbering.text], type="number")


def _months_later(day: Fragment, months: Fragment) -> Fragment:
    return Fragment(f'{day.at(SUM)} + duration("P1M") * {months.at(POWER)}', SUM, "date")


FUNCTIONS: dict[str, Function] = {
    "IF": _if,
    "IFS": _ifs,
    "SWITCH": _switch,
    "CHOOSE": _choose,
    "AND": partial(_joined, "and", AND),
    "OR": partial(_joined, "or", OR),
    "NOT": lambda condition: _same("not", "boolean")(condition.as_condition()),
    "TRUE": lambda: Fragment("true", type="boolean"),
    "FALSE": lambda: _FALSE,
    "ISBLANK": _of_one("{1} = null", "boolean", COMPARISON),
    "MAX": _extreme("max"),
    "MIN": _extreme("min"),
    "SUM": _sum,
    "PRODUCT": _same("product"),
    "AVERAGE": _same("mean"),
    "MEDIAN": _same("median"),
    "COUNT": partial(_count, "instance of number"),
    "COUNTA": partial(_count, "!= null"),
    "ROUND": _rounded("round half up"),
    "ROUNDUP": _rounded("round up"),
    "ROUNDDOWN": _rounded("round down"),
    "TRUNC": _rounded("round down"),
    "INT": _of_one("floor({0})"),
    "CEILING": partial(_to_multiple, "ceiling"),
    "FLOOR": partial(_to_multiple, "floor"),
    "MROUND": partial(_to_multiple, "round half up"),
    "ABS": _of_one("abs({0})"),
    "SQRT": _of_one("sqrt({0})"),
    "EXP": _of_one("exp({0})"),
    "LN": _of_one("log({0})"),
    "MOD": lambda number, divisor: _same("modulo")(number, divisor),
    "POWER": lambda number, power: Fragment(f"{number.at(POSTFIX)} ** {power.at(POSTFIX)}", POWER, "number"),
    "CONCAT": lambda first, *others: concatenated([first, *others]),
    "CONCATENATE": lambda first, *others: concatenated([first, *others]),
    "EXACT": _equal,
    "LEN": _of_one("string length({0})"),
    "UPPER": _of_one("upper case({0})", "string"),
    "LOWER": _of_one("lower case({0})", "string"),
    "TRIM": _of_one('replace(trim({0}), " +", " ")', "string"),
    "LEFT": lambda text, count=_ONE: _same("substring", "string")(text, _ONE, count),
    "MID": lambda text, start, count: _same("substring", "string")(text, start, count),
    "RIGHT": _right,
    "VALUE": _of_one("number({0})"),
    "TODAY": lambda: Fragment("today()", type="date"),
    "NOW": lambda: Fragment("now()", type="date and time"),
    "DATE": _date,
    "YEAR": _of_one("{1}.year"),
    "MONTH": _of_one("{1}.month"),
    "DAY": _of_one("{1}.day"),
    "HOUR": _of_one("{1}.hour"),
    "MINUTE": _of_one("{1}.minute"),
    "WEEKDAY": _weekday,
    "DAYS": _days,
    "DATEDIF": _date_difference,
    "EDATE": _months_later,
    "EOMONTH": lambda day, months: _same("last day of month", "date")(_months_later(day, months)),
}


def call(name: str, arguments: list[Fragment]) -> Fragment:
    """`name` is in capitals. Raises if it is no function that FEEL can match, or has the wrong arguments."""
    if name not in FUNCTIONS:
        hint = _ADVICE.get(name) or feel.near_name_hint(name, FUNCTIONS) or "Help lists those that work."
        raise Error("unknown_function", f"The function {name} does not work here.", hint=hint)
    signature = inspect.signature(FUNCTIONS[name])
    try:
        signature.bind(*arguments)
    except TypeError:
        few = len(arguments) < sum(one.default is one.empty for one in signature.parameters.values())
        raise Error("syntax", f"{name} has too {'few' if few else 'many'} arguments.") from None
    if not all(argument.text for argument in arguments):
        raise Error("syntax", f"An argument of {name} is empty.", hint="Fill it in, or leave its comma out.")
    if name in _OF_NUMBERS:
        arguments = [argument.as_number() for argument in arguments]
    if name in _OF_TEXT and arguments[0].type == "number":
        arguments = [arguments[0].as_text(), *arguments[1:]]
    return FUNCTIONS[name](*arguments)
