"""The facts of a call: how they are checked, and how they are described to callers."""
