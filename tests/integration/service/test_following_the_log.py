"""The service mends a change by hand as soon as the notification log tells of it."""

import time

import pytest

from support.proxy import Proxy
from support.service import Service, eventually
from support.stack import NOTIFICATION_LOG, Stack

pytestmark = pytest.mark.full


@pytest.fixture(scope="module", params=["2.3", "3.1"])
def servers(request):
    settings = NOTIFICATION_LOG | {"hive.metastore.event.db.notification.api.auth": "false"}
    with Stack(request.param, hiveserver2=None, settings=settings) as own:
        yield own


@pytest.fixture
def metastore_uri(servers):
    return servers.metastore_uri


def edits(metastore, database):
    def partition(**changes):
        record = metastore.get_partition(database, "trips", ["oslo"])
        record.values = changes.get("values", record.values)
        record.sd.location += "_by_hand"
        return record

    def lose_a_column():
        entry = metastore.get_table(database, "trips")
        entry.sd.cols.pop()
        metastore.alter_table(database, "trips", entry)

    return [
        lambda: metastore.drop_partition(database, "trips", ["lima"], deleteData=False),
        lambda: metastore.add_partition(partition(values=["atlantis"])),
        lambda: metastore.alter_partition(database, "trips", partition()),
        lose_a_column,
    ]


@pytest.mark.parametrize("way", ["thrift", "sql"])
def test_each_edit_is_mended_and_then_all_is_quiet(
    metasync, servers, trips, catalog, metastore, way
):
    with Proxy(servers.metastore_uri) as proxy:
        flags = (
            ["--metastore-uris", proxy.uri]
            if way == "thrift"
            else ["--jdbc-url", servers.database_url]
        )
        flags += ["--base-path", trips.path, "--database", catalog.database]
        with Service(metasync.path, *flags, "--interval", "1h", "--ddl-grace", "0") as service:
            service.wait_until_current(1)
            right = catalog.contents()
            *of_partitions, of_entry = edits(metastore, catalog.database)
            proxy.calls.clear()
            for edit in of_partitions:
                edit()
                eventually(lambda: catalog.contents() == right, seconds=30)
            assert "get_partition_names" not in proxy.calls
            of_entry()
            eventually(lambda: catalog.contents() == right, seconds=30)

            trips.commit(["city=rome"])
            eventually(lambda: "city=rome" in catalog.partition_names())
            time.sleep(5)  # Two more readings of the log.
            runs = service.part("trips")["runs"]
            assert [run["trigger"] for run in runs].count("catalog") == 4
            assert runs[0]["trigger"] != "catalog"
