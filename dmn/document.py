"""A model as plain data: what files are read into, what the editor changes, and what a version stores.

Every value is FEEL text, so the JSON form holds no decimal that a browser could round.
"""

from __future__ import annotations

from typing import Any, Literal

import msgspec

type HitPolicy = Literal["UNIQUE", "FIRST", "PRIORITY", "ANY", "COLLECT", "RULE ORDER", "OUTPUT ORDER"]
type Aggregation = Literal["SUM", "MIN", "MAX", "COUNT"]


class Part(msgspec.Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """A field at its default is left out of the JSON form."""


class Input(Part, kw_only=True):
    """A condition column. `expression` gives the value that its cells test, most often a fact's name."""

    id: str
    expression: str = ""
    label: str = ""
    type: str = ""
    allowed: str = ""


class Output(Part, kw_only=True):
    """A result column. The order of `allowed` is the order of priority."""

    id: str
    name: str = ""
    label: str = ""
    type: str = ""
    allowed: str = ""
    default: str = ""


class Rule(Part, kw_only=True, gc=False):
    """A row: one test in `when` for each input, and one expression in `then` for each output."""

    id: str
    when: list[str] = []
    then: list[str] = []
    reason: str = ""


class Table(Part, kw_only=True, tag="table", tag_field="kind"):
    id: str
    hit_policy: HitPolicy = "UNIQUE"
    aggregation: Aggregation | None = None
    inputs: list[Input] = []
    outputs: list[Output] = []
    rules: list[Rule] = []


class LiteralExpression(Part, kw_only=True, tag="literal", tag_field="kind"):
    id: str
    text: str = ""


type Logic = Table | LiteralExpression


class Fact(Part, kw_only=True):
    """An input of a call. `type` is a FEEL type's name, `integer`, or the name of one of the model's types."""

    id: str
    name: str
    type: str = ""
    description: str = ""
    optional: bool = False
    default: str = ""
    allowed: str = ""


class Decision(Part, kw_only=True):
    """`requires` holds the ids of declared links. A name that the logic uses is a link too, declared or not."""

    id: str
    name: str
    type: str = ""
    description: str = ""
    requires: list[str] = []
    logic: Logic | None = None


class Hold(Part, kw_only=True):
    """A condition on the facts and `result` under which an outcome waits for people."""

    when: str
    reason: str = ""
    approvals: int = 1
    expires_in: str = "P1D"
    queue: str = ""


class Guarantee(Part, kw_only=True):
    """A statement about all valid facts. Both conditions see the facts, `result` and `held`."""

    name: str = ""
    when: str
    then: str


class Case(Part, kw_only=True):
    """A test case: facts by name, the result that they must give and, if stated, whether it is held."""

    name: str
    facts: dict[str, str] = {}
    result: str = "null"
    held: bool | None = None


class Definitions(Part, kw_only=True):
    """One whole model. `entry` is the id of the decision that answers a call, where the author chose one."""

    id: str = "definitions"
    name: str = ""
    namespace: str = ""
    description: str = ""
    facts: list[Fact] = []
    decisions: list[Decision] = []
    entry: str = ""
    holds: list[Hold] = []
    guarantees: list[Guarantee] = []
    cases: list[Case] = []
    # What only a file needs (diagrams, cells' ids, other tools' extensions). Editors pass it through untouched.
    kept: dict[str, Any] = {}
