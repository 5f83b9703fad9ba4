"""A table that runs for each item of a list, and what becomes of the items' results."""

from collections.abc import Callable
from decimal import Decimal
from functools import reduce

from dmn import feel
from dmn.compiler.references import path_of
from dmn.compiler.site import FIRED, Site
from dmn.compiler.types import INTEGER, base_name, layers, type_at
from dmn.document import Each, Table
from dmn.errors import Error
from dmn.feel import ANY, BOOLEAN, NUMBER, ContextType, Evaluator, ListType, Scope, Type, Value
from dmn.feel.loops import as_list, numbered
from dmn.feel.messages import shortened
from dmn.feel.values import described
from dmn.parsing import is_name, try_parse
from dmn.tables.columns import OutputColumn
from dmn.tables.policies import aggregates, gives_list
from dmn.tables.table import CompiledTable

_TITLES = {"SUM": "A sum", "ANY": "“Any”", "ALL": "“All”"}
_COMBINERS: dict[str, Callable[[list[Value]], Value]] = {
    "SUM": lambda values: reduce(feel.add, values, Decimal(0)),
    "ANY": any,
    "ALL": all,
}


def combined_type(each: Each, row: Type) -> Type:
    """The type of the whole result, from that of one item's."""
    if each.combine == "LIST":
        return ListType(row)
    if isinstance(row, ContextType):
        return ContextType({name: combined_type(each, kind) for name, kind in row.fields.items()})
    # A sum may lie outside the values that are allowed for one item.
    return BOOLEAN if each.combine != "SUM" else INTEGER if INTEGER in layers(row) else NUMBER


def item_site(each: Each, site: Site) -> Site:
    """Where the table's cells stand: they see the item, with its type if the list declares one."""
    here, items = site.at(field="each"), try_parse(each.items, site.names)  # compiling the list reports a fault
    kind = type_at(path_of(items), site) if items else ANY
    if not each.items.strip():
        here.error("missing_expression", "The table runs for each item of a list, but names no list.", "Choose one.")
    elif kind.structure is not ANY and not isinstance(kind.structure, ListType):
        here.error("type_mismatch", f"The table runs for each item of `{shortened(each.items)}`, which is no list.")
    if not (each.variable[:1].isidentifier() and is_name(each.variable)):
        here.error("bad_name", "One item of the list needs a name that starts with a letter, such as `line`.")
    return site.seeing({each.variable: kind.structure.item if isinstance(kind.structure, ListType) else None})


def for_each(each: Each, compiled: CompiledTable, run: Evaluator, steps: int, site: Site) -> Evaluator:
    """`run` gives the table's result for one item, in about `steps`."""
    table, name, site = compiled.table, shortened(each.items.strip()), site.at(field="each")
    source = site.expression(each.items)
    _check_results(each, compiled, site)
    keys = [column.name for column in table.outputs]

    def evaluate(scope: Scope) -> Value:
        items = source(scope)
        if items is None:
            raise Error("missing_list", f"The table runs for each item of `{name}`, which has no value.")
        fired, results = scope.get(FIRED, []), []
        with numbered(as_list(items), name, scope) as visited:
            for position, item in enumerate(visited, 1):
                scope.spend(steps)
                before = len(fired)
                result = run(scope.child({each.variable: item, FIRED: fired}))
                # The table's own rules fire last, after those of any function that its cells call.
                if result is None and (len(fired) == before or fired[-1].decision != site.place.decision):
                    hint = "Add a rule for it, or give the result column a default."
                    raise Error("no_match", f"No rule matches item {position} of `{name}`.", hint=hint)
                if each.combine != "LIST":
                    _check_values(each, table, result, f"item {position} of `{name}`")
                results.append(result)
        if each.combine == "LIST":
            return scope.checked(results)
        combine = _COMBINERS[each.combine]
        return {key: combine([one[key] for one in results]) for key in keys} if len(keys) > 1 else combine(results)

    return evaluate


def _needs(each: Each) -> str:
    return f"{_TITLES[each.combine]} needs {'a number' if each.combine == 'SUM' else 'a yes or no'} from each item"


def _check_results(each: Each, compiled: CompiledTable, site: Site) -> None:
    if each.combine == "LIST":
        return
    if gives_list(compiled.table):
        hint = "Choose a hit policy that gives one result, or take the list of the results."
        site.error("hit_policy", f"{_needs(each)}, but the hit policy gives a list.", hint)
        return
    counts = aggregates(compiled.table) and compiled.table.aggregation == "COUNT"
    fitting = ("Any", "number", "integer") if each.combine == "SUM" else ("Any", "boolean")
    for position, column in enumerate(compiled.outputs):
        if (name := "number" if counts else base_name(column.type)) not in fitting:
            hint = "Change the column's type, or take the list of the results."
            column.site.error("type_mismatch", f"{_needs(each)}, but this result is of type {name}.", hint)
        elif not aggregates(compiled.table):
            _check_constants(each, compiled.table, column, position)


def _check_constants(each: Each, table: Table, column: OutputColumn, position: int) -> None:
    """These block publishing, but the other rules can be tried. The analysis marks a rule with no result at all."""
    for row, cell in enumerate(column.cells):
        texts = [text.strip() for text in table.rules[row].then]
        is_faulty = cell.value is None and "".join(texts[position : position + 1]) not in ("", "-", "null")
        if cell.run is None and not _fits(each, cell.value) and any(texts) and not is_faulty:
            hint = "For nothing, type 0." if each.combine == "SUM" else "Give the column the type “Yes or no”."
            message = f"{_needs(each)}, but this is {described(cell.value)}."
            column.cell_site(row).remark(Error("type_mismatch", message, hint=hint))


def _fits(each: Each, value: Value) -> bool:
    return type(value) is (Decimal if each.combine == "SUM" else bool)


def _check_values(each: Each, table: Table, result: Value, item: str) -> None:
    several = len(table.outputs) > 1
    for column in table.outputs:
        value = result[column.name] if several else result
        if not _fits(each, value):
            what = f"`{shortened(column.name)}`" if several else "the result"
            raise Error("type_mismatch", f"{_needs(each)}, but for {item} {what} is {described(value)}.")
