"""Runs metasync as a whole process, and reports its time and peak memory."""

import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from support.lake.writer import TableWriter
from support.program import clean_environment

METASYNC = Path(__file__).resolve().parents[2] / "build" / "bin" / "metasync"
COLUMNS = [("id", "string"), ("ts", "long"), *((f"c{i}", "double") for i in range(17))]


@dataclass(frozen=True)
class Cost:
    seconds: float
    mebibytes: float


def sync(table: TableWriter, flags: Sequence[str], expected: str) -> Cost:
    """Fails unless the run's report holds `expected`, so that a run that did nothing can't win."""
    # GNU time, because a child of Python starts with Python's peak memory on its account.
    command = ["time", "-f", "%M", str(METASYNC), "sync", "--base-path", str(table.path), *flags]
    began = time.perf_counter()
    done = subprocess.run(
        [*command, "--json"], capture_output=True, text=True, env=clean_environment(), check=False
    )
    seconds = time.perf_counter() - began
    if done.returncode != 0 or expected not in done.stdout:
        raise RuntimeError(f"Expected {expected}:\n{done.stdout}{done.stderr}")
    return Cost(seconds, int(done.stderr.split()[-1]) / 1024)


def added(partitions: int) -> str:
    return f'"partitions_added": {partitions},'


def table_of(partitions: int, folder: Path) -> TableWriter:
    """A copy-on-write table of 20 columns, loaded by one commit."""
    table = TableWriter(
        folder / f"t{partitions}",
        name=f"t{partitions}",
        partition_fields=["lot"],
        schema=[*COLUMNS, ("lot", "string")],
        reuse_bytes=True,
    )
    table.commit((f"lot={i}" for i in range(partitions)), "insert")
    return table


def print_table(rows: Sequence[Sequence[str]]) -> None:
    """In Markdown, for the manual. The first row is the header."""
    for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]]:
        print(f"| {' | '.join(row)} |")
    print(flush=True)
