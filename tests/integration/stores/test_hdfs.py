"""HDFS, through libhdfs, on Hadoop's own mini cluster."""

import signal
import subprocess

import pytest

from support.stack.jvm import write_site
from support.stores.client import whole_environment
from support.stores.hdfs import Hdfs

pytestmark = pytest.mark.full


@pytest.fixture
def env(bare):
    return bare | Hdfs.variables()


def test_the_shared_tables_sync_as_from_disk(hdfs, env, check_like_disk):
    check_like_disk(f"{hdfs.root}/lake/shared", env)


def test_another_spelling_is_no_move(metasync, hdfs, env, conf, target, catalog, proxy):
    write_site(conf / "core-site.xml", {"fs.defaultFS": hdfs.root})
    metasync("sync", "--base-path", f"{hdfs.root}//lake//meters/", *target, env=env)
    assert [p.sd.location for p in catalog.partitions("meters")] == [
        f"{hdfs.root}/lake/meters/city={city}" for city in ("oslo", "são paulo")
    ]
    proxy.calls.clear()

    for path in ("hdfs:/lake/meters", "hdfs:///lake/meters/"):
        run = metasync("sync", "--base-path", path, *target, "--full", "--json", env=env)
        assert run.json["tables"][0]["status"] == "unchanged"
    assert proxy.writes == []


def test_a_name_service(metasync, hdfs, env, conf, closed_uri):
    provider = "org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider"
    settings = {
        "dfs.nameservices": "Lakes",
        "dfs.ha.namenodes.Lakes": "a,b",
        "dfs.namenode.rpc-address.Lakes.a": closed_uri.removeprefix("thrift://"),
        "dfs.namenode.rpc-address.Lakes.b": hdfs.root.removeprefix("hdfs://"),
        "dfs.client.failover.proxy.provider.Lakes": provider,
    }
    write_site(conf / "hdfs-site.xml", settings)
    run = metasync("inspect", "hdfs://Lakes/lake/meters", "--json", env=env)
    assert run.json["partitions"] == ["city=oslo", "city=são paulo"]


def test_doctor(metasync, hdfs, env, target):
    report = metasync("doctor", "--base-path", f"{hdfs.root}/lake/meters", *target, env=env).out
    assert "is set up to use this process's user" in report
    assert "would be created" in report


def test_says_what_is_wrong(metasync, hdfs, env, closed_uri):
    def message(path, code=1, **variables):
        return metasync("inspect", path, code=code, env=env | variables).errors[0]

    private = f"{hdfs.root}/lake/private/meters"
    assert "access is denied" in message(private, HADOOP_USER_NAME="guest")
    assert "does not exist" in message(f"{hdfs.root}/lake/none")
    assert "it does not answer" in message(closed_uri.replace("thrift", "hdfs") + "/lake")
    assert "libhdfs.so in" in message(private, 2, ARROW_LIBHDFS_DIR="/")


def test_a_denied_folder_is_a_gap_in_a_search(metasync, hdfs, env):
    guest = env | {"HADOOP_USER_NAME": "guest"}
    run = metasync("discover", f"{hdfs.root}/lake", "--exclude", "shared", code=1, env=guest)
    assert f"{hdfs.root}/lake/meters" in run.out
    assert "/lake/private" in run.errors[0]
    assert "access is denied" in run.errors[0]


def test_java_does_not_take_over_signals(programs, hdfs, env):
    command = [programs / "poll_timeline", f"{hdfs.root}/lake/meters"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=whole_environment(env), text=True, **pipes) as process:
        print(file=process.stdin, flush=True)
        assert ".commit=" in process.stdout.readline()
        process.terminate()
        assert process.wait() == -signal.SIGTERM  # Java's handler would exit with 143.
