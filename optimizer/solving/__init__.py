"""Solving one problem in a child process, with a time and a memory limit. Free of Django, and loads no solver."""

from optimizer.solving.incumbent import Progress, SolveResult
from optimizer.solving.parent import solve

__all__ = ["Progress", "SolveResult", "solve"]
