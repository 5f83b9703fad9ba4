"""Choosing the few tools that fit a request. docs/selection.md tells how."""
