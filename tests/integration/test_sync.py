"""Commits reach the catalog, in each way that a run can be configured."""

import json

import pytest

from support.lake.writer import TableWriter

COLUMNS = [("id", "string"), ("ts", "long"), ("fare", "double"), ("city", "string")]


def files_of(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_reports_each_table(on_trips, trips, database):
    commit = trips.commit(["city=rome"])
    assert on_trips("sync", "--json").json == {
        "tables": [
            {
                "database": database,
                "table": "trips",
                "base_path": str(trips.path),
                "target": None,
                "status": "created",
                "columns_added": 9,
                "partitions_added": 3,
                "partitions_updated": 0,
                "partitions_dropped": 0,
                "last_commit": commit,
                "error": None,
            }
        ]
    }
    again = on_trips("sync")
    assert (again.out, again.err) == (f"{database}.trips: unchanged\n", "")


@pytest.mark.parametrize("version", [6, 9])
def test_each_commit_arrives_in_one_incremental_run(
    metasync, target, catalog, proxy, tmp_path, version
):
    table = TableWriter(tmp_path / "t", version=version, partition_fields=["city"], schema=COLUMNS)
    flags = ["--base-path", table.path, *target, "--sync-comment"]

    def sync(partitions, operation="upsert"):
        commit = table.commit(partitions, operation)
        before = files_of(table.path)
        full_because = metasync("plan", *flags, "--json").json["tables"][0]["full_because"]
        summary = metasync("sync", *flags).out.removeprefix(f"{catalog.database}.trips: ").strip()
        assert catalog.entry().parameters["last_commit_time_sync"] == commit
        assert files_of(table.path) == before
        proxy.calls.clear()
        metasync("sync", *flags)
        assert proxy.writes == []
        return summary if full_because is None else f"in full: {summary}"

    assert sync(["city=lima", "city=oslo"]).startswith("in full: created")

    table.set_schema([*COLUMNS, ("tip", "double")])
    assert sync(["city=lima"]) == "updated, 1 column added"
    assert catalog.columns() == [
        ("id", "string"),
        ("ts", "bigint"),
        ("fare", "double"),
        ("tip", "double"),
    ]
    assert [partition.sd.cols[-1].name for partition in catalog.partitions()] == ["tip", "tip"]
    spark = json.loads(catalog.entry().parameters["spark.sql.sources.schema.part.0"])
    assert [field["name"] for field in spark["fields"]][-2:] == ["tip", "city"]

    table.set_schema([*COLUMNS, ("tip", "double", 'In €, "as given"')])
    assert sync(["city=lima"]) == "updated"
    assert catalog.entry().sd.cols[-1].comment == 'In €, "as given"'

    assert sync(["city=rome"]) == "updated, 1 partition added"
    assert catalog.partition_names() == ["city=lima", "city=oslo", "city=rome"]

    assert sync(["city=oslo"], "delete_partition") == "updated, 1 partition dropped"
    assert catalog.partition_names() == ["city=lima", "city=rome"]
    assert list((table.path / "city=oslo").glob("*.parquet")) != []


def test_a_hivesynctool_command_line_works_as_it_stands(metasync, proxy, catalog, tmp_path):
    with TableWriter(
        tmp_path / "t", merge_on_read=True, partition_fields=["day"], hive_style=False
    ) as table:
        commit = table.commit(["2024/5/6"])
    line = f"""--jdbc-url jdbc:hive2://unused.invalid:10000 --user hive --pass hive
        --sync-mode hms --metastore-uris {proxy.uri} --base-path {table.path}
        --database {catalog.database} --table Fares --partitioned-by day --base-file-format PARQUET
        --partition-value-extractor org.apache.hudi.hive.SlashEncodedDayPartitionValueExtractor
        --skip-ro-suffix --support-timestamp --auto-create-database --spark-datasource
        --omit-metafields --batch-sync-num 500 --spark-version 3.5.1
        --use-file-listing-from-metadata --assume-date-partitioning
        --serde-properties a=b --replicated-timestamp {commit} --table-properties"""

    run = metasync(*line.split(), "team=pricing\ntier=gold", env={"HADOOP_USER_NAME": "etl"})

    assert "--assume-date-partitioning is ignored" in run.err
    assert catalog.names() == ["fares", "fares_rt"]
    assert catalog.partition_names("fares_rt") == ["day=2024-05-06"]
    entry = catalog.entry("fares")
    assert entry.owner == "etl"
    assert entry.sd.inputFormat == "org.apache.hudi.hadoop.HoodieParquetInputFormat"
    assert entry.sd.serdeInfo.parameters["a"] == "b"
    assert [column.name for column in entry.sd.cols] == ["id", "ts", "fare"]
    assert entry.parameters.items() >= {
        ("team", "pricing"),
        ("tier", "gold"),
        ("spark.sql.create.version", "3.5.1"),
        ("last_replication_timestamp", commit),
    }


def test_a_writers_properties_file_works_as_it_stands(metasync, proxy, catalog, trips, tmp_path):
    (tmp_path / "base.properties").write_text("hoodie.upsert.shuffle.parallelism=2\n")
    uri = proxy.uri.replace(":", "\\:")
    file = tmp_path / "writer.properties"
    file.write_text(
        f"""include=base.properties
bootstrap.servers=kafka.invalid:9092
hoodie.base.path={trips.path}
hoodie.table.name=rides
hoodie.metadata.enable=true
hoodie.datasource.write.recordkey.field=id
hoodie.datasource.write.partitionpath.field=city:SIMPLE
hoodie.datasource.write.hive_style_partitioning=true
hoodie.datasource.hive_sync.enable=false
hoodie.datasource.hive_sync.mode=HMS
hoodie.datasource.hive_sync.use_jdbc=false
hoodie.datasource.hive_sync.metastore.uris={uri}
hoodie.datasource.hive_sync.database={catalog.database}
hoodie.datasource.hive_sync.partition_fields=
""",
        encoding="utf-8-sig",
        newline="\r\n",
    )
    assert metasync("--config", file).err == ""
    assert catalog.partition_names("rides") == ["city=lima", "city=oslo"]


def test_hive_site_and_variables_are_enough(metasync, proxy, catalog, trips, tmp_path):
    (tmp_path / "hive-site.xml").write_text(
        "<configuration><property><name>hive.metastore.uris</name>"
        f"<value>{proxy.uri}</value></property></configuration>"
    )
    variables = {
        "HIVE_CONF_DIR": str(tmp_path),
        "METASYNC_BASE_PATH": str(trips.path),
        "METASYNC_DATABASE": catalog.database,
    }
    metasync("sync", env=variables)
    assert catalog.partition_names() == ["city=lima", "city=oslo"]


def test_one_bad_table_does_not_stop_the_rest(metasync, proxy, catalog, trips, tmp_path):
    with TableWriter(tmp_path / "fares", name="fares", merge_on_read=True) as fares:
        fares.commit([""])
    file = tmp_path / "tables.yaml"
    file.write_text(f"""
catalog:
  uris: [{proxy.uri}]
defaults:
  database: {catalog.database}
tables:
  - base_path: {trips.path}
  - base_path: {tmp_path}/absent
    table: absent
  - base_path: {trips.path}
    table: paused
    hoodie:
      hoodie.datasource.hive_sync.enable: false
  - base_path: {fares.path}
    sync_strategy: ro
""")

    run = metasync("sync", "--config", file, "--json", "--parallel", "1", code=1)

    assert [(table["table"], table["status"]) for table in run.json["tables"]] == [
        ("trips", "created"),
        ("absent", "failed"),
        ("paused", "skipped"),
        ("fares", "created"),
    ]
    assert run.errors == [f"error: {run.json['tables'][1]['error']}"]
    assert catalog.names() == ["fares", "trips"]
    assert proxy.connections == 1


def test_a_lost_reply_is_read_again_and_not_resent(on_trips, proxy, catalog):
    proxy.inject("cut", "after", method="add_partitions_req")
    on_trips("sync")
    assert catalog.partition_names() == ["city=lima", "city=oslo"]
    assert proxy.calls.count("add_partitions_req") == 1


def test_the_call_timeout_ends_a_wait_for_an_answer(on_trips, proxy):
    fault = proxy.inject("drop", "before")
    run = on_trips("status", "--call-timeout", "200ms", "--retries", "0", code=1)
    assert fault.reached.is_set()
    assert len(run.errors) == 1
