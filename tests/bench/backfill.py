"""A first sync of a large table. Each contender gets a new metastore."""

from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path

import peers
from databases import empty_database
from measure import (
    LARGE,
    Cost,
    added,
    at_least,
    at_most,
    new_stack,
    print_race,
    print_table,
    sync,
    table_of,
    typical,
)
from support.lake.writer import TableWriter
from support.stack import Stack
from support.stack.client import metastore_client

TRIAL = min(8000, LARGE)
BATCHES = (50, 250, 1000)
CONNECTIONS = (1, 2, 4, 8)
Load = Callable[[str], Cost]  # Takes the metastore's URI.


def make_empty_entry(table: TableWriter, uri: str, name: str, *flags: str) -> None:
    sync(
        table,
        ["--metastore-uris", uri, "--table", name, "--sync-no-partition-metadata", *flags],
        added(0),
    )


def floor(table: TableWriter, uri: str, name: str, count: int, shape: tuple[int, int]) -> Cost:
    make_empty_entry(table, uri, name)
    return peers.thrift_floor(uri, name, "load", count, *shape)


def warm_up(table: TableWriter, uri: str) -> None:
    floor(table, uri, "warm_up", TRIAL, (100, 2))


def best_shape(table: TableWriter, uri: str) -> tuple[int, int]:
    """The batch size and the number of connections at which the floor is lowest."""
    warm_up(table, uri)
    rates = {
        shape: TRIAL / floor(table, uri, f"trial_{number}", TRIAL, shape).seconds
        for number, shape in enumerate(product(BATCHES, CONNECTIONS))
    }
    rows = [["Partitions a second, by connections", *map(str, CONNECTIONS)]]
    rows += [[f"Batches of {b}", *(f"{rates[b, c]:,.0f}" for c in CONNECTIONS)] for b in BATCHES]
    print_table(rows)
    return max(rates, key=lambda shape: rates[shape])


def on_new_metastore(table: TableWriter, load: Load) -> Cost:
    with new_stack() as stack:
        warm_up(table, stack.metastore_uri)
        cost = load(stack.metastore_uri)
        with metastore_client(stack.metastore_uri) as client:
            count = len(client.get_partition_names("default", "loaded", -1))
    if count != LARGE:
        raise RuntimeError(f"A load left {count} partitions")
    return cost


def mean(first: Cost, second: Cost) -> Cost:
    return Cost((first.seconds + second.seconds) / 2, max(first.mebibytes, second.mebibytes))


def direct_loads(table: TableWriter, folder: Path) -> tuple[Cost, Cost]:
    """Ours through PostgreSQL, and COPY of the rows that it wrote."""
    syncs, copies = [], []
    with new_stack() as stack:
        stack.metastore.stop()
        for _ in range(5):
            with empty_database(stack) as url:
                syncs.append(sync(table, ["--jdbc-url", url], added(LARGE)))
                peers.export_rows(url, folder)
            with empty_database(stack) as url:
                copies.append(peers.copy_floor(url, folder))
    return typical(syncs), typical(copies)


def run(stack: Stack, folder: Path) -> dict[str, bool]:
    table = table_of(LARGE, folder)
    shape = best_shape(table, stack.metastore_uri)

    def ours(uri: str) -> Cost:
        return sync(table, ["--metastore-uris", uri, "--table", "loaded"], added(LARGE))

    def msck(uri: str) -> Cost:
        make_empty_entry(table, uri, "loaded", "--spark-datasource=false")
        return peers.msck_repair(uri, "loaded")

    def its_floor(uri: str) -> Cost:
        return floor(table, uri, "loaded", LARGE, shape)

    timed = partial(on_new_metastore, table)
    # In this order, a steady change in the machine's speed favours neither.
    runs = [timed(load) for load in (ours, its_floor, its_floor, ours)]
    print("metasync, floor, floor, metasync:", ", ".join(cost.cells()[0] for cost in runs), "\n")
    costs = {
        "metasync": mean(runs[0], runs[3]),
        f"Thrift floor, batches of {shape[0]:,} on {shape[1]} connections": mean(runs[1], runs[2]),
        peers.PEER: timed(lambda uri: peers.hive_sync_tool(uri, table, "loaded")),
        "Spark's MSCK REPAIR TABLE": timed(msck),
    }
    thrift, lowest, peer, spark = (cost.seconds for cost in costs.values())
    direct, copied = direct_loads(table, folder)
    costs |= {"metasync, through PostgreSQL": direct, "psql COPY floor": copied}
    print_race(f"First sync of {LARGE:,} partitions", costs)
    return {
        **at_least("first sync by Thrift, the peer against us", peer / thrift, 1),
        **at_least("first sync by Thrift, MSCK against us", spark / thrift, 1),
        **at_most("first sync by Thrift, against the floor", thrift / lowest, 1.1),
        **at_least("first sync by PostgreSQL, the peer against us", peer / direct.seconds, 20),
        **at_most("first sync by PostgreSQL, against COPY", direct.seconds / copied.seconds, 1.3),
    }
