"""Regular expressions whose work is counted, so that a text is matched or refused alike on any machine and load.

    pattern = Pattern(regex.compile(r"(\\w+)@(\\w+)"))
    match = pattern.search(text, spend)       # `spend(steps)` raises when the caller's budget is gone

The `regex` library checks a pattern and knows which characters a class holds, but it can be stopped only by a clock.
So the choices between alternatives and repeats are made here, in the order in which it makes them. A place that has
failed once is not tried again, which keeps most patterns linear. Only back-references rule that out.
"""

from dmn.patterns.search import Match, Pattern, Spend

__all__ = ["Match", "Pattern", "Spend"]
