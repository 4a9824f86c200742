"""Commits for a running service, and how long each takes to show in the metastore."""

import os
import random
import statistics
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support.lake.writer import TableWriter
from support.service import Service
from support.stack.client import metastore_client

COMMITS_A_SECOND = 5
DATABASE = "lake"


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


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


def delays_of(commits: Iterable[tuple[str, str, float]], uri: str) -> list[float]:
    """One reader asks for each in turn. With one for each, any delay would bring more readers,
    and they would take the metastore's two cores. So a delay can only come out too long."""
    with metastore_client(uri) as client, ThreadPoolExecutor(1) as reader:

        def until_visible(table: str, value: str, began: float) -> float:
            while not client.get_partitions_by_names(DATABASE, table, [f"lot={value}"]):
                if time.perf_counter() - began > 60:
                    raise RuntimeError(f"lot={value} did not reach {table}")
                time.sleep(0.02)
            return time.perf_counter() - began

        pending = [reader.submit(until_visible, *commit) for commit in commits]
        return [delay.result() for delay in pending]


def percentile_99(delays: list[float]) -> float:
    return statistics.quantiles(delays, n=100, method="inclusive")[98]


def delay_row(what: str, delays: list[float]) -> list[str]:
    return [
        f"{what}, of {len(delays):,}",
        f"median {statistics.median(delays) * 1000:.0f} ms, "
        f"99th percentile {percentile_99(delays) * 1000:.0f} ms",
    ]
