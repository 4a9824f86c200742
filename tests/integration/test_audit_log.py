"""Who changed what, as the commands record it."""

import getpass

import pytest

from support.audit import audit_lines, changes_of
from support.lake.writer import TableWriter


@pytest.fixture
def log(tmp_path):
    return tmp_path / "audit.jsonl"


def test_a_line_has_each_change_once_with_both_values(metasync, target, catalog, log, tmp_path):
    columns = [("id", "int"), ("city", "string")]
    with TableWriter(
        tmp_path / "t", merge_on_read=True, partition_fields=["city"], schema=columns
    ) as table:
        flags = ["--base-path", table.path, *target, "--audit-log", log]
        first = table.commit(["city=lima", "city=oslo"])
        metasync("sync", *flags)
        metasync("sync", *flags)
        moved = catalog.partitions("trips_ro")[0]
        home = moved.sd.location
        moved.sd.location += "-away"
        catalog.client.alter_partition(catalog.database, "trips_ro", moved)
        table.set_schema([("id", "long"), ("city", "string"), ("tip", "double")])
        commits = [table.commit(["city=rome"]), table.commit(["city=oslo"], "delete_partition")]
        metasync("plan", *flags)
        metasync("sync", *flags, "--full")
        metasync("drop", *flags)

    created, updated, dropped = audit_lines(log)
    entries = [f"{catalog.database}.trips{view}" for view in ("_ro", "_rt", "")]
    assert changes_of(created, "entry") == [(None, None, "created")]
    assert {
        key: updated[key] for key in ("event", "table", "trigger", "user", "entries", "commits")
    } == {
        "event": "applied",
        "table": "trips",
        "trigger": "command",
        "user": getpass.getuser(),
        "entries": entries,
        "commits": commits,
    }
    assert sorted(changes_of(updated, "column")) == [
        ("id", "int", "bigint"),
        ("tip", None, "double"),
    ]
    assert ("last_commit_time_sync", first, commits[1]) in changes_of(updated, "property")
    (repointed,) = [c for c in updated["changes"] if c["name"] == "city=lima"]
    assert (repointed["before"], repointed["after"], repointed["entries"]) == (
        f"{home}-away",
        home,
        entries[:1],
    )
    assert [c for c in changes_of(updated, "partition") if c[0] != "city=lima"] == [
        ("city=rome", None, home.replace("lima", "rome")),
        ("city=oslo", home.replace("lima", "oslo"), None),
    ]
    assert (dropped["event"], dropped["entries"]) == ("dropped", entries)


def test_a_write_whose_reply_is_lost_is_recorded(on_trips, trips, proxy, log):
    on_trips("sync")
    trips.commit(["city=rome"])
    proxy.inject("cut", "after", method="add_partitions_req")
    on_trips("sync", "--audit-log", log)
    interrupted, applied = audit_lines(log)
    assert (interrupted["event"], applied["event"]) == ("interrupted", "applied")
    assert [name for name, *_ in changes_of(interrupted, "partition")] == ["city=rome"]


def test_text_stays_text_and_secrets_stay_out(on_trips, trips, log):
    trips.commit(['city="}\\'])
    on_trips("sync", "--audit-log", log, "--table-properties", "api_key=hunter2\nnote=a\u2028b")
    (line,) = audit_lines(log)
    assert {("api_key", None, "***"), ("note", None, "a\u2028b")} <= set(
        changes_of(line, "property")
    )
    assert log.stat().st_mode & 0o007 == 0


def test_a_log_that_cannot_be_written_is_an_error(on_trips, catalog, tmp_path):
    run = on_trips("sync", "--audit-log", tmp_path / "absent" / "audit.jsonl", code=2)
    assert ("No such file" in run.errors[0], catalog.names()) == (True, [])
    run = on_trips("sync", "--audit-log", "/dev/full", code=1)
    assert ("lacks a line" in run.errors[0], catalog.names()) == (True, ["trips"])


def test_a_recreate_shows_the_old_keys_and_the_new(on_trips, log):
    on_trips("sync", "--partition-value-extractor", "NonPartitionedExtractor")
    on_trips("sync", "--recreate-table-on-error", "--audit-log", log)
    assert changes_of(audit_lines(log)[0], "partition_keys") == [(None, None, "city string")]
