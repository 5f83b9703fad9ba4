"""Writes into a document what its file left unsaid: links, facts, their types, and whether they are optional.

Many files declare no facts at all, and many keep their editor's default type on every column. What the cells do counts.
"""

from collections.abc import Collection, Mapping
from itertools import count

from dmn import document as doc
from dmn import feel
from dmn.compiler.types import BUILT_IN, Allowed
from dmn.errors import Error
from dmn.feel import Names
from dmn.formats.inference.links import Links
from dmn.formats.inference.scan import ColumnUse, Scan
from dmn.formats.inference.usage import NameUsage, Path, kind_of
from dmn.naming import UniqueNames

_TEMPORAL_FIELDS = {"year", "month", "day", "weekday", "hour", "minute", "second", "time offset", "timezone"}
_TEMPORAL_FIELDS |= {"years", "months", "days", "hours", "minutes", "seconds"}


def infer(
    model: doc.Definitions,
    *,
    new_facts: bool = True,
    lenient: bool = False,
    settled: Collection[str] = (),
    variables: Mapping[str, str] | None = None,
) -> None:
    """Completes the document in place.

    With `new_facts`, a name that nothing defines is a fact. `lenient` is for files in which names and types are only
    labels, as in Camunda's. The facts whose ids are `settled` stay as they are. `variables` gives the ids of parts by
    any other names that they bear.
    """
    links = Links(model, variables or {}, lenient=lenient)
    names = Names([*sorted(links.known), *(variables or ())], fields=[item.name for item in doc.all_types(model)])
    paths: dict[Path, NameUsage] = {}
    columns: list[ColumnUse] = []
    for decision in model.decisions:
        scan = Scan(model, names, decision.logic)
        facts = links.resolve(decision, scan)
        for use in scan.columns:
            use.path = use.path if use.path and use.path[0] in facts else ()
        columns += scan.columns
        for path in scan.paths.keys() - {use.path for use in scan.columns} if not new_facts else ():
            scan.paths[path].allowed.add("")  # this decision takes any value, whatever others allow
        _merge(paths, {path: usage for path, usage in scan.paths.items() if path[0] in facts})
        if lenient and decision.type == "string" and isinstance(decision.logic, doc.LiteralExpression):
            tree = scan.expression(decision.logic.text, decision.logic.id)
            decision.type = kind_of(tree) if tree else decision.type
    for use in columns:
        _correct(model, use, paths, lenient=lenient)
    paths = _without_typos(paths, {use.path[0] for use in columns if use.path}, links.known)
    _Facts(model, paths, settled).write(new_facts=new_facts, lenient=lenient)
    if lenient:
        links.rename_labels()


def _merge(paths: dict[Path, NameUsage], more: Mapping[Path, NameUsage]) -> None:
    for path, usage in more.items():
        merged = paths.setdefault(path, NameUsage(label=usage.label))
        merged.used_as |= usage.used_as
        merged.allowed |= usage.allowed
        merged.nullable |= usage.nullable


def _without_typos(paths: dict[Path, NameUsage], headers: set[str], known: set[str]) -> dict[Path, NameUsage]:
    """`amonut` beside a column `amount` is no further fact. Left unknown, it is reported with a hint."""
    typos = {
        name[:n] + name[n + 1] + name[n] + name[n + 2 :]
        for name in headers
        for n in range(len(name) - 1)
        if 3 < len(name) < 100 and name[n : n + 2].isalpha()
    }
    typos -= headers | known
    return {path: usage for path, usage in paths.items() if path[0] not in typos}


def _general(type: str) -> str:
    return "number" if type == "integer" else type


def _correct(model: doc.Definitions, use: ColumnUse, paths: dict[Path, NameUsage], *, lenient: bool) -> None:
    """Gives a column the type that its use shows, where the declared one cannot be right."""
    column, declared = use.column, use.column.type
    if declared not in ("", "Any") and "." not in declared and all(item.name != declared for item in model.types):
        kinds = use.kinds or _kinds_elsewhere(use.path, paths)
        if lenient and _is_only_a_label(use, kinds):
            column.type = ""
        elif len(kinds) == 1 and _contradicts(min(kinds), column):
            column.type = min(kinds)
            model.retyped[column.id] = doc.Retyped(declared=declared, used=column.type)
        elif lenient and declared == "integer" and isinstance(column, doc.Output) and (use.fractions or use.computed):
            column.type = "number"
    if lenient and use.strings:
        _widen(column, use.strings)
    if use.path:
        paths[use.path].declared |= {column.type} - {"", "Any"}
        paths[use.path].allowed.add(column.allowed)


def _kinds_elsewhere(path: Path, paths: Mapping[Path, NameUsage]) -> set[str]:
    if not path or paths[path].used_as:
        return paths[path].used_as if path else set()
    fields = {other[-1] for other in paths if other[:-1] == path}
    return {"context"} if fields - _TEMPORAL_FIELDS else set()


def _is_only_a_label(use: ColumnUse, kinds: set[str]) -> bool:
    """Camunda's editor makes every column a string, and its engine does not mind, nor know of unknown types."""
    if use.column.type != "string":
        return use.column.type not in BUILT_IN
    return (use.computed or len(kinds) > 1) if isinstance(use.column, doc.Output) else (use.computed and not kinds)


def _contradicts(kind: str, column: doc.Input | doc.Output) -> bool:
    if column.type == "duration":
        return "duration" not in kind
    # A result column may state the type of the whole list that its table collects.
    return kind != _general(column.type) and not (isinstance(column, doc.Output) and column.type.startswith("list"))


def _widen(column: doc.Input | doc.Output, strings: Collection[str]) -> None:
    """To Camunda a list of values is only a suggestion, so its cells may use others."""
    try:
        listed = Allowed(column.allowed).listed if column.allowed else None
    except Error:
        return
    if listed:
        column.allowed += "".join(f",{feel.to_text(value)}" for value in strings if value not in listed)


class _Facts:
    def __init__(self, model: doc.Definitions, paths: dict[Path, NameUsage], settled: Collection[str]) -> None:
        self.model, self.paths, self.settled = model, paths, settled
        self.ids, self.numbers = doc.all_ids(model), count(1)
        self.children: dict[Path, dict[Path, None]] = {}
        for path in paths:
            for end in range(1, len(path) + 1):
                self.children.setdefault(path[: end - 1], {})[path[:end]] = None

    def write(self, *, new_facts: bool, lenient: bool) -> None:
        facts = {fact.name: fact for fact in self.model.facts}
        for path in self.children.get((), ()):
            name, usage = path[0], self.paths.get(path, NameUsage())
            if name not in facts and new_facts:
                label = " ".join(usage.label.split())
                description = "" if label.lower() == name.lower() else label
                facts[name] = doc.Fact(id=self._new_id("fact"), name=name, description=description)
                self.model.facts.append(facts[name])
            if (fact := facts.get(name)) and fact.id not in self.settled:
                fact.optional = usage.nullable
                if not fact.type or (lenient and fact.type in BUILT_IN and fact.type != "Any"):
                    self._type(fact, path)
                if len(usage.allowed) == 1 and fact.type in (*BUILT_IN, ""):
                    fact.allowed = min(usage.allowed)

    def _new_id(self, stem: str) -> str:
        return next(id for number in self.numbers if (id := f"{stem}-{number}") not in self.ids)

    def _type(self, fact: doc.Fact, path: Path) -> None:
        item = self._item(path)
        if item.fields:
            names = UniqueNames(other.name for other in self.model.types)
            item.name = names.like(f"t{fact.name[:1].upper()}{fact.name[1:]}", "")
            self.model.types.append(item)
        found = item.name if item.fields else item.type
        fact.type = fact.type if _general(fact.type) == found or not found else found

    def _item(self, path: Path) -> doc.ItemDefinition:
        usage, fields = self.paths.get(path, NameUsage()), self.children.get(path, {})
        kinds = usage.used_as | set(map(_general, usage.declared))
        item = doc.ItemDefinition(id="", name=path[-1], allowed=min(usage.allowed) if len(usage.allowed) == 1 else "")
        if fields and kinds <= {"context"}:
            # `orders.total` is a list whether `total` is one, or `orders`. And `born.year` needs no structure.
            unsure = any("list" in self.paths.get(field, NameUsage()).used_as for field in fields)
            if not unsure and not all(field[-1] in _TEMPORAL_FIELDS for field in fields):
                item.id, item.open = self._new_id("type"), True
                item.fields = [self._item(field) for field in fields]
                for field in item.fields:
                    field.id = field.id or self._new_id("type")
        elif len(kinds) == 1:
            item.type = "integer" if usage.declared == {"integer"} else kinds.pop()
        return item
