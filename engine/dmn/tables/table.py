"""A decision table, compiled."""

from collections.abc import Callable
from decimal import Decimal

from dmn.compiler.site import Site
from dmn.compiler.types import INTEGER, base_name, layers
from dmn.document import Table
from dmn.errors import Error
from dmn.feel import ANY, NUMBER, ContextType, ListType, Scope, Type, Value
from dmn.feel.types import field_type
from dmn.limits import MAX_COLUMNS, MAX_RULES
from dmn.outcome import FiredRule
from dmn.step_limit import count_steps
from dmn.tables.columns import InputColumn, OutputColumn
from dmn.tables.matching import index_of, matcher
from dmn.tables.policies import aggregates, gives_list, policy

# Gives a result, and adds the rules that fire to the list.
type Decide = Callable[[Scope, list[FiredRule]], Value]


class CompiledTable:
    """`declared` is the type that the table's result must have. Raises if the table is too misshapen to compile."""

    def __init__(self, table: Table, declared: Type, site: Site) -> None:
        _check_shape(table, site)
        self.table = table
        self.inputs = [InputColumn(table, position, site) for position in range(len(table.inputs))]
        self.outputs = [
            OutputColumn(table, position, _implied(table, declared, column.name), site)
            for position, column in enumerate(table.outputs)
        ]
        self.has_default = any(column.default for column in self.outputs)
        self.type = result_type(table, [column.type for column in self.outputs])
        self.gives_one_row = not gives_list(table) and not aggregates(table)
        self.fired_rules = [FiredRule(rule.id, rule.reason, site.place.decision or "") for rule in table.rules]
        # By rule, its result if that is one constant, and else None.
        self.constants = [cell.value if len(self.outputs) == 1 else None for cell in self.outputs[0].cells]
        self.blocks = index_of(self.inputs, len(table.rules))
        self._check_policy(site)
        self.decide = self._decider(site)

    def _check_policy(self, site: Site) -> None:
        table, site = self.table, site.at(field="hit_policy")
        if aggregates(table) and len(self.outputs) > 1:
            site.error("hit_policy", f"A {table.aggregation} needs a table with exactly one result column.")
        elif aggregates(table) and table.aggregation == "SUM":
            name = base_name(self.outputs[0].type)
            if name not in ("Any", "number", "integer") and "duration" not in name:
                site.error("hit_policy", f"A SUM needs numbers, but the result column is of type {name}.")
        elif table.hit_policy in ("PRIORITY", "OUTPUT ORDER") and not any(column.order for column in self.outputs):
            message = "No result column lists its allowed values, so the rules' own order counts as their priority."
            site.warn("no_priorities", message, "List a column's allowed values, the highest priority first.")

    def _decider(self, site: Site) -> Decide:
        table, row_result, rules, single = self.table, self.row_result, self.fired_rules, self.gives_one_row
        match = matcher(self.inputs, len(rules), first=table.hit_policy == "FIRST", blocks=self.blocks)
        apply_policy = policy(table, self.outputs, row_result, site)
        constants = self.constants
        row_steps = 2 + max((sum(map(len, rule.then)) for rule in table.rules), default=0) // 4

        def decide(scope: Scope, fired: list[FiredRule]) -> Value:
            rows = match(scope)
            if single and len(rows) == 1:
                row = rows[0]
                if (result := constants[row]) is None:
                    result = row_result(row, scope)
                fired.append(rules[row])
                return result
            if not rows:
                return self.unmatched(scope)
            count_steps(len(rows) * row_steps)
            result, rows = apply_policy(rows, scope)
            fired += [rules[row] for row in rows]
            return result

        return decide

    def row_result(self, row: int, scope: Scope) -> Value:
        outputs, result = self.outputs, {}
        for column in outputs:
            cell = column.cells[row]
            try:
                value = cell.value if cell.run is None else cell.run(scope)
            except Error as error:
                raise column.cell_site(row).failure(error) from None
            if len(outputs) == 1:
                return value
            result[column.name] = value
        return result

    def unmatched(self, scope: Scope) -> Value:
        if not self.has_default:
            counts = aggregates(self.table) and self.table.aggregation == "COUNT"
            return [] if gives_list(self.table) else Decimal(0) if counts else None
        values = {column.name: column.default(scope) if column.default else None for column in self.outputs}
        result = values if len(self.outputs) > 1 else values[self.outputs[0].name]
        return [result] if gives_list(self.table) else result


def result_type(table: Table, outputs: list[Type]) -> Type:
    """The type of a table's result, from those of its result columns."""
    if not outputs:
        return ANY
    if aggregates(table) and table.aggregation == "COUNT":
        return INTEGER
    if aggregates(table) and table.aggregation == "SUM":
        return INTEGER if INTEGER in layers(outputs[0]) else NUMBER if outputs[0] is ANY else outputs[0].structure
    fields = {column.name: kind for column, kind in zip(table.outputs, outputs, strict=True)}
    row = outputs[0] if len(outputs) == 1 else ContextType(fields)
    return ListType(row) if gives_list(table) else row


def _implied(table: Table, declared: Type, name: str) -> Type:
    if aggregates(table):
        return ANY
    if gives_list(table) and isinstance(declared.structure, ListType):
        declared = declared.structure.item
    return declared if len(table.outputs) == 1 else field_type(declared, name)


def _check_shape(table: Table, site: Site) -> None:
    if len(table.rules) > MAX_RULES:
        raise Error("limit", f"The table has {len(table.rules):,} rules, and the limit is {MAX_RULES:,}.")
    if len(table.inputs) + len(table.outputs) > MAX_COLUMNS:
        raise Error("limit", f"The table has more than {MAX_COLUMNS} columns.")
    if not table.outputs:
        raise Error("missing_output", "The table has no result column.", hint="Add one.")
    seen = set()
    for position, column in enumerate(table.outputs if len(table.outputs) > 1 else ()):
        here = site.at(f"column {column.label or column.name or len(table.inputs) + position + 1}", column=column.id)
        if not column.name.strip():
            here.at(field="name").error("missing_name", "Where there are several result columns, each needs a name.")
        elif column.name in seen:
            here.at(field="name").error("repeated_name", f"Two result columns are named `{column.name}`.")
        seen.add(column.name)
    for row, rule in enumerate(table.rules):
        for cells, columns, kind in ((rule.when, table.inputs, "condition"), (rule.then, table.outputs, "result")):
            if len(cells) != len(columns):
                lacking = columns[len(cells)].id if len(cells) < len(columns) else None
                here = site.at(f"rule {row + 1}", rule=rule.id, column=lacking)
                message = f"The rule needs one cell for each {kind} column: it has {len(cells)} for {len(columns)}."
                here.error("missing_cell" if lacking else "extra_cell", message)
