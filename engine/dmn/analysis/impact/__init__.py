"""`diff`: the facts for which two versions of a model give different outcomes."""
