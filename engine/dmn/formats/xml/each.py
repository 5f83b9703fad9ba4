"""A table that runs for each item of a list, in the standard's terms. DMN 1.3 has no boxed loop, so it is a context:

    item_rules      function(line): the table
    item_results    for line in lines return item_rules(line)
    (result)        sum(concatenate([0], item_results))

A context that another tool has changed in any other way than within the table stays a context.
"""

import re
from collections.abc import Collection

from msgspec.structs import replace

from dmn import document as doc
from dmn import feel
from dmn.naming import UniqueNames

# The sum of no numbers is null in FEEL.
_COMBINATIONS = {"SUM": "sum(concatenate([0], {}))", "ANY": "any({})", "ALL": "all({})", "LIST": "{}"}
_PATH = re.compile(r"[\w .]+")
_NAMES = re.compile(r"item_rules\d* item_results\d* ")


def as_context(table: doc.Table, each: doc.Each, id: str, taken: Collection[str]) -> doc.Context:
    """The ids of its boxes start with `id`. Its entries hide none of the names that are `taken`."""
    rules, results = (UniqueNames([*taken, each.variable]).like(stem, "") for stem in ("item_rules", "item_results"))
    inner = replace(table, each=None, type="")
    function = doc.Function(id=f"{id}-function", parameters=[doc.Variable(name=each.variable)], body=inner)
    before, after = _loop(each.variable, rules)
    items = each.items if _PATH.fullmatch(each.items) else f"({each.items}\n)"
    loop = doc.LiteralExpression(id=f"{id}-loop", text=before + items + after)
    result = doc.LiteralExpression(id=f"{id}-result", text=_combination(table, each.combine, results))
    entries = [doc.Entry(name=rules, logic=function), doc.Entry(name=results, logic=loop), doc.Entry(logic=result)]
    return doc.Context(id=f"{id}-each", type=table.type, entries=entries)


def folded(logic: doc.Logic) -> doc.Logic:
    """The table that `as_context` made this of, or else the logic as it is."""
    match logic:
        case doc.Context(
            entries=[
                doc.Entry(logic=doc.Function(parameters=[item], body=doc.Table(each=None) as table)) as rules,
                doc.Entry(logic=doc.LiteralExpression(text=loop)) as results,
                doc.Entry(logic=doc.LiteralExpression(text=result)),
            ]
        ) if _NAMES.fullmatch(" ".join(entry.name for entry in logic.entries)):
            before, after = _loop(item.name, rules.name)
            items = loop.removeprefix(before).removesuffix(after)
            is_wrapped = items.startswith("(") and items.endswith("\n)")
            if loop != before + items + after or not (is_wrapped or _PATH.fullmatch(items)):
                return logic
            for combine in ("SUM", "ANY", "ALL", "LIST"):
                if result == _combination(table, combine, results.name):
                    each = doc.Each(items=items[1:-2] if is_wrapped else items, variable=item.name, combine=combine)
                    return replace(table, each=each, type=logic.type)
    return logic


def _loop(variable: str, rules: str) -> tuple[str, str]:
    """The text before the list, and after it."""
    return f"for {variable} in ", f" return {rules}({variable})"


def _combination(table: doc.Table, combine: str, results: str) -> str:
    text = _COMBINATIONS[combine]
    if combine == "LIST" or len(table.outputs) < 2:
        return text.format(results)
    keys = [feel.to_text(column.name) for column in table.outputs]
    columns = (f"{key}: {text.format(f'for row in {results} return get value(row, {key})')}" for key in keys)
    return f"{{{', '.join(columns)}}}"
