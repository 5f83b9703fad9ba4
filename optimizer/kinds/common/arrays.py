"""Matrices for the solvers. This loads NumPy."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from optimizer.kinds.common.numbers import Scale
from optimizer.kinds.common.shapes import Number

Whole = NDArray[np.int64]


def whole_matrix(rows: Sequence[Sequence[Number | None]], scale: Scale) -> tuple[Whole, NDArray[np.bool_]]:
    """The scaled numbers, with 0 for None, and where there was a number.

    Going through floats is exact here: a scaled number has at most twelve digits, and a float keeps fifteen.
    """
    floats = np.array(rows, dtype=np.float64)
    given = ~np.isnan(floats)
    floats[~given] = 0
    floats *= scale.factor
    return np.rint(floats, out=floats).astype(np.int64), given
