"""What differs between two models, cell by cell.

    comparison = compare(old, new)      two `Definitions`; with None as `old`, everything is added
    bool(comparison)                    whether anything differs
    comparison.summary                  '2 rules changed, 1 hold added'

Parts are matched by what they say before their ids count, since a spreadsheet numbers its rules afresh. Ids, diagrams
and the spaces round an operator are no differences. The time grows in step with the number of cells.
"""

from dmn.compare.changes import (
    Cell,
    CellDifference,
    ColumnChange,
    Comparison,
    Difference,
    PartChange,
    RuleChange,
    TableChange,
    part_differences,
    rule_differences,
)
from dmn.compare.parts import compare, same_rules
from dmn.compare.settings import normalize_cell, say_cell, say_policy

__all__ = [
    "Cell",
    "CellDifference",
    "ColumnChange",
    "Comparison",
    "Difference",
    "PartChange",
    "RuleChange",
    "TableChange",
    "compare",
    "normalize_cell",
    "part_differences",
    "rule_differences",
    "same_rules",
    "say_cell",
    "say_policy",
]
