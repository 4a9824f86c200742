"""The databases that the PostgreSQL back end refuses, and how it connects."""

import uuid
from urllib.parse import quote, urlsplit

import pytest

from support.metastore_database import row_counts
from support.stack import RELEASES, psql

PASSWORD = "s3cr@t/p&ss w?rd"


@pytest.mark.parametrize("version", ["1.2.0", "4.0.0-beta-1", "5.0.0"])
def test_refuses_an_unknown_schema_version(sync, trips, empty_url, version):
    psql(empty_url, f"""CREATE TABLE "VERSION" AS SELECT '{version}' AS "SCHEMA_VERSION" """)
    run = sync(trips, url=empty_url, code=1)
    assert version in run.err
    assert "--sync-mode hms" in run.err


def test_refuses_a_database_that_is_no_metastores(sync, trips, empty_url):
    assert "VERSION" in sync(trips, url=empty_url, code=1).err


def test_refuses_an_unknown_catalog(sync, trips):
    assert "has no catalog named" in sync(trips, "--catalog-name", "lakes", code=1).err


def test_takes_the_schemas_after_the_newest_server_that_we_run(sync, trips, empty_url):
    """4.1.0 takes the names out of the statistics, and 4.2.0 changes no table that we use."""
    psql(empty_url, RELEASES["4"].schema()[0].read_text())
    psql(
        empty_url,
        """ALTER TABLE "TAB_COL_STATS" DROP "CAT_NAME", DROP "DB_NAME", DROP "TABLE_NAME";
        ALTER TABLE "PART_COL_STATS"
            DROP "CAT_NAME", DROP "DB_NAME", DROP "TABLE_NAME", DROP "PARTITION_NAME";
        UPDATE "VERSION" SET "SCHEMA_VERSION" = '4.2.0';
        INSERT INTO "DBS" ("DB_ID", "NAME", "DB_LOCATION_URI") VALUES (1, 'default', 'file:/w')""",
    )
    for words in ([], ["--hoodie-conf", "hoodie.meta.sync.force.recreate.table=true"]):
        sync(trips, *words, url=empty_url, database="my-lake")
    assert "PARTITIONS|2" in row_counts(empty_url)
    sync(trips, url=empty_url, database="my-lake", command="verify")


def test_logs_its_changes_once_the_notification_log_is_in_use(sync, trips, scratch_url):
    events = 'SELECT "EVENT_ID", "EVENT_TYPE" FROM "NOTIFICATION_LOG" ORDER BY 1'
    sync(trips, url=scratch_url)
    assert psql(scratch_url, events) == []

    psql(
        scratch_url,
        'DELETE FROM "NOTIFICATION_SEQUENCE"; INSERT INTO "NOTIFICATION_SEQUENCE" VALUES (1, 9)',
    )
    trips.commit(["city=rome"])
    sync(trips, "--bypass-notification-log", url=scratch_url)
    assert psql(scratch_url, events) == []

    trips.commit(["city=bonn"])
    sync(trips, url=scratch_url)
    assert psql(scratch_url, events) == ["9|ALTER_TABLE", "10|ADD_PARTITION", "11|ALTER_TABLE"]
    assert psql(scratch_url, 'SELECT "NEXT_EVENT_ID" FROM "NOTIFICATION_SEQUENCE"') == ["12"]

    psql(scratch_url, """UPDATE "NOTIFICATION_LOG" SET "MESSAGE_FORMAT" = 'theirs'""")
    before = row_counts(scratch_url)
    trips.commit(["city=zug"])
    assert "--bypass-notification-log" in sync(trips, url=scratch_url, code=1).err
    assert row_counts(scratch_url) == before


def test_starts_sequences_past_the_rows_that_exist(sync, trips, scratch_url, database):
    sync(trips, url=scratch_url)
    query = f"""SELECT "DB_ID", "DB_LOCATION_URI" FROM "DBS" WHERE "NAME" = '{database}'"""
    assert psql(scratch_url, query) == [f"8|hdfs://nn/warehouse/{database}.db"]
    query = """SELECT substring("SEQUENCE_NAME" FROM 40), "NEXT_VAL" FROM "SEQUENCE_TABLE"
        WHERE "SEQUENCE_NAME" ~ 'MDatabase|MTable|MPartition' ORDER BY 1"""
    assert psql(scratch_url, query) == ["MDatabase|9", "MPartition|3", "MTable|2"]


def test_takes_a_limit_from_a_narrower_column(sync, trips, scratch_url):
    psql(scratch_url, 'ALTER TABLE "PARTITION_KEY_VALS" ALTER "PART_KEY_VAL" TYPE varchar(5)')
    trips.commit(["city=bogota"])
    run = sync(trips, url=scratch_url, command="plan", code=1)
    assert "bogota" in run.out + run.err


def test_finds_the_tables_in_another_schema(sync, trips, scratch_url):
    psql(scratch_url, 'ALTER SCHEMA public RENAME TO "Hive 3"')
    assert "currentSchema" in sync(trips, url=scratch_url, code=1).err
    address = urlsplit(scratch_url)
    place = f"jdbc:postgresql://127.0.0.1:{address.port}{address.path}"
    sync(trips, url=f'{place}?user=hive&currentSchema="Hive+3"')
    assert psql(scratch_url, 'SELECT count(*) FROM "Hive 3"."PARTITIONS"') == ["2"]


def test_passes_tls_options_on(sync, trips, postgres_url):
    for url in (f"{postgres_url}?sslmode=require", f"jdbc:{postgres_url}?ssl=true"):
        assert "does not support SSL" in sync(trips, url=url, code=1).err


@pytest.fixture
def user(postgres_url):
    """A role that needs a password, and may read the metastore's tables."""
    name = f"user_{uuid.uuid4().hex[:12]}"
    psql(postgres_url, f"CREATE ROLE {name} LOGIN PASSWORD '{PASSWORD}' IN ROLE pg_read_all_data")
    yield name
    psql(postgres_url, f"DROP ROLE {name}")


def test_takes_a_password_from_each_place_and_never_shows_it(
    sync, trips, postgres_url, user, tmp_path
):
    place = postgres_url.partition("@")[2]
    url = f"postgresql://{user}@{place}"

    def ways(password):
        encoded = quote(password, safe="")
        passfile, config = tmp_path / "pgpass", tmp_path / "sync.properties"
        passfile.write_text(f"*:*:*:{user}:{password}\n")
        passfile.chmod(0o600)
        config.write_text(f"hoodie.datasource.hive_sync.password={password}\n")
        return [
            (f"postgresql://{user}:{encoded}@{place}", [], {}),
            (f"jdbc:postgresql://{place}?user={user}&password={encoded}", [], {}),
            (f"jdbc:postgresql://{place}", ["--user", user, "--pass", password], {}),
            (url, [], {"METASYNC_PASSWORD": password}),
            (url, [], {"PGPASSWORD": password}),
            (f"{url}?passfile={passfile}", [], {}),
            (url, ["--config", config], {}),
        ]

    for password, said in ((PASSWORD, "permission denied"), (PASSWORD + "!", "authentication")):
        for way, words, env in ways(password):
            run = sync(trips, *words, "--log-level", "debug", "--json", url=way, env=env, code=1)
            assert said in run.err
            assert "s3cr" not in run.out + run.err
