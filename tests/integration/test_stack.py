"""The servers that the other tests rely on."""

import socket
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from pymetastore.hive_metastore.ttypes import Database

from support.stack import Stack
from support.stack.client import metastore_client


def listening_addresses(port):
    """As the kernel writes them: 0100007F is 127.0.0.1."""
    tables = [table for table in map(Path, ("/proc/net/tcp", "/proc/net/tcp6")) if table.exists()]
    rows = [line.split() for table in tables for line in table.read_text().splitlines()]
    suffix = f":{port:04X}"
    return [
        row[1].removesuffix(suffix) for row in rows if row[1].endswith(suffix) and row[3] == "0A"
    ]


def test_metastore_listens_on_loopback_only(metastore_uri):
    assert listening_addresses(urlsplit(metastore_uri).port) == ["0100007F"]


def test_each_test_gets_an_empty_database(metastore, database):
    assert metastore.get_database(database).name == database
    assert metastore.get_all_tables(database) == []


def test_a_restarted_metastore_keeps_its_address_and_data():
    with Stack() as stack:
        uri = stack.metastore_uri
        with metastore_client(uri) as client:
            client.create_database(Database(name="kept", parameters={}))

        stack.metastore.stop()
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", stack.metastore.port))
        stack.metastore.start()

        with metastore_client(uri) as client:
            assert sorted(client.get_all_databases()) == ["default", "kept"]
    assert not stack.folder.exists()
