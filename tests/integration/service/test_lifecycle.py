"""Outages, reloads and stopping."""

import json
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.service import Service, eventually
from support.stack import Stack


def test_reloads_and_keeps_the_old_config_over_a_bad_one(
    metasync, add_table, target, catalog, tmp_path
):
    a, b = add_table("a"), add_table("b")
    config = tmp_path / "tables.yaml"
    config.write_text(f"tables: [base_path: {a.path}]")
    with Service(metasync.path, "--config", config, *target) as service:
        service.wait_until_current(1)
        good = f"tables: [base_path: {b.path}]\n"
        for text, cause in [
            ("tables: [", "tables.yaml"),
            ("", "no table"),
            (good + "defaults: {tabel: x}", "tabel"),
            (good + "defaults: {table: '{nothing}'}", "template"),
            (good + "serve: {token_file: /absent}", "/absent"),
        ]:
            config.write_text(text)
            service.reload()
            assert cause in eventually(lambda: service.get("/v1/tables").json["config_error"])
        assert service.metric("metasync_config_valid") == 0
        service.wait_for("a", last_synced=a.commit(["city=oslo"]))

        config.write_text(good + "serve: {token: new}")
        service.reload()
        assert service.get("/v1/tables").status == 401
        service.token = "new"
        service.wait_for("b", status="current")
        assert list(service.tables()) == ["b"]
        assert service.metric("metasync_config_valid") == 1
        assert service.announce(a.path).status == 404
    assert catalog.names() == ["a", "b"]


def test_sigterm_finishes_what_was_announced(serve, add_table, proxy, catalog):
    tables = [add_table(name) for name in "ab"]
    with serve("--parallel", "1") as service:
        service.wait_until_current(2)
        stall = proxy.inject("stall", "before")
        for table in tables:
            table.commit(["city=oslo"])
            service.announce(table.path)
        assert stall.reached.wait(60)
        service.process.send_signal(signal.SIGTERM)
        eventually(lambda: service.get("/readyz").status == 503)
        assert service.announce(tables[0].path).status == 503
        stall.release()
        assert service.process.wait(60) == 0
    assert [catalog.partition_names(name) for name in "ab"] == [["city=lima", "city=oslo"]] * 2


def test_sigterm_finishes_an_event_for_a_new_table(serve, add_table, catalog):
    with serve() as service:
        # The second comes while the search rests from the first.
        for name in "ab":
            assert service.announce(add_table(name).path).status == 202
    assert catalog.names() == ["a", "b"]


def test_a_hung_catalog_shows_as_lag_and_spares_the_probes(serve, add_table, proxy):
    tables = [add_table(name) for name in "ab"]
    with serve("--parallel", "1") as service, ThreadPoolExecutor(8) as callers:
        service.wait_until_current(2)
        stall = proxy.inject("stall", "before")
        for table in tables:
            table.commit(["city=oslo"])
            service.announce(table.path)
        assert service.wait_for("b", status="behind")["lag_seconds"] > 0
        route = f"/v1/tables/{service.tables()['a']['id']}/plan"
        plans = [callers.submit(service.get, route) for _ in range(8)]
        eventually(lambda: sum(plan.done() for plan in plans) == 4)
        stall.release()
        assert sorted(plan.result().status for plan in plans) == [200] * 4 + [503] * 4
        service.wait_until_current(2)


def test_gives_up_on_a_drain_that_takes_too_long(serve, add_table, proxy):
    add_table("trips")
    stall = proxy.inject("stall", "before")
    with serve("--drain-timeout", "200ms") as service:
        assert stall.reached.wait(60)
        service.process.send_signal(signal.SIGTERM)
        assert service.process.wait(60) == 1
        assert "work in hand, which the next start" in service.log


def test_a_bad_table_is_logged_once_and_stops_no_other(serve, add_table):
    bad, good = add_table("bad"), add_table("good")
    file = bad.instant_file(bad.commit(["city=oslo"]))
    whole = file.read_bytes()
    file.write_bytes(whole[:40])
    with serve("--interval", "100ms") as service:
        service.wait_for("good", last_synced=good.commit(["city=oslo"]))
        eventually(lambda: service.metric("metasync_errors_total") >= 2)
        assert service.metric("metasync_table_failing") == 1
        file.write_bytes(whole)
        assert file.name in service.wait_for("bad", status="current", error=None)["last_error"]
        lines = [json.loads(line) for line in service.log.splitlines()]
    (error,) = [line for line in lines if line["level"] == "error"]
    assert (error["base_path"], error["trigger"]) == (str(bad.path), "config")


def sockets_to(port, pid):
    """How many connections to the port a process has open, by the kernel's account."""
    links = set()
    for descriptor in Path(f"/proc/{pid}/fd").iterdir():
        try:
            links.add(descriptor.readlink().name)
        except FileNotFoundError:
            continue
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
    return len(
        {r[9] for r in rows if r[2].endswith(f":{port:04X}") and f"socket:[{r[9]}]" in links}
    )


@pytest.mark.parametrize("rounds", [10, pytest.param(250, marks=pytest.mark.full)])
def test_connections_stay_within_the_pool(serve, add_table, proxy, catalog, rounds):
    """Field case 23."""
    tables = {name: add_table(name) for name in "abcd"}
    with serve("--parallel", "2", "--max-request-rate", "100000") as service:
        service.wait_until_current(4)
        counts = set()
        for number in range(rounds):
            if number % 5 == 0:
                proxy.inject("cut", "before")
            commits = {name: t.commit([f"city={number % 3}"]) for name, t in tables.items()}
            for table in tables.values():
                service.announce(table.path)
            for name, commit in commits.items():
                service.wait_for(name, last_synced=commit)
            counts.add(sockets_to(proxy.port, service.process.pid))
        assert service.metric('metasync_runs_total{kind="sync",status="updated"') >= 4 * rounds
    assert proxy.connections > rounds // 5
    assert max(counts) == 2


@pytest.mark.full
def test_catches_up_after_the_metastore_was_stopped(metasync, add_table, lake):
    tables = [add_table(f"t{number}") for number in range(8)]
    with Stack() as stack:
        flags = ["--root", lake, "--metastore-uris", stack.metastore_uri]
        stack.metastore.stop()
        with Service(metasync.path, *flags, "--interval", "1h") as service:
            for city in ["oslo", "rome"]:
                for table in tables:
                    table.commit([f"city={city}"])
                eventually(lambda: "does not answer" in service.get("/readyz").text)
                assert service.get("/healthz").status == 200
                assert service.metric("metasync_catalog_up") == 0
                assert service.metric("metasync_table_lag_seconds") > 0
                stack.metastore.start()
                service.wait_until_current(8)
                assert service.get("/readyz").status == 200
                metasync("verify", *flags)
                stack.metastore.stop()
