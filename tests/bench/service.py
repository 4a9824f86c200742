"""One service with a thousand tables: idle, under commits, crowded, and through an outage."""

import contextlib
import os
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from load import DATABASE, Load, cpu_seconds, delay_row, delays_of, percentile_99
from measure import COLUMNS, METASYNC, SCHEMA, print_table
from support.lake.writer import TableWriter
from support.program import clean_environment
from support.service import Service, SlowClients
from support.stack import Stack

# A share of the tables and of the times, for a quick trial.
SCALE = float(os.environ.get("METASYNC_BENCH_SCALE", "1"))
TABLES = round(1000 * SCALE)
COMMITS_BEFORE = 20  # Hudi keeps 20 to 30 in the active timeline.
IDLE_SECONDS = 70 * SCALE  # Two polls of every table, and a search.
LOAD_MINUTES = 10
OUTAGE_SECONDS = 60 * SCALE
LARGE_TABLES = 8
LARGE_PARTITIONS = max(1001, round(3000 * SCALE))
SLOW_CLIENTS = 500
TOKEN = "for-the-benchmark"


def calls_about_tables(service: Service) -> float:
    """All but the listing of names, by which each search notices a dropped entry, and the log's."""
    calls = "metasync_catalog_call_duration_seconds_count"
    others = (f'{calls}{{call="{name}"' for name in ("list_tables", "last_notification_id"))
    return service.metric(calls) - sum(map(service.metric, others))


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


def under_load(load: Load, uri: str, service: Service) -> tuple[list[float], list[float]]:
    """Each commit's delay, and the memory at the end of each minute."""
    delays, memory = [], []
    for _ in range(LOAD_MINUTES):
        delays += delays_of(load.commits(60 * SCALE), uri)
        memory.append(service.mebibytes())
    return delays, memory


def make_large_tables(folder: Path) -> None:
    for number in range(LARGE_TABLES):
        name = f"large{number}"
        with TableWriter(
            folder / name, name=name, partition_fields=["lot"], schema=SCHEMA, reuse_bytes=True
        ) as table:
            table.commit((f"lot={i}" for i in range(LARGE_PARTITIONS)), "insert")


def crowded(load: Load, uri: str, service: Service, large: Path) -> tuple[list[float], float]:
    """Each commit's delay beside the first syncs and the slow clients, and how long those took."""
    created = 'metasync_runs_total{kind="sync",status="created"'

    def until_created() -> Iterator[tuple[str, str, float]]:
        while service.metric(created) < TABLES + LARGE_TABLES:
            if time.perf_counter() - began > 1200:
                raise RuntimeError("the large tables were not synced")
            yield from load.commits(2)

    with (
        SlowClients(service, SLOW_CLIENTS // 2),
        SlowClients(service, SLOW_CLIENTS // 2, SlowClients.in_body(TOKEN)),
    ):
        began = time.perf_counter()
        for table in large.rename(large.parent / "lake" / large.name).iterdir():
            service.announce(table)
        return delays_of(until_created(), uri), time.perf_counter() - began


def through_outage(load: Load, stack: Stack, service: Service) -> float:
    """How long after the metastore's return every table was current."""
    stack.metastore.stop()
    list(load.commits(OUTAGE_SECONDS))
    stack.metastore.start()
    returned = time.perf_counter()
    service.wait_until_current(TABLES + LARGE_TABLES, 300)
    return time.perf_counter() - returned


def run(stack: Stack, folder: Path) -> dict[str, bool]:
    root = folder / "lake"
    flags = ["--root", str(root), "--metastore-uris", stack.metastore_uri, "--database", DATABASE]
    with contextlib.ExitStack() as closing:
        tables = make_tables(root, closing)
        make_large_tables(folder / "large")
        # With no inotify, so that it is the events that are measured.
        service = closing.enter_context(
            Service(METASYNC, *flags, "--watch", "false", "--token", TOKEN, token=TOKEN)
        )
        pid, load = service.process.pid, Load(tables, service)
        service.wait_until_current(TABLES, 900)
        before = cpu_seconds(pid), calls_about_tables(service)
        time.sleep(IDLE_SECONDS)
        idle = 100 * (cpu_seconds(pid) - before[0]) / IDLE_SECONDS
        calls = calls_about_tables(service) - before[1]
        delays, memory = under_load(load, stack.metastore_uri, service)
        beside, first_syncs = crowded(load, stack.metastore_uri, service, folder / "large")
        recovery = through_outage(load, stack, service)
        peak = service.mebibytes("VmHWM")
    verify = subprocess.run(
        [METASYNC, "verify", *flags], capture_output=True, env=clean_environment(), check=False
    )
    checked = len(verify.stdout.splitlines())

    slow, slow_beside = percentile_99(delays), percentile_99(beside)
    growth = memory[-1] / memory[len(memory) // 2 - 1]
    print_table(
        [
            [f"{TABLES:,} tables", "measured"],
            ["idle", f"{idle:.2f}% of a core, {calls:.0f} catalog calls about a table"],
            delay_row("commit to visible partition", delays),
            delay_row(f"beside first syncs and {SLOW_CLIENTS} slow clients", beside),
            [
                f"those {LARGE_TABLES} first syncs of {LARGE_PARTITIONS:,} partitions",
                f"{first_syncs:.0f} s",
            ],
            ["memory after each minute of load", ", ".join(f"{m:.1f}" for m in memory) + " MiB"],
            ["peak memory", f"{peak:.1f} MiB"],
            [f"all current after an outage of {OUTAGE_SECONDS:.0f} s", f"{recovery:.0f} s"],
        ]
    )
    return {
        f"service: {peak:.0f} MiB at its peak (under 150)": peak < 150,
        f"service: {idle:.2f}% of a core when idle (under 2)": idle < 2,
        "service: no catalog call about a table when idle": calls == 0,
        f"service: 99th percentile {slow:.2f} s (under 1)": slow < 1,
        f"service: 99th percentile {slow_beside:.2f} s when crowded (under 1)": slow_beside < 1,
        f"service: memory grew {growth - 1:.1%} in the second half (under 5%)": growth < 1.05,
        f"service: verify gave {verify.returncode} on {checked} tables after the outage": (
            (verify.returncode, checked) == (0, TABLES + LARGE_TABLES)
        ),
    }
