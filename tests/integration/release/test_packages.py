"""Each way to install, on what looks like a machine with no checkout and no cache.

Those are hidden in a mount namespace of the program's own, which also has an /etc of its own.
"""

import shlex
import shutil
import ssl
import tarfile
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest

from support.background import WebServer
from support.program import Program
from support.relay import Relay
from support.service import Service, eventually
from support.stack import DEFAULT_HIVE, Stack, psql
from support.stack.certificates import STORE_PASSWORD, Identity
from support.stack.install import cache_folder, conda_create, run
from support.stack.kerberos import SERVER_PRINCIPAL, Kdc
from support.stores.client import confined

pytestmark = pytest.mark.full

TABLE = "v9_cow_txns_simple_meta"
OVERRIDES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "AWS_CA_BUNDLE", "SASL_PATH")


@pytest.fixture(scope="module")
def packages(build, checkout, tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    run(checkout / "dev", "package", folder)
    return folder


@pytest.fixture(scope="module", params=["tarball", "conda", "git"])
def prefix(request, checkout, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    prefix = folder / "prefix"
    if request.param == "git":
        clone = folder / "clone"
        run("git", "clone", checkout.as_uri(), clone)
        run("./dev", "build", cwd=clone)
        run("./dev", "run", "cmake", "--install", "build", "--prefix", prefix, cwd=clone)
        shutil.rmtree(clone)
        return prefix
    packages = request.getfixturevalue("packages")
    if request.param == "conda":
        conda_create(prefix, "--channel", packages, "metasync")
    else:
        with tarfile.open(*packages.glob("*.tar.gz")) as archive:
            archive.extractall(folder, filter="data")
        next(folder.iterdir()).rename(prefix)
    return prefix


@pytest.fixture
def etc(tmp_path):
    (tmp_path / "etc/ssl/certs").mkdir(parents=True)
    for name in ("hosts", "nsswitch.conf", "passwd"):
        shutil.copy(Path("/etc", name), tmp_path / "etc")
    return tmp_path / "etc"


@pytest.fixture
def secluded(checkout, etc, tmp_path):
    """A function from a program to one that runs it in such a namespace."""

    def secluded(program):
        steps = [["mount", "-t", "tmpfs", "none", hidden] for hidden in (checkout, cache_folder())]
        steps += [["mount", "--bind", etc, "/etc"], ["cd", "/"], ["unset", *OVERRIDES]]
        script = " && ".join(shlex.join(map(str, step)) for step in steps) + ' && exec "$0" "$@"'
        command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, str(program)]
        wrapper = tmp_path / "secluded"
        wrapper.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
        wrapper.chmod(0o755)
        return Program(wrapper)

    return secluded


@pytest.fixture
def installed(secluded, prefix):
    return secluded(prefix / "bin" / "metasync")


def test_the_build_itself_does_not_run_there(secluded, build, tmp_path):
    assert "not found" in secluded(build / "bin" / "metasync")("--version", code=127).err
    copy = shutil.copy(build / "bin" / "metasync", tmp_path)
    assert "shared libraries" in secluded(copy)("--version", code=127).err


def test_holds_no_path_of_the_build(prefix, checkout):
    files = [*prefix.glob("**/*metasync*"), *prefix.glob("**/metasync/**/*")]
    assert len(files) > 50
    paths = (bytes(checkout), bytes(cache_folder()))
    # Conda's record of the install says where it keeps its downloads.
    files = [file for file in files if file.is_file() and file.parent.name != "conda-meta"]
    assert [file for file in files if any(path in file.read_bytes() for path in paths)] == []


@pytest.mark.parametrize("way", ["--metastore-uris", "--jdbc-url"])
def test_syncs_a_shared_table(installed, way, stack, catalog, shared_tables, unpack_table):
    path = unpack_table(TABLE)
    url = stack["postgres_url" if way == "--jdbc-url" else "metastore_uri"]
    flags = ["--base-path", path, "--database", catalog.database, "--table", "trips", way, url]
    assert "trips: created" in installed("sync", *flags).out
    expected = shared_tables[TABLE]
    assert len(expected["partitions"]) > 1
    assert [p.sd.location for p in catalog.partitions()] == [
        f"file:{path}/{folder}" for folder in expected["partitions"]
    ]
    assert catalog.entry().parameters["last_commit_time_sync"] == expected["last_commit"]
    installed("verify", *flags)


def test_every_module_loads(secluded, prefix, build):
    for built in build.glob("lib/metasync/*.so"):
        module = prefix / "lib" / "metasync" / built.name
        loading = [f"LD_PRELOAD={module}", "LD_BIND_NOW=1", "LD_DEBUG=files"]
        done = secluded("/usr/bin/env")(*loading, prefix / "bin" / "metasync", "--version")
        assert f"calling init: {module}\n" in done.err


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Identity.authority(tmp_path_factory.mktemp("certificates"), "Our CA")


@pytest.fixture(scope="module")
def tls(authority):
    server = authority.issue("server", "DNS:localhost,IP:127.0.0.1")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(server.certificate, server.key)
    return context


@pytest.fixture
def trust(etc, authority):
    """Has the system trust a stranger alone. The function makes it trust our authority instead."""
    system = etc / "ssl/certs/ca-certificates.crt"
    shutil.copy(Identity.authority(etc, "Another CA").certificate, system)
    return lambda: shutil.copy(authority.certificate, system)


def test_tls_trusts_the_system(installed, trust, tls, authority, metastore_uri):
    with Relay(metastore_uri, tls) as relay:
        doctor = ["doctor", "--metastore-uris", relay.uri, "--ssl"]
        assert "not trusted" in installed(*doctor, code=1).out
        trust()
        assert "over TLS" in installed(*doctor).out
        # Java 8 wrote stores with ciphers that need OpenSSL's legacy provider.
        old = authority.issue("client").key_store("PKCS12", "-legacy")
        installed(*doctor, "--ssl-key-store", old, "--key-store-password", STORE_PASSWORD)


@pytest.fixture
def https(tls):
    """A server that refuses each request, and lists their paths in `asked`."""

    class Refuser(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            self.send_error(403)

        def do_HEAD(self):
            self.do_GET()

    server = WebServer(("127.0.0.1", 0), Refuser)
    server.asked = []
    server.socket = tls.wrap_socket(server.socket, server_side=True)
    with server:
        yield server


@pytest.mark.parametrize(
    ("location", "variable", "value"),
    [
        ("s3://pond/trips", "AWS_ENDPOINT_URL", "{}"),
        ("gs://pond/trips", "STORAGE_EMULATOR_HOST", "{}"),
        (
            "abfss://pond@ours.dfs.core.windows.net/trips",
            "AZURE_STORAGE_CONNECTION_STRING",
            "AccountName=ours;AccountKey=a2V5;BlobEndpoint={}/ours",
        ),
    ],
    ids=["s3", "gcs", "azure"],
)
def test_stores_trust_the_system(installed, prefix, trust, https, etc, location, variable, value):
    env = confined(etc) | {"AWS_ACCESS_KEY_ID": "id", "AWS_SECRET_ACCESS_KEY": "secret"}
    env["LD_PRELOAD"] = shutil.copy(env["LD_PRELOAD"], etc)
    env[variable] = value.format(f"https://127.0.0.1:{https.server_port}")
    inspect = ["inspect", location, "--storage-retry-time", "100ms"]
    installed(*inspect, env=env, code=1)
    assert https.asked == []
    trust()
    installed(*inspect, env=env, code=1)
    # A conda environment has its own list.
    assert (https.asked != []) == (not (prefix / "ssl" / "cacert.pem").exists())


@pytest.fixture(scope="module")
def kdc(tmp_path_factory):
    with Kdc(tmp_path_factory.mktemp("kdc")) as running:
        running.keytab = running.add("etl")
        yield running


@pytest.fixture(scope="module")
def secured(kdc):
    with Stack(DEFAULT_HIVE, hiveserver2=None, kdc=kdc) as stack:
        yield stack


def test_kerberos_reads_the_systems_settings(installed, prefix, etc, kdc, secured, trips):
    shutil.copy(kdc.profile, etc / "krb5.conf")
    table = prefix.parent.name
    done = installed(
        *("sync", "--base-path", trips.path, "--table", table),
        *("--metastore-uris", secured.metastore_uri, "--sasl-qop", "auth-conf"),
        *("--keytab", kdc.keytab, "--server-principal", SERVER_PRINCIPAL),
        env={"LD_DEBUG": "files"},
    )
    owner = f"""SELECT "OWNER" FROM "TBLS" WHERE "TBL_NAME" = '{table}'"""
    assert psql(secured.database_url, owner) == ["etl"]
    loaded = {Path(line).name for line in done.err.splitlines() if f"init: {prefix}" in line}
    assert {"pkinit.so", "spake.so"} < loaded


def test_kafka_finds_its_kerberos_plugin(installed, prefix, trips, target, closed_uri):
    properties = "security.protocol=SASL_PLAINTEXT\nsasl.kerberos.min.time.before.relogin=0"
    kafka = ["--kafka-brokers", closed_uri.removeprefix("thrift://"), "--kafka-topic", "commits"]
    kafka += ["--kafka-properties", properties]
    with Service(installed.path, "--base-path", trips.path, *target, *kafka) as service:
        service.wait_until_current(1)
        maps = Path(f"/proc/{service.process.pid}/maps")
        plugin = next(prefix.rglob("sasl2/libgssapiv2.so")).resolve()
        eventually(lambda: str(plugin) in maps.read_text(), 10)
