"""A Delta table: one more commit on a short and on a long log, and a first sync."""

import time
from pathlib import Path

import peers
from measure import (
    LARGE,
    METASYNC,
    Cost,
    at_least,
    at_most,
    duration,
    measured,
    print_race,
    typical,
)
from support import delta
from support.delta import LogWriter, delta_rs
from support.stack import Stack

SHORT = 100
ROUNDS = 51
SLOW_ROUNDS = 3
COLUMNS = [("id", "string"), *((f"c{i}", "double") for i in range(19))]


def log_of(commits: int, folder: Path) -> LogWriter:
    """Each commit adds a file. delta-rs makes the checkpoint, which five commits follow."""
    log = LogWriter(folder / f"log{commits}", COLUMNS)
    while log.version < commits - 1:
        log.commit()
        if log.version == commits - 6:
            delta_rs(log.path, "DeltaTable(path).create_checkpoint()")
    return log


def run(stack: Stack, folder: Path) -> dict[str, bool]:
    uri = stack.metastore_uri

    def sync(log: LogWriter, name: str, status: str) -> Cost:
        flags = ["--base-path", str(log.path), "--metastore-uris", uri, "--table", name, "--json"]
        return measured([METASYNC, "sync", *flags], f'"status": "{status}"')

    def create(name: str) -> str:
        return f"CREATE TABLE {name} USING delta LOCATION '{long.path.as_uri()}'"

    short, long = log_of(SHORT, folder), log_of(LARGE, folder)
    for number in range(ROUNDS):  # For the metastore's compiler.
        sync(short, f"warm{number}", "created")
    firsts, sparks, warm = [], [], []
    for number in range(SLOW_ROUNDS):
        firsts.append(sync(long, f"first{number}", "created"))
        settings, jars = delta.spark_settings(), delta.spark_jars()
        sparks.append(peers.spark_sql(uri, create(f"spark{number}"), settings, None, jars))
    with delta.delta_spark(uri) as spark:
        for number in range(SLOW_ROUNDS + 1):
            began = time.perf_counter()
            spark.sql(create(f"running{number}"))
            warm.append(time.perf_counter() - began)
    first, peer = typical(firsts), typical(sparks)
    title = f"First sync of a Delta log of {LARGE:,} commits"
    print_race(title, {"metasync": first, "Spark's CREATE TABLE": peer})
    print(f"In a Spark that has read the log before: {duration(sorted(warm[1:])[1])}\n")

    costs: dict[str, list[Cost]] = {"first0": [], "warm0": []}
    for _ in range(ROUNDS):
        for log, name in ((long, "first0"), (short, "warm0")):
            log.commit()
            costs[name].append(sync(log, name, "updated"))
    on_long, on_short = (typical(own) for own in costs.values())
    rows = {f"On {LARGE:,} commits": on_long, f"On {SHORT} commits": on_short}
    print_race("One more Delta commit", rows)
    return {
        **at_most(
            "a Delta commit, long log against short", on_long.seconds / on_short.seconds, 1.2
        ),
        **at_most("a Delta commit, memory in MiB", on_long.mebibytes, 25),
        **at_least("first Delta sync, Spark against us", peer.seconds / first.seconds, 20),
    }
