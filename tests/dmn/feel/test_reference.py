"""docs/feel.md tells the truth, and the whole of it."""

import doctest
import re

from dmn import limits
from dmn.feel.builtins import CALLABLE
from tests.data import ROOT
from tests.dmn.feel.examples import matches, read_examples, wrong_examples

PAGE = (ROOT / "docs" / "feel.md").read_text(encoding="utf-8")
EXAMPLES = read_examples("\n".join(re.findall(r"```feel\n(.*?)```", PAGE, re.DOTALL)))


def test_examples_give_their_results():
    assert wrong_examples(EXAMPLES) == []


def test_every_function_has_an_example():
    assert [name for name in CALLABLE if not any(re.search(rf"(^|\[|, ){name}\(", text) for text, _ in EXAMPLES)] == []


def test_cells_match_as_the_table_says():
    rows = re.findall(r"^\| `([^`]+)` \| [^|]+ \| `([^`]+)` \| (?:`([^`]+)` )?\|$", PAGE, re.MULTILINE)
    facts = {"limit": 100, "tags": ["new"]}
    assert len(rows) > 15
    for cell, matching, other in rows:
        assert matches(cell, matching, facts), cell
        assert not (other and matches(cell, other, facts)), cell


def test_limits_are_the_real_ones():
    stated = dict(re.findall(r"^\| `(MAX_\w+)` \| ([\d,.]+) \|", PAGE, re.MULTILINE))
    assert stated
    assert stated == {name: f"{getattr(limits, name):,}" for name in stated}


def test_python_example():
    outcome = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(PAGE, {}, "feel.md", None, 0))
    assert outcome.attempted
    assert not outcome.failed
