"""Plain typing to FEEL, and FEEL to plain words, so that nobody needs FEEL for an ordinary table.

    read_test("gold, silver", "string")             '"gold", "silver"'
    read_test("10 - 20", "number")                  '[10..20]'
    read_value("31 March 2027", "date")             'date("2027-03-31")'
    read_formula("=ROUND(10%*total, 2)")            'round half up(0.1*total, 2)'
    say_test("> 500", "amount")                     'amount is more than 500'

Text that could mean two things raises `Ambiguous`, which names both.
"""

from dmn.feel.messages import shortened
from dmn.naming import is_expression, name_from
from dmn.plain.cells import read_test, read_value
from dmn.plain.excel import as_formula, read_formula
from dmn.plain.sentences import say_duration, say_expression, say_rule, say_test, say_value
from dmn.plain.values import Ambiguous, read_number, read_quantity

__all__ = [
    "Ambiguous",
    "as_formula",
    "is_expression",
    "name_from",
    "read_formula",
    "read_number",
    "read_quantity",
    "read_test",
    "read_value",
    "say_duration",
    "say_expression",
    "say_rule",
    "say_test",
    "say_value",
    "shortened",
]
