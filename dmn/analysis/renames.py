"""An older version under the names of a newer one, so that renaming does not look like a change of rules."""

from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from dmn import document as doc
from dmn import feel
from dmn.analysis.results import Change
from dmn.analysis.search import Run
from dmn.errors import Error
from dmn.model import Model
from dmn.rename import rename, rename_output

# Each one copies the model.
_MOST = 50


class Renamed:
    """`model` is `old` with the names that `new` has for its facts, decisions and result columns.

    A name that both versions use stays as it is, since callers who send it meet whatever it means now.
    """

    def __init__(self, old: Model, new: Model) -> None:
        self._old, self._results = old, list[tuple[str, str]]()
        model = old.definitions
        for id, name in list(_renamed_parts(model, new.definitions))[:_MOST]:
            with suppress(Error):
                model = rename(model, id, name)
        for id, column, name in list(_renamed_outputs(model, new.definitions))[:_MOST]:
            with suppress(Error):
                model = rename_output(model, id, column.id, name, entry=old.entry)
                self._results += [(column.name, name)] * (id == old.entry)
        self.model = old if model is old.definitions else Model(model)
        if _errors(self.model) > _errors(old):
            self.model, self._results = old, []
        pairs = zip(old.signature().facts, self.model.signature().facts, strict=False)
        self._keys = {now.key: was.key for was, now in pairs if was.key != now.key}

    @property
    def notes(self) -> list[str]:
        facts = [
            f"The fact `{was}` is now called `{now}`, so calls that send `{was}` are refused."
            for now, was in self._keys.items()
        ]
        return facts + [f"The result `{was}` is now called `{now}`." for was, now in self._results]

    def restored(self, change: Change) -> Change:
        """With an example that suits the older version too, and the result as that version gives it."""
        if self.model is self._old:
            return change
        example = change.example | {was: change.example[now] for now, was in self._keys.items()}
        return replace(change, example=example, before=feel.to_json(Run.of(self._old, example, change.now).result))


def _errors(model: Model) -> int:
    return sum(problem.severity == "error" for problem in model.problems)


def _renamed_parts(old: doc.Definitions, new: doc.Definitions) -> Iterator[tuple[str, str]]:
    """A part is known again by its id or, as a file need not declare its facts, by the column that tests it."""
    before, after = _parts(old), _parts(new)
    arrived = {name: part for name, part in after.items() if name not in before}
    if not arrived:
        return
    tested = [{column.id: column.expression.strip() for column in _inputs(one)} for one in (old, new)]
    by_column = {was: tested[1][id] for id, was in tested[0].items() if id in tested[1]}
    by_id = {part.id: name for name, part in arrived.items()}
    for was, part in before.items():
        now = arrived.get(by_column.get(was, "")) or arrived.get(by_id.get(part.id, ""))
        if was not in after and now and type(now) is type(part) and now.type == part.type:
            del arrived[now.name]
            yield part.id, now.name


def _parts(model: doc.Definitions) -> dict[str, doc.Fact | doc.Decision]:
    parts: list[doc.Fact | doc.Decision] = [*model.facts, *model.decisions]
    return {part.name: part for part in parts}


def _inputs(model: doc.Definitions) -> Iterator[doc.Input]:
    return (column for box in doc.all_boxes(model) if isinstance(box, doc.Table) for column in box.inputs)


def _renamed_outputs(old: doc.Definitions, new: doc.Definitions) -> Iterator[tuple[str, doc.Output, str]]:
    """Callers never see the name of a table's only result."""
    later = {one.name: one.logic.outputs for one in new.decisions if isinstance(one.logic, doc.Table)}
    for decision in old.decisions:
        if isinstance(decision.logic, doc.Table) and len(before := decision.logic.outputs) > 1:
            names = {one.id: one.name for one in later.get(decision.name, [])}
            gone = [one for one in before if one.id in names and one.name not in names.values()]
            yield from ((decision.id, one, names[one.id]) for one in gone)
