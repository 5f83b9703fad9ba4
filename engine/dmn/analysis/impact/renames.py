"""An older version under the names of a newer one, so that renaming does not look like a change of rules."""

from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from dmn import document as doc
from dmn import feel
from dmn.analysis.results import Change
from dmn.analysis.search import Evaluation
from dmn.errors import Error
from dmn.feel import syntax as s
from dmn.model import Model
from dmn.parsing import Tree
from dmn.rename import rename, rename_output
from dmn.repeat import repeat
from dmn.rewriting import Rewriter, uses_of

# Each one copies the model.
_MOST = 50


class RenamedVersion:
    """`model` is `old` with the names that `new` has for its facts, fields, decisions, items and result columns.

    A name that both versions use stays as it is, since callers who send it meet whatever it means now.
    """

    def __init__(self, old: Model, new: Model) -> None:
        self._old, self._results, self._fields = old, list[tuple[str, str]](), dict[str, str]()
        model = old.definitions
        for id, name in list(_renamed_parts(model, new.definitions))[:_MOST]:
            with suppress(Error):
                model = rename(model, id, name)
        for id, each in list(_renamed_items(model, new.definitions))[:_MOST]:
            with suppress(Error):
                model = repeat(model, id, each)
        for field, name in list(_renamed_fields(model, new.definitions))[:_MOST]:
            with suppress(Error):
                model = _without(field.name, rename(model, field.id, name))
                self._fields[name] = field.name
        for id, column, name in list(_renamed_outputs(model, new.definitions))[:_MOST]:
            with suppress(Error):
                model = _without(column.name, rename_output(model, id, column.id, name, entry=old.entry))
                self._results += [(column.name, name)] * (id == old.entry)
        self.model = old if model is old.definitions else Model(model)
        if _errors(self.model) > _errors(old):
            self.model, self._results, self._fields = old, [], {}
        pairs = zip(old.signature().facts, self.model.signature().facts, strict=False)
        self._keys = {now.key: was.key for was, now in pairs if was.key != now.key}

    @property
    def notes(self) -> list[str]:
        facts = [
            f"The {part} `{was}` is now called `{now}`, so calls that send `{was}` are refused."
            for part, names in (("fact", self._keys), ("field", self._fields))
            for now, was in names.items()
        ]
        return facts + [f"The result `{was}` is now called `{now}`." for was, now in self._results]

    def restored(self, change: Change) -> Change:
        """With an example that suits the older version too, and the result as that version gives it."""
        if self.model is self._old:
            return change
        example = {key: self._with_old_fields(value) for key, value in change.example.items()}
        example |= {was: example[now] for now, was in self._keys.items()}
        return replace(change, example=example, before=Evaluation.of(self._old, example, change.now).json_result)

    def _with_old_fields(self, value: object) -> object:
        if not isinstance(value, dict):
            return list(map(self._with_old_fields, value)) if isinstance(value, list) else value
        fields = {name: self._with_old_fields(inner) for name, inner in value.items()}
        return fields | {was: fields[now] for now, was in self._fields.items() if now in fields and was not in fields}


def _without(name: str, model: doc.Definitions) -> doc.Definitions:
    """Raises if a field of that name may still be read or made. Renaming then changes answers, and must not hide it."""

    def is_use(part: s.Part) -> bool:
        match part:
            case s.Path(name=field) | s.Entry(key=field):
                return field == name
            case s.Call(arguments=arguments):
                return any(isinstance(one, s.Literal) and one.value == name for one in arguments)
            case s.Filter(condition=condition):
                return bool(uses_of(name)(condition))
        return False

    def refuse(tree: Tree) -> list[s.Span]:
        if any(map(is_use, feel.walk(tree))):
            raise still_used
        return []

    still_used = Error("duplicate_name", f"A field `{name}` is still in use.")
    Rewriter(model, name, name, refuse, "").everything()
    for box in doc.all_boxes(model):
        made = box.entries if isinstance(box, doc.Context) else box.columns if isinstance(box, doc.Relation) else []
        if any(one.name == name for one in made):
            raise still_used
    return model


def _errors(model: Model) -> int:
    return sum(problem.severity == "error" for problem in model.problems)


def _renamed_parts(old: doc.Definitions, new: doc.Definitions) -> Iterator[tuple[str, str]]:
    """A part is known again by its id or, as a file need not declare its facts, by the column that tests it."""
    before, after = ({part.name: part for parts in (one.facts, one.decisions) for part in parts} for one in (old, new))
    arrived = {name: part for name, part in after.items() if name not in before}
    if not arrived:
        return
    tested = [
        {column.id: column.expression.strip() for table in doc.all_tables(one) for column in table.inputs}
        for one in (old, new)
    ]
    by_column = {was: tested[1][id] for id, was in tested[0].items() if id in tested[1]}
    by_id = {part.id: name for name, part in arrived.items()}
    for was, part in before.items():
        now = arrived.get(by_column.get(was, "")) or arrived.get(by_id.get(part.id, ""))
        if was not in after and now and type(now) is type(part) and now.type == part.type:
            del arrived[now.name]
            yield part.id, now.name


def _renamed_items(old: doc.Definitions, new: doc.Definitions) -> Iterator[tuple[str, doc.Each]]:
    """The decisions whose table calls one item of its list something else."""
    later = {one.name: table.each for one, table in doc.decision_tables(new)}
    for one, table in doc.decision_tables(old):
        if (was := table.each) and (now := later.get(one.name)) and was.variable != now.variable:
            yield one.id, replace(was, variable=now.variable)


def _renamed_fields(old: doc.Definitions, new: doc.Definitions) -> Iterator[tuple[doc.ItemDefinition, str]]:
    later = {owner.id: {one.id: one.name for one in owner.fields} for owner in doc.all_types(new)}
    for owner in doc.all_types(old):
        names = later.get(owner.id, {})
        yield from ((one, names[one.id]) for one in owner.fields if one.id in names and one.name not in names.values())


def _renamed_outputs(old: doc.Definitions, new: doc.Definitions) -> Iterator[tuple[str, doc.Output, str]]:
    """Callers never see the name of a table's only result."""
    later = {one.name: table.outputs for one, table in doc.decision_tables(new)}
    for decision, table in doc.decision_tables(old):
        if len(before := table.outputs) > 1:
            names = {one.id: one.name for one in later.get(decision.name, [])}
            gone = [one for one in before if one.id in names and one.name not in names.values()]
            yield from ((decision.id, one, names[one.id]) for one in gone)
