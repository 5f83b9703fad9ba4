"""A DMN engine: reads a model, says what is wrong with it, and runs it. It knows nothing of Django.

    model = dmn.load("refund.dmn")
    outcome = model.evaluate({"amount": 240})

A file becomes a `Definitions`, which is plain data, and `Model` compiles that.

The public API is what `__all__` names in this module and in these:

    document, feel, analysis, compare, formats.sheets       to run and check models
    editing, plain, types, measures                         to build an editor, a form or a page
    jsontext, patterns, subprocesses, commands              plumbing that the Rulewright server shares

All else may change in any release. See docs/engine.md.
"""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path

import msgspec

from dmn import feel
from dmn.compiler.zones import zone_choices, zone_named
from dmn.document import Definitions
from dmn.errors import Error, MissingExtra, Place, Problem
from dmn.facts.faults import Fault, InvalidFacts
from dmn.facts.signature import FactSpec, Signature
from dmn.feel import to_json
from dmn.formats import READ_FORMATS, decode, encode, file_content, is_sheet, read, read_path, write
from dmn.limits import MAX_APPROVALS, NUMBER_DIGITS
from dmn.model import Model
from dmn.naming import key_of, normal_name
from dmn.outcome import FiredHold, FiredRule, Outcome
from dmn.step_limit import StepLimit, TooSlow, count_steps
from dmn.trace import Mark, TableTrace, Trace

__all__ = [
    "MAX_APPROVALS",
    "NUMBER_DIGITS",
    "READ_FORMATS",
    "Definitions",
    "Error",
    "FactSpec",
    "Fault",
    "FiredHold",
    "FiredRule",
    "InvalidFacts",
    "Mark",
    "MissingExtra",
    "Model",
    "Outcome",
    "Place",
    "Problem",
    "Signature",
    "StepLimit",
    "TableTrace",
    "TooSlow",
    "Trace",
    "count_steps",
    "decode",
    "encode",
    "feel",
    "key_of",
    "load",
    "normal_name",
    "read",
    "to_json",
    "write",
    "zone_choices",
    "zone_named",
]


def load(path: str | PathLike[str], layout: Mapping[str, object] | str | None = None) -> Model:
    """The model in a file. Raises `Error` if that is no readable model; one with faults loads, with its `problems`.

    A spreadsheet that can be read in two ways raises an `Error` with `questions`. `layout` takes their `answers`.
    """
    if not layout:
        return Model(read_path(path))
    file = Path(path)
    if not is_sheet(file.name):
        raise Error("bad_layout", "A layout is only for a spreadsheet.")
    from dmn.formats import sheets

    stated = sheets.decode_layout(layout if isinstance(layout, str) else msgspec.json.encode(layout))
    return Model(sheets.read(file_content(file), file.name, stated).model())
