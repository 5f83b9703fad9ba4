"""A DMN engine: reads a model, says what is wrong with it, and runs it. It knows nothing of Django.

    model = dmn.load("refund.dmn")
    outcome = model.evaluate({"amount": 240})

A file becomes a `Definitions`, which is plain data, and `Model` compiles that. See docs/engine.md.
"""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path

import msgspec

from dmn import feel
from dmn.document import Definitions
from dmn.errors import Error, Place, Problem
from dmn.facts.faults import Fault, InvalidFacts
from dmn.facts.signature import FactSpec, Signature
from dmn.feel import to_json
from dmn.formats import decode, encode, file_content, read, read_path, write
from dmn.model import Model
from dmn.outcome import FiredHold, FiredRule, Outcome

__all__ = [
    "Definitions",
    "Error",
    "FactSpec",
    "Fault",
    "FiredHold",
    "FiredRule",
    "InvalidFacts",
    "Model",
    "Outcome",
    "Place",
    "Problem",
    "Signature",
    "decode",
    "encode",
    "feel",
    "load",
    "read",
    "to_json",
    "write",
]


def load(path: str | PathLike[str], layout: Mapping[str, object] | str | None = None) -> Model:
    """The model in a file. Raises `Error` if that is no readable model; one with faults loads, with its `problems`.

    A spreadsheet that can be read in two ways raises an `Error` with `questions`. `layout` takes their `answers`.
    """
    if not layout:
        return Model(read_path(path))
    # The spreadsheet libraries are slow to load.
    from dmn.formats import sheets

    file = Path(path)
    if not sheets.is_sheet(file.name):
        raise Error("bad_layout", "A layout is only for a spreadsheet.")
    stated = sheets.decode_layout(layout if isinstance(layout, str) else msgspec.json.encode(layout))
    return Model(sheets.read(file_content(file), file.name, stated).model())
