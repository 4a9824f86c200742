"""Faults on the wire and in the process, against a real metastore."""

import hashlib
import itertools
import signal
import subprocess
import time

import pytest

from support.lake.writer import TableWriter
from support.program import clean_environment
from support.proxy import Proxy
from support.stack import Stack
from support.stack.client import metastore_client


def lake_files(table):
    return {
        path: hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else None
        for path in table.path.rglob("*")
    }


def start(metasync, *words):
    return subprocess.Popen(
        [metasync.path, *map(str, words)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=clean_environment(),
    )


def run_with(fault, nth, metasync, uri, flags):
    """Syncs with a fault at the nth call. Returns whether the run got that far."""
    action, moment = fault.split()
    with Proxy(uri) as proxy:
        words = ["sync", *flags, "--metastore-uris", proxy.uri, "--lease", "1m"]
        if action == "kill":
            injected = proxy.inject("cut", moment, nth=nth, callback=lambda: process.kill())
        else:
            injected = proxy.inject(action, moment, nth=nth)
        patience = ["--call-timeout", "2s"] if action in ("drop", "stall") else []
        process = start(metasync, *words, *patience)
        _, log = process.communicate(timeout=300)
    if action != "kill":
        errors = [line for line in log.splitlines() if line.startswith("error: ")]
        assert (process.returncode, len(errors)) in ((0, 0), (1, 1)), log
        assert all("127.0.0.1" in error for error in errors), log
    return injected.reached.is_set()


@pytest.mark.parametrize("incremental", [False, True], ids=["first", "incremental"])
@pytest.mark.parametrize(
    "fault",
    [
        "cut before",
        "cut after",
        "kill after",
        pytest.param("truncate after", marks=pytest.mark.full),
        pytest.param("drop after", marks=pytest.mark.full),
        # The call arrives after the run has given up on it and ended.
        pytest.param("stall before", marks=pytest.mark.full),
    ],
)
def test_a_fault_at_each_call_is_healed(
    metasync, metastore_uri, catalog, tmp_path, fault, incremental
):
    direct = ["--metastore-uris", metastore_uri]
    for nth in itertools.count(1):
        name = f"trips{nth}"
        with TableWriter(tmp_path / name, name=name, partition_fields=["city"]) as table:
            flags = ["--base-path", table.path, "--database", catalog.database]
            table.commit(["city=lima", "city=oslo"])
            if incremental:
                metasync("sync", *flags, *direct)
            table.set_schema([("id", "string"), ("ts", "long"), ("fare", "double"), ("n", "int")])
            doomed = table.commit(["city=oslo", "city=rome"], "insert_overwrite_table")

            before = lake_files(table)
            struck = run_with(fault, nth, metasync, metastore_uri, flags)
            assert lake_files(table) == before

            table.rollback(doomed)
            table.commit(["city=zug"])
            metasync("sync", *flags, *direct)
            assert catalog.partition_names(name) == ["city=lima", "city=oslo", "city=zug"], nth
            assert {p.sd.cols[-1].name for p in catalog.partitions(name)} == {"n"}, nth
            metasync("verify", *flags, *direct)
        if not struck:
            break
    assert nth > 8


@pytest.mark.parametrize("fault", ["cut before", "cut after", "kill after"])
def test_a_fault_while_a_delta_tables_columns_are_replaced_is_healed(
    metasync, metastore_uri, catalog, rides, fault
):
    flags = ["--base-path", rides.path, "--database", catalog.database]
    direct = ["--metastore-uris", metastore_uri]
    metasync("sync", *flags, *direct)
    for nth in itertools.count(1):
        kind = "date" if nth % 2 else "boolean"
        rides.set_schema([("id", kind)])
        before = lake_files(rides)
        struck = run_with(fault, nth, metasync, metastore_uri, flags)
        assert lake_files(rides) == before
        metasync("sync", *flags, *direct)
        assert catalog.columns("rides") == [("id", kind)], nth
        metasync("verify", *flags, *direct)
        if not struck:
            break
    assert nth > 4


@pytest.mark.parametrize("method", ["add_partitions_req", "drop_partitions_req"])
def test_a_rival_that_stalls_goes_on_and_dies(
    metasync, on_trips, trips, target, proxy, catalog, method
):
    on_trips("sync")
    trips.commit(["city=oslo", "city=rome"], "insert_overwrite_table")
    stall = proxy.inject("stall", "before", method=method)
    death = proxy.inject("cut", "after", method=method, callback=lambda: first.kill())
    first = start(metasync, "sync", "--base-path", trips.path, *target)
    assert stall.reached.wait(60)

    trips.commit(["city=lima", "city=oslo"], "insert_overwrite_table")
    on_trips("sync")
    assert catalog.partition_names() == ["city=lima", "city=oslo"]
    stall.release()
    assert death.reached.wait(60)
    first.communicate()
    assert catalog.partition_names() != ["city=lima", "city=oslo"]

    on_trips("sync")
    assert catalog.partition_names() == ["city=lima", "city=oslo"]
    on_trips("verify")


def test_a_call_outlasts_stopping_and_continuing(metasync, trips, target, proxy, catalog):
    stall = proxy.inject("stall", "before", method="add_partitions_req")
    process = start(metasync, "sync", "--base-path", trips.path, *target)
    assert stall.reached.wait(60)
    for number in (signal.SIGSTOP, signal.SIGCONT) * 12:
        time.sleep(0.02)
        process.send_signal(number)
    stall.release()
    _, log = process.communicate(timeout=300)
    assert process.returncode == 0, log
    assert proxy.calls.count("set_ugi") == 1
    assert catalog.partition_names() == ["city=lima", "city=oslo"]


def test_syncs_at_once_all_succeed(metasync, on_trips, trips, target, catalog):
    for city in ("bern", "rome", "zug"):
        runs = [start(metasync, "sync", "--base-path", trips.path, *target) for _ in range(3)]
        trips.commit([f"city={city}"])
        logs = [run.communicate(timeout=300)[1] for run in runs]
        assert [run.returncode for run in runs] == [0, 0, 0], logs
    on_trips("sync")
    assert len(catalog.partition_names()) == 5
    on_trips("verify")


def test_the_metastore_restarts_during_a_sync(metasync, trips):
    with Stack() as stack, Proxy(stack.metastore_uri) as proxy:
        proxy.inject("cut", "before", method="add_partitions_req", callback=stack.metastore.restart)
        metasync("sync", "--base-path", trips.path, "--metastore-uris", proxy.uri)
        with metastore_client(stack.metastore_uri) as client:
            assert client.get_partition_names("default", "trips", -1) == ["city=lima", "city=oslo"]
