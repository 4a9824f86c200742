"""An export of a large table, through PostgreSQL and through Thrift."""

from pathlib import Path

from measure import LARGE, METASYNC, added, measured, print_table, sync, table_of
from support.export import checked_records
from support.stack import Stack


def run(stack: Stack, folder: Path) -> dict[str, bool]:
    ways = {
        "PostgreSQL": ["--jdbc-url", stack.database_url],
        "Thrift": ["--metastore-uris", stack.metastore_uri],
    }
    name = ["--database", "exported", "--table", "lots"]
    with table_of(LARGE, folder / "exported") as table:
        sync(table, [*ways["PostgreSQL"], *name], added(LARGE))
    rows = [[f"export of {LARGE:,} partitions", "time", "peak memory", "output"]]
    targets = {}
    for way, flags in ways.items():
        export = folder / "export.jsonl"
        cost = measured(["sh", "-c", 'exec "$@" >"$0"', export, METASYNC, "collect", *flags, *name])
        out = export.read_text()
        records = checked_records(out.splitlines())
        valid = len({record["name"] for record in records if record["record"] == "partition"})
        size = f"{len(out) / 2**20:.1f} MiB"
        rows.append([way, *cost.cells(), size])
        targets[f"Export by {way}: {cost.mebibytes:.0f} MiB (under 100)"] = cost.mebibytes < 100
        targets[f"Export by {way}: {valid:,} partitions fit the schema"] = valid == LARGE
    print_table(rows)
    return targets
