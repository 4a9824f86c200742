"""A new column, which every partition must get."""

from pathlib import Path

import peers
from measure import LARGE, SCHEMA, Cost, added, at_least, print_race, sync, table_of
from support.lake.writer import TableWriter
from support.stack import Stack, psql
from support.stack.client import metastore_client

# The peer's cascade is one call, which at the full size outlasts its timeout.
SCALE = 10


def widened(stack: Stack, size: int, folder: Path) -> TableWriter:
    """A table that is in the catalog, and has since gained a column."""
    table = table_of(size, folder)
    sync(table, ["--jdbc-url", stack.database_url], added(size))
    psql(stack.database_url, "VACUUM ANALYZE; CHECKPOINT;")
    table.set_schema([*SCHEMA, ("note", "string")])
    table.commit(["lot=1"])
    return table


def check(stack: Stack, size: int) -> None:
    with metastore_client(stack.metastore_uri) as client:
        last = client.get_partition_by_name("default", f"t{size}", f"lot={size - 1}")
    if last.sd.cols[-1].name != "note":
        raise RuntimeError(f"The column did not reach the last of {size} partitions")


def peer(stack: Stack, size: int, folder: Path) -> Cost:
    cost = peers.hive_sync_tool(stack.metastore_uri, widened(stack, size, folder), f"t{size}")
    check(stack, size)
    return cost


def run(stack: Stack, folder: Path) -> dict[str, bool]:
    peer(stack, LARGE // 100, folder)  # Warms the metastore up.
    start, part = peer(stack, 2, folder), peer(stack, LARGE // SCALE, folder)
    # Java's start is paid once, so it is not scaled.
    scaled = Cost(start.seconds + SCALE * (part.seconds - start.seconds), part.mebibytes)
    table = widened(stack, LARGE, folder)
    ours = sync(table, ["--jdbc-url", stack.database_url], '"columns_added": 1,')
    check(stack, LARGE)
    costs = {
        "metasync, through PostgreSQL": ours,
        f"{peers.PEER}, on {LARGE // SCALE:,} partitions": part,
        "The same, scaled up": scaled,
    }
    print_race(f"A new column on {LARGE:,} partitions", costs)
    return at_least("a new column, the peer against us", scaled.seconds / ours.seconds, 100)
