"""Text as the author typed it, on its way to FEEL."""

from typing import Literal

import msgspec

import dmn
from dmn import feel, plain
from dmn.engine.types import base_name
from dmn.feel import syntax
from dmn.feel.names import NO_NAMES


class Typing(msgspec.Struct, frozen=True):
    text: str
    kind: Literal["test", "value"]
    type: str = ""
    allowed: str = ""
    constant: bool = False

    def read(self, names: feel.Names) -> str:
        # The editor marks typed text with this character, and would send it back for ever.
        text = self.text.replace("\x01", "")
        reader = plain.read_test if self.kind == "test" else plain.read_value
        return reader(text, self.type, allowed=self.allowed, names=NO_NAMES if self.constant else names)

    def stored(self, names: feel.Names) -> str:
        """What cannot be read is kept as a text, which the engine marks. As it stands, `3/4/2027` is a division."""
        try:
            return self.read(names)
        except dmn.Error:
            return feel.to_text(self.text.strip())

    def preview(self, subject: str, names: feel.Names) -> dict[str, str]:
        try:
            text = self.read(names)
            if self.kind == "test":
                words = plain.say_test(text, subject, names) or "Any value"
                feel.compile_tests(feel.parse_tests(text, names), names)
            else:
                words = f"{subject} is {plain.say_expression(text, names)}"
                feel.compile_expression(feel.parse(text or "null", names), names)
        except dmn.Error as error:
            return {"error": str(error)}
        return {"words": words}


def with_cause(model: dmn.Model, problem: dmn.Problem) -> dmn.Problem:
    """Of a cell that `Typing.stored` kept as a text, the engine only knows that the type is wrong. This says why."""
    place, compiled = problem.place, model.tables.get(problem.place.decision or "")
    if problem.code != "type_mismatch" or compiled is None:
        return problem
    table = compiled.table
    cells = next(([*rule.when, *rule.then] for rule in table.rules if rule.id == place.rule), [])
    ids = [one.id for one in table.inputs] + [one.id for one in table.outputs]
    types = [one.type for one in compiled.inputs] + [one.type for one in compiled.outputs]
    for position, (id, kind, cell) in enumerate(zip(ids, types, cells, strict=False)):
        if id == place.column and (text := _text_in(cell)) is not None:
            try:
                Typing(text, "test" if position < len(table.inputs) else "value", base_name(kind)).read(NO_NAMES)
            except dmn.Error as error:
                return msgspec.structs.replace(problem, message=error.message, hint=error.hint)
    return problem


def _text_in(cell: str) -> str | None:
    try:
        tree = feel.parse(cell)
    except dmn.Error:
        return None
    return tree.value if isinstance(tree, syntax.Literal) and isinstance(tree.value, str) else None
