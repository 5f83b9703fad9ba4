"""The public test data, which lies outside the checkout."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("RULEWRIGHT_TEST_DATA", ROOT.parent / "shared" / "data"))


@pytest.fixture(scope="session")
def shared_data():
    if not DATA.is_dir():
        pytest.skip(f"no public test data at {DATA}; RULEWRIGHT_TEST_DATA names its folder")
    return DATA
