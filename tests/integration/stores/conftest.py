"""Stores with the shared tables in them, and a metastore that takes their locations."""

import shutil
import tarfile
import uuid
from pathlib import Path

import pytest

from support.lake.writer import TableWriter
from support.stack import Stack
from support.stores.azurite import ACCOUNT, Azurite
from support.stores.client import confined
from support.stores.gateway import Gateway
from support.stores.gcs import GcsEmulator
from support.stores.hdfs import Hdfs
from support.stores.minio import Minio
from support.stores.objects import BUCKET, ODD_FOLDERS

SHARED_TABLES = Path(__file__).resolve().parents[4] / "shared" / "tables"


@pytest.fixture(scope="session")
def metastore_uri(tmp_path_factory):
    """A metastore makes the folder of each location. For a bucket's, it does so on its own disk."""
    settings = {}
    for scheme in ("s3", "s3a", "gs", "abfs", "abfss"):
        settings[f"fs.{scheme}.impl"] = "org.apache.hadoop.fs.viewfs.ViewFileSystemOverloadScheme"
    for host in (BUCKET, f"{BUCKET}@{ACCOUNT}.dfs.core.windows.net"):
        folder = tmp_path_factory.mktemp("folders")
        settings[f"fs.viewfs.mounttable.{host}.linkFallback"] = folder.as_uri()
    with Stack(settings=settings) as stack:
        yield stack.metastore_uri


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    with Minio(tmp_path_factory.mktemp("minio")) as store:
        yield store


@pytest.fixture(scope="session")
def azurite(tmp_path_factory):
    with Azurite(tmp_path_factory.mktemp("azurite")) as store:
        yield store


@pytest.fixture(scope="session")
def gcs(tmp_path_factory):
    with GcsEmulator(tmp_path_factory.mktemp("gcs")) as store:
        yield store


@pytest.fixture
def store(request):
    """MinIO, unless the test names another."""
    return request.getfixturevalue(getattr(request, "param", "minio"))


@pytest.fixture
def gateway(store):
    with Gateway(store.server.port) as running:
        yield running


@pytest.fixture
def conf(tmp_path):
    """The folder of metasync's core-site.xml, and of its AWS files."""
    (tmp_path / "conf").mkdir()
    return tmp_path / "conf"


@pytest.fixture
def bare(conf):
    """Variables that name no store and no credentials."""
    return confined(conf) | {"METASYNC_STORAGE_RETRY_TIME": "200ms"}


@pytest.fixture
def env(bare, store, gateway):
    return bare | store.variables(gateway.port)


@pytest.fixture
def prefix():
    return uuid.uuid4().hex[:8]


@pytest.fixture
def location(store, trips, prefix):
    """Of `trips` in the store."""
    return store.upload(trips.path, f"{prefix}/trips")


@pytest.fixture(scope="session")
def shared_lake(shared_tables, tmp_path_factory):
    """A folder that holds all the tables that Hudi itself wrote."""
    folder = tmp_path_factory.mktemp("lake")
    for name in shared_tables:
        with tarfile.open(SHARED_TABLES / f"{name}.tar.gz") as archive:
            archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="session")
def hdfs(shared_lake, tmp_path_factory):
    lake = tmp_path_factory.mktemp("hdfs-content")
    shutil.copytree(shared_lake, lake / "shared")
    for folder in ("meters", "private/meters"):
        with TableWriter(lake / folder, name="meters", partition_fields=["city"]) as table:
            table.commit(["city=são paulo", "city=oslo"])
    with TableWriter(lake / "odd", partition_fields=["city"]) as table:
        table.commit(ODD_FOLDERS)
    with Hdfs(tmp_path_factory.mktemp("hdfs"), lake) as cluster:
        yield cluster


@pytest.fixture
def check_like_disk(metasync, shared_lake, shared_tables, catalog, metastore_uri):
    """Asserts that a copy of `shared_lake` gives the catalog that the folder gives."""

    def sync(command, root, name, env, *words):
        flags = ["--metastore-uris", metastore_uri, "--database", catalog.database, "--json"]
        return metasync(command, "--root", root, "--table", name, *flags, *words, env=env).json[
            "tables"
        ]

    def facts(name, root):
        entry = catalog.entry(name)
        # In layout 1 the completion time is that of a file, and our state digests the location.
        varying = {"transient_lastDdlTime", "last_commit_completion_time_sync", "metasync.state"}
        # The metastore counts the files that it can see.
        varying |= {"numFiles", "totalSize"}
        parameters = {k: v for k, v in entry.parameters.items() if k not in varying}
        partitions = [(p.values, p.sd) for p in catalog.partitions(name)]
        text = repr((entry.sd, entry.partitionKeys, sorted(parameters.items()), partitions))
        assert root in text
        return text.replace(root, "ROOT")

    def check(root, env):
        disk = f"file:{shared_lake}"
        from_disk = sync("sync", disk, "{folder}", env)
        wanted = {name: facts(name, disk) for name in catalog.names()}
        assert set(shared_tables) <= set(wanted)
        sync("drop", disk, "{folder}", env, "--yes")

        from_store = sync("sync", root, "{folder}", env)

        assert repr(from_store).replace(root, disk) == repr(from_disk)
        assert {name: facts(name, root) for name in catalog.names()} == wanted
        assert {t["status"] for t in sync("sync", root, "{folder}", env)} == {"unchanged"}

    return check


@pytest.fixture
def on_store(metasync, location, target, env):
    """Runs a command on the store's `trips`."""

    def run(command, *words, **options):
        return metasync(command, "--base-path", location, *target, *words, env=env, **options)

    return run
