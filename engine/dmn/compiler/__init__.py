"""Compiles a document into closures: its types, its logic, and the links between its decisions."""
