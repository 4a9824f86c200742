"""The routes that act on a table, and the one that waits for it."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.audit import audit_lines, changes_of
from support.damage import repoint
from support.service import eventually

ACTIONS = ["sync", "compare", "repair", "pause", "resume", "approve?plan=0"]


@pytest.fixture
def log(tmp_path):
    return tmp_path / "audit.jsonl"


def approval(service):
    return service.part("trips", "plan")["approval"]


def test_writing_needs_the_token_and_our_own_origin(serve, add_table, log):
    add_table("trips")
    with serve("--token", "sesame", "--audit-log", log, token="sesame") as service:
        table = f"/v1/tables/{service.wait_for('trips', status='current')['id']}"
        stranger = {"Authorization": "Bearer sesame", "Origin": "https://other.example"}
        for action in ACTIONS:
            assert service.request("POST", f"{table}/{action}", None, {}).status == 401
            assert service.request("POST", f"{table}/{action}", None, stranger).status == 403
            assert service.get(f"{table}/{action}").status == 405
        assert audit_lines(log, "requested") == []
        assert [service.act("trips", action).status for action in ACTIONS] == [*[202] * 5, 409]
        assert service.act("trips", "approve").status == 400
    requests = [
        (line["action"], line["client"], line["table"]) for line in audit_lines(log, "requested")
    ]
    assert requests == [(action, "127.0.0.1", "trips") for action in ACTIONS[:5]]


def test_an_action_that_cannot_be_recorded_is_refused_and_syncs_go_on(serve, add_table):
    add_table("trips")
    with serve("--audit-log", "/dev/full") as service:
        service.wait_for("trips", status="current")
        assert service.act("trips", "pause").status == 500
        assert service.tables()["trips"]["status"] == "current"
        assert service.metric('metasync_lost_notices_total{destination="audit_log"') == 2


def test_a_paused_table_is_watched_and_not_synced(serve, add_table, catalog, log):
    table = add_table("trips", merge_on_read=True)
    with serve("--audit-log", log) as service:
        service.wait_for("trips", status="current")
        service.act("trips", "pause")
        commit = table.commit(["city=oslo"])
        service.announce(table.path)
        service.reload()
        service.wait_for("trips", status="paused", last_commit=commit)
        eventually(lambda: service.metric("metasync_table_lag_seconds") > 0)
        assert service.metric("metasync_table_paused") == 1
        assert service.metric('metasync_tables_by_status{status="paused"') == 1
        assert service.act("trips", "sync").status == 409
        assert catalog.partition_names() == ["city=lima"]

        service.act("trips", "resume")
        runs = service.wait_for("trips", status="current", last_synced=commit)["runs"]
        (run,) = [run for run in runs if run["status"] == "updated"]
        assert (run["partitions_added"], run["per_entry"]["partitions_added"]) == (3, 1)
        assert "updated, 1 partition added" in service.log
    line = audit_lines(log, "applied")[-1]
    assert (line["trigger"], line["commits"], len(changes_of(line, "partition"))) == (
        "request",
        [commit],
        1,
    )


@pytest.mark.parametrize("interval", ["24h", "0"])
def test_compares_and_mends_on_request(serve, add_table, catalog, interval):
    add_table("trips")
    with serve("--repair", "false", "--verify-interval", interval) as service:
        service.wait_for("trips", status="current")
        home = catalog.partitions()[0].sd.location
        repoint(catalog)
        service.act("trips", "compare")
        found = service.wait_for("trips", status="drift")["last_drift"]
        assert changes_of(found, "partition") == [("city=lima", f"{home}-elsewhere", home)]
        service.act("trips", "repair")
        assert service.wait_for("trips", status="current")["runs"][0]["kind"] == "repair"
    assert catalog.partitions()[0].sd.location == home


def test_an_approval_is_for_the_plan_that_was_shown(serve, add_table, catalog, proxy, log):
    table = add_table("trips")
    cities = [f"city={number:02}" for number in range(40)]
    table.commit(cities)

    def lose(some):
        for city in some:
            shutil.rmtree(table.path / city)

    with serve("--audit-log", log) as service:
        service.wait_for("trips", status="current")
        assert approval(service) is None
        lose(cities[:12])
        service.act("trips", "compare")
        service.wait_for("trips", status="failed")
        shown = approval(service)
        assert (shown["kinds"], len(changes_of(shown, "partition"))) == (["mass_drop"], 12)
        lose(cities[12:13])
        assert service.act("trips", f"approve?plan={shown['id']}").status == 409

        shown = approval(service)
        stall = proxy.inject("stall", "before", method="alter_partitions_with_environment_context")
        repoint(catalog, at=-1)
        assert service.act("trips", f"approve?plan={shown['id']}").status == 409
        stall.release()
        eventually(lambda: catalog.partitions()[-1].sd.location.endswith("lima"))

        shown = approval(service)
        table.commit(["city=oslo"])
        assert service.act("trips", f"approve?plan={shown['id']}").status == 202
        service.wait_for("trips", status="current")
        assert catalog.partition_names() == [*cities[13:], "city=lima", "city=oslo"]
        assert audit_lines(log, "requested")[-1]["plan"] == shown["id"]

        lose(cities[13:30])
        service.act("trips", "compare")
        service.wait_for("trips", status="failed")
        assert len(catalog.partition_names()) == 29


def test_a_plan_that_grows_after_its_approval_is_not_applied(serve, add_table, catalog, proxy):
    table = add_table("trips")
    cities = [f"city={number:02}" for number in range(20)]
    table.commit(cities)
    with serve() as service:
        service.wait_until_current(1)
        for city in cities[:12]:
            shutil.rmtree(table.path / city)
        service.act("trips", "compare")
        service.wait_for("trips", status="failed")
        # A sync of it is held after it has read the lake, so the approved one comes later.
        stall = proxy.inject("stall", "before", method="get_partition_names")
        service.act("trips", "sync")
        assert stall.reached.wait(60)
        assert service.act("trips", f"approve?plan={approval(service)['id']}").status == 202
        shutil.rmtree(table.path / cities[12])
        stall.release()
        eventually(
            lambda: any(
                "has changed" in (run["error"] or "") for run in service.part("trips")["runs"]
            )
        )
    assert len(catalog.partition_names()) == 21


def test_a_route_waits_for_a_commit_by_the_tables_name(serve, add_table, catalog, proxy):
    table = add_table("trips", merge_on_read=True)
    route = f"/v1/tables/{catalog.database}.Trips_RO/wait"
    with ThreadPoolExecutor(8) as callers, serve() as service:
        service.wait_for("trips", status="current")
        commit = table.commit(["city=oslo"])
        assert service.get(route).json == {"status": "synced", "commit": commit}
        assert catalog.partition_names() == ["city=lima", "city=oslo"]

        service.act("trips", "pause")
        commit = table.commit(["city=rome"])
        waits = [callers.submit(service.get, f"{route}?commit={commit}") for _ in range(8)]
        late = service.get(f"{route}?timeout=300ms")
        assert (late.status, "paused" in late.json["error"]) == (504, True)
        assert not any(wait.done() for wait in waits)
        service.act("trips", "resume")
        assert [wait.result().status for wait in waits] == [200] * 8

        for query in ["commit=latest", "timeout=2h", "timeout=soon", "comit=1"]:
            assert service.get(f"{route}?{query}").status == 400
        assert service.get(f"/v1/tables/{catalog.database}.absent/wait").status == 404

        waiting = callers.submit(service.get, f"{route}?commit=20990101000000000")
        service.get(f"{route}?timeout=200ms&commit=20990101000000000")
    assert waiting.exception() or waiting.result().status == 503


def test_a_pause_holds_while_the_table_is_away(serve, add_table, catalog, tmp_path):
    table = add_table("trips")
    with serve("--discover-interval", "100ms") as service:
        service.wait_for("trips", status="current")
        service.act("trips", "pause")
        table.commit(["city=oslo"])
        table.path.rename(tmp_path / "away")
        eventually(lambda: service.announce(table.path) and not service.tables())
        (tmp_path / "away").rename(table.path)
        eventually(lambda: service.wait_for("trips", status="paused")["looked_at"])
    assert catalog.partition_names() == ["city=lima"]


def test_no_comparison_starts_after_a_pause(serve, add_table, catalog, proxy):
    table = add_table("trips")
    with serve() as service:
        service.wait_for("trips", status="current")
        repoint(catalog)
        commit = table.commit(["city=oslo"])
        stall = proxy.inject("stall", "before", method="get_table_req")
        service.act("trips", "compare")
        assert stall.reached.wait(60)
        service.act("trips", "pause")
        stall.release()
        looked = service.wait_for("trips", last_synced=commit)["looked_at"]
        eventually(
            lambda: service.announce(table.path) and service.part("trips")["looked_at"] > looked
        )
        assert catalog.partitions()[0].sd.location.endswith("elsewhere")


def test_a_repair_outlasts_an_outage(serve, add_table, catalog, proxy):
    add_table("trips")
    with serve("--retries", "0") as service:
        service.wait_for("trips", status="current")
        repoint(catalog)
        for nth in (1, 2):
            proxy.inject("cut", "before", nth=nth)
        service.act("trips", "repair")
        eventually(lambda: catalog.partitions()[0].sd.location.endswith("lima"))
        assert service.metric('metasync_errors_total{cause="outage"') > 0
