"""The slow tests of the database back end: a large load beside a live metastore, and versions."""

import itertools
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from pymetastore.hive_metastore.ttypes import FieldSchema

from support.lake.writer import TableWriter
from support.metastore_database import DatabaseProxy, orphans, sql
from support.stack import DEFAULT_HIVE, HIVE_VERSIONS, Stack

pytestmark = pytest.mark.full

LOADED = [f"day=d{number:05}" for number in range(50_000)]


class Churn:
    """Adds partitions through the metastore, and drops every other one."""

    def __init__(self, metastore, database):
        self.metastore, self.database = metastore, database
        self.numbers = itertools.count()
        self.kept = []

    def step(self):
        keep, drop = (f"x{next(self.numbers):05}" for _ in range(2))
        for table in ("trips", "other"):
            partition = self.metastore.get_partition(self.database, table, ["first"])
            for value in (keep, drop):
                partition.values = [value]
                self.metastore.add_partition(partition)
            self.metastore.drop_partition(self.database, table, [drop], deleteData=False)
        self.kept.append(f"day={keep}")


def test_loads_beside_a_live_metastore(sync, catalog, metastore, database, database_url, tmp_path):
    table = TableWriter(tmp_path / "trips", partition_fields=["day"], reuse_bytes=True)
    table.commit(["day=first"])
    sync(table)
    sync(table, "--table", "other")
    table.commit(LOADED)
    old_orphans = orphans(database_url)
    churn = Churn(metastore, database)

    with DatabaseProxy(database_url) as relay, ThreadPoolExecutor() as pool:
        loading = relay.inject("watch", "before", method="LOAD")
        loaded = relay.inject("stall", "before", method="COMMIT")
        load = pool.submit(sync, table, url=relay.url)
        assert loading.reached.wait(240)
        # COMMIT is held back, so a step that had to wait for the load would never end.
        while not (loaded.reached.is_set() or load.done()):
            churn.step()
        assert churn.kept != []
        for _ in range(10):
            churn.step()
        loaded.release()
        load.result()
        assert relay.calls.count("COMMIT") == 1
    churn.step()

    assert catalog.partition_names() == [*LOADED, "day=first", *churn.kept]
    assert catalog.partition_names("other") == ["day=first", *churn.kept]
    assert orphans(database_url) == old_orphans

    wanted = 'day >= "d49998" and day < "e"'
    last, spare = metastore.get_partitions_by_filter(database, "trips", wanted, -1)
    assert (last.values, last.sd.location) == (["d49998"], f"file:{table.path}/day=d49998")
    last.parameters["checked"] = "yes"
    metastore.alter_partition(database, "trips", last)
    assert metastore.get_partition(database, "trips", last.values).parameters["checked"] == "yes"
    metastore.drop_partition(database, "trips", spare.values, deleteData=False)

    # The metastore would take minutes over so many, so it alters and drops the last thousand.
    table.commit(LOADED[:49_000], "delete_partition")
    sync(table)
    identity = f"""SELECT "TBL_ID" FROM "TBLS" JOIN "DBS" USING ("DB_ID")
        WHERE "NAME" = '{database}' AND "TBL_NAME" = 'trips'"""
    count = f"""SELECT count(*) FROM "PARTITIONS"
        WHERE "TBL_ID" = {sql(database_url, identity)[0]} AND "PART_NAME" LIKE 'day=d%'"""
    assert sql(database_url, count) == ["999"]
    entry = catalog.entry()
    entry.sd.cols.append(FieldSchema("theirs", "string"))
    metastore.alter_table(database, "trips", entry)
    assert catalog.columns()[-1] == ("theirs", "string")
    table.commit(["day=last"])
    sync(table)
    assert "day=last" in catalog.partition_names()
    metastore.drop_table(database, "trips", deleteData=False)
    assert sql(database_url, count) == ["0"]


@pytest.mark.parametrize("version", [v for v in HIVE_VERSIONS if v != DEFAULT_HIVE])
def test_other_hive_versions(version):
    folder = Path(__file__).parent
    with Stack(version, hiveserver2=None) as stack:
        files = [*folder.glob("test_sql_*.py"), *folder.glob("test_postgres_*.py")]
        command = [sys.executable, "-m", "pytest", *files, "-k", "not other_hive_versions"]
        subprocess.run(command, env=os.environ | stack.environment(), check=True)
