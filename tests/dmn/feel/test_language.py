from pathlib import Path

import pytest

from tests.dmn.feel.examples import read_examples, wrong_examples

FILES = sorted((Path(__file__).parent / "cases").glob("*.feel"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_cases(path):
    examples = read_examples(path.read_text(encoding="utf-8"))
    assert examples
    assert wrong_examples(examples) == []
