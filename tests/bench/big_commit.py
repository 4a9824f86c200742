"""The memory that one very large commit file takes, in each encoding."""

import shutil
from pathlib import Path

from measure import added, at_most, print_table, sync, table_of
from support.stack import Stack

MEBIBYTES = 200
PARTITIONS = 1000
TRIAL_GROUPS = 5


def run(stack: Stack, folder: Path) -> dict[str, bool]:
    rows = [["One commit", "file", "time", "peak memory"]]
    targets: dict[str, bool] = {}
    paths = [f"lot={i}" for i in range(PARTITIONS)]
    for encoding, version in (("JSON", 6), ("Avro", 9)):
        flags = ["--jdbc-url", stack.database_url, "--table", encoding]
        with table_of(PARTITIONS, folder / encoding, version) as table:
            trial = table.instant_file(table.commit(paths, "insert", new_groups=TRIAL_GROUPS))
            groups = 1 + TRIAL_GROUPS * MEBIBYTES * 2**20 // trial.stat().st_size
            sync(table, flags, added(PARTITIONS))
            file = table.instant_file(
                table.commit([*paths, "lot=new"], "insert", new_groups=groups)
            )
        size = file.stat().st_size / 2**20
        cost = sync(table, flags, added(1))
        shutil.rmtree(table.path)
        rows.append([encoding, f"{size:.0f} MiB", *cost.cells()])
        targets |= at_most(f"{encoding} commit, memory in MiB", cost.mebibytes, 64)
    print_table(rows)
    return targets
