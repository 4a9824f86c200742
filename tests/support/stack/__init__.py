"""Installs and runs the real servers that the tests, the benchmarks and the demo use."""

from .hive import DEFAULT_HIVE, RELEASES
from .hiveserver2 import Access, beeline
from .install import StackError
from .postgres import psql
from .stack import COMPACT_PROTOCOL, FRAMED_TRANSPORT, NOTIFICATION_LOG, Stack

HIVE_VERSIONS = tuple(RELEASES)

__all__ = [
    "COMPACT_PROTOCOL",
    "DEFAULT_HIVE",
    "FRAMED_TRANSPORT",
    "HIVE_VERSIONS",
    "NOTIFICATION_LOG",
    "RELEASES",
    "Access",
    "Stack",
    "StackError",
    "beeline",
    "psql",
]
