"""A backup's file until it is whole. It holds the secret key, so what a killed run leaves behind must be found again.

A run keeps a lock on its file, which the system lifts however the run ends. So a file that is not locked is abandoned.
"""

import fcntl
import gzip
import os
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from django.conf import settings

SUFFIX = ".unfinished-backup"
# The first release gave its files no suffix, so those are known by their content.
_UNMARKED = ".*." + "[a-z0-9_]" * 8
_FIRST_BYTES = b'{"format":"rulewright-1"'


@contextmanager
def write_atomically(file: Path) -> Iterator[IO[bytes]]:
    """What is written gets the name `file` only once it is whole, and only its owner can read it."""
    with _locked_file(file.parent) as output:
        path = Path(output.name)
        # By this link, a later run finds the file even if it writes to another folder.
        link = settings.DATA_DIR / f"link{path.name}"
        with suppress(OSError):
            link.symlink_to(path)
        try:
            yield output
            os.fsync(output.fileno())
            if file.exists():
                raise FileExistsError(0, "another run has written it in the meantime")
            path.rename(file)
        finally:
            with suppress(OSError):
                path.unlink(missing_ok=True)
                link.unlink(missing_ok=True)


def _locked_file(folder: Path) -> IO[bytes]:
    while True:
        output = tempfile.NamedTemporaryFile(dir=folder.resolve(), prefix=".", suffix=SUFFIX, delete=False)  # noqa: SIM115
        fcntl.flock(output, fcntl.LOCK_EX)
        # Until it was locked, another run could take it for abandoned.
        if Path(output.name).exists():
            return output
        output.close()


def clear_abandoned(folder: Path | None) -> None:
    """Delete what killed runs have left: this installation's anywhere, and any in this folder."""
    for link in settings.DATA_DIR.glob(f"link.*{SUFFIX}"):
        with suppress(OSError):
            if (path := link.readlink()).name.endswith(SUFFIX):
                _delete_unless_locked(path)
            link.unlink()
    if folder:
        for path in [*folder.glob(f".*{SUFFIX}"), *filter(_is_cut_short, folder.glob(_UNMARKED))]:
            with suppress(OSError):
                _delete_unless_locked(path)


def _delete_unless_locked(path: Path) -> None:
    if path.is_file():
        with path.open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            path.unlink(missing_ok=True)


def _is_cut_short(path: Path) -> bool:
    """Whether this is the start of a backup, without its end."""
    with suppress(OSError, EOFError, zlib.error):
        if path.is_file():
            with gzip.open(path) as file:
                if file.read(len(_FIRST_BYTES)) == _FIRST_BYTES:
                    try:
                        file.seek(0, os.SEEK_END)
                    except EOFError:
                        return True
    return False
