"""Answers the parent until its pipe closes. A list of encoded models begins a session, and questions follow."""

import pickle
import signal
import sys
from functools import lru_cache

import z3

from dmn.analysis.proofs.claims import Answer, Question
from dmn.analysis.proofs.solver.search import Session
from dmn.formats import decode
from dmn.limits import MAX_PROVER_BYTES
from dmn.model import Model


@lru_cache(maxsize=2)
def _compiled(content: bytes) -> Model:
    return Model(decode(content))


@lru_cache(maxsize=1)
def _session(*contents: bytes) -> Session:
    return Session([_compiled(content) for content in contents])


def _answer(contents: list[bytes], question: Question) -> Answer:
    try:
        return _session(*contents).answer(question)
    except (MemoryError, RecursionError, z3.Z3Exception):
        _session.cache_clear()
        return Answer("unknown", reason="The model is too large for the prover.", unfinished=True)
    except Exception as fault:
        _session.cache_clear()
        return Answer("unknown", reason=f"The prover failed on these rules ({type(fault).__name__}).", unfinished=True)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, whose end is ours.
    z3.set_param("memory_max_size", MAX_PROVER_BYTES // 2**21)  # in MB: half, to leave room for Python
    # "No earlier rule matches" is a chain, which flattened would grow with the square of the rules.
    z3.set_param("rewriter.flat_and_or", False)
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (MAX_PROVER_BYTES, MAX_PROVER_BYTES))
    contents: list[bytes] = []
    while True:
        try:
            message = pickle.load(sys.stdin.buffer)  # noqa: S301 - written by our own parent
            if isinstance(message, list):
                contents = message
            pickle.dump(_answer(contents, message) if isinstance(message, Question) else True, sys.stdout.buffer)
            sys.stdout.buffer.flush()
        except (EOFError, BrokenPipeError):
            return


main()
