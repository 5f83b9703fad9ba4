"""Numbers as sheets show them: `$(10.00)`, `1.500 €`, `0-5 kg`, `10k`. Each function takes a cell's whole text."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from dmn import feel
from dmn.errors import Error
from dmn.measures import Measure, is_currency, unit_of

FIGURE = re.compile(r"(?<![0-9])[0-9]+(?:[.,][0-9]+)+")
# Its one mark may part thousands or decimals. Nobody means a thousand per cent by `1.125%`.
EITHER_WAY = re.compile(r"(?<![0-9][.,])(?<![0-9])[1-9][0-9]{0,2}[.,][0-9]{3}(?![0-9]|[.,][0-9]| ?%)")
COMPARISON = re.compile(
    r"[<>≤≥]|[\[(\]].*\.\.|(?:over|under|above|below|up to|at least|at most|(?:more|less|fewer) than|between) ", re.I
)
# A formula or a list in FEEL, whose commas and points are FEEL's.
COMPUTES = re.compile(r'^=[^<>]|[*"]| [+/] |[^\W\d](?<!\bnot)(?<!\bin)\(|^\[(?!.*\.\.).*\]$|^\{', re.S)
# As in mathematics: `(0, 5]`.
INTERVAL = re.compile(r"(?!\([0-9.,]+\))([\[(]) ?(-?[0-9][0-9.]*) ?[,;] ?(-?[0-9][0-9.]*) ?([\])])")
_RANGE = re.compile(r"[0-9][^0-9]{0,12}?(?:[-\N{EN DASH}]|\.\.| to ) ?[^\w\s]?[0-9]|[0-9] ?\+")
_PLAIN = re.compile(r"[<>=\[ ]*-?[0-9.]+(?: ?- ?[0-9.]+)?[\]) ]*")
_WITH_COMMA = re.compile(r"(?:[1-9][0-9]{0,2}(?:\.[0-9]{3})+|[0-9]+)(?:,[0-9]+)?")
_WITH_POINT = re.compile(r"[1-9][0-9]{0,2}(?:,[0-9]{3})+(?:\.[0-9]+)?|[0-9]+\.[0-9]+")
_LAKHS = re.compile(r"[1-9][0-9]?(?:,[0-9]{2})+,000(?:\.[0-9]+)?")
_EXPONENT = re.compile(r"-?[0-9.]+[eE][-+]?[0-9]{1,3}")
_WIDE = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans("\u2212\u2019\xa0\u2009\u202f", "-'   ")
_SIGN = r"(?:[A-Z]{0,2}[$£¥\u0e3f\u20a0-\u20c0\uffe5]|\b[A-Z]{3}(?![A-Za-z])|zł|Kč)"
_AMOUNT = r"[0-9](?:[.,' ]?[0-9])* ?"
_LIMIT = r"(?P<limit>[<>]=? |)"
_ZERO = re.compile(rf"{_LIMIT}(?=.*{_SIGN})(?P<before>{_SIGN}?) ?[-\N{{EN DASH}}] ?(?P<after>{_SIGN}?)")
_BRACKETED = re.compile(
    rf"{_LIMIT}(?P<before>{_SIGN}?) ?\( ?(?P<amount>{_SIGN}? ?{_AMOUNT}(?:%|{_SIGN})?)\) ?(?P<after>{_SIGN}?)"
)
_NO_CENTS = re.compile(rf"(?<=[0-9])[.,][-\N{{EN DASH}}]{{1,2}}(?= ?(?:$|{_SIGN}))")
_TRAILING_MINUS = re.compile(rf"({_SIGN}? ?{_AMOUNT})-( ?{_SIGN}?)")
_BEFORE = re.compile(rf"(?<![\w$])({_SIGN}) ?(?=-?\.?[0-9])")
_AFTER = re.compile(rf"(?<=[0-9+]) ?({_SIGN}|°[CF]?|[^\W\d]+[23]?(?:/[^\W\d]+)?)(?![\w(])(?:\.(?![.0-9]))?")
_THOUSANDS = re.compile(r"(?<![\w.,])([0-9]+)(?:[.,]([0-9]{1,2}))? ?(k|m|mn|bn|million|billion)\b", re.I)
_SHARED_SCALE = re.compile(r"(?<![\w.,])[0-9.,]+ ?(?:[-\N{EN DASH}]|to) ?\W?[0-9.,]+ ?[kmb]", re.I)
_ZEROS = {"k": 3, "m": 6, "mn": 6, "million": 6, "bn": 9, "billion": 9}
# Signs that several currencies share, and codes of currencies that are likelier to be words.
_LOCAL_SIGNS, _WORDS = {"kr", "円", "元", "원"}, {"ALL", "TOP"}
_NO_UNITS = {"or", "and", "to", "until", "through", "but", "plus", "more", "less", "am", "pm", "k", "e"}
# No number with its signs and words comes near it, and the patterns here take long on endless texts.
LONGEST = 200


def standardized(text: str, mark: str, *, test: bool) -> str:
    """The text with its numbers as plain typing reads them. `mark` is the decimal mark: `.`, `,`, both or none."""
    text = FIGURE.sub(lambda found: _standardized(found[0], mark), unsigned(text, test=test))
    return feel.to_text(feel.evaluate(text)) if _EXPONENT.fullmatch(text) else text


def _standardized(figure: str, mark: str) -> str:
    if _LAKHS.fullmatch(figure):
        return figure.replace(",", "")
    if mark == ".," and "," in figure and EITHER_WAY.fullmatch(figure):
        hint = f"Write {figure.replace(',', '')}, or add a 0 at the end if it has decimals."
        raise Error("ambiguous", f"The mark in {figure} may part thousands or decimals.", hint=hint)
    if (mark == "," or (mark == ".," and "," in figure)) and _WITH_COMMA.fullmatch(figure):
        return figure.replace(".", "").replace(",", ".")
    return figure


def unsigned(text: str, *, test: bool) -> str:
    """Without accountants' signs: `$-` is 0, `(5)` and `5-` are -5, and `5,-` is 5. The currency stays."""
    if len(text) > LONGEST or '"' in text or _PLAIN.fullmatch(text):
        return text
    text = _NO_CENTS.sub("", text.translate(_WIDE))
    if found := _ZERO.fullmatch(" ".join(text.split())):
        return f"{found['limit']}{found['before']}0{found['after']}"
    if found := _BRACKETED.fullmatch(" ".join(text.split())):
        return f"{found['limit']}-{found['before']}{found['amount'].strip()}{found['after']}"
    # In a condition, `100-` may be a range with no end.
    found = None if test else _TRAILING_MINUS.fullmatch(text)
    return f"-{found[1]}{found[2]}" if found else text


def decimal_marks(text: str) -> set[str]:
    """The decimal marks that a text's figures prove, if none of its commas means "or"."""
    marks = set()
    for figure in FIGURE.findall(EITHER_WAY.sub("", text)):
        if EITHER_WAY.fullmatch(figure):  # a percentage
            marks.add(figure[-4])
        elif _WITH_POINT.fullmatch(figure) or _LAKHS.fullmatch(figure):
            marks.add(".")
        elif _WITH_COMMA.fullmatch(figure):
            marks.add(",")
    return marks


def is_one_number(figure: str) -> bool:
    return any(pattern.fullmatch(figure) for pattern in (_WITH_POINT, _WITH_COMMA, _LAKHS))


def counted_things(texts: Iterable[str]) -> frozenset[str]:
    """The words that ranges and comparisons show to be units, as `seats` is in `up to 5 seats`.

    Where they count in thousands, as in `10k`, the result has the word `thousands`, and `m` is no unit.
    """
    limits = (text for text in texts if len(text) <= LONGEST and (COMPARISON.match(text) or _RANGE.search(text)))
    found = [[word.lower() for word in _AFTER.findall(text)] for text in limits]
    things = {stem(word) for words in found for word in words[-1:] if word not in _NO_UNITS}
    return frozenset(things | ({"thousands"} if any("k" in words for words in found) else set()))


def stem(unit: str) -> str:
    """`Days` and `day` are one unit."""
    return unit if is_currency(unit) else unit.lower().removesuffix("s") if len(unit) > 2 else unit.lower()


def is_same_unit(one: str, other: str) -> bool:
    """`$` stands for any dollar, and `¥` for yen or yuan."""
    sign, code = sorted([one, other], key=len)
    is_shared = sign in ("$", "¥") and is_currency(code) and (sign in Measure(code).show(0) or code.endswith("D"))
    return stem(one) == stem(other) or is_shared


def without_units(text: str, things: Collection[str] = ()) -> tuple[str, list[str]]:
    """`> 5 kg` gives `> 5` and `kg`. `things` are the stems of further words that count as units."""
    units: list[str] = []
    if len(text) > LONGEST or '"' in text or text.startswith("=") or _PLAIN.fullmatch(text):
        return text, units

    def before(found: re.Match[str]) -> str:
        units.extend(filter(None, [unit := _unit(found[1])]))
        return "" if unit else found[0]

    def after(found: re.Match[str]) -> str:
        word = found[1]
        is_code = len(found[0]) == 1 and word.isupper()  # 5G
        unit = ("" if is_code else _unit(word)) or (word if stem(word) in things else "")
        units.extend(filter(None, [unit]))
        return "" if unit else found[0]

    text = _BEFORE.sub(before, re.sub(" +", " ", text))
    is_large = "thousands" in things or bool(units) or any(is_currency(_unit(word)) for word in re.findall(_SIGN, text))
    return _AFTER.sub(after, _scaled(text, is_large=is_large)), units


@lru_cache(maxsize=1024)
def _unit(sign: str) -> str:
    if sign in _LOCAL_SIGNS or sign in _WORDS:
        return sign if sign in _LOCAL_SIGNS else ""
    return unit_of(sign) or (unit_of(f"{sign}s") if len(sign) > 2 else "")


def _scaled(text: str, *, is_large: bool) -> str:
    """`$1.5m` and `over 10k`. Alone, `4K` is a word, and `5m` is five metres. `5-10k` does not say where it starts."""
    if _SHARED_SCALE.search(text) and not re.search(r"(?<![0-9.,])0 ?[-\N{EN DASH}t]", text):
        return text

    def written_out(found: re.Match[str]) -> str:
        scale = found[3].lower()
        is_scale = is_large or len(scale) > 1 or found[3] == "k" or (found[3] in "KM" and found[0] != text)
        return str(int(found[1] + (found[2] or "").ljust(_ZEROS[scale], "0"))) if is_scale else found[0]

    return _THOUSANDS.sub(written_out, text)
