"""Whether a sync's cost follows the change and not the table's size."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from measure import Cost, added, print_table, sync, table_of
from support.lake.writer import TableWriter
from support.proxy import Proxy
from support.stack import Stack

SIZES = (100, 10_000)
ROUNDS = 41


@dataclass
class Samples:
    costs: list[Cost] = field(default_factory=list)
    calls: int = 0

    @property
    def seconds(self) -> float:
        return statistics.median(cost.seconds for cost in self.costs)

    @property
    def mebibytes(self) -> float:
        return max(cost.mebibytes for cost in self.costs)


def no_change(_table: TableWriter, _round: int) -> str:
    return '"status": "unchanged"'


def one_commit(table: TableWriter, number: int) -> str:
    table.commit(["lot=1", f"lot=new{number}"])
    return added(1)


def one_commit_after_archiving(table: TableWriter, number: int) -> str:
    table.commit(["lot=1", f"lot=archived{number}"])
    if not table.archive(keep=2):
        raise RuntimeError("Nothing was archived")
    return added(1)


# Each changes the lake, and says what the sync must then report. No change comes first, while the
# last commit is the one that names every partition.
WORK: dict[str, Callable[[TableWriter, int], str]] = {
    "no change": no_change,
    "one commit": one_commit,
    "one commit, older ones archived": one_commit_after_archiving,
}


def count_calls(table: TableWriter, uri: str, expected: str) -> tuple[Cost, int]:
    with Proxy(uri) as proxy:
        return sync(table, ["--metastore-uris", proxy.uri], expected), len(proxy.calls)


def measure(uri: str, folder: Path) -> dict[tuple[str, int], Samples]:
    with table_of(1000, folder) as warm_up:
        sync(warm_up, ["--metastore-uris", uri], added(1000))
    tables = {size: table_of(size, folder) for size in SIZES}
    results = {}
    for size, table in tables.items():
        cost, calls = count_calls(table, uri, added(size))
        results["first sync", size] = Samples([cost], calls)
    for name, change in WORK.items():
        for size, table in tables.items():
            results[name, size] = Samples(calls=count_calls(table, uri, change(table, 0))[1])
        # The sizes take turns, so that they meet the same server and the same load.
        for number in range(1, ROUNDS + 1):
            for size, table in tables.items():
                cost = sync(table, ["--metastore-uris", uri], change(table, number))
                results[name, size].costs.append(cost)
    return results


def run(stack: Stack, folder: Path) -> dict[str, bool]:
    results = measure(stack.metastore_uri, folder)
    rows = [["work", "partitions", "time", "peak memory", "catalog calls"]]
    for (name, size), got in results.items():
        time = f"{got.seconds * 1000:,.0f} ms"
        rows.append([name, f"{size:,}", time, f"{got.mebibytes:.1f} MiB", str(got.calls)])
    print_table(rows)

    memory = max(results["no change", size].mebibytes for size in SIZES)
    targets = {f"no change: {memory:.1f} MiB (under 25)": memory < 25}
    for name in list(WORK)[1:]:
        small, large = (results[name, size] for size in SIZES)
        ratio = large.seconds / small.seconds
        targets[f"{name}: {ratio:.2f} times as long at the larger size (at most 1.5)"] = (
            ratio <= 1.5
        )
        targets[f"{name}: as many calls at both sizes"] = small.calls == large.calls
    return targets
