"""The service on Delta tables."""

import shutil

import pytest

from support.delta import LogWriter


@pytest.mark.parametrize("trigger", ["poll", "inotify"])
def test_follows_the_log_and_a_table_that_is_made_anew(serve, lake, add_table, catalog, trigger):
    add_table("trips")
    rides = LogWriter(lake / "rides")
    flags = ["--interval", "100ms"] if trigger == "poll" else ["--watch", "true"]
    with serve(*flags) as service:
        service.wait_until_current(2)
        assert [table["format"] for table in service.tables().values()] == ["delta", "hudi"]

        last = rides.set_schema([("id", "long"), ("tip", "double")])
        assert service.wait_for("rides", last_synced=last)["runs"][0]["trigger"] == trigger
        assert catalog.columns("rides") == [("id", "bigint"), ("tip", "double")]

        shutil.rmtree(rides.path)
        LogWriter(rides.path, [("anew", "date")])
        service.wait_for("rides", last_synced="0" * 20, status="current")
        assert catalog.columns("rides") == [("anew", "date")]


def test_shows_the_commits_and_waits_for_a_version(serve, lake, add_table, catalog):
    add_table("trips")
    rides = LogWriter(lake / "rides")
    with serve() as service:
        service.wait_until_current(2)
        last = rides.commit()
        assert service.part("rides", "wait?commit=1") == {"status": "synced", "commit": last}
        assert service.get(f"/v1/tables/{catalog.database}.trips/wait?commit=1").status == 400
        assert service.part("rides", "timeline")["timeline"][-1] == {
            "time": last,
            "action": "WRITE",
            "state": "completed",
            "completion": None,
            "at": "2023-11-14T22:13:20.001Z",
        }
        assert service.part("rides", "markers") == {"unfinished_writes": []}
