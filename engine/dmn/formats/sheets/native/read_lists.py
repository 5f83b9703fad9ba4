"""Reads the lists in our own sheets: facts, formulas, holds, guarantees, test cases and the time zone."""

from typing import Any

from msgspec.structs import replace

from dmn import document as doc
from dmn.errors import Error
from dmn.feel.messages import quoted
from dmn.feel.names import NO_NAMES
from dmn.formats.sheets.cells import CellReader
from dmn.formats.sheets.grid import Cell, normalize_heading
from dmn.formats.sheets.native import blocks
from dmn.formats.sheets.native.hidden_data import as_text
from dmn.formats.sheets.native.import_state import ImportState, SheetBlock, pair
from dmn.plain.values import boolean

type Fields = dict[str, Any]


def read_lists(found: list[SheetBlock], state: ImportState, tables: list[doc.Decision]) -> None:
    def lists(listing: blocks.Listing) -> list[_List]:
        return [_List(block, state) for block in found if block.title == listing.title]

    def rows(listing: blocks.Listing) -> list[Fields]:
        return [fields for one in lists(listing) for fields in one.rows.values()]

    model = state.model
    # Tables cannot do without their facts, so a list that is gone altogether leaves them as they were.
    if lists(blocks.FACTS):
        _facts(rows(blocks.FACTS), state)
    others = [one for one in model.decisions if one.id in state.shown and not any(one is table for table in tables)]
    _formulas(rows(blocks.FORMULAS), others, state)
    model.holds += [doc.Hold(**{"when": "", **fields}) for fields in rows(blocks.HOLDS)]
    model.guarantees += [doc.Guarantee(**{"when": "", "then": "", **fields}) for fields in rows(blocks.GUARANTEES)]
    model.cases += [case for one in lists(blocks.CASES) for case in one.cases()]
    zones = [(one.sheet, row, fields["zone"]) for one in lists(blocks.CLOCK) for row, fields in one.rows.items()]
    for sheet, row, zone in zones:
        if zone != zones[0][2]:
            raise sheet.error("ambiguous", row, None, "A rule set has only one time zone.")
        model.zone = zone


class _List:
    """`rows` has the fields of each row. A number or a yes or no that is left empty is left out."""

    def __init__(self, found: SheetBlock, state: ImportState) -> None:
        self.sheet, self.state, self.listing = found.sheet, state, blocks.LISTINGS[found.title]
        self.header, *body = found.rows[1:] or found.rows
        known = {normalize_heading(heading): field for heading, field in self.listing.fields.items()}
        headings = {at: normalize_heading(cell.text) for at, cell in self.sheet.rows[self.header].items()}
        self.fields = {at: known[heading] for at, heading in headings.items() if heading in known}
        self.others = [column for column in headings if column not in self.fields]
        heading, first = next(iter(self.listing.fields.items()))
        if first not in self.fields.values():
            raise self.sheet.error("bad_sheet", self.header, None, f"The heading “{heading}” is missing.")
        self.rows = {row: self._fields(row, str(at)) for at, row in enumerate(body)}

    def _fields(self, row: int, key: str) -> Fields:
        found: Fields = {}
        for column, field in self.fields.items():
            name = f"{self.listing.title}/{field}"
            if field in blocks.MEASURES.values():
                found[field] = self.state.measure(self.sheet, row, column, name, field, key)
                continue
            text = self.state.take(self.sheet, row, column, name, key)
            if field not in ("optional", "sensitive", "held", "approvals"):
                found[field] = text
            elif text:
                found[field] = _whole(text) if field == "approvals" else boolean(text)
                if found[field] is None:
                    wanted = "a whole number" if field == "approvals" else "yes or no"
                    raise self.sheet.error("invalid_value", row, column, f"{quoted(text)} is not {wanted}.")
        return found

    def cases(self) -> list[doc.Case]:
        state, model = self.state, self.state.model
        types = {fact.name: blocks.base_type(fact.type, model) for fact in model.facts}
        headings = self.sheet.rows[self.header]
        names = {at: state.hidden.exact("case fact", "", headings[at], as_text) for at in self.others}
        cases = []
        for key, (row, fields) in enumerate(self.rows.items()):
            order, facts = state.hidden.orders.get(fields["name"], []), {}
            for column, name in names.items():
                read = CellReader(False, types.get(name, ""), NO_NAMES)
                if self.sheet.text(row, column):
                    facts[name] = state.take(self.sheet, row, column, f"case/{name}", str(key), read)
            cases.append(doc.Case(**fields, facts={name: facts[name] for name in order if name in facts} | facts))
        return cases


def _whole(text: str) -> int | None:
    return int(text) if text.removeprefix("-").isdecimal() and len(text) < 19 else None


def _is_named_like(fields: Fields, old: doc.Fact | doc.Decision) -> bool:
    return bool(fields["name"] == old.name)


def _facts(rows: list[Fields], state: ImportState) -> None:
    olds, facts = state.model.facts, []
    for fields, old in zip(rows, pair(rows, olds, [_is_named_like]), strict=True):
        old = old or doc.Fact(id=state.ids.numbered("fact"), name="")
        fact = replace(old, **{"optional": False, **fields})
        if fact.type != old.type:
            fact.type = state.type_named(fact.type)
        # These two are FEEL as they were exported, and may be plain typing once they are edited.
        for field in ("allowed", "default"):
            if (text := getattr(fact, field)) and text != getattr(old, field):
                read = CellReader(field == "allowed", blocks.base_type(fact.type, state.model), NO_NAMES)
                try:
                    setattr(fact, field, read(Cell(text)))
                except Error as error:
                    raise Error(error.code, f"Fact `{fact.name}`, {field}: {error.message}", hint=error.hint) from None
        facts.append(fact)
    kept = {fact.id for fact in facts}
    state.remove([old for old in olds if old.id not in kept])
    state.model.facts = facts


def _formulas(rows: list[Fields], olds: list[doc.Decision], state: ImportState) -> None:
    partners = pair(rows, olds, [_is_named_like])
    for fields, decision in zip(rows, partners, strict=True):
        if decision is None:
            state.model.decisions.append(decision := doc.Decision(id=state.ids.numbered("decision"), name=""))
        text = fields.pop("text", blocks.NOT_SHOWN)
        for field, value in fields.items():
            setattr(decision, field, value)
        if isinstance(decision.logic, doc.LiteralExpression) and text != blocks.NOT_SHOWN:
            decision.logic.text = text
        elif text != blocks.NOT_SHOWN:
            decision.logic = doc.LiteralExpression(id=state.ids.numbered("formula"), text=text)
    state.remove([old for old in olds if not any(old is partner for partner in partners)])
