"""TLS. The quick tests end it at a relay in front of the shared servers; the slow ones at Hive."""

import os
import shutil
import socket
import ssl

import pytest

from support.relay import Relay
from support.service import Service, eventually
from support.stack import DEFAULT_HIVE, Access, Stack
from support.stack.certificates import STORE_PASSWORD, Identity
from support.stack.install import run
from support.stack.jvm import write_site

WRONG_PASSWORD = "wrong-hunter2"


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Identity.authority(tmp_path_factory.mktemp("certificates"), "Our CA")


@pytest.fixture(scope="module")
def stranger(authority):
    return Identity.authority(authority.key.parent, "Another CA")


@pytest.fixture(scope="module")
def server(authority):
    return authority.issue("server")


@pytest.fixture(scope="module")
def trust_stores(authority):
    return {kind: authority.trust_store(kind) for kind in ("JKS", "PKCS12")}


@pytest.fixture(scope="module")
def quietly(metasync):
    """Runs a command at the most talkative log level, and checks that it shows no password."""

    def run(*words, **options):
        done = metasync(*words, "--log-level", "debug", **options)
        assert "hunter2" not in done.out + done.err
        return done

    return run


def serving(identity, *, clients_of=None, newest=ssl.TLSVersion.TLSv1_3):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(identity.certificate, identity.key)
    context.maximum_version = newest
    if clients_of:
        context.load_verify_locations(clients_of.certificate)
        context.verify_mode = ssl.CERT_REQUIRED
    return context


@pytest.fixture
def gateway(metastore_uri, server):
    with Relay(metastore_uri, serving(server)) as relay:
        yield relay


@pytest.fixture
def doctor(quietly, gateway):
    def run(*words, uri=gateway.uri, **options):
        return quietly("doctor", "--metastore-uris", uri, "--retries", "0", *words, **options).out

    return run


def test_syncs_through_a_gateway(quietly, gateway, authority, trips, catalog, hiveserver2_url):
    flags = ["--base-path", trips.path, "--database", catalog.database]
    quietly(
        "sync", *flags, "--metastore-uris", gateway.uri, "--ssl-trust-store", authority.certificate
    )
    trips.commit(["city=rome"])
    with Relay(hiveserver2_url, gateway.tls) as relay:
        tls = f"ssl=true;sslTrustStore={authority.certificate}"
        url = f"jdbc:hive2://localhost:{relay.port}/;{tls};password=hunter2"
        quietly("sync", *flags, "--jdbc-url", url)
    assert catalog.partition_names() == ["city=lima", "city=oslo", "city=rome"]


def test_reads_each_kind_of_trust_store(
    doctor, authority, stranger, server, trust_stores, tmp_path
):
    bundle = "\ufeff" + stranger.certificate.read_text() + "Ours:\n"
    (tmp_path / "crlf").write_text(bundle + authority.certificate.read_text(), newline="\r\n")
    (tmp_path / "utf16").write_text(authority.certificate.read_text(), encoding="utf-16")
    (tmp_path / "der").write_bytes(ssl.PEM_cert_to_DER_cert(authority.certificate.read_text()))
    old = authority.key_store("PKCS12", "-legacy", "-nokeys")
    for store in (*trust_stores.values(), old):
        password = {"METASYNC_TRUST_STORE_PASSWORD": STORE_PASSWORD}
        assert "over TLS" in doctor("--ssl-trust-store", store, env=password)
    for store in (*tmp_path.iterdir(), trust_stores["JKS"], server.certificate):
        assert "over TLS" in doctor("--ssl-trust-store", store)
    assert "over TLS" in doctor("--ssl", env={"SSL_CERT_FILE": str(authority.certificate)})


def test_a_store_that_is_a_pipe_is_refused(doctor, tmp_path):
    os.mkfifo(tmp_path / "store")
    assert "is a pipe" in doctor("--ssl-trust-store", tmp_path / "store", code=2)


def test_says_what_is_wrong_with_a_store(doctor, authority, trust_stores, tmp_path):
    jks, pem = trust_stores["JKS"].read_bytes(), authority.certificate.read_bytes()
    cases = [
        (jks, WRONG_PASSWORD, "has another password"),
        (trust_stores["PKCS12"].read_bytes(), WRONG_PASSWORD, "has another password"),
        (trust_stores["PKCS12"].read_bytes(), "", "needs a password"),
        *((jks[:size], "", "damaged JKS") for size in (4, 19, 30, 60, len(jks) - 1)),
        (pem + pem[:100], "", "damaged certificate"),
        (authority.key.read_bytes(), "", "holds no certificate"),
        (b"", "", "is not a JKS"),
    ]
    store = tmp_path / "store"
    for content, password, cause in cases:
        store.write_bytes(content)
        said = doctor("--ssl-trust-store", store, "--trust-store-password", password, code=2)
        assert f'The trust store "{store}"' in said
        assert cause in said
    assert "no private key" in doctor("--ssl-key-store", authority.certificate, code=2)


def test_checks_the_certificate_and_the_host(doctor, gateway, authority, stranger):
    by_address = gateway.uri.replace("localhost", "127.0.0.1")
    numeric = authority.issue("numeric", "IP:127.0.0.1")
    cases = [
        (stranger.issue("foreign"), gateway.uri, 'Its issuer is "CN=Another CA"'),
        (authority.issue("old", expired=True), gateway.uri, "certificate has expired"),
        (authority.issue("localhost", "DNS:a.test"), gateway.uri, 'host name: "DNS:a.test"'),
        (authority.issue("named"), by_address, 'host name: "DNS:localhost"'),
        (numeric, gateway.uri, 'host name: "IP Address:127.0.0.1"'),
    ]
    trust = ["--ssl-trust-store", authority.certificate]
    for identity, uri, cause in cases:
        gateway.tls = serving(identity)
        assert cause in doctor(*trust, uri=uri, code=1)
    assert "is not trusted" in doctor("--ssl", code=1)
    assert gateway.sent == b""
    doctor(*trust, uri=by_address)


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3])
def test_a_refused_client_certificate(doctor, gateway, authority, stranger, server, version):
    gateway.tls = serving(server, clients_of=authority, newest=version)
    trust = ["--ssl-trust-store", authority.certificate]
    assert "asked for a client certificate" in doctor(*trust, code=1)
    foreign = stranger.issue("visitor").key_store("PKCS12")
    flags = ["--ssl-key-store", foreign, "--key-store-password", STORE_PASSWORD]
    assert "hung up on our client certificate" in doctor(*trust, *flags, code=1)


def test_hiveserver2_asks_for_a_client_certificate(quietly, hiveserver2_url, authority, server):
    with Relay(hiveserver2_url, serving(server, clients_of=authority)) as relay:
        for transport in ("binary", "http"):
            url = f"jdbc:hive2://localhost:{relay.port}/;transportMode={transport}"
            flags = [
                "--jdbc-url",
                url,
                "--ssl-trust-store",
                authority.certificate,
                "--retries",
                "0",
            ]
            assert "asked for a client certificate" in quietly("doctor", *flags, code=1).out


def test_reads_each_kind_of_key_store(doctor, gateway, authority, server, tmp_path):
    gateway.tls = serving(server, clients_of=authority)
    middle = authority.issue("middle")
    client = middle.issue("client")
    pem = tmp_path / "client.pem"
    run(
        "openssl",
        "pkey",
        "-in",
        client.key,
        "-out",
        pem,
        "-aes128",
        "-passout",
        f"pass:{STORE_PASSWORD}",
    )
    pem.write_text(
        middle.certificate.read_text() + pem.read_text() + client.certificate.read_text()
    )
    stores = [client.key_store(kind, "-certfile", middle.certificate) for kind in ("JKS", "PKCS12")]
    for store in (*stores, pem):
        flags = ["--ssl-trust-store", authority.certificate, "--ssl-key-store", store]
        assert "over TLS" in doctor(*flags, "--key-store-password", STORE_PASSWORD)
        assert "another password" in doctor(*flags, "--key-store-password", WRONG_PASSWORD, code=2)
        assert "needs a password" in doctor(*flags, code=2)


def test_a_renewed_trust_store_is_read_by_the_next_connection(
    doctor, gateway, authority, stranger, tmp_path
):
    store = shutil.copy(authority.certificate, tmp_path)

    def renew_and_hang_up(_):
        shutil.copy(stranger.certificate, store)
        gateway.tls, gateway.on_reply = serving(stranger.issue("renewed")), bytes
        raise OSError

    gateway.on_reply = renew_and_hang_up
    assert "over TLS" in doctor("--ssl-trust-store", store, "--retries", "1")


def test_hives_keys_switch_it_on(doctor, trust_stores, metastore_uri, tmp_path):
    stores = {
        "hive.metastore.truststore.path": str(trust_stores["PKCS12"]),
        "hive.metastore.truststore.password": STORE_PASSWORD,
        "hive.metastore.kerberos.principal": "hive-metastore/_HOST@EXAMPLE.COM",
    }
    site = {"HIVE_CONF_DIR": str(tmp_path)}
    write_site(tmp_path / "hive-site.xml", stores)
    assert "TLS" not in doctor(uri=metastore_uri, env=site)
    write_site(tmp_path / "hive-site.xml", stores | {"hive.metastore.use.SSL": "true"})
    assert "over TLS" in doctor(env=site)
    assert "TLS" not in doctor("--ssl", "false", uri=metastore_uri, env=site)


def test_the_service_shows_no_password(
    programs, hiveserver2_url, authority, stranger, trust_stores, trips, database
):
    own = authority.issue("service").key_store("PKCS12")
    secrets = f"trustStorePassword={STORE_PASSWORD};keyStorePassword={STORE_PASSWORD}"
    stores = f"sslTrustStore={trust_stores['JKS']};sslKeyStore={own};{secrets};password=hunter2"
    with Relay(hiveserver2_url, serving(stranger.issue("impostor"))) as relay:
        url = f"jdbc:hive2://localhost:{relay.port}/;ssl=true;twoWay=true;{stores}"
        flags = ["--base-path", trips.path, "--database", database, "--jdbc-url", url]
        with Service(
            programs / "metasync", *flags, "--interval", "1s", "--log-level", "debug"
        ) as service:

            def everything():
                table = f"/v1/tables/{service.tables()['trips']['id']}"
                paths = ("/", "/readyz", "/metrics", "/v1/tables", table, f"{table}/plan")
                return "".join(service.get(path).text for path in paths) + service.log

            eventually(lambda: "is not trusted" in service.get("/v1/tables").text)
            assert "hunter2" not in everything()
            relay.tls = serving(authority.issue("genuine"), clients_of=authority)
            service.wait_until_current(1)
            assert "hunter2" not in everything()


def test_never_falls_back_to_the_clear(doctor, quietly, metastore_uri, hiveserver2_url):
    assert "--ssl false" in doctor("--ssl", "--connect-timeout", "1s", uri=metastore_uri, code=1)
    url = hiveserver2_url + ";ssl=true"
    assert "--ssl false" in quietly("doctor", "--jdbc-url", url, "--retries", "0", code=1).out
    with socket.create_server(("127.0.0.1", 0)) as silent:
        uri = f"thrift://127.0.0.1:{silent.getsockname()[1]}"
        said = doctor("--ssl", "--connect-timeout", "100ms", uri=uri, code=1)
    assert "did not answer the TLS handshake" in said


@pytest.fixture(scope="module")
def secured(server):
    store = server.key_store("JKS")
    with Stack(DEFAULT_HIVE, hiveserver2=Access(key_store=store), key_store=store) as stack:
        yield stack


@pytest.mark.full
@pytest.mark.parametrize("way", ["metastore", "hiveserver2"])
def test_hives_own_tls(quietly, secured, trust_stores, stranger, trips, way):
    flag = "--metastore-uris" if way == "metastore" else "--jdbc-url"
    url = secured.metastore_uri if way == "metastore" else secured.hiveserver2_url
    trust = ["--ssl-trust-store", trust_stores["JKS"], "--trust-store-password", STORE_PASSWORD]
    table = ["--base-path", trips.path, "--table", way, "--pass", "hunter2"]
    quietly("sync", *table, flag, url, *trust)
    trips.commit(f"city={i}" for i in range(300))
    assert (
        quietly("sync", *table, flag, url, *trust, "--json").json["tables"][0]["partitions_added"]
        == 300
    )
    quietly("verify", "--base-path", trips.path, "--table", way, "--jdbc-url", secured.database_url)
    assert "over TLS" in quietly("doctor", *table, flag, url, *trust).out

    mistakes = [
        ([url, "--ssl", "false"], "wants TLS"),
        ([url, "--ssl-trust-store", stranger.certificate], "is not trusted"),
        ([url.replace("localhost", "127.0.0.1"), *trust], "another host name"),
    ]
    for words, cause in mistakes:
        assert cause in quietly("sync", *table, flag, *words, code=1).errors[0]
