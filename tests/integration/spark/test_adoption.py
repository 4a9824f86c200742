"""One command takes over a lake that Spark SQL and HiveSyncTool registered."""

import json
import shutil

import pytest

from support.hudi import FOR_SMALL_TABLES, run_hive_sync_tool
from support.hudi.oracle import BY_CITY, ORACLE_VERSION
from support.sql_history.entries import new_database
from support.sql_history.serving import WRITERS_SYNC

pytestmark = pytest.mark.full

ROWS = "(1, 1.5, timestamp'2024-01-02 03:04:05', 'lima'), (2, 2.5, null, 'oslo')"
READABLE = [
    "by_spark",
    "copy",
    "merged",
    "meters",
    "meters_ro",
    "meters_rt",
    "old_ro",
    "old_rt",
    "plain",
    "rides",
]


def write(session, name, kind, folder):
    session.sql(
        f"CREATE TABLE {name} (id int, fare double COMMENT 'paid', at timestamp, city string) "
        f"USING hudi PARTITIONED BY (city) TBLPROPERTIES (primaryKey = 'id', type = '{kind}') "
        f"LOCATION 'file://{folder}'"
    )
    session.sql(f"INSERT INTO {name} VALUES {ROWS}")
    if kind == "mor":  # So that the two views differ.
        session.sql(f"UPDATE {name} SET fare = 9 WHERE id = 1")


def test_a_mixed_lake_is_adopted_as_it_is(spark, metasync, metastore, metastore_uri, tmp_path):
    lake = tmp_path / "lake"
    with (
        new_database(metastore, lake) as database,
        spark.session("hive") as owner,
        spark.session("in-memory") as stranger,
    ):
        owner.set(FOR_SMALL_TABLES | dict.fromkeys(WRITERS_SYNC, "false"))
        owner.sql(f"USE {database}")
        write(owner, "by_spark", "cow", lake / "first")
        write(owner, "merged", "mor", lake / "second")
        write(owner, "gone", "cow", lake / "gone")
        owner.sql("CREATE TABLE plain (id int, city string) STORED AS parquet")
        owner.sql("INSERT INTO plain VALUES (1, 'oslo')")
        stranger.set(FOR_SMALL_TABLES)
        stranger.sql(f"CREATE DATABASE {database} LOCATION 'file://{lake}'")
        stranger.sql(f"USE {database}")
        for folder, kind in [("trips", "cow"), ("m", "mor"), ("o", "mor")]:
            write(stranger, folder, kind, lake / folder)
        for folder, name in [("trips", "rides"), ("first", "copy"), ("m", "meters"), ("o", "old")]:
            words = [
                "--base-path",
                f"file://{lake / folder}",
                "--database",
                database,
                "--table",
                name,
            ]
            run_hive_sync_tool(
                metastore_uri, [*words, *BY_CITY, "--spark-datasource"], ORACLE_VERSION
            )
        metastore.drop_table(database, "old", deleteData=False)  # As before Hudi 1.0.
        shutil.rmtree(lake / "gone")

        def entries():
            tables = [metastore.get_table(database, n) for n in metastore.get_all_tables(database)]
            return {
                t.tableName: (
                    t.createTime,
                    t.sd.location,
                    t.sd.inputFormat,
                    [(c.name, c.type) for c in t.sd.cols],
                )
                for t in tables
            }

        def rows():
            with spark.session("hive") as reader:
                return {
                    (name, where): sorted(
                        map(json.dumps, reader.sql(f"SELECT * FROM {database}.{name} {where}"))
                    )
                    for name in READABLE
                    for where in ("", "WHERE city = 'oslo'")
                }

        entries_before, rows_before = entries(), rows()
        assert sorted(entries_before) == sorted([*READABLE, "gone"])
        assert all(rows_before.values())
        assert rows_before["old_ro", ""] != rows_before["old_rt", ""]

        flags = ["--from-catalog", "--metastore-uris", metastore_uri, "--database", database]
        adopted = metasync("sync", *flags, "--json").json["tables"]

        assert sorted(table["table"] for table in adopted) == sorted(
            set(entries_before) - {"plain"}
        )
        assert entries() == entries_before
        assert rows() == rows_before
        verified = metasync("verify", *flags, "--json", code=3).json["tables"]
        assert [table["table"] for table in verified if table["drift"]] == ["gone"]

        owner.sql("INSERT INTO by_spark VALUES (3, 3.5, null, 'rome')")
        stranger.sql("INSERT INTO o VALUES (3, 3.5, null, 'rome')")
        metasync("sync", *flags)
        assert entries() == entries_before
        for name in ("by_spark", "copy", "old_ro", "old_rt"):
            assert "city=rome" in metastore.get_partition_names(database, name, -1)
