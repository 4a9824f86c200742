"""What the database back end writes, as a live metastore reads it."""

import pytest
from pymetastore.hive_metastore import ttypes as hive

from support.lake.writer import TableWriter
from support.metastore_database import is_mysql, orphans, row_counts, sql

COLUMNS = [("id", "int"), ("ts", "long"), ("fare", "double"), ("city", "string")]
# A metastore adds these by itself, some from a look at the files.
SERVERS_OWN = {"numFiles", "totalSize", "numFilesErasureCoded"}


def comparable(client, database):
    """Every table and partition, without the database's name, ids and times."""
    records = []
    for name in sorted(client.get_all_tables(database)):
        table = client.get_table(database, name)
        table.id = None
        partitions = client.get_partitions(database, name, -1) if table.partitionKeys else []
        records += [table, *sorted(partitions, key=lambda partition: partition.values)]
    for record in records:
        assert record.createTime > 0
        assert int(record.parameters.pop("transient_lastDdlTime")) > 0
        record.dbName = record.createTime = None
        record.parameters.pop("metasync.state", None)
        record.parameters = {k: v for k, v in record.parameters.items() if k not in SERVERS_OWN}
    return records


@pytest.fixture
def twins(metasync, metastore, metastore_uri, database_url, database):
    """Syncs a table through each of two back ends, and asserts that they made the same."""
    databases = [f"{database}_a", f"{database}_b"]
    flags = {"thrift": ["--metastore-uris", metastore_uri], "sql": ["--jdbc-url", database_url]}

    def run(path, *words, second="sql"):
        reports = []
        for name, back_end in zip(databases, ["thrift", second], strict=True):
            target = ["--base-path", path, "--database", name, *flags[back_end]]
            tables = metasync("sync", *target, "--json", *words).json["tables"]
            reports.append([table | {"database": None} for table in tables])
        assert reports[1] == reports[0]
        assert comparable(metastore, databases[1]) == comparable(metastore, databases[0]) != []
        return databases

    yield run
    for name in set(databases) & set(metastore.get_all_databases()):
        for table in metastore.get_all_tables(name):
            metastore.drop_table(name, table, deleteData=False)
        metastore.drop_database(name, deleteData=False, cascade=False)


@pytest.fixture
def table(tmp_path):
    with TableWriter(tmp_path / "trips", partition_fields=["city"], schema=COLUMNS) as writer:
        writer.commit(["city=lima", "city=oslo"])
        yield writer


@pytest.fixture
def no_new_orphans(database_url):
    """A function that asserts it."""
    before = orphans(database_url)

    def check():
        assert orphans(database_url) - before == set()

    return check


def test_a_shared_table_is_as_through_thrift(twins, shared_table_name, unpack_table):
    twins(unpack_table(shared_table_name), "--sync-comment")


def test_a_new_database_is_as_through_thrift(twins, table, metastore):
    by_thrift, by_sql = (metastore.get_database(name) for name in twins(table.path))
    assert by_sql.locationUri == by_thrift.locationUri.replace("_a.db", "_b.db")
    own = dict.fromkeys(["name", "locationUri", "createTime"])
    assert vars(by_sql) | own == vars(by_thrift) | own


@pytest.mark.parametrize("turns", [["sql"] * 6, ["sql", "thrift"] * 3, ["thrift", "sql"] * 3])
def test_a_history_is_as_through_thrift(twins, table, tmp_path, turns, database_url):
    turn = iter(turns)
    twins(table.path, second=next(turn))

    table.set_schema([*COLUMNS, ("tip", "float")])
    table.commit(
        ["city=malmö" if is_mysql(database_url) else "city=北京", "city=__HIVE_DEFAULT_PARTITION__"]
    )
    twins(table.path, second=next(turn))

    table.set_schema([("id", "long"), *COLUMNS[1:], ("tip", "double"), ("note", "string")])
    table.commit(["city=rome"])
    twins(table.path, second=next(turn))

    table.commit(["city=lima"], "delete_partition")
    twins(table.path, second=next(turn))

    table.copy_to(tmp_path / "moved")
    twins(table.path, "--allow-move", second=next(turn))

    table.set_schema([("id", "long"), *COLUMNS[1:], ("tip", "double")])
    table.commit(["city=oslo"])
    twins(table.path, second=next(turn))


def add_statistics(metastore, database, columns):
    """For the table and both partitions, in a call that every version has."""
    data = hive.ColumnStatisticsData(longStats=hive.LongColumnStatsData(1, 9, 0, 9))
    objects = [hive.ColumnStatisticsObj(name, kind, data) for name, kind in columns]
    for partition in (None, "city=lima", "city=oslo"):
        about = hive.ColumnStatisticsDesc(partition is None, database, "trips", partition)
        statistics = hive.ColumnStatistics(about, objects)
        if partition:
            metastore.update_partition_column_statistics(statistics)
        else:
            metastore.update_table_column_statistics(statistics)


def add_grants(metastore, database):
    kinds = hive.HiveObjectType
    targets = [
        hive.HiveObjectRef(kinds.TABLE, database, "trips"),
        hive.HiveObjectRef(kinds.COLUMN, database, "trips", None, "ts"),
        hive.HiveObjectRef(kinds.PARTITION, database, "trips", ["lima"]),
        hive.HiveObjectRef(kinds.COLUMN, database, "trips", ["lima"], "ts"),
    ]
    user = hive.PrincipalType.USER
    grant = hive.PrivilegeGrantInfo("Select", 0, "admin", user, False)
    grants = [hive.HiveObjectPrivilege(on, "analyst", user, grant) for on in targets]
    metastore.grant_privileges(hive.PrivilegeBag(grants))


def add_storage_details(metastore, database):
    entry = metastore.get_table(database, "trips")
    entry.sd.numBuckets, entry.sd.bucketCols = 4, ["ts"]
    entry.sd.sortCols = [hive.Order("ts", 1)]
    entry.sd.parameters = {"kept": "yes"}
    entry.sd.serdeInfo.name = "theirs"
    entry.sd.skewedInfo = hive.SkewedInfo(["ts"], [["1"], ["2"]], {})
    entry.retention, entry.owner = 30, "finance"
    entry.sd.cols[-1].comment = None
    metastore.alter_table(database, "trips", entry)


def add_primary_key(metastore, database, column):
    key = hive.SQLPrimaryKey(database, "trips", column, 1, f"{database}_key", False, False, True)
    metastore.add_primary_key(hive.AddPrimaryKeyRequest([key]))


def test_keeps_and_copies_what_others_set(twins, table, metastore, sync, stack):
    databases = twins(table.path)
    for name in databases:
        add_storage_details(metastore, name)
    table.commit(["city=rome", "city=bonn"])
    twins(table.path)
    table.set_schema([*COLUMNS, ("tip", "float")])
    table.commit(["city=rome"])
    if stack["hive_version"] == "3.1" and "postgres_url" in stack:
        # On PostgreSQL, its own query fails when a table with skewed partitions changes columns.
        with pytest.raises(AssertionError, match="Exception thrown when executing query"):
            twins(table.path)
        sync(table, database=databases[1])
    else:
        twins(table.path)

    entry = metastore.get_table(databases[1], "trips")
    assert (entry.retention, entry.owner, entry.sd.cols[-2].comment) == (30, "finance", None)
    rome = metastore.get_partition(databases[1], "trips", ["rome"]).sd
    assert (rome.numBuckets, rome.parameters) == (4, {"kept": "yes"})
    assert rome.skewedInfo.skewedColValues == [["1"], ["2"]]
    # On PostgreSQL, Hive 2.3 fails to drop a table that has skewed partitions.
    for name in databases:
        sync(table, command="drop", database=name)


def test_a_schema_change_drops_stale_statistics_and_moves_constraints(
    sync, table, metastore, database, database_url, no_new_orphans
):
    sync(table)
    add_statistics(metastore, database, [("id", "int"), ("ts", "bigint")])
    add_primary_key(metastore, database, "ts")

    table.set_schema([("id", "long"), *COLUMNS[1:]])
    table.commit(["city=oslo"])
    sync(table)

    for kind in ("TAB", "PART"):
        query = f"""SELECT DISTINCT "COLUMN_NAME" FROM "{kind}_COL_STATS"
            WHERE "DB_NAME" = '{database}'"""
        assert sql(database_url, query) == ["ts"]
    lima = metastore.get_partition(database, "trips", ["lima"])
    for record in (lima, metastore.get_table(database, "trips")):
        assert record.parameters["COLUMN_STATS_ACCURATE"] == '{"COLUMN_STATS":{"ts":"true"}}'
    keys = metastore.get_primary_keys(hive.PrimaryKeysRequest(database, "trips")).primaryKeys
    assert [key.column_name for key in keys] == ["ts"]
    no_new_orphans()


def test_a_removed_column_takes_its_constraint(sync, table, metastore, database, no_new_orphans):
    sync(table)
    add_primary_key(metastore, database, "fare")
    table.set_schema([column for column in COLUMNS if column[0] != "fare"])
    table.commit(["city=oslo"])
    sync(table)
    assert metastore.get_primary_keys(hive.PrimaryKeysRequest(database, "trips")).primaryKeys == []
    no_new_orphans()


def test_leaves_no_row_behind(
    sync, table, tmp_path, metastore, database, database_url, no_new_orphans
):
    empty = row_counts(database_url)
    sync(table)
    add_storage_details(metastore, database)
    add_statistics(metastore, database, [("ts", "bigint")])
    add_grants(metastore, database)
    add_primary_key(metastore, database, "ts")
    # This gives the partition a column list of its own.
    oslo = metastore.get_partition(database, "trips", ["oslo"])
    oslo.sd.cols.pop()
    metastore.alter_partition(database, "trips", oslo)
    filled = {row.partition("|")[0] for row in row_counts(database_url) - empty}
    assert filled >= {"PART_PRIVS", "PART_COL_PRIVS", "TBL_COL_PRIVS", "SKEWED_VALUES"}

    table.commit(["city=rome", "city=bonn"])
    sync(table, "--full")
    no_new_orphans()
    table.set_schema([*COLUMNS, ("tip", "float")])
    table.commit(["city=lima", "city=rome"], "delete_partition")
    table.commit(["city=oslo"])
    sync(table)
    no_new_orphans()
    table.copy_to(tmp_path / "moved")
    sync(table, "--allow-move")
    no_new_orphans()
    sync(table, command="drop")
    # All that stays is the record of the drop.
    (record,) = metastore.get_database(database).parameters
    assert record.startswith("metasync.dropped.")
    changed = {row.partition("|")[0] for row in row_counts(database_url) ^ empty}
    assert changed == {"DATABASE_PARAMS"}


def test_a_cascade_spares_a_table_that_shares_the_column_list(
    sync, table, catalog, database, database_url
):
    sync(table)
    sync(table, "--table", "other")
    storage = f"""SELECT "SD_ID" FROM "TBLS" JOIN "DBS" USING ("DB_ID")
        WHERE "NAME" = '{database}' AND "TBL_NAME" ="""
    (shared,) = sql(
        database_url, f"""SELECT "CD_ID" FROM "SDS" WHERE "SD_ID" = ({storage} 'trips')"""
    )
    sql(
        database_url, f"""UPDATE "SDS" SET "CD_ID" = {shared} WHERE "SD_ID" = ({storage} 'other')"""
    )
    table.set_schema([*COLUMNS, ("tip", "float")])
    table.commit(["city=oslo"])
    sync(table)
    assert [partition.sd.cols[-1].name for partition in catalog.partitions()] == ["tip", "tip"]
    assert catalog.columns("other")[-1] == ("fare", "double")


def test_compares_the_types_of_orc_by_position_unless_told_not_to(sync, table, catalog):
    orc = ["--base-file-format", "ORC"]
    table.set_schema([("id", "string"), *COLUMNS[1:]])
    table.commit(["city=oslo"])
    sync(table, *orc)
    table.set_schema([("id", "bytes"), *COLUMNS[1:]])
    table.commit(["city=oslo"])

    sync(table, *orc, code=1)
    assert catalog.columns()[0] == ("id", "string")
    sync(table, *orc, "--allow-incompatible-types")
    assert catalog.columns()[0] == ("id", "binary")


def test_removes_a_first_column_of_parquet(sync, table, catalog):
    table.set_schema([("note", "string"), *COLUMNS])
    table.commit(["city=oslo"])
    sync(table)
    table.set_schema(COLUMNS)
    table.commit(["city=oslo"])
    sync(table)
    assert catalog.columns()[0] == ("id", "int")
    assert catalog.partitions()[0].sd.cols == catalog.entry().sd.cols
