"""Delta's own writers change a table. After each sync, its readers find it by name."""

import os
import time

import pytest

from support.delta import delta_rs, delta_spark
from support.delta.types import hive_columns
from support.hudi import HudiError
from support.readers import at_metastore, shipped_config
from support.readers.datahub import columns, ingest, schemas
from support.readers.trino import trino_server
from support.stack import DEFAULT_HIVE, Stack
from support.stack.client import metastore_client

pytestmark = pytest.mark.full

# Trino 434 can't read column mapping with the writer version 7, which Spark would choose.
MAPPED = (
    "'delta.columnMapping.mode' = 'name', 'delta.checkpointInterval' = '3', "
    "'delta.minReaderVersion' = '2', 'delta.minWriterVersion' = '5'"
)
SPARK_STEPS = [
    f"CREATE TABLE $t (id int COMMENT 'The key', note string, city string) USING delta "
    f"PARTITIONED BY (city) TBLPROPERTIES ({MAPPED})",
    "INSERT INTO $t VALUES (1, 'a', 'oslo'), (2, 'b', 'lima')",
    "ALTER TABLE $t ADD COLUMNS (Tip double COMMENT 'In euros' AFTER id)",
    "INSERT INTO $t VALUES (3, 0.5, 'c', 'rome')",
    "ALTER TABLE $t RENAME COLUMN note TO `the remark`",
    "ALTER TABLE $t ALTER COLUMN city COMMENT 'Where it began'",
    "ALTER TABLE $t DROP COLUMN tip",
    f"REPLACE TABLE $t (id boolean, n smallint) USING delta PARTITIONED BY (id) "
    f"TBLPROPERTIES ({MAPPED})",
    "INSERT INTO $t VALUES (true, 7)",
    "RESTORE TABLE $t TO VERSION AS OF 3",
    "DELETE FROM $t WHERE id = 2",
]
DELTA_RS_STEPS = [
    'write_deltalake(path, pa.table({"id": [1, 2], "city": ["oslo", "lima"]}), '
    'partition_by="city")',
    'write_deltalake(path, pa.table({"id": [3], "city": ["rome"], "tip": [0.5]}), mode="append", '
    'schema_mode="merge")',
    'DeltaTable(path).alter.add_columns(Field("note", "string", metadata={"comment": "Free"}))',
    'DeltaTable(path).alter.set_column_metadata("id", {"comment": "The key"})',
    'write_deltalake(path, pa.table({"city": ["zug"], "id": ["x"]}), mode="overwrite", '
    'schema_mode="overwrite", partition_by="city")',
    "DeltaTable(path).restore(3)",
    "DeltaTable(path).alter.set_table_properties("
    '{"delta.logRetentionDuration": "interval 0 days"})',
    "DeltaTable(path).create_checkpoint(); DeltaTable(path).cleanup_metadata()",
]


@pytest.fixture(scope="module")
def spark(metastore_uri):
    with delta_spark(metastore_uri) as own:
        yield own


@pytest.fixture(scope="module")
def trino(metastore_uri):
    catalog = shipped_config("trino-delta.properties", at_metastore(metastore_uri))
    with trino_server(catalog, "delta", "delta-lake") as own:
        yield own


class Readers:
    """Of the table `rides`."""

    def __init__(self, sync, spark, catalog, path):
        self.sync, self.spark, self.catalog, self.path = sync, spark, catalog, path
        self.name = f"{catalog.database}.rides"
        self.by_path = f"delta.`{path}`"

    def check(self, trino=None):
        """Syncs it, and returns the columns that Delta itself gives."""
        assert all("is no longer in the" in line for line in self.sync("sync").err.splitlines())
        self.sync("verify")
        fields, rows = self.spark.query(f"SELECT * FROM {self.by_path}")
        wanted = sorted((name.lower(), *rest) for name, *rest in hive_columns(fields))
        entry = self.catalog.entry("rides")
        assert sorted((c.name, c.type, c.comment or "") for c in entry.sd.cols) == wanted
        self.spark.sql(f"REFRESH TABLE {self.name}")
        by_name = self.spark.sql(f"SELECT * FROM {self.name}")
        assert sorted(by_name, key=repr) == sorted(rows, key=repr)
        if trino:
            lists = [[row.get(field["name"]) for field in fields] for row in rows]
            found = trino.sql(f"SELECT * FROM delta.{self.name}")
            assert sorted(found, key=repr) == sorted(lists, key=repr)
        return wanted

    def check_datahub(self, metastore_uri):
        wanted = self.check()
        own = at_metastore(metastore_uri) | {"^sales$": f"^{self.catalog.database}$"}
        events = ingest(shipped_config("datahub-thrift.yaml", own), self.path.parent)
        ((_, schema),) = schemas(events)
        assert [(name, kind, text or "") for name, kind, text, _ in columns(schema)] == wanted

    def log(self, pattern):
        return sorted((self.path / "_delta_log").glob(pattern))

    def clean_log(self):
        """Spark keeps 30 days, and cleans with each checkpoint."""
        for number, file in enumerate(self.log("0*")):
            os.utime(file, (0, time.time() - 40 * 86400 + number))
        for number in range(3):
            self.spark.sql(f"ALTER TABLE {self.by_path} SET TBLPROPERTIES (round = {number})")
        assert self.log(f"{0:020}.json") == []

    def forget(self):
        """So that the next sync must read the checkpoint itself."""
        for file in self.log("*.crc"):
            file.unlink()
        self.spark.sql(f"INSERT INTO {self.by_path} SELECT * FROM {self.by_path} LIMIT 1")
        self.catalog.client.drop_table(self.catalog.database, "rides", deleteData=False)


@pytest.fixture
def readers(metasync, spark, catalog, metastore_uri, tmp_path):
    def sync(command):
        flags = ["--metastore-uris", metastore_uri, "--database", catalog.database]
        return metasync(command, "--base-path", tmp_path / "rides", *flags)

    return Readers(sync, spark, catalog, tmp_path / "rides")


def test_follows_delta_spark(readers, spark, trino, metastore_uri):
    for step in SPARK_STEPS:
        spark.sql(step.replace("$t", readers.by_path))
        readers.check(trino)
    readers.clean_log()
    assert [name for name, *_ in readers.check(trino)] == ["city", "id", "note", "tip"]
    readers.check_datahub(metastore_uri)


def test_follows_delta_rs(readers, trino, metastore_uri):
    for step in DELTA_RS_STEPS:
        delta_rs(readers.path, step)
        readers.check(trino)
    assert readers.log(f"{0:020}.json") == []
    assert ("id", "bigint", "The key") in readers.check()
    readers.check_datahub(metastore_uri)


def test_spark_goes_on_using_an_entry_that_it_made(readers, spark, trino, catalog):
    create = SPARK_STEPS[0].replace("USING delta", f"USING delta LOCATION '{readers.path}'")
    spark.sql(create.replace("$t", readers.name))
    assert catalog.columns("rides") == [("col", "array<string>")]
    for step in SPARK_STEPS[1:]:
        readers.check(trino)
        if step.startswith("REPLACE"):  # Hive refuses both Spark's new columns and its `col`.
            with pytest.raises(HudiError, match="types incompatible"):
                spark.sql(step.replace("$t", readers.name))
            readers.check(trino)
        spark.sql(step.replace("$t", readers.name))
    readers.check(trino)
    spark.sql(f"DROP TABLE {readers.name}")
    assert spark.sql(f"SELECT count(*) AS n FROM {readers.by_path}") == [{"n": 2}]


def test_with_no_type_check_spark_replaces_an_adopted_table_at_once(metasync, tmp_path):
    unchecked = {"hive.metastore.disallow.incompatible.col.type.changes": "false"}
    with (
        Stack(DEFAULT_HIVE, hiveserver2=None, settings=unchecked) as stack,
        delta_spark(stack.metastore_uri) as spark,
        metastore_client(stack.metastore_uri) as client,
    ):
        spark.sql(f"CREATE TABLE rides (id int) USING delta LOCATION '{tmp_path}'")
        for column in ("boolean", "date"):
            metasync("sync", "--from-catalog", "--metastore-uris", stack.metastore_uri)
            spark.sql(f"REPLACE TABLE rides (id {column}) USING delta")
        metasync("sync", "--from-catalog", "--metastore-uris", stack.metastore_uri)
        columns = client.get_table("default", "rides").sd.cols
    assert [(column.name, column.type) for column in columns] == [("id", "date")]


@pytest.mark.parametrize(
    ("policy", "setting", "files"),
    [
        ("classic", "checkpoint.partSize = 1", "*.checkpoint.0*.0*.parquet"),
        ("v2", "checkpointV2.topLevelFileFormat = json", "*.checkpoint.*-*.json"),
        ("v2", "checkpointV2.topLevelFileFormat = parquet", "*.checkpoint.*-*.parquet"),
    ],
)
def test_reads_each_kind_of_checkpoint_and_newer_types(readers, spark, policy, setting, files):
    spark.sql(f"SET spark.databricks.delta.{setting}")
    properties = f"'delta.checkpointPolicy' = '{policy}', 'delta.enableTypeWidening' = 'true'"
    for step in (
        "CREATE TABLE $t (n tinyint, at timestamp_ntz, s struct<a: smallint>, m map<date, binary>) "
        f"USING delta TBLPROPERTIES ({MAPPED}, {properties})",
        "INSERT INTO $t VALUES (1, '2024-05-06 07:08:09', struct(2), NULL)",
        "ALTER TABLE $t ALTER COLUMN n TYPE int",
        "ALTER TABLE $t ALTER COLUMN s.a TYPE int",
        *["INSERT INTO $t (n) VALUES (100000)"] * 3,
    ):
        spark.sql(step.replace("$t", readers.by_path))
        readers.check()
    assert readers.log(files) != []
    readers.forget()
    assert ("s", "struct<a:int>", "") in readers.check()
    spark.sql(f"RESET spark.databricks.delta.{setting.split()[0]}")
