"""The manual's links lead somewhere, and it leaves out no page, setting or command."""

import re

import pytest

from dmn.commands import SUMMARIES
from rulewright.command import SERVER_COMMANDS
from tests.data import ROOT

MANUAL = sorted(ROOT.glob("docs/*.md"))
PAGES = [
    *MANUAL,
    *ROOT.glob("*.md"),
    *ROOT.glob("client/*.md"),
    *ROOT.glob("engine/*.md"),
    *sorted(ROOT.glob("examples/**/*.md")),
]
OPERATING = ROOT / "docs" / "operating.md"
VARIABLE = re.compile(r"RULEWRIGHT_[A-Z_]*[A-Z]\b")


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))


def links(page):
    """Each link within the project, as its file and its anchor."""
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        file, _, anchor = target.partition("#")
        yield (page.parent / file).resolve() if file else page, anchor


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def first_cells(page):
    return " ".join(re.findall(r"(?m)^\| (.*?) \|", prose(page)))


def sources():
    """Only those in packages, which leaves out the environments that lie in a clone."""
    for package in [*ROOT.glob("*/__init__.py"), *ROOT.glob("client/*/__init__.py"), ROOT / "engine/dmn/__init__.py"]:
        yield from package.parent.rglob("*.py")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_and_anchor_resolves(page):
    broken = [
        (file.name, anchor)
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_the_readme_lists_every_page():
    assert {page.resolve() for page in MANUAL} <= {file for file, _ in links(ROOT / "README.md")}


def test_the_pages_that_the_code_names_exist():
    named = {name for file in sources() for name in re.findall(r"docs/\w+\.md", file.read_text(encoding="utf-8"))}
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_one_table_has_every_setting():
    in_code = {name for file in sources() for name in VARIABLE.findall(file.read_text(encoding="utf-8"))}
    assert "RULEWRIGHT_DATA" in in_code
    assert in_code <= set(VARIABLE.findall(first_cells(OPERATING)))


def test_one_table_has_every_command():
    assert set(SERVER_COMMANDS | SUMMARIES) <= set(re.findall(r"`(\w+)", first_cells(OPERATING)))


@pytest.mark.parametrize("page", ["docs/architecture.md", "docs/engine.md", "CONTRIBUTING.md"])
def test_the_paths_in_the_developers_pages_exist(page):
    paths = re.findall(r"`(\w+/[\w/.]*)`", prose(ROOT / page))
    ours = [path for path in paths if (ROOT / path.split("/")[0]).is_dir()]
    assert ours
    assert [path for path in ours if not (ROOT / path).exists()] == []
