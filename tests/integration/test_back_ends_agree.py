"""The three ways to a metastore give one catalog, and take over from one another."""

import itertools
import re
import zipfile

import pytest

from support.hudi import bundle
from support.lake.writer import TableWriter
from support.stack import DEFAULT_HIVE, Stack

WAYS = ["thrift", "sql", "hiveql"]
COLUMNS = [("id", "int"), ("city", "string")]


@pytest.fixture
def run(metasync, database, metastore_uri, database_url, hiveserver2_url):
    ways = {
        "thrift": ["--metastore-uris", metastore_uri],
        "sql": ["--jdbc-url", database_url],
        "hiveql": ["--jdbc-url", hiveserver2_url],
    }

    def run(command, way, path, *words):
        flags = ["--base-path", path, "--database", database, "--sync-comment", "--json"]
        return metasync(command, *flags, *ways[way], *words).json["tables"]

    return run


@pytest.mark.full
class TestSharedTables:
    @pytest.fixture(scope="class")
    @classmethod
    def servers(cls):
        """HiveServer2 must load a table's input format, and only Hudi 1.2's bundle has Lance's."""
        with Stack(DEFAULT_HIVE) as own, zipfile.ZipFile(bundle("1.2.0")) as jar:
            formats = [n for n in jar.namelist() if re.search(r"/HoodieLance\w*InputFormat\b", n)]
            jar.extractall(own.hiveserver2.folder / "conf", formats)
            yield own

    @pytest.fixture
    def metastore_uri(self, servers):
        return servers.metastore_uri

    @pytest.fixture
    def database_url(self, servers):
        return servers.database_url

    @pytest.fixture
    def hiveserver2_url(self, servers):
        return servers.hiveserver2_url

    def test_a_shared_table_is_the_same_by_each(
        self, run, catalog, shared_table_name, unpack_table
    ):
        path = unpack_table(shared_table_name)
        made = {}
        for way, follower in zip(WAYS, [*WAYS[1:], WAYS[0]], strict=True):
            reports = run("sync", way, path)
            made[way] = reports, {name: catalog.contents(name) for name in catalog.names()}
            assert {table["status"] for table in reports} == {"created"}
            assert {table["status"] for table in run("sync", follower, path)} == {"unchanged"}
            run("drop", follower, path)
        assert made["sql"] == made["thrift"]
        assert made["hiveql"] == made["thrift"]


@pytest.mark.parametrize(("first", "second"), list(itertools.permutations(WAYS, 2)))
def test_one_carries_on_what_another_began(run, catalog, tmp_path, first, second):
    with TableWriter(tmp_path / "trips", partition_fields=["city"], schema=COLUMNS) as table:
        table.commit(["city=lima", "city=oslo"])
        run("sync", first, table.path)
        table.set_schema([("id", "long"), *COLUMNS[1:], ("tip", "double", "In euros")])
        table.commit(["city=rome"])
        table.commit(["city=lima"], "delete_partition")

    (plan,) = run("plan", second, table.path)
    run("sync", second, table.path)
    run("sync", "thrift", table.path, "--table", "from_nothing")

    assert plan["full_because"] is None
    assert catalog.partition_names() == ["city=oslo", "city=rome"]
    assert catalog.contents() == catalog.contents("from_nothing")
