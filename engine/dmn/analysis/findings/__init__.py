"""`analyze`: one module for each check of a table, such as its gaps or its overlaps."""
