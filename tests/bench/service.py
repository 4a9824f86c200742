"""One service with a thousand tables: idle, under a stream of commits, and through an outage."""

import contextlib
import os
import random
import statistics
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measure import COLUMNS, METASYNC, print_table
from support.lake.writer import TableWriter
from support.program import clean_environment
from support.service import Service
from support.stack import Stack
from support.stack.client import metastore_client

TABLES = 1000
COMMITS_BEFORE = 20  # Hudi keeps 20 to 30 in the active timeline.
COMMITS_A_SECOND = 5
IDLE_SECONDS = 70  # Two polls of every table, and a search.
LOAD_MINUTES = 10
OUTAGE_SECONDS = 60
DATABASE = "lake"


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def mebibytes(pid: int, field: str = "VmRSS") -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split(f"{field}:")[1].split()[0]) / 1024


class Load:
    """Commits a new partition to a table chosen at random, and announces it."""

    def __init__(self, tables: list[TableWriter], service: Service) -> None:
        self._tables = tables
        self._service = service
        self._random = random.Random(1)
        self.count = 0

    def commits(self, seconds: float) -> Iterator[tuple[str, str, float]]:
        """Yields each one's table and partition value, and when the commit was begun."""
        start = time.perf_counter()
        for number in range(round(seconds * COMMITS_A_SECOND)):
            time.sleep(max(0, start + number / COMMITS_A_SECOND - time.perf_counter()))
            table = self._random.choice(self._tables)
            self.count += 1
            began = time.perf_counter()
            table.commit([f"lot=new{self.count}"])
            if (reply := self._service.announce(table.path)).status != 202:
                raise RuntimeError(reply.text)
            yield table.path.name, f"new{self.count}", began


def seconds_until_visible(uri: str, table: str, value: str, began: float) -> float:
    with metastore_client(uri) as client:
        while not client.get_partitions_by_names(DATABASE, table, [f"lot={value}"]):
            if time.perf_counter() - began > 60:
                raise RuntimeError(f"lot={value} did not reach {table}")
            time.sleep(0.02)
    return time.perf_counter() - began


def make_tables(root: Path, closing: contextlib.ExitStack) -> list[TableWriter]:
    def make(number: int) -> TableWriter:
        name, schema = f"t{number}", [*COLUMNS, ("lot", "string")]
        table = TableWriter(
            root / name, name=name, partition_fields=["lot"], schema=schema, reuse_bytes=True
        )
        for commit in range(COMMITS_BEFORE):
            table.commit([f"lot={commit % 5}"])
        return table

    return [closing.enter_context(make(number)) for number in range(TABLES)]


def under_load(load: Load, uri: str, pid: int) -> tuple[list[float], list[float]]:
    """Each commit's delay, and the memory at the end of each minute."""
    delays, memory = [], []
    with ThreadPoolExecutor(32) as readers:
        for _ in range(LOAD_MINUTES):
            delays += [readers.submit(seconds_until_visible, uri, *c) for c in load.commits(60)]
            memory.append(mebibytes(pid))
    return [delay.result() for delay in delays], memory


def through_outage(load: Load, stack: Stack, service: Service) -> float:
    """How long after the metastore's return every table was current."""
    stack.metastore.stop()
    list(load.commits(OUTAGE_SECONDS))
    stack.metastore.start()
    returned = time.perf_counter()
    service.wait_until_current(TABLES, 300)
    return time.perf_counter() - returned


def run(stack: Stack, folder: Path) -> dict[str, bool]:
    root = folder / "lake"
    flags = ["--root", str(root), "--metastore-uris", stack.metastore_uri, "--database", DATABASE]
    with contextlib.ExitStack() as closing:
        tables = make_tables(root, closing)
        # With no inotify, so that it is the events that are measured.
        service = closing.enter_context(Service(METASYNC, *flags, "--watch", "false"))
        pid, load = service.process.pid, Load(tables, service)
        service.wait_until_current(TABLES, 900)
        before = cpu_seconds(pid), service.metric("metasync_catalog_call_duration_seconds_count")
        time.sleep(IDLE_SECONDS)
        idle = 100 * (cpu_seconds(pid) - before[0]) / IDLE_SECONDS
        calls = service.metric("metasync_catalog_call_duration_seconds_count") - before[1]
        delays, memory = under_load(load, stack.metastore_uri, pid)
        recovery = through_outage(load, stack, service)
        peak = mebibytes(pid, "VmHWM")
    verify = subprocess.run(
        [METASYNC, "verify", *flags], capture_output=True, env=clean_environment(), check=False
    )
    checked = len(verify.stdout.splitlines())

    slow = statistics.quantiles(delays, n=100)[98]
    growth = memory[-1] / memory[len(memory) // 2 - 1]
    print_table(
        [
            [f"{TABLES:,} tables", "measured"],
            ["idle", f"{idle:.2f}% of a core, {calls:.0f} catalog calls"],
            [
                f"commit to visible partition, of {len(delays):,}",
                f"median {statistics.median(delays) * 1000:.0f} ms, "
                f"99th percentile {slow * 1000:.0f} ms",
            ],
            ["memory after each minute of load", ", ".join(f"{m:.1f}" for m in memory) + " MiB"],
            ["peak memory", f"{peak:.1f} MiB"],
            [f"all current after an outage of {OUTAGE_SECONDS} s", f"{recovery:.0f} s"],
        ]
    )
    return {
        f"service: {peak:.0f} MiB at its peak (under 150)": peak < 150,
        f"service: {idle:.2f}% of a core when idle (under 2)": idle < 2,
        "service: no catalog call when idle": calls == 0,
        f"service: 99th percentile {slow:.2f} s (under 1)": slow < 1,
        f"service: memory grew {growth - 1:.1%} in the second half (under 5%)": growth < 1.05,
        f"service: verify gave {verify.returncode} on {checked} tables after the outage": (
            (verify.returncode, checked) == (0, TABLES)
        ),
    }
