"""Matrices for the solvers. This loads NumPy."""

import struct
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from optimizer.kinds.common.numbers import Number, Scale

IntArray = NDArray[np.int64]
Mask = NDArray[np.bool_]


def int_matrix(rows: Sequence[Sequence[Number | None]], scale: Scale) -> tuple[IntArray, Mask]:
    """The scaled numbers, with 0 for None, and where there was a number.

    Going through floats is exact here: a scaled number has at most twelve digits, and a float keeps fifteen.
    """
    with suppress(struct.error):  # All are whole and given, as is usual. Packing reads a list three times as fast.
        packer = struct.Struct(f"{len(rows[0])}q")
        whole = np.frombuffer(b"".join([packer.pack(*row) for row in rows]), np.int64).reshape(len(rows), -1)
        return whole * scale.factor, np.ones(whole.shape, bool)
    floats = np.array(rows, dtype=np.float64)
    given = ~np.isnan(floats)
    floats[~given] = 0
    floats *= scale.factor
    return np.rint(floats, out=floats).astype(np.int64), given
