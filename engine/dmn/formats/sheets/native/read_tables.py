"""Reads one table of our own sheets: first its name, then its columns, then its rules."""

from dataclasses import replace as changed
from functools import cache, partial
from itertools import product

from msgspec.structs import replace

from dmn import document as doc
from dmn.feel import Names
from dmn.feel.messages import quoted
from dmn.formats.sheets.cells import CellReader
from dmn.formats.sheets.column_types import guess_type
from dmn.formats.sheets.grid import Cell, letter, normalize_heading
from dmn.formats.sheets.layout import POLICIES, policy_named, set_policy
from dmn.formats.sheets.native import blocks
from dmn.formats.sheets.native.hidden_data import Read, as_text, printable
from dmn.formats.sheets.native.import_state import ImportState, SheetBlock, pair
from dmn.naming import is_expression, name_from

type Column = doc.Input | doc.Output

_ROLES = (blocks.WHEN, blocks.THEN, blocks.REASON)


class TableReader:
    def __init__(self, found: SheetBlock, state: ImportState) -> None:
        self.sheet, self.left, self.state = found.sheet, found.left, state
        self.top = found.rows[0]
        self.named: dict[str, int] = {}
        for row in found.rows:
            self.named.setdefault(blocks.title_in(self.sheet.text(row, self.left)), row)
            if blocks.RULE in self.named:
                break
        for title in (blocks.POLICY, blocks.COLUMN, blocks.RULE):
            if title not in self.named:
                raise self.sheet.error("bad_sheet", self.top, None, f"The table lacks its row “{title}”.")
        self.header = self.named[blocks.RULE]
        self._check_settings(found.rows)
        self.body = [row for row in found.rows if row > self.header]
        self.roles = self._roles()
        self.columns: dict[int, Column] = {}

    def _check_settings(self, rows: list[int]) -> None:
        """A rule that was added or sorted above the header must not vanish."""
        known = {self.named.get(title) for title in blocks.SETTINGS | blocks.MEASURES}
        for row in rows:
            if self.named[blocks.COLUMN] < row < self.header and row not in known:
                hint = f"Rules go below row {self.header}."
                raise self.sheet.error("bad_sheet", row, None, "It is no setting of the columns.", hint)

    def _roles(self) -> dict[int, str]:
        marks = self.named[blocks.COLUMN]
        titles = {at: blocks.title_in(cell.text) for at, cell in self.sheet.rows[marks].items() if at != self.left}
        stated = {at: title if title in _ROLES else "" for at, title in titles.items()}
        used = {at for row in (self.header, *self.body) for at in self.sheet.rows[row]} - {self.left}
        roles = {at: role for at, role in stated.items() if role}
        for at in sorted(used - roles.keys()):
            before = [role for other, role in stated.items() if other < at]
            after = [role for other, role in stated.items() if other > at]
            around = {before[-1] if before else blocks.WHEN, after[0] if after else ""}
            if not self.sheet.text(self.header, at) and (not after or at < self.left):
                self.state.notes.append(f"{self.sheet.where(self.header, at)} is empty, so its column is left out.")
            elif at not in stated and around in ({blocks.WHEN}, {blocks.THEN}, {blocks.THEN, blocks.REASON}):
                roles[at] = min(around - {blocks.REASON})
            else:
                message = f"It does not say whether column {letter(at)} is a condition or a result."
                raise self.sheet.error("ambiguous", marks, at, message, f"Write {blocks.WHEN} or {blocks.THEN} there.")
        return dict(sorted(roles.items()))

    def _beside(self, title: str) -> tuple[int, int]:
        """The cell that holds a setting of the whole table. A column may have been inserted before it."""
        row = self.named[title]
        return row, next((at for at in self.sheet.rows[row] if at > self.left), self.left + 1)

    def _at(self, role: str) -> list[int]:
        return [at for at, one in self.roles.items() if one == role]

    def is_named_like(self, old: doc.Decision) -> bool:
        return self.sheet.text(*self._beside(blocks.TABLE)) == printable(old.name)

    def is_headed_like(self, old: doc.Decision) -> bool:
        outputs = old.logic.outputs if isinstance(old.logic, doc.Table) else []
        return [self.sheet.text(self.header, at) for at in self._at(blocks.THEN)] == [one.name for one in outputs]

    def declare(self, old: doc.Decision | None) -> None:
        state, sheet = self.state, self.sheet
        self.decision = decision = old or doc.Decision(id=state.ids.numbered("decision"), name="")
        if not isinstance(decision.logic, doc.Table):
            decision.logic = doc.Table(id=state.ids.numbered("table"))
        self.table = decision.logic
        if old is None:
            state.model.decisions.append(decision)
        # The name goes with the column that it stands in, if that is deleted.
        decision.name = state.take(sheet, *self._beside(blocks.TABLE), "decision", decision.id) or decision.name
        key, is_described = f"{decision.id}/description", blocks.DESCRIPTION in self.named
        decision.description = state.take(sheet, *self._beside(blocks.DESCRIPTION), key) if is_described else ""
        text = sheet.text(*self._beside(blocks.POLICY))
        if policy := policy_named(text):
            set_policy(self.table, policy)
        elif text or old is None:
            hint = f"Write one of: {', '.join(POLICIES)}."
            raise sheet.error("bad_cell", *self._beside(blocks.POLICY), f"{quoted(text)} is no hit policy.", hint)
        self.table.each = self._each() if blocks.EACH in self.named else None
        state.ids.taken.update(sheet.text(row, self.left) for row in self.body)

    def _each(self) -> doc.Each | None:
        """`line in lines`, and below it what becomes of the results."""
        sheet, old, place = self.sheet, self.table.each, self._beside(blocks.EACH)
        text = self.state.take(sheet, *place, f"{self.decision.id}/each")
        variable, found, items = text.partition(" in ")
        if old and text == blocks.say_each(old):
            variable, items = old.variable, old.items
        elif not text:
            return None
        elif not found:
            message = f"{quoted(text)} does not name an item and its list."
            raise sheet.error("bad_cell", *place, message, "Write it like `line in lines`.")
        place = self._beside(blocks.COMBINE) if blocks.COMBINE in self.named else place
        said = normalize_heading(sheet.text(*place).partition(":")[0])
        for name, meaning in blocks.COMBINATIONS.items():
            if said in (normalize_heading(name), normalize_heading(meaning)):
                return doc.Each(items=items, variable=variable, combine=name)
        hint = f"Write one of {', '.join(blocks.COMBINATIONS)} in a row “{blocks.COMBINE}”."
        raise sheet.error("bad_cell", *place, "It does not say what becomes of the items' results.", hint)

    def read_columns(self) -> None:
        table, ids = self.table, self.state.ids
        inputs, outputs = self._at(blocks.WHEN), self._at(blocks.THEN)
        self.state.were_tested.update(column.expression for column in table.inputs)
        tests = [self._is_headed_like, self._is_labelled_like]
        for at, old in zip(inputs, pair(inputs, table.inputs, tests), strict=True):
            self.columns[at] = self._column(at, old or doc.Input(id=ids.numbered("input")), is_added=not old)
        for at, was in zip(outputs, pair(outputs, table.outputs, tests), strict=True):
            self.columns[at] = self._column(at, was or doc.Output(id=ids.numbered("output")), is_added=not was)
        table.inputs = [one for one in self.columns.values() if isinstance(one, doc.Input)]
        table.outputs = [one for one in self.columns.values() if isinstance(one, doc.Output)]

    def _is_headed_like(self, at: int, old: Column) -> bool:
        return self.sheet.text(self.header, at) == printable(old.expression if isinstance(old, doc.Input) else old.name)

    def _is_labelled_like(self, at: int, old: Column) -> bool:
        return bool(old.label) and self.sheet.text(self.named.get("Label", 0), at) == printable(old.label)

    def _column(self, at: int, old: Column, *, is_added: bool) -> Column:
        state, sheet, names = self.state, self.sheet, blocks.names_for(self.table, blocks.names_in(self.state.model))
        heading = state.take(sheet, self.header, at, f"{old.id}/heading")
        new = is_added or not self._is_headed_like(at, old)
        if new and isinstance(old, doc.Input):
            fields, wanted = blocks.item_fields(self.table, state.model), normalize_heading(heading)
            heading = next((path for path, field in fields.items() if normalize_heading(field.name) == wanted), heading)
        column = replace(old, expression=heading) if isinstance(old, doc.Input) else replace(old, name=heading)
        for title, field in blocks.SETTINGS.items():
            row, key = self.named.get(title, 0), f"{old.id}/{field}"
            reader = CellReader(field == "allowed", blocks.cell_type(column, self.table, state.model), names)
            read = state.reading(reader) if field in ("allowed", "default") and sheet.text(row, at) else as_text
            if hasattr(column, field):
                setattr(column, field, state.take(sheet, row, at, key, read=read))
            if field == "type" and column.type != old.type:
                column.type = state.type_named(column.type)
            if field == "type" and new and not blocks.cell_type(column, self.table, state.model):
                cells = [sheet.cell(row, at) for row in self.body]
                column.type = guess_type(cells, test=isinstance(old, doc.Input), names=names)
        if isinstance(column, doc.Input) and isinstance(old, doc.Input):
            self._follow(column, old, known=heading in names)
        self._measure(at, column, new=new)
        return column

    def _measure(self, at: int, column: Column, *, new: bool) -> None:
        """A condition changes its fact's unit only if its own cell was edited: the fact may be in sight too."""
        state, part = self.state, blocks.measured(column, self.table, self.state.model)
        for title, field in blocks.MEASURES.items():
            row = self.named.get(title, 0)
            value = state.measure(self.sheet, row, at, f"{column.id}/{field}", field)
            is_empty = value in ("", None)
            if part is None and not is_empty:
                message = f"The column tests no fact, so its {field} cannot be set here."
                raise self.sheet.error("bad_cell", row, at, message)
            # The cell of a column that was added is empty, which says nothing about its fact.
            is_said = not is_empty or (row and not new)
            if part and (part is column or (is_said and value != state.measures.get(part.id, {}).get(field))):
                setattr(part, field, value)

    def _follow(self, column: doc.Input, old: doc.Input, *, known: bool) -> None:
        """A fact follows its column, so that nothing out of sight contradicts what was edited."""
        model, heading = self.state.model, column.expression
        if heading and heading != old.expression and not known and not is_expression(heading):
            column.expression = name_from(heading)
            column.label = column.label or ("" if column.expression == heading else heading)
            fact = doc.Fact(id=self.state.ids.numbered("fact"), name=column.expression, type=column.type)
            model.facts.append(fact)
            self.state.notes.append(f"{self.sheet.where(self.header)}: `{fact.name}` is a new fact.")
        for fact, field in product(model.facts, ("type", "allowed")):
            before, now = getattr(old, field), getattr(column, field)
            if fact.name == heading == old.expression and before != now and getattr(fact, field) == before:
                setattr(fact, field, now)

    def read_rules(self) -> None:
        state, sheet, names = self.state, self.sheet, blocks.names_for(self.table, blocks.names_in(self.state.model))
        readers = {at: self._reader(column, names) for at, column in self.columns.items()}
        count, reasons = len(self.table.inputs), self._at(blocks.REASON)
        for row in self.body:
            sheet.check_width(row, self.header)
            filled = [at for at in sheet.rows[row] if at in self.columns]
            # A rule whose cells were cleared would otherwise match everything. Ours show `any` where they mean it.
            if not filled and (count or not sheet.text(row, self.left)):
                state.notes.append(f"{sheet.where(row)} is left out: it has no conditions and no results.")
                continue
            shown = sheet.text(row, self.left)
            texts = [state.take(sheet, row, at, column.id, shown, readers[at]) for at, column in self.columns.items()]
            reason = "\n".join(state.take(sheet, row, at, f"{self.decision.id}/reason", shown) for at in reasons)
            self.table.rules.append(doc.Rule(id=self._id(shown), when=texts[:count], then=texts[count:], reason=reason))

    def _reader(self, column: Column, names: Names) -> Read:
        # Semicolons part the cells where people write decimal commas. Our own figures keep their points.
        mark = ".," if self.sheet.separator == ";" else ""
        reader = blocks.reader_of(column, self.table, self.state.model, names)
        return cache(partial(blocks.with_dash, self.state.reading(changed(reader, decimal_mark=mark))))

    def _id(self, shown: str) -> str:
        """A copied row, like a new one, gets an id of its own."""
        state = self.state
        if not shown or shown in state.rule_ids:
            return state.ids.numbered("R")
        state.rule_ids.add(shown)
        return state.hidden.exact("rule", "", Cell(shown), as_text)
