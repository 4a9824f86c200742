"""Fixtures for the tests that run the metasync program."""

import socket

import pytest

from support.delta import LogWriter
from support.lake.writer import TableWriter
from support.program import Program
from support.proxy import Proxy

ADDED_BY_THE_SERVER = {
    "transient_lastDdlTime",
    "last_modified_by",
    "last_modified_time",
    "bucketing_version",
    "numFiles",
    "numFilesErasureCoded",
    "totalSize",
}


def agreed_fields(record):
    storage = record.sd
    return {
        "parameters": {
            key: value
            for key, value in record.parameters.items()
            if key not in {*ADDED_BY_THE_SERVER, "metasync.state"}
        },
        "columns": [(c.name, c.type, c.comment) for c in storage.cols],
        "location": storage.location,
        "formats": (storage.inputFormat, storage.outputFormat),
        "serde": (storage.serdeInfo.serializationLib, storage.serdeInfo.parameters),
    }


class Catalog:
    """One database, as the independent client reads it."""

    def __init__(self, client, database):
        self.client = client
        self.database = database

    def names(self):
        return sorted(self.client.get_all_tables(self.database))

    def entry(self, table="trips"):
        return self.client.get_table(self.database, table)

    def columns(self, table="trips"):
        """The table's own, as (name, type)."""
        columns = self.entry(table).sd.cols
        return [(c.name, c.type) for c in columns if not c.name.startswith("_hoodie_")]

    def partitions(self, table="trips"):
        found = self.client.get_partitions(self.database, table, -1)
        return sorted(found, key=lambda partition: partition.values)

    def partition_names(self, table="trips"):
        return sorted(self.client.get_partition_names(self.database, table, -1))

    def everything(self):
        return [(self.entry(name), self.partitions(name)) for name in self.names()]

    def contents(self, table="trips"):
        """All that the back ends must agree on."""
        entry = self.entry(table)
        return {
            **agreed_fields(entry),
            "type": entry.tableType,
            "keys": [(key.name, key.type, key.comment) for key in entry.partitionKeys],
            "partitions": {tuple(p.values): agreed_fields(p) for p in self.partitions(table)},
        }


@pytest.fixture(scope="session")
def metasync(programs):
    return Program(programs / "metasync")


@pytest.fixture
def catalog(metastore, database):
    return Catalog(metastore, database)


@pytest.fixture
def proxy(metastore_uri):
    with Proxy(metastore_uri) as running:
        yield running


@pytest.fixture
def trips(tmp_path):
    """A table with the columns id, ts and fare, and the partitions city=lima and city=oslo."""
    with TableWriter(tmp_path / "trips", partition_fields=["city"]) as table:
        table.commit(["city=lima", "city=oslo"])
        yield table


@pytest.fixture
def rides(tmp_path):
    """A Delta table with the columns id and city, at version 1."""
    table = LogWriter(tmp_path / "rides")
    table.commit()
    return table


@pytest.fixture
def target(proxy, database):
    """The flags for this test's database, by way of the proxy."""
    return ["--metastore-uris", proxy.uri, "--database", database]


@pytest.fixture
def on_trips(metasync, trips, target):
    """Runs a command on `trips`."""

    def run(command, *words, **options):
        return metasync(command, "--base-path", trips.path, *target, *words, **options)

    return run


@pytest.fixture
def closed_uri():
    """A loopback port that is ours, and where nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"thrift://127.0.0.1:{held.getsockname()[1]}"
