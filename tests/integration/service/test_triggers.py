"""Each trigger carries a commit into a real metastore."""

import shutil
import subprocess

import pytest

from support.service import eventually

BOTH = ["city=lima", "city=oslo"]


def carried(service, table, then=lambda: None):
    """Commits, and returns the trigger of the run that synced it."""
    service.wait_for(table.path.name, status="current")
    commit = table.commit(["city=oslo"])
    then()
    runs = service.wait_for(table.path.name, last_synced=commit)["runs"]
    return next(run["trigger"] for run in runs if run["partitions_added"])


def test_an_interval(serve, add_table, catalog):
    table = add_table("trips")
    with serve("--interval", "200ms") as service:
        assert carried(service, table) == "poll"
    assert catalog.partition_names() == BOTH


@pytest.mark.full
def test_a_cron_schedule(serve, add_table, catalog):
    table = add_table("trips")
    with serve("--cron", "* * * * *", "--jitter", "1s") as service:
        assert carried(service, table) == "poll"
        assert service.part("trips")["runs"][0]["began"][17] == "0"  # Early in a minute.
    assert catalog.partition_names() == BOTH


def test_a_callback(serve, add_table, catalog):
    table = add_table("trips")
    with serve() as service:
        assert (
            carried(service, table, lambda: service.announce(f"file:{table.path}/")) == "callback"
        )
    assert catalog.partition_names() == BOTH


def test_a_callback_names_a_mapped_table_as_its_writer_does(serve, add_table, lake, catalog):
    elsewhere = lake.with_name("elsewhere")
    elsewhere.symlink_to(lake)
    table = add_table("trips")
    with serve("--location-map", f"{lake}={elsewhere}") as service:
        assert carried(service, table, lambda: service.announce(elsewhere / "trips")) == "callback"
        shutil.copytree(table.path, lake / "copy")
        assert service.announce(elsewhere / "copy").status == 202
        service.wait_for("copy", status="failed")
        commit = table.commit(["city=rome"])
        service.announce(elsewhere / "trips")
        service.wait_for("trips", last_synced=commit)
    assert catalog.entry().sd.location == f"file:{elsewhere}/trips"


def test_a_callback_may_name_a_link_to_the_table(serve, add_table, lake):
    table = add_table("trips")
    (lake / "again").symlink_to(".")
    with serve() as service:
        assert carried(service, table, lambda: service.announce(lake / "again/trips")) == "callback"


@pytest.mark.parametrize("version", [6, 9])
def test_inotify(serve, add_table, catalog, version):
    table = add_table("trips", version=version)
    with serve("--watch", "true") as service:
        assert carried(service, table) == "inotify"
    assert catalog.partition_names() == BOTH


def test_inotify_follows_a_table_made_anew(serve, add_table, catalog):
    old = add_table("trips")
    with serve("--watch", "true") as service:
        service.wait_for("trips", status="current")
        shutil.rmtree(old.path)
        service.wait_for("trips", status="failed")
        assert carried(service, add_table("trips")) == "inotify"
    assert catalog.partition_names() == BOTH


@pytest.mark.parametrize("version", [6, 9])
@pytest.mark.parametrize("flags", [("--watch", "true"), ("--interval", "100ms")])
def test_a_change_of_the_properties_alone_is_seen(serve, add_table, flags, version):
    table = add_table("trips", version=version)
    with serve(*flags) as service:
        service.wait_until_current(1)
        table.set_property("hoodie.table.version", "99")
        assert "99" in service.wait_for("trips", status="failed")["error"]


@pytest.mark.parametrize("gone", ["trips", "trips/.hoodie"])
def test_inotify_sees_a_folder_come_back(serve, add_table, lake, tmp_path, gone):
    table = add_table("trips")
    with serve("--watch", "true") as service:
        service.wait_until_current(1)
        (lake / gone).rename(tmp_path / "away")
        service.announce(table.path)
        eventually(lambda: service.metric("metasync_errors_total") >= 3)
        (tmp_path / "away").rename(lake / gone)
        runs = service.wait_for("trips", status="current", watched=True)["runs"]
        assert next(run for run in runs if not run["error"])["trigger"] == "inotify"


def test_a_table_that_a_search_missed_is_soon_found_again(serve, add_table, lake, tmp_path):
    table = add_table("trips")
    with serve() as service:
        service.wait_until_current(1)
        table.path.rename(tmp_path / "away")
        service.announce(table.path)
        service.wait_for("trips", status="failed")
        service.announce(add_table("other").path)
        eventually(lambda: list(service.tables()) == ["other"])
        (tmp_path / "away").rename(table.path)
        service.wait_until_current(2)


def test_polls_when_watches_run_out(serve, add_table, catalog):
    # In a user namespace of its own, the limit is this process's alone.
    script = 'echo 1 > /proc/sys/user/max_inotify_watches && exec "$@"'
    wrapper = ["unshare", "--user", "--map-root-user", "sh", "-c", script, "sh"]
    if subprocess.run([*wrapper, "true"], check=False).returncode != 0:
        pytest.skip("this machine gives no user namespace")
    tables = {name: add_table(name) for name in "ab"}
    with serve("--watch", "true", "--interval", "200ms", wrapper=wrapper) as service:
        service.wait_until_current(2)
        (name,) = [name for name, table in service.tables().items() if not table["watched"]]
        assert carried(service, tables[name]) == "poll"
        assert service.log.count("fs.inotify.max_user_watches") == 1
    assert catalog.partition_names(name) == BOTH


def test_a_poll_finds_what_no_callback_told_of(serve, add_table, catalog):
    """Field case 25."""
    table = add_table("trips", merge_on_read=True)
    with serve("--interval", "300ms") as service:
        table.commit(["city=lima"])
        service.announce(table.path)
        for operation in ["compact", "cluster"]:
            instant = table.commit(["city=lima"], operation)
            service.wait_for("trips", last_synced=instant, lag_seconds=0, status="current")
            assert catalog.entry("trips_rt").parameters["last_commit_time_sync"] == instant


def test_idle_tables_and_stale_events_cost_no_call(serve, add_table, proxy):
    table = add_table("trips")
    with serve("--interval", "50ms", "--discover-interval", "50ms", "--watch", "true") as service:
        service.wait_until_current(1)
        proxy.calls.clear()
        table.begin(["city=oslo"])
        looks = set()
        while len(looks) < 10:
            assert service.announce(table.path).status == 202
            looks.add(service.tables()["trips"]["looked_at"])
    assert set(proxy.calls) <= {"get_current_notificationEventId"}


def test_refuses_an_event_from_elsewhere(serve, add_table, lake, trips, catalog):
    left_out = add_table("tmp/t")
    with serve("--exclude", "tmp") as service:
        for path in [trips.path, f"{lake}/../trips", left_out.path, lake / "absent", "s3://b/t"]:
            reply = service.announce(path)
            assert (reply.status, "none of this service's" in reply.text) == (404, True), path
        assert service.metric('metasync_events_total{result="refused"') == 5
    assert catalog.names() == []


@pytest.mark.parametrize("way", ["search", "event"])
def test_finds_a_new_table_and_forgets_an_old_one(serve, add_table, catalog, way):
    old = add_table("old")
    with serve("--discover-interval", "200ms" if way == "search" else "1h") as service:
        service.wait_until_current(1)
        shutil.rmtree(old.path)
        service.announce(old.path)
        eventually(lambda: service.tables().get("old", {}).get("status") != "current")
        new = add_table("sales/new")
        if way == "event":
            assert service.announce(new.path).status == 202
        service.wait_for("new", status="current")
        assert list(service.tables()) == ["new"]
    assert catalog.names() == ["new", "old"]
