"""Plain typing to FEEL, and FEEL to plain words, so that nobody needs FEEL for an ordinary table.

    read_test("gold, silver", "string")             '"gold", "silver"'
    read_test("10 - 20", "number")                  '[10..20]'
    read_value("31 March 2027", "date")             'date("2027-03-31")'
    say_test("> 500", "amount")                     'amount is more than 500'

Text that is FEEL already comes back unchanged. Text that could mean two things raises `dmn.Error`, which names both.
"""

from dmn.plain.reading import read_test, read_value
from dmn.plain.words import say_duration, say_expression, say_rule, say_test, say_value

__all__ = ["read_test", "read_value", "say_duration", "say_expression", "say_rule", "say_test", "say_value"]
