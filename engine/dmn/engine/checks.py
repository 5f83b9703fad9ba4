"""Faults that lie between parts: repeated ids, repeated names, and names that cannot be used."""

from collections.abc import Iterator

from dmn import document as doc
from dmn.engine.site import Site
from dmn.engine.units import Module
from dmn.feel.wording import shortened

_LITERALS = ("true", "false", "null")


def check_names(module: Module) -> None:
    for unit in module.units:
        name, site = unit.source.name, unit.site().at(field="name")
        if not name.strip():
            site.error("missing_name", "It has no name.", "Give it one.")
        elif module.visible[name] is not unit:
            message = f"Two parts of the model are named `{shortened(name)}`."
            site.error("repeated_name", message, "Facts and decisions each need a name of their own.")
            # Whatever uses the name could mean either.
            module.visible[name].links[unit] = None
        elif name in _LITERALS:
            site.error("reserved_name", f"`{name}` is a value in FEEL, and cannot be a name.")
    seen = set()
    for item in module.definitions.types:
        if item.name in seen:
            module.site().error("repeated_name", f"Two types are named `{shortened(item.name)}`.")
        seen.add(item.name)


def check_ids(module: Module) -> None:
    seen: set[str] = set()

    def repeats(id: str) -> bool:
        known = id in seen or not id
        seen.add(id)
        return known

    def report(id: str, site: Site) -> None:
        message = f"Two parts of the model have the id `{shortened(id)}`." if id else "It has no id."
        site.at(field="id").error("repeated_id", message)

    for unit in module.units:
        site = unit.site()
        if repeats(unit.source.id):
            report(unit.source.id, site)
        for table in tables_in(unit.logic):
            for id in [column.id for column in table.inputs] + [column.id for column in table.outputs]:
                if repeats(id):
                    report(id, site.at(column=id))
            for row, rule in enumerate(table.rules, 1):
                if repeats(rule.id):
                    report(rule.id, site.at(f"rule {row}", rule=rule.id))


def tables_in(logic: doc.Logic | None) -> Iterator[doc.Table]:
    return (box for box in doc.boxes(logic) if isinstance(box, doc.Table))


def check_retyped(module: Module) -> None:
    """Warns of each column whose type the reader corrected, for as long as it has that type."""
    retyped = module.definitions.retyped
    for unit in module.units if retyped else ():
        for table in tables_in(unit.logic):
            columns: list[tuple[doc.Input | doc.Output, str]] = [(one, one.expression) for one in table.inputs]
            for column, name in columns + [(one, one.name) for one in table.outputs]:
                if (change := retyped.get(column.id)) and change.used == column.type:
                    site = unit.site().at(f"column {shortened(column.label or name)}", column=column.id)
                    use = f"as {column.type}" if column.type else "otherwise"
                    message = f"The file declares this column as {change.declared}, but its cells use it {use}."
                    site.at(field="type").warn("retyped", message, "The use counts.")
