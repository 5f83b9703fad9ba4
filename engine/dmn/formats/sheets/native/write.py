"""A model as blocks of cells, with what they leave out."""

import re
from dataclasses import replace as changed
from functools import partial

from msgspec.structs import replace

from dmn import document as doc
from dmn import feel, plain
from dmn.feel.names import NO_NAMES
from dmn.formats.sheets.cells import CellReader
from dmn.formats.sheets.delimited import write_rows
from dmn.formats.sheets.grid import check_cells
from dmn.formats.sheets.layout import POLICIES, policy_of
from dmn.formats.sheets.native import blocks
from dmn.formats.sheets.native.blocks import Block, Listing
from dmn.formats.sheets.native.hidden_data import CellWriter, HiddenData, as_text, as_unit, printable, try_read
from dmn.limits import MAX_COLUMNS
from dmn.naming import UniqueNames
from dmn.parsing import try_parse_tests

# Texts that start with a figure keep their quotes, so that nobody takes them for numbers or dates.
_WORDS = re.compile(r'"([^\W\d][^"\\,;\n]*)"')
_TEMPORAL = re.compile(r'(?:date|time|date and time)\("([-0-9:T]+)"\)')
_DECIMAL = re.compile(r"-?[0-9]+\.[0-9]*0")


def write_csv(model: doc.Definitions) -> bytes:
    """Only the tables are in sight, so that a row added at the end is a rule."""
    export = Export(model, lists=False)
    return write_rows([*(row for block in export.blocks for row in (*block.rows(), [])), *export.hidden.rows()])


def policy_label(name: str) -> str:
    return f"{name}: {POLICIES[name][1]}"


class Export:
    def __init__(self, model: doc.Definitions, *, lists: bool) -> None:
        self.model, self.names = model, blocks.names_in(model)
        self.hidden = HiddenData(replace(model, decisions=list(model.decisions)), marks_formulas=True)
        self.rule_ids = UniqueNames()
        self.blocks: list[Block] = []
        ids, others = [decision.id for decision in model.decisions], []
        for position, decision in enumerate(model.decisions):
            if isinstance(table := decision.logic, doc.Table) and _fits_a_grid(table) and ids.count(decision.id) == 1:
                self.blocks.append(self._table(decision, table))
                self.hidden.shown.append(decision.id)
                self.hidden.model.decisions[position] = replace(decision, logic=replace(table, rules=[]))
            elif ids.count(decision.id) == 1:
                others.append(decision)
        if others and (lists or not self.blocks):
            self.blocks.append(self._formulas(others))
        if lists:
            self._lists()
        check_cells(sum(len(block.header) * len(block.body) for block in self.blocks))

    def _text(self, column: str, row: str, text: str) -> str:
        return CellWriter(self.hidden, column, [as_text])(row, text)

    def _plain(self, column: str, field: str) -> CellWriter:
        return CellWriter(self.hidden, column, [as_unit if field == "unit" else as_text], _no_keyword)

    def _writer(self, column: str, reader: CellReader) -> CellWriter:
        # A name must stay a name, even if what it names is renamed or removed in the sheet.
        readers = [partial(blocks.with_dash, one) for one in (reader, changed(reader, names=NO_NAMES))]
        return CellWriter(self.hidden, column, readers, partial(_marked, reader))

    def _table(self, decision: doc.Decision, table: doc.Table) -> Block:
        columns = table.columns
        roles = [blocks.WHEN] * len(table.inputs) + [blocks.THEN] * len(table.outputs)
        above = [[blocks.TABLE, self._text("decision", decision.id, decision.name)]]
        if decision.description:
            above.append([blocks.DESCRIPTION, self._text(f"{decision.id}/description", "", decision.description)])
        if each := table.each:
            above.append([blocks.EACH, self._text(f"{decision.id}/each", "", blocks.say_each(each))])
            above.append([blocks.COMBINE, f"{each.combine}: {blocks.COMBINATIONS[each.combine]}"])
        names = blocks.names_for(table, self.names)
        readers = [blocks.reader_of(column, table, self.model, names) for column in columns]
        above += [[blocks.POLICY, policy_label(policy_of(table))], [blocks.COLUMN, *roles, blocks.REASON]]
        for title, field in blocks.SETTINGS.items():
            texts = [self._setting(column, field, reader) for column, reader in zip(columns, readers, strict=True)]
            if any(getattr(column, field, "") for column in columns) or field == "type":
                above.append([title, *texts, ""])
        parts = [blocks.measured(column, table, self.model) for column in columns]
        for title, field in blocks.MEASURES.items():
            texts = [_shown(getattr(part, field, None)) for part in parts]
            if any(texts):
                writers = [self._plain(f"{column.id}/{field}", field) for column in columns]
                above.append([title, *_row(writers, "", texts), ""])
        headings = [column.expression for column in table.inputs] + [column.name for column in table.outputs]
        header = [self._text(f"{one.id}/heading", "", text) for one, text in zip(columns, headings, strict=True)]
        writers = [self._writer(column.id, reader) for column, reader in zip(columns, readers, strict=True)]
        writers.append(CellWriter(self.hidden, f"{decision.id}/reason", [as_text]))
        body = []
        for rule in table.rules:
            id, texts = self._rule_id(rule.id), [*rule.when, *rule.then, rule.reason]
            body.append([id, *_row(writers, id, texts)])
        self.hidden.rules += [rule.id for rule in table.rules]
        choices = {at: _choices(reader) for at, reader in enumerate(readers, 1)}
        header = [blocks.RULE, *header, blocks.REASON]
        return Block(decision.name, above, header, body, [blocks.RULE, *roles, blocks.REASON], choices)

    def _setting(self, column: doc.Input | doc.Output, field: str, reader: CellReader) -> str:
        text, key = getattr(column, field, ""), f"{column.id}/{field}"
        if field in ("allowed", "default") and text:
            return self._writer(key, changed(reader, test=field == "allowed", allowed="", unit=""))("", text)
        return self._text(key, "", text)

    def _rule_id(self, id: str) -> str:
        shown = self.rule_ids.like(_no_keyword(printable(id)) or "rule")
        if shown != id:
            self.hidden.spellings.setdefault("rule", {})[shown] = id
        return shown

    def _formulas(self, decisions: list[doc.Decision]) -> Block:
        self.hidden.shown += [decision.id for decision in decisions]
        rows = []
        for one in decisions:
            text = one.logic.text if isinstance(one.logic, doc.LiteralExpression) else blocks.NOT_SHOWN
            rows.append(_fields(blocks.FORMULAS, one) | {"text": text})
        return self._listing(blocks.FORMULAS, rows)

    def _lists(self) -> None:
        model, kept = self.model, self.hidden.model
        self.hidden.facts_shown = True
        lists = (blocks.FACTS, model.facts), (blocks.HOLDS, model.holds), (blocks.GUARANTEES, model.guarantees)
        for listing, parts in lists:
            if parts:
                self.blocks.append(self._listing(listing, [_fields(listing, part) for part in parts]))
        kept.holds, kept.guarantees = [], []
        if model.cases and len({name for case in model.cases for name in case.facts}) <= MAX_COLUMNS:
            self.blocks.append(self._cases(model.cases))
            kept.cases = []
        if model.zone:
            self.blocks.append(self._listing(blocks.CLOCK, [_fields(blocks.CLOCK, model)]))

    def _listing(self, listing: Listing, rows: list[dict[str, str]]) -> Block:
        fields = list(listing.fields.values())
        writers = [self._plain(f"{listing.title}/{field}", field) for field in fields]
        body = [_row(writers, str(at), [row[field] for field in fields]) for at, row in enumerate(rows)]
        return Block(listing.title, [[listing.title]], list(listing.fields), body, [""] * len(fields))

    def _cases(self, cases: list[doc.Case]) -> Block:
        block = self._listing(blocks.CASES, [_fields(blocks.CASES, case) for case in cases])
        names = list(dict.fromkeys(name for case in cases for name in case.facts))
        types = {fact.name: blocks.base_type(fact.type, self.model) for fact in self.model.facts}
        headings = UniqueNames(blocks.CASES.fields)
        for position, name in enumerate(names, 1):
            heading = headings.like(printable(name) or "fact")
            if heading != name:
                self.hidden.spellings.setdefault("case fact", {})[heading] = name
            reader = CellReader(False, types.get(name, ""), NO_NAMES)
            show = CellWriter(self.hidden, f"case/{name}", [reader], partial(_never_empty, reader))
            block.header.insert(position, heading)
            for at, (case, row) in enumerate(zip(cases, block.body, strict=True)):
                row.insert(position, show(str(at), case.facts[name]) if name in case.facts else "")
        for case in cases:
            if list(case.facts) != [name for name in names if name in case.facts]:
                self.hidden.orders[case.name] = list(case.facts)
        block.roles = ["", *[blocks.WHEN] * len(names), blocks.THEN, blocks.THEN]
        return block


def _row(writers: list[CellWriter], key: str, texts: list[str]) -> list[str]:
    return [write(key, text) for write, text in zip(writers, texts, strict=True)]


def _fits_a_grid(table: doc.Table) -> bool:
    """One that does not has a fault, and is carried whole."""
    has_ids = len({column.id for column in table.columns}) == len(table.columns)
    return table.is_rectangular and has_ids and policy_of(table) in POLICIES


def _fields(listing: Listing, part: doc.Part) -> dict[str, str]:
    return {field: _shown(getattr(part, field, None)) for field in listing.fields.values()}


def _shown(value: object) -> str:
    return "" if value is None else "yes" if value is True else "no" if value is False else str(value)


def _no_keyword(text: str) -> str:
    return f"“{text}”" if blocks.title_in(text) in blocks.KEYWORDS else text


def _friendly(reader: CellReader, text: str) -> str:
    """The text as an analyst would type it, if that means the same."""
    text = text.strip()
    if reader.test and text in ("", "-"):
        return "any" if try_read(reader, "any") == "-" else "-"
    if _DECIMAL.fullmatch(text):
        return text.rstrip("0").rstrip(".")
    spaced = text.replace('","', '", "')
    typed = _TEMPORAL.sub(r"\1", text) if "(" in text else _WORDS.sub(r"\1", spaced)
    is_safe = typed != text and typed.lower() not in ("true", "false")
    return typed if is_safe and try_read(reader, typed) == spaced and _same_items(spaced, text) else text


def _marked(reader: CellReader, text: str) -> str:
    """What would be taken for text starts with `=`. It means the same to a reader that needs no such mark."""
    bare = changed(reader, bare_formulas=True)
    shown = _friendly(bare, text)
    meant = try_read(bare, shown)
    if not meant or try_read(reader, shown) == meant:
        return shown
    spellings = (text.strip(), meant, plain.as_formula(text.strip()))
    return next((one for one in spellings if try_read(reader, one) in (meant, text.strip())), spellings[-1])


def _never_empty(reader: CellReader, text: str) -> str:
    """An empty cell means that the case leaves the fact out."""
    return printable(_friendly(reader, text)) or "(empty)"


def _same_items(one: str, other: str) -> bool:
    return one == other or (all(map(try_parse_tests, (one, other))) and _values(one) == _values(other))


def _values(text: str) -> list[feel.Value]:
    items = tests.items if (tests := try_parse_tests(text)) else ()
    return [item.value for item in items if isinstance(item, feel.syntax.Literal)]


def _choices(reader: CellReader) -> list[str]:
    values = [True, False] if reader.type == "boolean" else _values(reader.allowed)
    return [printable(_friendly(reader, feel.to_text(value))) for value in values]
