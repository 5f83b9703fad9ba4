"""What stays of a draft when a file replaces it, because such a file cannot say it."""

from typing import Any

from msgspec.structs import replace

import dmn
from dmn import document as doc


def with_settings(draft: dmn.Definitions, file: dmn.Definitions) -> dmn.Definitions:
    """Other tools' files lack holds, marks and a time zone, which must not vanish."""
    still_there = any(decision.id == draft.entry for decision in file.decisions)
    facts = file.facts
    if not any(fact.sensitive for fact in facts):
        marked = {fact.name for fact in draft.facts if fact.sensitive}
        facts = [replace(fact, sensitive=fact.name in marked) for fact in facts]
    if not any(fact.optional_fields or fact.required_fields for fact in facts):
        marks = {
            old.name: {"optional_fields": old.optional_fields, "required_fields": old.required_fields}
            for old in draft.facts
        }
        facts = [replace(fact, **marks.get(fact.name, {})) for fact in facts]
    return replace(
        file,
        facts=facts,
        zone=file.zone or draft.zone,
        name=file.name or draft.name,
        holds=file.holds or draft.holds,
        guarantees=file.guarantees or draft.guarantees,
        cases=file.cases or draft.cases,
        entry=file.entry or (draft.entry if still_there else ""),
    )


def with_units(draft: dmn.Definitions, file: dmn.Definitions) -> dmn.Definitions:
    """Gives the draft's units to a file that has none, in place."""
    if not any(part.unit or part.decimals is not None for part in _measured(file).values()):
        _fill(draft, file, ("unit", "decimals"))
    return file


def with_descriptions(draft: dmn.Definitions, sheet: dmn.Definitions) -> dmn.Definitions:
    """A sheet's model, with the descriptions and units that the same parts have in the draft."""
    sheet = dmn.decode(dmn.encode(sheet))
    _fill(draft, sheet, ("unit", "decimals", "description"))
    return replace(sheet, description=sheet.description or draft.description)


def _fill(draft: dmn.Definitions, file: dmn.Definitions, fields: tuple[str, ...]) -> None:
    olds = _measured(draft)
    for key, part in _measured(file).items():
        old = olds.get(key)
        # The decimals of one unit say nothing about another.
        same_measure = old and old.type == part.type and part.unit in ("", old.unit)
        for field in fields if old else ():
            if getattr(part, field, "absent") in ("", None) and (same_measure or field == "description"):
                setattr(part, field, getattr(old, field))


def _measured(model: dmn.Definitions) -> dict[tuple[str, ...], Any]:
    """The parts that can have a unit, by their names."""
    parts: dict[tuple[str, ...], Any] = {("fact", fact.name): fact for fact in model.facts}
    for item in doc.all_types(model):
        parts |= {("field", item.name, field.name): field for field in item.fields}
    parts |= {("type", item.name): item for item in model.types}
    for decision in model.decisions:
        # A file's one decision may have any name.
        name = decision.name if len(model.decisions) > 1 else ""
        parts["decision", name] = decision
        if isinstance(decision.logic, doc.Table):
            parts |= {("result", name, column.name): column for column in decision.logic.outputs}
    return parts
