"""What the child process of `optimizer.solving` runs. It lies here so that it does not load the engine."""

import gc
import traceback
from collections.abc import Callable
from typing import Any

import msgspec

from optimizer.kinds import KINDS
from optimizer.kinds.common.search import Search, SolverUpdate


def run_solver(kind_name: str, text: bytes, cores: int, *, report: Callable[[bytes], None]) -> None:
    """The problem comes as JSON, and each update goes as JSON. The first says that the solver is loaded."""
    encoder = msgspec.json.Encoder(decimal_format="number")

    def send(update: SolverUpdate[Any]) -> None:
        report(encoder.encode(update))

    try:
        gc.disable()  # Loading makes many objects and no garbage.
        kind = KINDS[kind_name]
        solver, problem = kind.solver(), kind.restore(text)
        gc.freeze()
        gc.enable()
        send(SolverUpdate())
        solver(problem, Search(float(problem.time_limit), cores, send))
    except MemoryError:
        raise
    except Exception as error:
        # Raising it in the parent would load the solver's library there.
        traceback.print_exc()
        send(SolverUpdate(error=f"The solver failed with {type(error).__name__}. The worker's log has the details."))
