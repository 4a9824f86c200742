"""One service with ten thousand tables: idle with eight consoles open, and beside a comparison."""

import contextlib
import os
import shutil
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.common.by import By

from load import DATABASE, Load, cpu_seconds, delay_row, delays_of, percentile_99
from measure import LARGE, METASYNC, SCHEMA, at_most, duration, measured, print_table, table_of
from support.browser import start_browser
from support.lake.writer import TableWriter
from support.service import Service, eventually
from support.stack import Stack

TABLES = round(10_000 * float(os.environ.get("METASYNC_BENCH_SCALE", "1")))
WRITTEN = 100  # These get commits, and the rest are copies of the first.
COMMITS_BEFORE = 20
CONSOLES = 8
IDLE_SECONDS = 300  # An idle table is listed once in this time.
WARM_UP_COMMITS = 200
LEAST_COMMITS = 600


def make_tables(root: Path, closing: contextlib.ExitStack) -> list[TableWriter]:
    tables = []
    for number in range(WRITTEN):
        made = TableWriter(
            root / f"t{number}", partition_fields=["lot"], schema=SCHEMA, reuse_bytes=True
        )
        tables.append(closing.enter_context(made))
        for commit in range(COMMITS_BEFORE):
            made.commit([f"lot={commit % 5}"])
    for number in range(WRITTEN, TABLES - 1):
        shutil.copytree(tables[0].path, root / f"t{number}", copy_function=os.link)
    return tables


def open_console(browser: webdriver.Firefox, service: Service) -> float:
    """In a window of its own. Returns the time until it lists tables."""
    browser.switch_to.new_window("window")
    began = time.perf_counter()
    browser.get(service.url)
    eventually(lambda: browser.find_elements(By.CSS_SELECTOR, "#tables a"))
    return time.perf_counter() - began


def beside_comparisons(
    load: Load, service: Service, commits: int
) -> Iterator[tuple[str, str, float]]:
    """At least so many, while the large table is compared again and again."""
    route = f"/v1/tables/{DATABASE}.t{LARGE}"
    first = load.count
    while load.count < first + commits:
        before = service.get(route).json["compared_at"]
        if (reply := service.request("POST", f"{route}/compare")).status != 202:
            raise RuntimeError(reply.text)
        while (table := service.get(route).json)["compared_at"] == before:
            if table["error"]:
                raise RuntimeError(table["error"])
            yield from load.commits(1)


def run(stack: Stack, folder: Path) -> dict[str, bool]:
    root = folder / "lake"
    flags = ["--root", str(root), "--database", DATABASE, "--table", "{folder}"]
    with contextlib.ExitStack() as closing:
        tables = make_tables(root, closing)
        table_of(LARGE, root).close()
        measured([METASYNC, "sync", *flags, "--jdbc-url", stack.database_url], "created")
        service = closing.enter_context(
            Service(METASYNC, *flags, "--metastore-uris", stack.metastore_uri)
        )
        began = time.perf_counter()
        while service.get("/v1/tables?limit=0").json["totals"]["current"] < TABLES:
            if time.perf_counter() - began > 1800:
                raise RuntimeError("the tables did not become current")
            time.sleep(1)
        start_up = time.perf_counter() - began

        with start_browser(folder / "browser.log") as browser:
            usable = [open_console(browser, service) for _ in range(CONSOLES)]
            before = cpu_seconds(service.process.pid)
            time.sleep(IDLE_SECONDS)
            idle = 100 * (cpu_seconds(service.process.pid) - before) / IDLE_SECONDS
            memory, peak = service.mebibytes(), service.mebibytes("VmHWM")
            refreshes = "return performance.getEntriesByType('resource').length"
            for window in browser.window_handles[1:]:
                browser.switch_to.window(window)
                if browser.execute_script(refreshes) < IDLE_SECONDS / 6:
                    raise RuntimeError("a console did not keep itself up to date")

        load = Load(tables, service)
        # The metastore's compiler has yet to see these calls.
        delays_of(beside_comparisons(load, service, WARM_UP_COMMITS), stack.metastore_uri)
        alone = delays_of(load.commits(30), stack.metastore_uri)
        beside = delays_of(beside_comparisons(load, service, LEAST_COMMITS), stack.metastore_uri)
        peak_in_comparison = service.mebibytes("VmHWM")

    print_table(
        [
            [f"{TABLES:,} tables", "measured"],
            ["from the start until all are current", f"{start_up:.0f} s"],
            [f"idle, with {CONSOLES} consoles open", f"{idle:.2f}% of a core, {memory:.0f} MiB"],
            ["peak memory until then", f"{peak:.0f} MiB"],
            [
                "a console lists its tables",
                f"median {duration(statistics.median(usable))}, at most {duration(max(usable))}",
            ],
            delay_row("commit to visible partition", alone),
            delay_row(f"beside a full comparison of {LARGE:,} partitions", beside),
            ["peak memory with that comparison", f"{peak_in_comparison:.0f} MiB"],
        ]
    )
    return (
        at_most("many tables: MiB when idle", memory, 100)
        | at_most("many tables: % of a core when idle", idle, 3)
        | at_most("many tables: seconds until a console is usable", max(usable), 1)
        | at_most(
            "many tables: 99th percentile beside a comparison, in s", percentile_99(beside), 0.25
        )
    )
