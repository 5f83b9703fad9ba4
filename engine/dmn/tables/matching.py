"""Finds the rules that match.

A rule matches if all its cells do, and is ruled out by any cell that says no. If a rule is not ruled out and one of
its cells fails, the table fails. A table that takes the first match never looks at the rules after it.
"""

from collections.abc import Callable, Sequence
from itertools import islice
from operator import itemgetter

from dmn.errors import Error
from dmn.feel import Scope, Test, Value
from dmn.tables.columns import InputColumn
from dmn.tables.index import Block, Incomparable, build_blocks

type Matcher = Callable[[Scope], list[int]]
type Tests = Sequence[tuple[int, Test]]


def index_of(columns: Sequence[InputColumn], count: int) -> list[Block]:
    return build_blocks([[cell.values for cell in column.cells] for column in columns], count)


def matcher(columns: Sequence[InputColumn], count: int, *, first: bool, blocks: Sequence[Block] = ()) -> Matcher:
    """A closure that gives the positions of the matching rules, in order. Pass `blocks` if the index is built."""
    blocks = blocks or index_of(columns, count)
    unindexed: list[Tests] = [()] * count
    steps = [1] * count
    for position, column in enumerate(columns):
        for row, cell in enumerate(column.cells):
            if cell.test is not None:
                unindexed[row] = (*unindexed[row], (position, cell.test))
                steps[row] += len(cell.text) // 8
    readers = [column.read for column in columns]
    # Most columns only name a variable, and one call fetches all of those. Of a single name, it would give no tuple.
    names = [column.plain_name for column in columns]
    fetch = itemgetter(*names, names[0]) if names and all(names) else None

    def passes(row: int, tests: Tests, values: Sequence[Value], scope: Scope) -> bool:
        failed = None
        scope.spend(steps[row])
        for position, test in tests:
            try:
                if not test(values[position], scope):
                    return False
            except Error as error:
                failed = failed or columns[position].cell_site(row).failure(error)
                if error.code == "limit":
                    break
        if failed:
            raise failed
        return True

    def all_tests(row: int) -> Tests:
        return [(position, column.test_of(column.cells[row].text)) for position, column in enumerate(columns)]

    def match(scope: Scope) -> list[int]:
        try:
            values = fetch(scope.variables) if fetch else [read(scope) for read in readers]
        except KeyError:
            values = [read(scope) for read in readers]
        found = []
        try:
            for block in blocks:
                end, mask = block.end, block.all_rules
                for index in block.indexes:
                    find = index.find
                    mask &= find(values[index.position])
                    if not mask:
                        break
                while mask:
                    row = end - mask.bit_length()
                    if not unindexed[row] or passes(row, unindexed[row], values, scope):
                        if first:
                            return [row]
                        found.append(row)
                    mask ^= 1 << end - row - 1
        except Incomparable:
            rows = (row for row in range(count) if passes(row, all_tests(row), values, scope))
            return list(islice(rows, 1 if first else None))
        return found

    return match
