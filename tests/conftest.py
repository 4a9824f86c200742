"""Fixtures for every integration test."""

import json
import os
import tarfile
import uuid
from pathlib import Path

import pytest
from pymetastore.hive_metastore.ttypes import Database

from support.stack import DEFAULT_HIVE, Stack
from support.stack.client import metastore_client
from support.stack.stack import VARIABLE_PREFIX

ROOT = Path(__file__).resolve().parents[1]
SHARED_TABLES = ROOT.parent / "shared" / "tables"

os.environ["AWS_EC2_METADATA_DISABLED"] = "true"


def lacking(reason):
    """Skips the test, except in CI, where nothing may be missing."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def stack():
    """The servers' addresses, by the keys that `./dev stack up` prints.

    They come from the environment if it names a metastore. Every test shares these servers, so
    one that stops or reconfigures a server starts a `Stack` of its own.
    """
    if f"{VARIABLE_PREFIX}METASTORE_URI" in os.environ:
        yield {
            name.removeprefix(VARIABLE_PREFIX).lower(): value
            for name, value in os.environ.items()
            if name.startswith(VARIABLE_PREFIX)
        }
    else:
        with Stack(DEFAULT_HIVE) as own:
            yield own.addresses()


@pytest.fixture(scope="session")
def metastore_uri(stack):
    return stack["metastore_uri"]


@pytest.fixture(scope="session")
def postgres_url(stack):
    return stack.get("postgres_url") or lacking(f"{VARIABLE_PREFIX}POSTGRES_URL is not set")


@pytest.fixture(scope="session")
def database_url(request, stack):
    """Of the metastore's own database, whichever kind that is."""
    return stack.get("mysql_url") or request.getfixturevalue("postgres_url")


@pytest.fixture(scope="session")
def hiveserver2_url(stack):
    return stack.get("hiveserver2_url") or lacking(f"{VARIABLE_PREFIX}HIVESERVER2_URL is not set")


@pytest.fixture
def metastore(metastore_uri):
    """A connected Thrift client that we did not write."""
    with metastore_client(metastore_uri) as client:
        yield client


@pytest.fixture
def database(metastore, tmp_path_factory):
    """The name of a new, empty database, which is dropped afterwards."""
    name = f"test_{uuid.uuid4().hex[:12]}"
    location = tmp_path_factory.mktemp("database").as_uri()
    metastore.create_database(Database(name=name, locationUri=location, parameters={}))
    yield name
    for table in metastore.get_all_tables(name):
        metastore.drop_table(name, table, deleteData=False)
    metastore.drop_database(name, deleteData=False, cascade=False)


@pytest.fixture(scope="session")
def programs():
    """The folder of the built programs. METASYNC_TEST_BIN names another build's."""
    folder = Path(os.environ.get("METASYNC_TEST_BIN", ROOT / "build" / "bin")).resolve()
    if not folder.is_dir():
        pytest.fail(f"{folder} does not exist. Run ./dev build all.")
    return folder


@pytest.fixture(scope="session")
def shared_tables():
    """What `inspect --json` must say of each table that Hudi itself wrote, by the table's name."""
    if not SHARED_TABLES.is_dir():
        lacking(f"{SHARED_TABLES} does not exist")
    return json.loads((SHARED_TABLES / "expected.json").read_text())


@pytest.fixture(scope="session")
def field_tables():
    """The folder of the archives of tables that Spark wrote, as they stood after each stage."""
    folder = SHARED_TABLES.with_name("field")
    return folder if folder.is_dir() else lacking(f"{folder} does not exist")


@pytest.fixture
def unpack_table(shared_tables, tmp_path):
    """A function from the name of one of those tables to the base path of a fresh copy."""

    def unpack(name):
        with tarfile.open(SHARED_TABLES / f"{name}.tar.gz") as archive:
            archive.extractall(tmp_path, filter="data")
        return tmp_path / name

    return unpack


def pytest_generate_tests(metafunc):
    """Runs a test that takes `shared_table_name` once for each of those tables."""
    if "shared_table_name" in metafunc.fixturenames:
        names = sorted(file.name.removesuffix(".tar.gz") for file in SHARED_TABLES.glob("*.tar.gz"))
        # With no tables, one case remains for `shared_tables` to skip or fail.
        metafunc.parametrize("shared_table_name", names or ["absent"], indirect=True)


@pytest.fixture
def shared_table_name(request, shared_tables):
    return request.param
