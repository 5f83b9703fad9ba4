"""The public test data, which lies outside the checkout. CONTRIBUTING.md says how to get it."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("RULEWRIGHT_TEST_DATA", ROOT.parent / "shared" / "data"))
ABSENT = "no public test data"


class _Folder(Path):
    """A test skips as it reaches for a part that is not there, so anybody can get just the parts that they need."""

    def __truediv__(self, name):
        path = super().__truediv__(name)
        if not path.exists():
            pytest.skip(f"{ABSENT} at {path}; see CONTRIBUTING.md")
        return path


@pytest.fixture(scope="session")
def shared_data():
    return _Folder(DATA.parent) / DATA.name
