"""What the prover's child process runs."""

from functools import lru_cache

import z3

from dmn.analysis.deadline import Deadline
from dmn.analysis.proofs.claims import ProverResult, Query
from dmn.analysis.proofs.solver.facts import FactTypeChanged
from dmn.analysis.proofs.solver.search import Encoding, Solver
from dmn.errors import Error
from dmn.facts.faults import InvalidValue
from dmn.formats import decode
from dmn.limits import MAX_PROVER_BYTES
from dmn.model import Model

z3.set_param("memory_max_size", MAX_PROVER_BYTES // 2**21)  # in MB: half, to leave room for Python
# "No earlier rule matches" is a chain, which flattened would grow with the square of the rules.
z3.set_param("rewriter.flat_and_or", False)

_KEPT = 3  # encodings: for any time, for the present, and for a little later

_contents: list[bytes] = []
_encodings: dict[str, Encoding] = {}  # of those models, the one used last at the end


@lru_cache(maxsize=2)
def _compiled(content: bytes) -> Model:
    return Model(decode(content))


def handle(message: list[bytes] | Query) -> ProverResult | None:
    """A list of encoded models comes first, and queries about them follow."""
    if isinstance(message, list):
        if message != _contents:
            _contents[:] = message
            _encodings.clear()
        return None
    try:
        return _answer([_compiled(content) for content in _contents], message)
    except (MemoryError, RecursionError, z3.Z3Exception):
        reason = "The model is too large for the prover."
    except Exception as fault:
        reason = f"The prover failed on these rules ({type(fault).__name__})."
    _encodings.clear()
    return ProverResult("unknown", reason=reason, unfinished=True)


def _answer(models: list[Model], query: Query) -> ProverResult:
    deadline, key = Deadline(query.seconds), repr((query.fixed, query.apart, query.now))
    try:
        encoding = _encodings.pop(key, None) or Encoding(models, query)
        answer = Solver(encoding, query, deadline).run()
    except FactTypeChanged as retyped:
        return ProverResult("unknown", reason=f"The fact `{retyped}` is of another type in each version.")
    except (Error, InvalidValue) as error:
        return ProverResult("unknown", reason=str(error) if isinstance(error, Error) else "A given fact is not valid.")
    _encodings[key] = encoding
    if len(_encodings) > _KEPT:
        del _encodings[next(iter(_encodings))]
    return answer
