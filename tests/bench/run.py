"""./dev bench: measures metasync against real servers, and fails if a target is missed."""

import argparse
import signal
import sys
import tempfile
from pathlib import Path

import backfill
import big_commit
import cascade
import collect
import commits
import delta_log
import direct
import growth
import many_tables
import service
import store
from measure import new_stack
from support.stack import DEFAULT_HIVE

BENCHMARKS = {
    "commits": commits.run,
    "backfill": backfill.run,
    "mysql": direct.run_mysql,
    "notification-log": direct.run_log,
    "cascade": cascade.run,
    "growth": growth.run,
    "big-commit": big_commit.run,
    "collect": collect.run,
    "store": store.run_s3,
    "store-metadata": store.run_s3_metadata,
    "store-commit": store.run_s3_commit,
    "hdfs": store.run_hdfs,
    "delta": delta_log.run,
    "service": service.run,
    "many-tables": many_tables.run,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("names", nargs="*", choices=list(BENCHMARKS), help="default: all")
    parser.add_argument(
        "--lake", type=Path, default=Path("/dev/shm"), help="where the tables are written"
    )
    options = parser.parse_args()
    # Unwinds, so that the servers are stopped and the tables removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    targets: dict[str, bool] = {}
    print(f"Hive {DEFAULT_HIVE} on PostgreSQL\n", flush=True)
    for name in options.names or BENCHMARKS:
        lake = tempfile.TemporaryDirectory(prefix="metasync-bench-", dir=options.lake)
        with lake as folder, new_stack() as stack:
            targets |= BENCHMARKS[name](stack, Path(folder))
    for target, is_met in targets.items():
        print(f"{'met   ' if is_met else 'MISSED'} {target}")
    return 0 if all(targets.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
