"""metasync collect, against real servers."""

import json
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from pymetastore.hive_metastore.ttypes import (
    FieldSchema,
    Partition,
    SerDeInfo,
    StorageDescriptor,
    Table,
)

from support.export import SCHEMA, VALIDATOR, by_kind
from support.lake.writer import TableWriter
from support.program import clean_environment
from support.stack import psql

UTC = {"TZ": "UTC"}
ODD_TEXT = 'a "b"\n\u2028\x1b[31m é 🚕'


@pytest.fixture
def address(metastore_uri, database):
    return ["--metastore-uris", metastore_uri, "--database", database]


@pytest.fixture
def sync(metasync, address):
    return lambda path, *words: metasync("sync", "--base-path", path, *address, *words)


@pytest.fixture
def collect(metasync, address):
    def run(*words, code=0):
        return by_kind(metasync("collect", *address, *words, code=code, env=UTC).out)

    return run


def fields(records, *names):
    return [tuple(record[name] for name in names) for record in records]


@pytest.fixture
def mixed(sync, trips, metastore, database, tmp_path):
    """Beside `trips`: the merge-on-read `fares`, the plain table `logs` and the view `recent`."""
    sync(trips.path)
    schema = [("id", "string", ODD_TEXT), ("day", "string")]
    with TableWriter(
        tmp_path / "fares",
        name="fares",
        merge_on_read=True,
        partition_fields=["day"],
        schema=schema,
    ) as fares:
        fares.commit(["day=1"])
    sync(fares.path, "--sync-comment")

    def storage(location):
        return StorageDescriptor(
            cols=[FieldSchema("line", "string", "as logged")],
            location=location,
            inputFormat="org.apache.hadoop.mapred.TextInputFormat",
            outputFormat="org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat",
            serdeInfo=SerDeInfo(
                serializationLib="org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe", parameters={}
            ),
        )

    table = {"dbName": database, "owner": "ops", "partitionKeys": [FieldSchema("host", "string")]}
    parameters = {"EXTERNAL": "TRUE", "comment": "Raw logs", "fs.s3a.secret.key": "hunter2"}
    logs = storage(f"file:{tmp_path}/logs")
    metastore.create_table(
        Table(tableName="logs", tableType="EXTERNAL_TABLE", sd=logs, parameters=parameters, **table)
    )
    elsewhere = storage(f"file:{tmp_path}/elsewhere")
    metastore.add_partition(Partition(["a/b"], database, "logs", sd=elsewhere, parameters={}))
    view = {"viewOriginalText": "SELECT 1", "viewExpandedText": "SELECT 1", "parameters": {}}
    metastore.create_table(
        Table(tableName="recent", tableType="VIRTUAL_VIEW", sd=storage(None), **view, **table)
    )
    metastore.add_partition(Partition(["c"], database, "recent", parameters={}))


@pytest.mark.usefixtures("mixed")
def test_every_back_end_exports_the_same(
    metasync, collect, database, trips, postgres_url, hiveserver2_url, tmp_path
):
    export = collect()
    assert fields(export["hudi_table"], "hudi_table", "table_type", "tables", "location") == [
        ("fares", "MERGE_ON_READ", ["fares", "fares_ro", "fares_rt"], f"file:{tmp_path}/fares"),
        ("trips", "COPY_ON_WRITE", ["trips"], f"file:{trips.path}"),
    ]
    assert fields(export["table"], "table", "hudi_table", "hudi_view", "type", "comment") == [
        ("fares", "fares", "real_time", "EXTERNAL_TABLE", None),
        ("fares_ro", "fares", "read_optimized", "EXTERNAL_TABLE", None),
        ("fares_rt", "fares", "real_time", "EXTERNAL_TABLE", None),
        ("logs", None, None, "EXTERNAL_TABLE", "Raw logs"),
        ("recent", None, None, "VIRTUAL_VIEW", None),
        ("trips", "trips", None, "EXTERNAL_TABLE", None),
    ]
    assert fields(export["partition"], "table", "name", "values", "location")[2:] == [
        ("fares_rt", "day=1", ["1"], f"file:{tmp_path}/fares/day=1"),
        ("logs", "host=a%2Fb", ["a/b"], f"file:{tmp_path}/elsewhere"),
        ("recent", "host=c", ["c"], None),
        ("trips", "city=lima", ["lima"], f"file:{trips.path}/city=lima"),
        ("trips", "city=oslo", ["oslo"], f"file:{trips.path}/city=oslo"),
    ]
    fares, _, _, logs, recent, _ = export["table"]
    assert fares["columns"][-1] == {"name": "id", "type": "string", "comment": ODD_TEXT}
    assert fares["partition_keys"] == [{"name": "day", "type": "string", "comment": None}]
    assert (logs["sync"], logs["owner"], recent["location"]) == (None, "ops", None)
    assert logs["parameters"]["fs.s3a.secret.key"] == "***"

    for url in (postgres_url, hiveserver2_url):
        other = by_kind(metasync("collect", "--jdbc-url", url, "--database", database).out)
        for kind in ("database", "hudi_table", "table", "partition"):
            assert other[kind] == export[kind], url


def test_a_views_partitions_are_not_those_of_its_table(
    metasync, sync, trips, database, hiveserver2_url, metastore
):
    cities = ["bern", "kyiv", "lima", "oslo", "riga", "rome"]
    trips.commit([f"city={city}" for city in cities])
    sync(trips.path)
    view = metastore.get_table(database, "trips")
    view.tableName, view.tableType, view.parameters = "seen", "VIRTUAL_VIEW", {}
    view.viewOriginalText = view.viewExpandedText = f"SELECT * FROM `{database}`.`trips`"
    view.sd.location = None
    metastore.create_table(view)
    for city in cities:
        metastore.add_partition(Partition([city], database, "seen", parameters={}))
    flags = ["--jdbc-url", hiveserver2_url, "--database", database, "--table", "seen"]
    partitions = by_kind(metasync("collect", *flags).out)["partition"]
    assert fields(partitions, "values", "location") == [([city], None) for city in cities]


@pytest.mark.usefixtures("mixed")
def test_flags_narrow_it_and_a_config_does_not(
    metasync, collect, metastore_uri, database, tmp_path
):
    def names(*words):
        return [record["table"] for record in collect(*words)["table"]]

    assert names("--table", "FARES") == ["fares", "fares_ro", "fares_rt"]
    assert names("--hudi-only") == ["fares", "fares_ro", "fares_rt", "trips"]
    one_view = collect("--table", "fares_ro", "--no-partitions")
    assert fields(one_view["table"], "table", "hudi_table") == [("fares_ro", "fares")]
    assert one_view["partition"] == []
    assert "no table" in collect("--table", "fare", code=1)["error"][0]["message"]

    config = tmp_path / "tables.yaml"
    tables = [{"base_path": f"/{name}", "database": "other", "table": name} for name in "ab"]
    config.write_text(json.dumps({"catalog": {"uris": metastore_uri}, "tables": tables}))
    anywhere = by_kind(metasync("collect", "--config", config, "--table", "recent").out)
    assert (database, "recent") in fields(anywhere["table"], "database", "table")


def test_of_several_catalogs_it_exports_the_one_picked(
    metasync, metastore_uri, postgres_url, closed_uri, database, trips, tmp_path
):
    config = tmp_path / "catalogs.yaml"

    def run(settings, *words, code=0):
        config.write_text(json.dumps(settings))
        return metasync("collect", "--config", config, "--database", database, *words, code=code)

    metasync("sync", "--base-path", trips.path, "--jdbc-url", postgres_url, "--database", database)
    listed = {"catalog": [{"uris": closed_uri}, {"name": "direct", "url": postgres_url}]}
    refused = run(listed, code=2)
    assert refused.out == ""
    assert "Pick one with --targets: hms, direct." in refused.errors[0]
    export = by_kind(run(listed, "--targets", "direct").out)
    assert (export["start"][0]["back_end"], len(export["partition"])) == ("jdbc", 2)

    def tables(**second):
        both = [{"base_path": "/a"}, {"base_path": "/b", **second}]
        return {"catalog": {"uris": metastore_uri}, "tables": both}

    assert by_kind(run(tables(call_timeout="50s")).out)["partition"] == export["partition"]
    assert "Give its address" in run(tables(metastore_uris=closed_uri), code=2).errors[0]


def test_sync_state_says_how_the_last_sync_ended(collect, sync, trips, catalog):
    def state_after(**changes):
        entry = catalog.entry()
        entry.parameters = {k: v for k, v in (entry.parameters | changes).items() if v is not None}
        catalog.client.alter_table(catalog.database, "trips", entry)
        return collect()["table"][0]["sync"]

    last = trips.commit(["city=rome"])
    sync(trips.path)
    completion = trips.instant_file(last).stem.split("_")[1]
    assert state_after() == {
        "status": "synced",
        "last_commit": last,
        "last_completion": completion,
        "last_replicated": None,
    }
    assert state_after(last_commit_time_sync="1")["status"] == "other_tool"
    state = json.loads(catalog.entry().parameters["metasync.state"])
    del state["proof"]
    assert state_after(**{"metasync.state": json.dumps(state)})["status"] == "unfinished"
    assert state_after(**{"metasync.state": None})["status"] == "other_tool"
    assert state_after(last_commit_time_sync=None)["status"] == "never"


@pytest.mark.parametrize("version", [6, 9])
def test_history_comes_from_both_timelines(collect, sync, tmp_path, version):
    with TableWriter(tmp_path / "t", version=version, partition_fields=["city"]) as table:
        first = table.commit(["city=lima", "city=oslo"])
        size = sum(file.stat().st_size for file in table.path.glob("city=*/*.parquet"))
        second = table.commit(["city=lima"])
        third = table.commit(["city=oslo"], "insert_overwrite")
        table.archive()
        pending = table.begin(["city=rome"])
    sync(table.path)
    assert collect()["instant"] == []
    active = collect("--lake")
    assert active["hudi_table"][0]["table_version"] == version
    assert fields(active["instant"], "time", "action", "state", "operation") == [
        (third, "replacecommit", "completed", "INSERT_OVERWRITE"),
        (pending, "commit", "inflight", None),
    ]
    instants = collect("--archived")["instant"]
    assert fields(instants[:2], "time", "archived") == [(first, True), (second, True)]
    assert instants[2:] == active["instant"]
    assert fields(instants[:1], "requested_at", "completed_at") == [
        ("2024-01-01T00:00:01.000Z", "2024-01-01T00:00:02.000Z")
    ]
    assert fields([instants[0]["written"]], "records", "files", "bytes") == [(2, 2, size)]


def test_the_history_of_a_table_that_hudi_wrote(
    collect, sync, shared_table_name, shared_tables, unpack_table
):
    sync(unpack_table(shared_table_name), "--table", "t")
    export = collect("--archived", "--no-partitions")
    expected = shared_tables[shared_table_name]
    assert fields(export["hudi_table"], "hudi_table", "table_type") == [
        ("t", expected["table_type"])
    ]
    writes = [record for record in export["instant"] if record["written"]]
    assert max((write["time"] for write in writes), default=None) == expected["last_commit"]
    assert all((w["written"]["bytes"] > 0) == (w["written"]["files"] > 0) for w in writes)


def test_the_lake_is_found_through_the_location_map(collect, sync, trips, tmp_path):
    location_map = ["--location-map", f"{tmp_path}=file:{tmp_path}/as_registered"]
    sync(trips.path, *location_map)
    export = collect("--lake", *location_map)
    assert export["hudi_table"][0]["location"] == f"file:{tmp_path}/as_registered/trips"
    assert len(export["instant"]) == 1
    assert collect("--lake", code=1)["instant"] == []


@pytest.mark.usefixtures("mixed")
def test_an_unreadable_lake_fails_the_run_and_stops_nothing(metasync, address, database, tmp_path):
    (tmp_path / "fares" / ".hoodie" / "hoodie.properties").unlink()
    run = metasync("collect", *address, "--lake", "--json", code=1)
    export = by_kind(run.out)
    assert fields(export["error"], "database", "table") == [(database, "fares")]
    assert run.errors == [f"error: {database}.fares: {export['error'][0]['message']}"]
    assert len(export["table"]) == 6
    assert fields(export["instant"], "hudi_table") == [("trips",)]


def test_a_password_in_a_location_is_masked(metasync, postgres_url, database, trips, metastore):
    flags = ["--jdbc-url", postgres_url, "--database", database]
    metasync("sync", "--base-path", trips.path, *flags)
    entry = metastore.get_table(database, "trips")
    move = 'UPDATE "SDS" SET "LOCATION" = replace("LOCATION", \'{0}\', \'{1}\') WHERE {2};'
    ours = f"strpos(\"LOCATION\", '{trips.path}') > 0"
    psql(postgres_url, move.format("file:", "ftp://u:hunter2@127.0.0.1", ours))
    try:
        run = metasync("collect", *flags, "--lake", code=1)
    finally:
        psql(postgres_url, move.format("ftp://u:hunter2@127.0.0.1", "file:", ours))
    assert "hunter2" not in run.out + run.err
    masked = entry.sd.location.replace("file:", "ftp://u:***@127.0.0.1")
    assert by_kind(run.out)["partition"][0]["location"] == f"{masked}/city=lima"


@pytest.mark.parametrize("on_sigpipe", [signal.SIG_DFL, signal.SIG_IGN])
def test_a_closed_pipe_ends_it_quietly(metasync, address, on_sigpipe):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        done = subprocess.run(
            [metasync.path, "collect", *address],
            stdout=pipe,
            stderr=subprocess.PIPE,
            env=clean_environment(),
            preexec_fn=lambda: signal.signal(signal.SIGPIPE, on_sigpipe),
            check=False,
        )
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_full_disk_fails_it(metasync, address):
    with Path("/dev/full").open("wb") as full:
        command = [metasync.path, "collect", *address]
        done = subprocess.run(
            command, stdout=full, stderr=subprocess.PIPE, env=clean_environment(), check=False
        )
    assert done.returncode == 1
    assert b"No space left" in done.stderr


def test_what_fails_as_a_whole_writes_nothing(metasync, metastore_uri, closed_uri):
    here = ["--metastore-uris", metastore_uri]
    for words, code, message in [
        ([*here, "--database", "absent", "--json"], 1, 'no database "absent"'),
        ([*here, "--database", ""], 2, "--database is empty"),
        ([*here, "--base-path", "/lake/t"], 2, "takes no --base-path"),
        (["--metastore-uris", closed_uri, "--retries", "0"], 1, closed_uri),
    ]:
        run = metasync("collect", *words, code=code)
        assert run.out == ""
        assert message in run.errors[0]


def test_the_schema_is_strict_and_fits_the_manual():
    Draft202012Validator.check_schema(SCHEMA)
    manual = (Path(__file__).parents[2] / "docs" / "collect.md").read_text()
    records = [json.loads(line) for line in re.findall(r'^\{"record".*', manual, re.MULTILINE)]
    assert {record["record"] for record in records} == set(SCHEMA["properties"]["record"]["enum"])
    for record in records:
        VALIDATOR.validate(record)
        assert not VALIDATOR.is_valid(record | {"extra": 1})
        for key in record:
            without = {k: v for k, v in record.items() if k != key}
            assert VALIDATOR.is_valid(without) == key.startswith("delta_")
            assert not VALIDATOR.is_valid(record | {key: 0.5})
