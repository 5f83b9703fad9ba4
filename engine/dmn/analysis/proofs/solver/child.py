"""What the prover's child process runs."""

from functools import lru_cache

import z3

from dmn.analysis.proofs.claims import ProverResult, Query
from dmn.analysis.proofs.solver.search import Session
from dmn.formats import decode
from dmn.limits import MAX_PROVER_BYTES
from dmn.model import Model

z3.set_param("memory_max_size", MAX_PROVER_BYTES // 2**21)  # in MB: half, to leave room for Python
# "No earlier rule matches" is a chain, which flattened would grow with the square of the rules.
z3.set_param("rewriter.flat_and_or", False)

_contents: list[bytes] = []


@lru_cache(maxsize=2)
def _compiled(content: bytes) -> Model:
    return Model(decode(content))


@lru_cache(maxsize=1)
def _session(*contents: bytes) -> Session:
    return Session([_compiled(content) for content in contents])


def handle(message: list[bytes] | Query) -> ProverResult | None:
    """A list of encoded models begins a session, and questions about them follow."""
    if isinstance(message, list):
        _contents[:] = message
        return None
    try:
        return _session(*_contents).answer(message)
    except (MemoryError, RecursionError, z3.Z3Exception):
        _session.cache_clear()
        return ProverResult("unknown", reason="The model is too large for the prover.", unfinished=True)
    except Exception as fault:
        _session.cache_clear()
        return ProverResult(
            "unknown", reason=f"The prover failed on these rules ({type(fault).__name__}).", unfinished=True
        )
