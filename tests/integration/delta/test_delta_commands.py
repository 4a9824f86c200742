"""Each command on a Delta table."""

import shutil

import pytest
import yaml
from pymetastore.hive_metastore.ttypes import FieldSchema

from support.delta import LogWriter, delta_rs
from support.export import by_kind

VERSION_1 = "00000000000000000001"


@pytest.fixture
def on_rides(metasync, rides, target):
    def run(command, *words, **options):
        return metasync(command, "--base-path", rides.path, *target, *words, **options)

    return run


def leave_as_spark_does(catalog, name):
    entry = catalog.entry(name)
    entry.sd.cols = [FieldSchema("col", "array<string>", "from deserializer")]
    entry.sd.location += "-__PLACEHOLDER__"
    entry.parameters = {"EXTERNAL": "TRUE", "spark.sql.sources.provider": "delta"}
    catalog.client.drop_table(catalog.database, name, deleteData=False)
    catalog.client.create_table(entry)


def test_each_command_follows_the_log(on_rides, rides, catalog):
    def only(command, *words, **options):
        (table,) = on_rides(command, "--json", *words, **options).json["tables"]
        return table

    assert only("plan")["changes"]["entry"] == "create"
    assert only("sync")["last_commit"] == VERSION_1
    entry = catalog.entry("rides")
    assert (entry.tableType, entry.partitionKeys) == ("EXTERNAL_TABLE", [])
    assert entry.sd.serdeInfo.parameters["path"] == str(rides.path)
    assert entry.parameters["spark.sql.sources.provider"] == "delta"
    assert entry.parameters["table_type"] == "delta"
    assert "Delta table at version 1, with 2 columns" in on_rides("doctor").out

    rides.set_schema([("id", "long"), ("city", "string"), ("tip", "double")])
    rides.commit()
    assert only("status")["commits_behind"] == 2
    assert only("wait", "--commit", "1", "--timeout", "0")["commit"] == VERSION_1
    on_rides("wait", "--timeout", "0", code=1)
    on_rides("verify", "--storage", code=3)

    assert only("sync")["columns_added"] == 1
    on_rides("wait", "--commit", "3", "--timeout", "0")
    on_rides("verify", "--storage")
    assert only("drop")["status"] == "dropped"
    assert rides.file(3).exists()


def test_inspects_what_delta_rs_wrote_and_cleaned(metasync, tmp_path):
    script = """
rows = pa.table({"id": [1], "city": ["oslo"], "legs": [[{"km": 1.5}]]})
keep_nothing = {"delta.logRetentionDuration": "interval 0 seconds"}
write_deltalake(path, rows, partition_by=["city"], configuration=keep_nothing)
write_deltalake(path, rows, mode="append")
DeltaTable(path).create_checkpoint()
DeltaTable(path).cleanup_metadata()
"""
    delta_rs(tmp_path / "my-rides", script)
    assert not (tmp_path / "my-rides" / "_delta_log" / f"{0:020}.json").exists()

    found = metasync("inspect", tmp_path / "my-rides", "--json").json

    assert (found["format"], found["table_name"]) == ("delta", "my_rides")
    assert [c["type"] for c in found["columns"]] == ["bigint", "string", "array<struct<km:double>>"]
    assert found["partition_fields"] == ["city"]
    assert [(c["time"], c["action"]) for c in found["timeline"]] == [(VERSION_1, "WRITE")]
    assert "Delta Lake, reader version 1" in metasync("inspect", tmp_path / "my-rides").out


@pytest.mark.parametrize("way", ["metastore_uri", "database_url"])
def test_adopts_an_entry_by_its_path_and_follows_any_change(
    request, metasync, on_rides, rides, catalog, way
):
    flag = "--metastore-uris" if way == "metastore_uri" else "--jdbc-url"
    flags = [flag, request.getfixturevalue(way), "--database", catalog.database]
    on_rides("sync", "--table", "theirs")
    for choice in (["--base-path", rides.path], ["--from-catalog"]):
        leave_as_spark_does(catalog, "theirs")
        metasync("sync", *choice, *flags)
        assert catalog.names() == ["theirs"]
        assert catalog.columns("theirs") == [("id", "bigint"), ("city", "string")]
        assert catalog.entry("theirs").sd.location == f"file:{rides.path}"

    rides.set_schema([("city", "date"), ("ok", "boolean")])
    assert 'Column "id" is no longer' in metasync("sync", "--from-catalog", *flags).err
    assert catalog.columns("theirs") == [("city", "date"), ("ok", "boolean")]
    assert "No table" in metasync("sync", "--from-catalog", "--formats", "hudi", *flags).err


def test_the_back_ends_agree(
    metasync, rides, catalog, metastore_uri, database_url, hiveserver2_url
):
    ways = {
        "thrift": ["--metastore-uris", metastore_uri],
        "direct": ["--jdbc-url", database_url],
        "hiveql": ["--jdbc-url", hiveserver2_url],
    }
    for columns in ([("n", "byte", "It's small")], [("n", "integer"), ("At", "timestamp_ntz")]):
        rides.set_schema(columns)
        for name, way in ways.items():
            flags = ["--base-path", rides.path, "--database", catalog.database, "--table", name]
            metasync("sync", *flags, *way)
            metasync("verify", *flags, *way)
        assert [catalog.contents(name) for name in ways] == [catalog.contents("thrift")] * 3
    assert catalog.columns("thrift") == [("n", "int"), ("at", "timestamp")]


def test_a_root_has_both_formats_unless_told(metasync, trips, rides, tmp_path):
    def found(*words):
        tables = metasync("discover", tmp_path, "--json", *words).json["tables"]
        return [table["table"] for table in tables]

    (tmp_path / "unfinished" / "_delta_log").mkdir(parents=True)
    shutil.copytree(rides.path / "_delta_log", trips.path / "_delta_log")
    assert found() == ["rides", "trips"]
    assert found("--formats", "HUDI") == ["trips"]
    assert metasync("inspect", trips.path, "--json").json["format"] == "hudi"
    assert metasync("inspect", trips.path, "--formats", "delta", "--json").json["format"] == "delta"
    printed = yaml.safe_load(metasync("discover", tmp_path, "--formats", "delta, hudi").out)
    assert printed["defaults"]["formats"] == ["delta", "hudi"]
    assert "one of hudi, delta" in metasync("discover", tmp_path, "--formats", "orc", code=2).err


@pytest.mark.parametrize("folder", ["plain", "env=prod", "_raw", "us"])
def test_a_stray_log_hides_no_table_below_it(metasync, trips, tmp_path, folder):
    root = tmp_path / "root"
    LogWriter(root)
    shutil.copytree(trips.path, root / folder / "trips")
    for data in ("day=1", "zQ"):
        (root / data).mkdir()
        (root / data / "part-0.parquet").touch()
    run = metasync("discover", root, "--json")
    assert [table["table"] for table in run.json["tables"]] == ["trips"]
    assert "holds other tables" in run.err
    assert metasync("discover", root, "--json", "--formats", "hudi").json == run.json


def test_a_search_lists_only_one_of_a_tables_partitions(metasync, rides, tmp_path):
    LogWriter(rides.path / "city=lima" / "never_seen")
    (rides.path / "city=oslo" / "day=1").mkdir(parents=True)
    (rides.path / "city=oslo" / "day=1" / "part-0.parquet").touch()
    tables = metasync("discover", tmp_path, "--json").json["tables"]
    assert [table["table"] for table in tables] == ["rides"]


def test_an_excluded_partition_that_cannot_be_listed_hides_no_table(metasync, rides, tmp_path):
    (rides.path / "city=oslo").mkdir()
    (rides.path / "city=oslo" / "part-0.parquet").symlink_to(tmp_path / "nowhere")
    tables = metasync("discover", tmp_path, "--json", "--exclude", "city=*").json["tables"]
    assert [table["table"] for table in tables] == ["rides"]


def test_a_damaged_log_fails_only_its_table(metasync, trips, rides, target, catalog, tmp_path):
    rides.file(1).write_bytes(rides.file(1).read_bytes()[:-9])
    (error,) = metasync("sync", "--root", tmp_path, *target, code=1).errors
    assert str(rides.file(1)) in error
    assert catalog.names() == ["trips"]


def test_collects_the_log(metasync, on_rides, rides, target):
    on_rides("sync")

    records = by_kind(metasync("collect", *target, "--lake").out)

    (table,) = records["delta_table"]
    assert (table["protocol"]["reader_version"], table["sync"]["last_commit"]) == (1, VERSION_1)
    assert [(c["version"], c["files_added"]) for c in records["delta_commit"]] == [(0, 0), (1, 1)]
    assert [entry["hudi_table"] for entry in records["table"]] == [None]
    assert by_kind(metasync("collect", *target, "--hudi-only").out)["table"] == []
