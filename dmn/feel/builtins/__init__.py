"""The built-in functions: those of DMN 1.5, and the further ones that Camunda's models use."""

from dmn.feel.builtins import contexts, conversion, dates, lists, logic, numbers, patterns, ranges, strings  # noqa: F401
from dmn.feel.builtins.registry import BUILTINS

__all__ = ["BUILTINS"]
