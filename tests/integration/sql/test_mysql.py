"""What is particular to MySQL and MariaDB. Only the first test is in the quick suite."""

import os
import subprocess
import sys
import uuid
from pathlib import Path

import pytest

from support.lake.writer import TableWriter
from support.metastore_database import row_counts, sql
from support.stack import DEFAULT_HIVE, Access, Stack, mysql
from support.stack.certificates import STORE_PASSWORD, Identity

full = pytest.mark.full


@pytest.fixture(scope="module", params=["mysql", pytest.param("mariadb", marks=full)])
def servers(request):
    with Stack(DEFAULT_HIVE, hiveserver2=None, database=request.param) as own:
        yield own


@pytest.fixture(scope="module")
def stack(servers):
    return servers.addresses()


@pytest.fixture(scope="module")
def metastore_uri(servers):
    return servers.metastore_uri


@pytest.fixture(scope="module")
def database_url(servers):
    return servers.database_url


def test_the_catalog_is_as_through_thrift(metasync, sync, trips, catalog, metastore_uri):
    thrift = ["--metastore-uris", metastore_uri, "--database", catalog.database]
    sync(trips, "--table", "trips")
    trips.set_schema([("id", "string"), ("ts", "long"), ("tip", "double", "It's in £")])
    trips.commit(["city=malmö", "city=oslo"], "insert_overwrite_table")
    sync(trips, "--table", "trips")
    metasync("sync", "--base-path", trips.path, "--table", "twin", *thrift)
    assert catalog.partition_names() == ["city=malmö", "city=oslo"]
    assert catalog.contents() == catalog.contents("twin")


@full
def test_the_suites_pass(servers, programs):
    folder = Path(__file__).parent
    variables = os.environ | servers.environment()
    variables.pop("METASYNC_TEST_POSTGRES_URL", None)
    variables["METASYNC_TEST_HIVESERVER2_URL"] = servers.add_hiveserver2(Access())
    subprocess.run(
        [programs / "server_conformance_test", "--gtest_filter=*/mysql"], env=variables, check=True
    )
    files = [*folder.glob("test_sql_*.py"), folder.with_name("test_back_ends_agree.py")]
    chosen = "not other_hive_versions and not TestSharedTables"
    subprocess.run(
        [sys.executable, "-m", "pytest", *files, "-k", chosen], env=variables, check=True
    )


@full
def test_text_that_a_column_lacks_is_refused_by_name(sync, tmp_path, scratch_url):
    with TableWriter(tmp_path / "t", schema=[("id", "int", "北京")]) as table:
        table.commit([""])
    before = row_counts(scratch_url)
    (error,) = sync(table, url=scratch_url, database="default", code=1).errors
    assert (
        'COLUMNS_V2.COMMENT in the encoding latin1, which can\'t hold the comment of "id"' in error
    )
    assert row_counts(scratch_url) == before

    # As many sites have it.
    sql(
        scratch_url,
        """ALTER TABLE COLUMNS_V2 MODIFY COMMENT varchar(256) CHARACTER SET utf8mb3;
        ALTER TABLE TABLE_PARAMS MODIFY PARAM_VALUE mediumtext CHARACTER SET utf8mb3""",
    )
    sync(table, url=scratch_url, database="default")
    assert sql(scratch_url, "SELECT COMMENT FROM COLUMNS_V2 WHERE COLUMN_NAME = 'id'") == ["北京"]


@full
def test_a_name_that_the_collation_confuses_holds_back_only_itself(sync, trips, scratch_url):
    sql(
        scratch_url,
        "ALTER TABLE PARTITIONS MODIFY PART_NAME varchar(767) COLLATE latin1_swedish_ci",
    )
    sync(trips, url=scratch_url)
    trips.commit(["city=Oslo", "city=rome"])
    assert '1 partition: "city=Oslo"' in sync(trips, url=scratch_url, code=1).errors[0]
    names = "SELECT PART_NAME FROM PARTITIONS ORDER BY 1"
    assert sql(scratch_url, names) == ["city=lima", "city=oslo", "city=rome"]

    trips.commit(["city=Oslo"], "delete_partition")
    sync(trips, url=scratch_url)
    assert sql(scratch_url, names) == ["city=lima", "city=oslo", "city=rome"]


@full
def test_keeps_within_max_allowed_packet(sync, trips, scratch_url):
    (usual,) = sql(scratch_url, "SELECT @@global.max_allowed_packet")
    sql(scratch_url, "SET GLOBAL max_allowed_packet = 65536")
    try:
        trips.commit(f"city=c{number}" for number in range(3000))
        sync(trips, url=scratch_url)
        assert "PARTITIONS|3002" in row_counts(scratch_url)
        run = sync(trips, "--table-properties", "note=" + "x" * 70_000, url=scratch_url, code=1)
        assert "max_allowed_packet" in run.errors[0]
    finally:
        sql(scratch_url, f"SET GLOBAL max_allowed_packet = {usual}")


@full
def test_a_wrong_password_or_version_gets_one_line(sync, trips, scratch_url):
    before = row_counts(scratch_url)
    wrong = uuid.uuid4().hex
    run = sync(
        trips, "--log-level", "debug", url=scratch_url.replace(mysql.PASSWORD, wrong), code=1
    )
    assert [("Access denied" in error) for error in run.errors] == [True]
    assert wrong not in run.out + run.err

    sql(scratch_url, "UPDATE VERSION SET SCHEMA_VERSION = '5.0.0'")
    assert ['"5.0.0"' in error for error in sync(trips, url=scratch_url, code=1).errors] == [True]
    assert row_counts(scratch_url) == before


@full
@pytest.mark.parametrize("kind", ["mysql", "mariadb"])
def test_checks_the_certificate_as_the_url_says(metasync, trips, tmp_path, kind):
    authority = Identity.authority(tmp_path, "authority")
    own = authority.issue("server")
    options = [f"--ssl-cert={own.certificate}", f"--ssl-key={own.key}"]
    server = mysql.create_server(kind, tmp_path / kind, durable=False, options=options)

    def said(host, query, *words):
        url = f"jdbc:mysql://{host}:{server.port}/{mysql.DATABASE}?{query}"
        flags = ["--base-path", trips.path, "--jdbc-url", url, "--pass", mysql.PASSWORD]
        return metasync("plan", *flags, *words, code=1).errors[0]

    server.start()
    try:
        mysql.create_database(server, [])
        sql(mysql.url(server), f"ALTER USER {mysql.USER} REQUIRE SSL")
        store = f"trustCertificateKeyStoreUrl=file:{authority.trust_store('JKS')}"
        store += f"&trustCertificateKeyStorePassword={STORE_PASSWORD}"
        connected, refused = "shows no table", "certificate verify failed"
        assert connected in said("127.0.0.1", "")
        assert "Access denied" in said("127.0.0.1", "useSSL=false")
        assert refused in said("localhost", "sslMode=VERIFY_CA")
        assert connected in said("127.0.0.1", f"sslMode=VERIFY_CA&{store}")
        assert refused in said("127.0.0.1", f"sslMode=VERIFY_IDENTITY&{store}")
        assert connected in said("localhost", f"sslMode=VERIFY_IDENTITY&{store}")
        assert connected in said("localhost", "", "--ssl-trust-store", authority.certificate)
    finally:
        server.stop()
