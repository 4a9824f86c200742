"""A first sync of a large table, straight into PostgreSQL against through Thrift."""

from pathlib import Path

from measure import added, print_table, sync, table_of
from support.stack import Stack

PARTITIONS = 100_000


def run(stack: Stack, folder: Path) -> dict[str, bool]:
    ways = {
        "PostgreSQL": ["--jdbc-url", stack.postgres_url, "--table", "through_postgresql"],
        "Thrift": ["--metastore-uris", stack.metastore_uri, "--table", "through_thrift"],
    }
    with table_of(PARTITIONS, folder) as table:
        costs = {name: sync(table, flags, added(PARTITIONS)) for name, flags in ways.items()}
    rows = [[f"first sync of {PARTITIONS:,} partitions", "time", "peak memory"]]
    rows += [[name, f"{c.seconds:.1f} s", f"{c.mebibytes:.0f} MiB"] for name, c in costs.items()]
    print_table(rows)

    direct = costs["PostgreSQL"]
    ratio = costs["Thrift"].seconds / direct.seconds
    return {
        f"PostgreSQL: {ratio:.1f} times as fast as Thrift (at least 12)": ratio >= 12,
        f"PostgreSQL: {direct.mebibytes:.0f} MiB (under 200)": direct.mebibytes < 200,
    }
