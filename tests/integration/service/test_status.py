"""A table's status is true in the routes and the metrics, also after a restart."""

import shutil
from datetime import UTC, datetime

import pytest

from support.damage import add_stray_copy, repoint
from support.service import Service, eventually


def by_status(service, status):
    return service.metric(f'metasync_tables_by_status{{status="{status}"')


def test_drift_and_the_time_of_its_comparison_outlive_a_restart(
    serve, metasync, add_table, catalog, target
):
    table = add_table("trips")
    with serve("--repair", "false") as service:
        service.wait_for("trips", status="current")
        repoint(catalog)
        service.act("trips", "compare")
        compared = service.wait_for("trips", status="drift")["compared_at"]
    with serve("--repair", "false", "--verify-interval", "0") as service:
        service.wait_for("trips", status="drift", compared_at=compared)
        assert service.metric("metasync_table_drift") == by_status(service, "drift") == 1
    metasync("sync", "--full", "--base-path", table.path, *target)
    with serve("--repair", "false", "--verify-interval", "0") as service:
        assert service.wait_for("trips", status="current")["compared_at"] > compared


@pytest.mark.parametrize("fault", ["stray copy", "dead link"])
def test_syncs_that_work_do_not_hide_comparisons_that_fail(serve, add_table, fault):
    table = add_table("trips")
    with serve() as service:
        service.wait_for("trips", status="current")
        if fault == "stray copy":
            stray = add_stray_copy(table.path)
        else:
            stray = table.path / "links"
            stray.mkdir()
            (stray / "dead").symlink_to("nowhere")
        service.act("trips", "compare")
        service.wait_for("trips", status="failed", lag_seconds=0)
        commit = table.commit(["city=oslo"])
        service.announce(table.path)
        after = service.wait_for("trips", last_synced=commit)
        assert (after["status"], stray.name in after["cause"]) == ("failed", True)
        assert service.metric("metasync_table_failing") == by_status(service, "failed") == 1
        shutil.rmtree(stray)
        service.act("trips", "compare")
        service.wait_for("trips", status="current", lag_seconds=0)


def test_a_failing_table_lags_from_its_commit_and_gives_the_cause_first(serve, add_table):
    table = add_table("trips")
    with serve() as service:
        synced = service.wait_for("trips", status="current")["last_synced"]
    table.instant_file(table.commit(["city=oslo"])).write_text("damaged")
    with serve() as service:
        failed = service.wait_for("trips", status="failed", last_synced=synced)
        age = (datetime.now(UTC) - datetime.fromisoformat(failed["last_commit_at"])).total_seconds()
        assert age > 86400
        assert failed["lag_seconds"] == pytest.approx(age, abs=600)
        assert service.metric("metasync_table_lag_seconds") == pytest.approx(age, abs=600)
        assert str(table.path) in failed["error"]
        assert str(table.path) not in failed["cause"]
        assert failed["error"].endswith(". " + failed["remedy"])


@pytest.mark.parametrize("noticed_by", [pytest.param("search", marks=pytest.mark.full), "plan"])
def test_a_dropped_entry_is_noticed_on_an_idle_table(serve, add_table, catalog, noticed_by):
    add_table("trips", merge_on_read=True)
    with serve("--discover-interval", "200ms" if noticed_by == "search" else "1h") as service:
        service.wait_for("trips", status="current")
        entry = catalog.entry("trips_ro")
        catalog.client.drop_table(catalog.database, "trips_ro", deleteData=False)
        if noticed_by == "plan":
            service.part("trips", "plan")
        assert len(service.wait_for("trips", status="dropped")["entries"]) == 2
        assert by_status(service, "dropped") == 1
        catalog.client.create_table(entry)
        if noticed_by == "plan":
            service.part("trips", "plan")
        service.wait_for("trips", status="current")
        assert catalog.partition_names("trips_ro") == ["city=lima"]


def test_a_poll_that_lists_nothing_still_sees_a_change(serve, add_table):
    table = add_table("trips")
    with serve("--interval", "100ms") as service:
        began = datetime.now(UTC)
        # Only a folder that has been still for some seconds is trusted.
        eventually(
            lambda: (
                (at := service.wait_for("trips", status="current")["looked_at"])
                and (datetime.fromisoformat(at) - began).seconds >= 4
            )
        )
        service.wait_for("trips", last_synced=table.commit(["city=oslo"]))


def test_the_list_is_searched_filtered_and_paged(serve, add_table):
    for name in ["a", "b/trips", "c"]:
        add_table(name)
    add_table("z", name="no good")
    with serve() as service:
        eventually(lambda: (by_status(service, "current"), by_status(service, "failed")) == (3, 1))

        def folders(query):
            reply = service.get(f"/v1/tables?{query}").json
            assert (reply["totals"]["current"], reply["totals"]["failed"]) == (3, 1)
            return [t["base_path"].rpartition("/")[2] for t in reply["tables"]], reply["matching"]

        assert folders("") == (["a", "trips", "c", "z"], 4)
        assert folders("order=status&limit=2") == (["z", "a"], 4)
        assert folders("order=status&offset=3&limit=2") == (["c"], 4)
        assert folders("offset=9") == ([], 4)
        assert folders("status=failed,drift") == (["z"], 1)
        assert folders("q=TRIPS+lake%2Fb") == (["trips"], 1)
        for query in ["status=green", "limit=-1", "order=size"]:
            assert service.get(f"/v1/tables?{query}").status == 400


def test_follows_a_catalog_as_its_owners_change_it(metasync, add_table, target, catalog):
    trips, other, gone = add_table("trips"), add_table("other"), add_table("gone")
    client, database = catalog.client, catalog.database
    for table in (trips, gone):
        metasync("sync", "--base-path", table.path, *target)
    shutil.rmtree(gone.path)
    flags = ["--from-catalog", "--discover-interval", "200ms", "--ddl-grace", "0"]
    with Service(metasync.path, *target, *flags) as service:
        service.wait_for("gone", status="gone", error=None)
        service.wait_for("trips", status="current", last_synced=trips.commit(["city=oslo"]))

        entry = catalog.entry()
        entry.tableName = "rides"
        client.alter_table(database, "trips", entry)
        service.wait_for(
            "trips", status="current", table="rides", last_synced=trips.commit(["city=rome"])
        )

        client.drop_table(database, "rides", deleteData=False)
        metasync("sync", "--base-path", other.path, "--table", "rides", *target)
        service.wait_for(
            "other", status="current", table="rides", last_synced=other.commit(["city=quito"])
        )
        trips.commit(["city=turin"])
        eventually(lambda: service.announce(trips.path).status == 404)
    assert catalog.names() == ["gone", "rides"]
    assert catalog.partition_names("rides") == ["city=lima", "city=quito"]


def test_a_table_that_may_not_be_created_is_synced_once_it_has_an_entry(
    serve, metasync, add_table, target, catalog
):
    table = add_table("trips")
    with serve("--create", "false") as service:
        service.wait_for("trips", status="unregistered")
        assert catalog.names() == []
        metasync("sync", "--base-path", table.path, *target)
        commit = table.commit(["city=oslo"])
        service.announce(table.path)
        service.wait_for("trips", status="current", last_synced=commit)


@pytest.mark.full
def test_a_catalog_that_hangs_is_down_within_a_minute(serve, add_table, proxy):
    table = add_table("trips")
    with serve("--parallel", "1") as service:
        service.wait_for("trips", status="current")
        stalls = [proxy.inject("stall", "before", nth=nth) for nth in (1, 2, 3)]
        table.commit(["city=oslo"])
        service.announce(table.path)
        eventually(lambda: service.metric("metasync_catalog_up") == 0, 60)
        service.reload()
        assert service.get("/readyz").status == 503
        for stall in stalls:
            stall.release()
        eventually(lambda: service.metric("metasync_catalog_up") == 1)
