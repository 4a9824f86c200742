"""Installs and runs the real servers that the tests, the benchmarks and the demo use."""

from .install import StackError
from .stack import Stack

__all__ = ["Stack", "StackError"]
