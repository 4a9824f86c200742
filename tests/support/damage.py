"""What people do to a table or its entry by hand."""

import shutil
from pathlib import Path
from typing import Any


def repoint(catalog: Any, table: str = "trips", at: int = 0) -> None:
    """One of its partitions, in order of their values."""
    partition = catalog.partitions(table)[at]
    partition.sd.location += "-elsewhere"
    catalog.client.alter_partition(catalog.database, table, partition)


def add_stray_copy(table: Path) -> Path:
    """Of the partition city=lima, at a depth that gives no partition values."""
    shutil.copytree(table / "city=lima", table / "backup" / "city=lima")
    return table / "backup"


def disown(catalog: Any, table: str = "trips") -> None:
    """Leaves the entry as Hudi's tool would have: with watermarks, and with no sync state."""
    entry = catalog.entry(table)
    del entry.parameters["metasync.state"]
    catalog.client.alter_table(catalog.database, table, entry)
