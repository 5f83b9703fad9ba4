"""Faults that lie between parts: repeated ids, repeated names, and names that cannot be used."""

from collections.abc import Iterator

from dmn import document as doc
from dmn.compiler.parts import CompiledPart, Module
from dmn.feel.messages import shortened

_LITERALS = ("true", "false", "null")


def check_names(module: Module) -> None:
    for part in module.parts:
        name, site = part.source.name, part.site().at(field="name")
        if not name.strip():
            site.error("missing_name", "It has no name.", "Give it one.")
        elif module.visible[name] is not part:
            message = f"Two parts of the model are named `{shortened(name)}`."
            site.error("repeated_name", message, "Facts and decisions each need a name of their own.")
            # Whatever uses the name could mean either.
            module.visible[name].links[part] = None
        elif name in _LITERALS:
            site.error("reserved_name", f"`{name}` is a value in FEEL, and cannot be a name.")
    seen = set()
    for item in module.definitions.types:
        if item.name in seen:
            module.site().error("repeated_name", f"Two types are named `{shortened(item.name)}`.")
        seen.add(item.name)


def check_ids(module: Module) -> None:
    seen: set[str] = set()

    def check(id: str, part: CompiledPart, where: str = "", **place: str) -> None:
        if id in seen or not id:
            message = f"Two parts of the model have the id `{shortened(id)}`." if id else "It has no id."
            part.site().at(where, field="id", **place).error("repeated_id", message)
        seen.add(id)

    for part in module.parts:
        check(part.source.id, part)
        for table in tables_in(part.logic):
            for column in table.columns:
                check(column.id, part, column=column.id)
            for row, rule in enumerate(table.rules, 1):
                check(rule.id, part, f"rule {row}", rule=rule.id)


def tables_in(logic: doc.Logic | None) -> Iterator[doc.Table]:
    return (box for box in doc.boxes(logic) if isinstance(box, doc.Table))


def check_retyped(module: Module) -> None:
    """Warns of each column whose type the reader corrected, for as long as it has that type."""
    retyped = module.definitions.retyped
    for part in module.parts if retyped else ():
        for table in tables_in(part.logic):
            for column in table.columns:
                if (change := retyped.get(column.id)) and change.used == column.type:
                    name = column.expression if isinstance(column, doc.Input) else column.name
                    site = part.site().at(f"column {shortened(column.label or name)}", column=column.id)
                    use = f"as {column.type}" if column.type else "otherwise"
                    message = f"The file declares this column as {change.declared}, but its cells use it {use}."
                    site.at(field="type").warn("retyped", message, "The use counts.")
