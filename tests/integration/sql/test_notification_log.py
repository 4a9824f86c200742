"""The events that we write to the notification log, against those of Hive's own listener."""

import base64
import gzip
import json
import os
import subprocess
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from pymetastore.hive_metastore import ttypes as hive

from support import stack as stack_package
from support.lake.writer import TableWriter
from support.metastore_database import sql
from support.stack import NOTIFICATION_LOG, RELEASES, Stack
from support.stack.client import metastore_client
from support.stack.jvm import java_command, java_environment, write_settings

pytestmark = pytest.mark.full

OPEN_LOG = {"hive.metastore.event.db.notification.api.auth": "false"}
COLUMNS = [("id", "int", 'Its "id" in £'), ("city", "string")]
# The time stamp, what the metastore counts in the folder, and what only a lease changes.
VARYING = {"transient_lastDdlTime", "numFiles", "totalSize", "metasync.state"}


@pytest.fixture(scope="module", params=["2.3 postgres", "3.1 postgres", "3.1 mysql"])
def servers(request):
    version, database = request.param.split()
    settings = NOTIFICATION_LOG | OPEN_LOG
    with Stack(version, hiveserver2=None, database=database, settings=settings) as own:
        with metastore_client(own.metastore_uri) as client:
            client.create_database(hive.Database(name="first", parameters={}))
        yield own


def events_of(servers, database):
    with metastore_client(servers.metastore_uri) as client:
        events = client.get_next_notification(hive.NotificationEventRequest(0, 100_000)).events
    return [event for event in events if database in (None, event.dbName)]


def play(metasync, folder, flags):
    """A table's life. The catalog is given an empty folder, so that the listener finds no files."""
    (folder / "registered").mkdir(exist_ok=True)
    path = folder / uuid.uuid4().hex / "trips"

    def run(command, *words, place="registered"):
        config = folder / "map.yaml"
        config.write_text(f"location_map:\n  {path}: file:{folder / place}\n")
        metasync(command, "--config", config, "--base-path", path, *flags, *words)

    with TableWriter(path, partition_fields=["city"], schema=COLUMNS) as table:
        table.commit(["city=malmö", "city=oslo"])
        run("sync")
        table.commit(["city=oslo"], "delete_partition")
        run("sync")
        run("sync", "--allow-move", place="moved")
        run("drop", place="moved")


def plain(record):
    """A record in Thrift's JSON, less its times and whatever is empty or false."""
    fields = {}
    for number, typed in record.items():
        ((kind, value),) = typed.items()
        if kind == "rec":
            value = plain(value)
        elif kind == "lst":
            value = [plain(item) if value[0] == "rec" else item for item in value[2:]]
        elif kind == "map":
            value = {k: v for k, v in value[3].items() if k not in VARYING}
        is_time, is_false = kind == "i32" and value > 1e9, kind == "tf" and not value
        if value not in ([], {}) and not is_time and not is_false:
            fields[number] = value
    return fields


def comparable(event, database):
    message = json.loads(event.message.replace(database, "lake"))
    assert message.pop("timestamp") > 0
    for key, value in message.items():
        if key == "partitionListJson":
            message[key] = [plain(json.loads(item)) for item in value]
        elif key.endswith("Json"):
            message[key] = plain(json.loads(value))
    return event.eventType, event.tableName, event.messageFormat, message


def changes(events, database):
    """Without the alterations that only take or give up a lease."""
    found = [comparable(event, database) for event in events]
    return [
        (*head, message)
        for *head, message in found
        if message.get("tableObjBeforeJson", 0) != message.get("tableObjAfterJson")
    ]


def parsed_by_hive(version, events, folder):
    write_settings(folder / "parser", {})
    lines = folder / "events"
    lines.write_text("".join("\t".join(event) + "\n" for event in events))
    java = java_command("java", RELEASES[version].jars(), folder / "parser")
    source = Path(stack_package.__file__).with_name("ParseEvents.java")
    done = subprocess.run(
        [*java, source, lines],
        env=os.environ | java_environment(),
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return [line for line in done.stdout.splitlines() if line.startswith("parsed ")]


def test_our_events_are_the_listeners(metasync, servers, tmp_path):
    play(metasync, tmp_path, ["--metastore-uris", servers.metastore_uri, "--database", "by_thrift"])
    play(metasync, tmp_path, ["--jdbc-url", servers.database_url, "--database", "by_sql"])
    ours = events_of(servers, "by_sql")
    assert changes(ours, "by_sql") == changes(events_of(servers, "by_thrift"), "by_thrift")
    assert {event.eventType for event in ours} >= {
        *("CREATE_DATABASE", "CREATE_TABLE", "ALTER_TABLE", "DROP_TABLE"),
        *("ADD_PARTITION", "ALTER_PARTITION", "DROP_PARTITION"),
    }
    lines = [(event.eventType, event.messageFormat, event.message) for event in ours]
    parsed = parsed_by_hive(servers.hive_version, lines, tmp_path)
    assert len(parsed) == len(ours)
    assert any("ADD_PARTITION" in line and "values:[malmö]" in line for line in parsed)


def test_event_ids_stay_in_sequence_beside_the_listener(metasync, servers, trips):
    if servers.hive_version == "2.3":
        pytest.skip("Hive 2's listener takes no lock, and repeats ids even among its own threads")
    flags = ["--base-path", trips.path, "--jdbc-url", servers.database_url]
    trips.commit(f"city=c{number}" for number in range(3000))
    with ThreadPoolExecutor() as pool, metastore_client(servers.metastore_uri) as client:
        runs = [pool.submit(metasync, "sync", *flags, "--table", f"t{i}") for i in range(3)]
        while not all(run.done() for run in runs):
            client.create_database(hive.Database(name=f"d{uuid.uuid4().hex}", parameters={}))
        for run in runs:
            run.result()
    ids = sql(servers.database_url, 'SELECT "EVENT_ID" FROM "NOTIFICATION_LOG" ORDER BY 1')
    assert ids == [str(number + 1) for number in range(len(ids))]


def test_hive_4_parses_our_events(metasync, tmp_path):
    """Its listener is not on Maven Central, so there is nothing to compare them with."""
    with Stack("4", hiveserver2=None, settings=OPEN_LOG) as own:
        sql(own.database_url, 'UPDATE "NOTIFICATION_SEQUENCE" SET "NEXT_EVENT_ID" = 2')
        play(metasync, tmp_path, ["--jdbc-url", own.database_url, "--database", "by_sql"])
        columns = '"EVENT_TYPE", "MESSAGE_FORMAT", "MESSAGE"'
        events = [
            row.split("|")
            for row in sql(own.database_url, f'SELECT {columns} FROM "NOTIFICATION_LOG"')
        ]
    assert {event[1] for event in events} == {"gzip(json-2.0)"}
    assert json.loads(gzip.decompress(base64.b64decode(events[0][2])))["db"] == "by_sql"
    parsed = parsed_by_hive("4", events, tmp_path)
    assert len(parsed) == len(events)
    assert any("ADD_PARTITION" in line and "values:[malmö]" in line for line in parsed)
