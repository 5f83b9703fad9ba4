"""The child process: a model as z3 formulas, and the search for facts. Nothing outside imports this package.

The formulas allow all that the evaluator can do, and perhaps more: what is not translated may have any value. So when
they have no solution, that is a proof, while a solution is only a candidate until the evaluator confirms it.
"""
