"""HDFS with no JVM, on Hadoop's own mini cluster."""

import json

import pytest

from support.stack.certificates import Identity
from support.stack.jvm import write_site
from support.stack.kerberos import Kdc
from support.stores.gateway import Gateway, Reply
from support.stores.hdfs import Hdfs
from support.stores.objects import ODD_FOLDERS

pytestmark = pytest.mark.full


@pytest.fixture
def env(bare, conf, hdfs):
    """It has no CLASSPATH, so libhdfs would fail."""
    write_site(conf / "core-site.xml", {"fs.defaultFS": hdfs.root})
    address = {"dfs.namenode.http-address": f"0.0.0.0:{hdfs.web_ports[0]}"}
    write_site(conf / "hdfs-site.xml", address)
    return bare


def partitions(metasync, location, env):
    return metasync("inspect", location, "--json", env=env).json["partitions"]


def test_the_shared_tables_sync_as_from_disk(hdfs, env, check_like_disk):
    check_like_disk(f"{hdfs.root}/lake/shared", env)


def test_each_spelling_of_a_location(metasync, hdfs, env):
    for root in (hdfs.root, "hdfs:", f"webhdfs://127.0.0.1:{hdfs.web_ports[0]}"):
        assert partitions(metasync, f"{root}/lake/odd", env) == ODD_FOLDERS


def test_libhdfs_serves_another_cluster_and_whoever_asks(metasync, hdfs, env, conf):
    def uses_libhdfs(root, *words):
        return (
            "CLASSPATH" in metasync("inspect", f"{root}/lake/odd", *words, code=None, env=env).err
        )

    assert not uses_libhdfs(hdfs.root)
    assert uses_libhdfs("hdfs://127.0.0.1:1")
    assert uses_libhdfs(hdfs.root, "--use-libhdfs")
    write_site(conf / "core-site.xml", {"fs.defaultFS": hdfs.root, "dfs.webhdfs.enabled": "false"})
    assert uses_libhdfs(hdfs.root)


def test_says_what_is_wrong(metasync, hdfs, env, closed_uri):
    def message(path, **variables):
        (line,) = metasync("inspect", path, code=1, env=env | variables).errors
        return line

    private = f"{hdfs.root}/lake/private/meters"
    assert 'denied, using the user "guest"' in message(private, HADOOP_USER_NAME="guest")
    assert "does not exist" in message(f"{hdfs.root}/lake/none")
    assert "does not exist" in message(f"{hdfs.root}/lake/odd/.hoodie/hoodie.properties")
    assert "it does not answer" in message(closed_uri.replace("thrift", "webhdfs") + "/lake")


@pytest.mark.parametrize("fault", [Reply.cut_off, lambda reply: Reply(200, reply.body[:-40])])
def test_a_listing_that_is_cut_off_is_an_error(metasync, hdfs, env, fault):
    with Gateway(hdfs.web_ports[0]) as gateway:
        gateway.tamper = lambda request, reply: (
            fault(reply) if "startAfter" in request.query else reply
        )
        run = metasync("inspect", f"webhdfs://127.0.0.1:{gateway.port}/lake/odd", code=1, env=env)
    assert "the reply was cut off" in run.err


def test_a_path_that_the_server_misreads_is_not_taken_for_absent(metasync, hdfs, env):
    error = {"exception": "FileNotFoundException", "message": "File /lake/odd/city=a b&c is gone."}
    misread = Reply(404, json.dumps({"RemoteException": error}).encode())
    with Gateway(hdfs.web_ports[0]) as gateway:
        gateway.tamper = lambda request, reply: misread if "%2Bb%26c?" in request.target else reply
        run = metasync("inspect", f"webhdfs://127.0.0.1:{gateway.port}/lake/odd", code=1, env=env)
    assert "--use-libhdfs" in run.err


def test_kerberos_tls_and_a_standby(metasync, trips, bare, conf, tmp_path_factory):
    folder = tmp_path_factory.mktemp
    authority = Identity.authority(folder("tls"), "authority")
    identity = authority.issue("hdfs", "DNS:localhost,IP:127.0.0.1")
    trips.copy_to(folder("lake") / "trips")
    with (
        Kdc(folder("kdc")) as kdc,
        Hdfs(folder("hdfs"), trips.path.parent, (kdc, identity)) as hdfs,
    ):
        settings = {
            "dfs.nameservices": "lakes",
            "dfs.ha.namenodes.lakes": "gone,a,b",
            "dfs.http.policy": "HTTPS_ONLY",
        }
        for node, port in zip(("gone", "a", "b"), (1, *hdfs.web_ports), strict=True):
            settings[f"dfs.namenode.https-address.lakes.{node}"] = f"localhost:{port}"
        write_site(conf / "hdfs-site.xml", settings)
        write_site(conf / "core-site.xml", {"hadoop.security.authentication": "kerberos"})
        keytab = kdc.add("reader")
        trust = bare | {"SSL_CERT_FILE": str(authority.certificate)}
        by_keytab = kdc.environment | {"KRB5_CLIENT_KTNAME": str(keytab), "KRB5CCNAME": "MEMORY:"}

        for scheme, login in (("hdfs", kdc.kinit("reader", keytab)), ("swebhdfs", by_keytab)):
            found = partitions(metasync, f"{scheme}://lakes/lake/trips", trust | login)
            assert found == ["city=lima", "city=oslo"]

        def message(path, env):
            return metasync("inspect", f"hdfs://lakes/lake/{path}", code=1, env=env).err

        assert "denied, using this process's Kerberos" in message("trips", trust | kdc.environment)
        assert "not trusted" in message("trips", bare | by_keytab)
        denied = message("private/none", trust | by_keytab)
        assert "user=reader" in denied
        assert "delegation=" not in denied
