"""The sheet of tests, as test cases. Each test picks a row from tables of sample facts, and gives the results."""

from dmn import document as doc
from dmn import feel
from dmn.cases import run_cases
from dmn.errors import Error
from dmn.formats.sheets.foreign.pydmnrules.book import SmallTable, titles
from dmn.formats.sheets.foreign.pydmnrules.steps import Steps
from dmn.formats.sheets.grid import Position
from dmn.model import Model
from dmn.tables.policies import gives_list


def add_cases(tests: SmallTable, steps: Steps, model: doc.Definitions, notes: list[str]) -> None:
    """One that fails is kept, and blocks publishing. One whose facts no call could send is left out."""
    try:
        model.cases = _cases(tests, steps, model)
    except Error as error:
        notes.append(f"The tests are left out. {error}")
        return
    refused = {one.place.case: one for one in run_cases(Model(model)).problems if one.code == "bad_case"}
    notes += [f"{one.where} is left out: {one.message}" for one in refused.values()]
    model.cases = [case for index, case in enumerate(model.cases) if index not in refused]


def _cases(tests: SmallTable, steps: Steps, model: doc.Definitions) -> list[doc.Case]:
    """Raises where they cannot be taken, since a test case states the whole result."""
    sheet, answering = tests.sheet, model.decisions[-1].logic
    outputs = answering.outputs if isinstance(answering, doc.Table) and not gives_list(answering) else []
    inputs, expected, *notes = _parts(tests)
    columns = {steps.names.get(tests.columns[at]): at for at in expected}
    if not outputs or any(one.name not in columns for one in outputs):
        raise sheet.error("bad_sheet", tests.header, None, "They do not give the whole result.")
    places, facts = titles(sheet), {fact.name for fact in model.facts}
    samples = {at: _samples(tests, at, places, steps) for at in inputs}
    cases = []
    for number, row in enumerate(tests.rows, 1):
        given: dict[str, str] = {}
        for at in (at for at in inputs if sheet.text(row, at)):
            if sheet.text(row, at) not in samples[at]:
                raise sheet.error("bad_cell", row, at, f"“{tests.columns[at]}” has no row with this number.")
            given |= {name: text for name, text in samples[at][sheet.text(row, at)].items() if name in facts}
        values = {one.name: steps.formulas.value(sheet.checked_cell(row, columns[one.name])) for one in outputs}
        fields = ", ".join(f"{feel.to_text(name)}: {text}" for name, text in values.items())
        said = [text for part in notes for at in part if (text := sheet.text(row, at))]
        result = f"{{{fields}}}" if len(outputs) > 1 else values[outputs[0].name]
        cases.append(doc.Case(name=", ".join(said) or f"Test {number}", facts=given, result=result))
    return cases


def _parts(listing: SmallTable) -> list[list[int]]:
    """The columns between the double lines. There are at least two such parts."""
    parts: list[list[int]] = [[]]
    for column in listing.columns:
        parts[-1].append(column)
        if (listing.header, column) in listing.sheet.double_lines:
            parts.append([])
    return [*parts, []]


def _samples(tests: SmallTable, column: int, places: dict[str, Position], steps: Steps) -> dict[str, dict[str, str]]:
    """The facts in each row of the table that a column names, by the row's number."""
    sheet = tests.sheet
    if not (place := places.get(tests.columns[column])):
        raise sheet.error("bad_cell", tests.header, column, "No table of facts has this name.")
    listing = SmallTable.at(sheet, place[0] + 1, place[1])
    names = {at: name for at in _parts(listing)[0] if (name := steps.names.get(listing.columns[at]))}
    return {
        str(number): {
            name: steps.formulas.value(cell) for at, name in names.items() if (cell := sheet.checked_cell(row, at)).text
        }
        for number, row in enumerate(listing.rows, 1)
    }
