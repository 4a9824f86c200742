"""Hudi's own HiveSyncTool as the oracle: the same entries, and either tool can take over.

test_hudi_differences.py has the cases in which they differ on purpose.
"""

import json

import pytest

from support.hudi import run_hive_sync_tool, writer
from support.hudi.oracle import BY_CITY, HIVE, ORACLE_VERSION, BothTools, differences, fields_of
from support.lake.writer import TableWriter

pytestmark = pytest.mark.full

TYPES = {
    "flag": "boolean",
    "raw": "bytes",
    "four": {"type": "fixed", "name": "four", "size": 4},
    "suit": {"type": "enum", "name": "suit", "symbols": ["HEARTS"]},
    "fee": {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2},
    "day": {"type": "int", "logicalType": "date"},
    "millis": {"type": "long", "logicalType": "timestamp-millis"},
    "micros": {"type": "long", "logicalType": "timestamp-micros"},
    "local": {"type": "long", "logicalType": "local-timestamp-micros"},
    "clock": {"type": "int", "logicalType": "time-millis"},
    "fine_clock": {"type": "long", "logicalType": "time-micros"},
    "token": {"type": "string", "logicalType": "uuid"},
    "tags": {"type": "map", "values": {"type": "array", "items": ["null", "string"]}},
    "Place": {"type": "record", "name": "place", "fields": [{"name": "Lat", "type": "float"}]},
}


@pytest.fixture
def expect_the_same(metasync, metastore_uri, catalog):
    """`hudis_flags` say what metasync reads from the table."""

    def check(base_path, hudis_flags, flags=()):
        table = ["--base-path", base_path, "--database", catalog.database, "--table", "t", *flags]
        ours = [*table, "--metastore-uris", metastore_uri]
        run_hive_sync_tool(metastore_uri, [*table, *hudis_flags], ORACLE_VERSION)
        hudis = {name: fields_of(catalog, name) for name in catalog.names()}
        metasync("verify", *ours)
        metasync("drop", *ours)
        assert catalog.names() == []
        hudis_default = [] if "--support-timestamp" in flags else ["--support-timestamp=false"]
        metasync("sync", *ours, *hudis_default)
        assert catalog.names() == list(hudis)
        for name, fields in hudis.items():
            assert differences(fields, fields_of(catalog, name)) == {}

    return check


@pytest.mark.parametrize(
    ("name", "fields", "extractor"),
    [
        ("v6_cow_complexkeygen_hivestyle", "byteField,shortField", "MultiPartKeysValueExtractor"),
        ("v6_mor_simplekeygen_nonhivestyle", "byteField", "SinglePartPartitionValueExtractor"),
        ("v8_cow_nonpartitioned", None, "NonPartitionedExtractor"),
        ("v9_cow_timebasedkeygen_nonhivestyle", "ts_str", "SinglePartPartitionValueExtractor"),
        ("v9_mor_txns_simple_nometa", "region", "HiveStylePartitionValueExtractor"),
    ],
)
def test_real_tables_map_alike(expect_the_same, unpack_table, name, fields, extractor):
    partitioned = ["--partitioned-by", fields] if fields else []
    expect_the_same(
        unpack_table(name), [*partitioned, "--partition-value-extractor", HIVE + extractor]
    )


@pytest.mark.parametrize(
    "flags",
    [
        [],
        ["--support-timestamp", "--omit-metafields", "--spark-schema-length-threshold", "300"],
        ["--table-properties", "a=1\nb=2", "--serde-properties", "c=3", "--spark-version", "3.5"],
    ],
)
def test_every_type_maps_alike(expect_the_same, tmp_path, flags):
    types = [(name, t if isinstance(t, str) else json.dumps(t)) for name, t in TYPES.items()]
    schema = [("id", "string"), ("city", "string"), *types]
    with TableWriter(tmp_path / "t", partition_fields=["city"], schema=schema) as table:
        table.commit(["city=oslo"])
    expect_the_same(table.path, ["--partitioned-by", "city"], flags)


def create_table(hudi, name, path, kind):
    hudi.sql(
        f"CREATE TABLE {name} (id int, ts bigint, fare decimal(9, 2), city string) "
        "USING hudi PARTITIONED BY (city) "
        f"TBLPROPERTIES (type = '{kind}', primaryKey = 'id', preCombineField = 'ts') "
        f"LOCATION 'file://{path}'"
    )


def test_a_changing_table_maps_alike(metasync, metastore_uri, catalog, tmp_path):
    both = BothTools(metasync, metastore_uri, catalog)
    hudi, name, path = writer(ORACLE_VERSION), catalog.database, tmp_path / "trips"

    def expect(partitions, last_column):
        both.sync(path, *BY_CITY)
        assert [both.differences(view) for view in ("", "_ro", "_rt")] == [{}, {}, {}]
        assert catalog.partition_names("ours") == partitions
        assert catalog.columns("ours")[-1] == last_column

    create_table(hudi, name, path, "mor")
    hudi.sql(f"INSERT INTO {name} VALUES (1, 1, 2.5, 'lima'), (2, 1, 3.5, 'oslo')")
    expect(["city=lima", "city=oslo"], ("fare", "decimal(9,2)"))

    hudi.sql(f"ALTER TABLE {name} ADD COLUMNS (tip double)")
    hudi.sql(f"INSERT INTO {name} (id, ts, fare, tip, city) VALUES (3, 1, 4.5, 1, 'rome')")
    hudi.sql(f"ALTER TABLE {name} DROP PARTITION (city = 'lima')")
    expect(["city=oslo", "city=rome"], ("tip", "double"))


@pytest.mark.parametrize("version", ["0.15.0", "1.1.1", "1.2.0", "1.2.1"])
def test_the_tools_take_turns(metasync, metastore_uri, catalog, tmp_path, version):
    hudi, name, path = writer(version), catalog.database, tmp_path / "trips"
    flags = ["--base-path", path, "--database", catalog.database, "--table", "trips", *BY_CITY]
    ours = [*flags, "--metastore-uris", metastore_uri]

    def sync():
        (table,) = metasync("sync", *ours, "--json").json["tables"]
        return table["status"], table["partitions_added"], table["partitions_dropped"]

    def hand_to_hudi(partitions):
        run_hive_sync_tool(metastore_uri, flags, version)
        assert catalog.partition_names() == partitions
        metasync("verify", *ours)

    create_table(hudi, name, path, "cow")
    hudi.sql(f"INSERT INTO {name} VALUES (1, 1, 2.5, 'lima')")
    assert sync() == ("created", 1, 0)
    created = catalog.entry().createTime

    hudi.sql(f"ALTER TABLE {name} ADD COLUMNS (tip double)")
    hudi.sql(f"INSERT INTO {name} (id, ts, fare, tip, city) VALUES (2, 1, 3.5, 1, 'oslo')")
    hand_to_hudi(["city=lima", "city=oslo"])

    hudi.sql(f"INSERT INTO {name} (id, ts, fare, tip, city) VALUES (3, 1, 4.5, 1, 'rome')")
    hudi.sql(f"ALTER TABLE {name} DROP PARTITION (city = 'lima')")
    assert sync() == ("updated", 1, 1)

    # The folder of city=lima is still there, so only a run from our watermark leaves it out.
    hudi.sql(f"ALTER TABLE {name} DROP PARTITION (city = 'oslo')")
    hand_to_hudi(["city=rome"])
    assert catalog.columns()[-1] == ("tip", "double")
    assert catalog.entry().createTime == created
