"""HiveServer2 and the metastore, found through a real ZooKeeper."""

import subprocess

import pytest

from support.program import clean_environment
from support.service import eventually
from support.stack import Access, Stack, zookeeper
from support.stack.jvm import write_site

pytestmark = pytest.mark.full


@pytest.fixture(scope="module")
def quorum(tmp_path_factory):
    server = zookeeper.create_server(tmp_path_factory.mktemp("zookeeper"))
    server.start()
    yield f"127.0.0.1:{server.port}"
    server.stop()


def test_a_sync_finishes_when_its_hiveserver2_is_killed(metasync, trips, quorum, tmp_path):
    site = {
        "hive.server2.support.dynamic.service.discovery": "true",
        "hive.zookeeper.quorum": quorum,
    }
    url = f"jdbc:hive2://127.0.0.1:1,{quorum}/;serviceDiscoveryMode=zooKeeper;zooKeeperNamespace=hiveserver2"
    flags = ["--base-path", trips.path, "--batch-sync-num", "5"]
    with Stack("2.3", settings=site) as stack:
        stack.add_hiveserver2(Access(transport="http"))
        both = {server.port: server for server in stack.servers if server.name == "HiveServer2"}
        seen = set()

        def has_met_both():
            said = metasync("doctor", "--jdbc-url", url, code=None).out
            seen.update(port for port in both if f":{port} " in said)
            return len(seen) == 2

        eventually(has_met_both)
        trips.commit(f"city=c{number}" for number in range(300))
        command = [metasync.path, "sync", *flags, "--jdbc-url", url, "--log-level", "debug"]
        with subprocess.Popen(
            command, stderr=subprocess.PIPE, text=True, env=clean_environment()
        ) as run:
            port = int(
                next(line for line in run.stderr if "Connected to" in line)
                .rpartition(":")[2]
                .strip(".\n")
            )
            next(line for line in run.stderr if " ADD " in line)
            both[port].stop()
            log = run.stderr.read()
        assert run.returncode == 0, log[-2000:]
        assert log.count("Connected to") == 1
        metasync("verify", "--base-path", trips.path, "--metastore-uris", stack.metastore_uri)

        write_site(tmp_path / "hive-site.xml", site)
        trips.commit(["city=rome"])
        run = metasync("sync", *flags, "--sync-mode", "jdbc", env={"HIVE_CONF_DIR": str(tmp_path)})
        assert "1 partition added" in run.out


def test_metastores_are_found_there_too(metasync, trips, quorum, tmp_path):
    site = {"metastore.service.discovery.mode": "zookeeper", "metastore.thrift.uris": quorum}
    with Stack("4", hiveserver2=None, settings=site | {"metastore.thrift.bind.host": "127.0.0.1"}):
        flags = ["--base-path", trips.path]
        eventually(
            lambda: (
                metasync("sync", *flags, "--metastore-uris", f"zk://{quorum}", code=None).code == 0
            )
        )
        write_site(tmp_path / "hive-site.xml", site)
        metasync("verify", *flags, env={"HIVE_CONF_DIR": str(tmp_path)})

        (error,) = metasync(
            "sync", *flags, "--metastore-uris", f"zk://{quorum}/typo", "--retries", "0", code=1
        ).errors
        assert 'lists no server under "/typo"' in error
