"""Kerberos, against MIT's KDC and Hive's servers."""

import os
import re
import shutil
import socket
import time
from urllib.parse import urlsplit

import pytest

from support.lake.writer import TableWriter
from support.proxy import Proxy
from support.relay import Relay
from support.service import Service, eventually
from support.stack import DEFAULT_HIVE, Access, Stack, psql
from support.stack.certificates import STORE_PASSWORD, Identity
from support.stack.jvm import write_site
from support.stack.kerberos import REALM, Kdc

pytestmark = pytest.mark.full

SERVER = f"hive/_HOST@{REALM}"
SHORT_LIFE = 8  # Seconds.


@pytest.fixture(scope="module")
def kdc(tmp_path_factory):
    with Kdc(tmp_path_factory.mktemp("kdc")) as running:
        yield running


@pytest.fixture(scope="module")
def keytab(kdc):
    return kdc.add("etl")


@pytest.fixture(scope="module")
def secured(kdc):
    """The metastore offers each protection, and HiveServer2 only encryption."""
    with Stack(
        os.environ.get("METASYNC_TEST_HIVE_VERSION", DEFAULT_HIVE),
        hiveserver2=Access(authentication="KERBEROS"),
        kdc=kdc,
        settings={
            "hive.server2.thrift.sasl.qop": "auth-conf",
            # Has HiveServer2 make its client the owner, rather than itself.
            "hive.security.authenticator.manager": (
                "org.apache.hadoop.hive.ql.security.SessionStateUserAuthenticator"
            ),
        },
    ) as stack:
        yield stack


@pytest.fixture
def run(metasync, kdc, secured, trips, request):
    """Runs a command on `trips`, through the metastore unless `url` is HiveServer2's."""

    def run(command, *words, url=secured.metastore_uri, env=kdc.environment, **options):
        way = "--jdbc-url" if url.startswith("jdbc:") else "--metastore-uris"
        flags = ["--base-path", trips.path, "--table", run.table, way, url, "--log-level", "debug"]
        done = metasync(command, *flags, *words, env=env, **options)
        assert "hunter2" not in done.out + done.err
        return done

    run.table = re.sub(r"\W", "_", request.node.name).lower()
    return run


def stored(stack, table):
    """The table's owner and its number of partitions, straight from the metastore's database."""
    query = f"""SELECT "OWNER" || ' ' || count(*) FROM "TBLS" JOIN "PARTITIONS" USING ("TBL_ID")
                WHERE "TBL_NAME" = '{table}' GROUP BY "OWNER" """
    return psql(stack.database_url, query)


@pytest.mark.parametrize("protection", ["auth", "auth-int", "auth-conf"])
def test_syncs_to_the_metastore(run, secured, keytab, trips, protection):
    flags = ["--keytab", keytab, "--server-principal", SERVER, "--sasl-qop", protection]
    trips.commit(f"city={i}" for i in range(300))  # More than SASL's usual buffer, each way.
    with Relay(secured.metastore_uri) as relay:
        run("sync", *flags, url=relay.uri)
    assert (b"create_table" in relay.sent) == (protection != "auth-conf")
    assert stored(secured, run.table) == ["etl 302"]
    run("verify", *flags)
    assert (
        f"as etl@{REALM} by Kerberos from a keytab, with {protection}\n"
        in run("doctor", *flags).out
    )


def test_takes_hives_keys_and_the_ticket_cache(run, secured, kdc, keytab, tmp_path):
    keys = {"hive.metastore.sasl.enabled": "true", "hive.metastore.kerberos.principal": SERVER}
    write_site(tmp_path / "hive-site.xml", keys)
    env = kdc.kinit("etl", keytab) | {"HIVE_CONF_DIR": str(tmp_path)}
    run("sync", env=env)
    assert stored(secured, run.table) == ["etl 2"]
    assert "from the ticket cache, with auth-conf" in run("doctor", env=env).out

    keys = {
        "hive.server2.authentication": "KERBEROS",
        "hive.server2.authentication.kerberos.principal": SERVER,
    }
    write_site(tmp_path / "hive-site.xml", keys)
    run("verify", url=secured.hiveserver2_url.partition(";")[0], env=env)


def test_fills_in_both_hosts(run, secured, kdc):
    own = kdc.add(f"robot/{socket.gethostname().lower()}")
    env = kdc.environment | {"KRB5_CONFIG": f"{kdc.folder}/plain.conf:{kdc.profile}"}
    names = '[libdefaults]\ndns_canonicalize_hostname = false\nqualify_shortname = ""\n'
    (kdc.folder / "plain.conf").write_text(names)
    run("sync", "--keytab", own, "--principal", "robot/_HOST", env=env)
    assert stored(secured, run.table) == ["robot 2"]
    # The KDC knows no hive/127.0.0.1, so the address is turned into a name.
    by_address = secured.metastore_uri.replace("localhost", "127.0.0.1")
    run("verify", "--keytab", own, url=by_address)
    refused = run("verify", "--keytab", own, url=by_address, env=env, code=1)
    assert "hive/127.0.0.1" in refused.errors[0]


def test_syncs_to_hiveserver2(run, secured, keytab, trips):
    url = secured.hiveserver2_url
    trips.commit(f"city={i}" for i in range(100))
    run("sync", "--keytab", keytab, url=url + ";saslQop=auth-conf")
    assert stored(secured, run.table) == ["etl 102"]
    run("verify", "--keytab", keytab)
    assert "with auth-conf" in run("doctor", "--keytab", keytab, url=url).out

    weaker = run("sync", "--keytab", keytab, url=url + ";saslQop=auth-int", code=1)
    assert 'only "auth-conf"' in weaker.errors[0]
    for plain in (";password=hunter2", ";auth=noSasl"):
        assert "Kerberos" in run("sync", url=url.partition(";")[0] + plain, code=1).errors[0]


def test_syncs_to_hiveserver2_over_https(run, secured, kdc, keytab, tmp_path):
    authority = Identity.authority(tmp_path, "Our CA")
    store = authority.issue("server").key_store("JKS")
    bare = secured.add_hiveserver2(Access("http", "KERBEROS", store))
    trust = f"sslTrustStore={authority.trust_store('JKS')};trustStorePassword={STORE_PASSWORD}"
    url = f"{bare};{trust}"
    run("sync", "--keytab", keytab, url=url)
    assert stored(secured, run.table) == ["etl 2"]
    assert f"over TLS, as etl@{REALM}" in run("doctor", url=url, env=kdc.kinit("etl", keytab)).out

    kdc.add("web/localhost")
    mistakes = [
        (url, ["--kerberos", "false", "--pass", "hunter2"], "wants Kerberos"),
        (url, ["--keytab", keytab, "--server-principal", "web/_HOST"], "principal is web/_HOST"),
        (url, ["--keytab", keytab, "--ssl", "false"], "wants TLS"),
        (bare, ["--keytab", keytab], "is not trusted"),
    ]
    for address, flags, cause in mistakes:
        assert cause in run("sync", *flags, url=address, code=1).errors[0]


def test_names_the_cause(run, kdc, keytab, trips, tmp_path):
    outdated = kdc.add("rotated")
    kdc.rekey("rotated")
    kdc.add("impala/localhost")
    cases = [
        ([], "secured with Kerberos"),
        (["--kerberos"], "There is no ticket. Run kinit"),
        (["--keytab", outdated], "the keytab is wrong or out of date"),
        (["--keytab", keytab, "--principal", "rotated"], "has no key for that principal"),
        (["--keytab", keytab, "--server-principal", "hve/_HOST"], "ticket for hve/localhost"),
        (["--keytab", keytab, "--server-principal", "impala/_HOST"], "refused the Kerberos login"),
    ]
    for flags, cause in cases:
        assert cause in run("sync", *flags, code=1).errors[0]
        assert cause in run("doctor", *flags, code=1).out
    assert "another kind of file" in run("sync", "--keytab", kdc.profile, code=2).errors[0]
    assert "auth-conf" in run("sync", "--sasl-qop", "strong", code=2).errors[0]


def test_a_kdc_that_is_down(run, kdc, keytab, closed_uri, tmp_path):
    ports = (str(kdc.server.port), str(urlsplit(closed_uri).port))
    (tmp_path / "krb5.conf").write_text(kdc.profile.read_text().replace(*ports))
    env = kdc.environment | {"KRB5_CONFIG": str(tmp_path / "krb5.conf")}
    done = run("sync", "--keytab", keytab, "--retries", "0", env=env, code=1)
    assert "Check that the KDC is running" in done.errors[0]


def test_never_falls_back_to_no_login(run, keytab, metastore_uri, hiveserver2_url):
    flags = ["--keytab", keytab, "--retries", "0", "--connect-timeout", "2s"]
    for url in (metastore_uri, hiveserver2_url):
        assert "--kerberos false" in run("sync", *flags, url=url, code=1).errors[0]


@pytest.mark.parametrize("protection", ["auth-int", "auth-conf"])
def test_a_damaged_reply_is_refused(run, secured, keytab, protection):
    run("sync", "--keytab", keytab)

    def damage(reply):  # Only the table's entry is this long.
        return reply[:500] + bytes([reply[500] ^ 1]) + reply[501:] if len(reply) > 1000 else reply

    with Relay(secured.metastore_uri, on_reply=damage) as relay:
        done = run("verify", "--keytab", keytab, "--sasl-qop", protection, url=relay.uri, code=1)
    assert "changed on the way" in done.errors[0]


def test_many_threads_share_one_login(metasync, secured, kdc, tmp_path):
    for i in range(16):
        with TableWriter(tmp_path / f"t{i}", name=f"many{i}", partition_fields=["city"]) as table:
            table.commit(["city=lima"])
    flags = ["sync", "--root", tmp_path, "--metastore-uris", secured.metastore_uri, "--parallel", 8]
    outdated = kdc.add("fleet")
    current = kdc.rekey("fleet")
    metasync(*flags, "--keytab", outdated, env=kdc.environment, code=1)
    assert kdc.logins("fleet", "PREAUTH_FAILED") == 1
    done = metasync(*flags, "--keytab", current, "--json", env=kdc.environment)
    assert [table["status"] for table in done.json["tables"]] == ["created"] * 16
    assert kdc.logins("fleet") == 1


def after_an_idle_spell(run, secured, meanwhile, *flags, **options):
    """Syncs, but has to connect again after `meanwhile`, which runs at the first call."""
    with Proxy(secured.metastore_uri, lambda _: "exchange") as proxy:
        fault = proxy.inject("cut", "before", nth=4, callback=meanwhile)  # A login takes three.
        done = run("sync", *flags, url=f"thrift://localhost:{proxy.port}", **options)
    assert fault.reached.is_set()
    return done


def outlive_the_ticket():
    time.sleep(SHORT_LIFE + 2)


def test_a_long_run_logs_in_again_with_a_rotated_keytab(run, secured, kdc):
    own = kdc.add("brief", f"{SHORT_LIFE}s")

    def rotate():
        outlive_the_ticket()
        shutil.copy(kdc.rekey("brief"), own)

    after_an_idle_spell(run, secured, rotate, "--keytab", own)
    assert kdc.logins("brief") == 2


def test_a_ticket_is_used_while_the_kdc_is_down(run, secured, kdc):
    own = kdc.add("patient")

    def call_for_a_new_login_in_vain():
        kdc.server.stop()
        own.touch()

    try:
        done = after_an_idle_spell(run, secured, call_for_a_new_login_in_vain, "--keytab", own)
    finally:
        kdc.server.start()
    assert "warning: The Kerberos ticket is kept until it expires" in done.err


def test_the_service_recovers_once_its_keytab_is_replaced(programs, secured, kdc, trips):
    own = kdc.add("daemon")
    current = kdc.rekey("daemon")
    flags = ["--base-path", trips.path, "--table", "served", "--keytab", own]
    flags += ["--metastore-uris", secured.metastore_uri, "--interval", "1s"]
    variables = ["env", *(f"{name}={value}" for name, value in kdc.environment.items())]
    with Service(programs / "metasync", *flags, wrapper=variables) as service:
        eventually(lambda: "the keytab is wrong" in service.get("/v1/tables").text)
        current.replace(own)
        service.wait_until_current(1)
    assert stored(secured, "served") == ["daemon 2"]


def test_a_long_run_renews_the_ticket_cache(run, secured, kdc):
    own = kdc.add("cached", f"{SHORT_LIFE}s")
    unattended = kdc.kinit("cached", own)
    renewable = kdc.kinit("cached", own, "-r", "1h")
    after_an_idle_spell(run, secured, outlive_the_ticket, "--kerberos", env=renewable)
    assert stored(secured, run.table) == ["cached 2"]
    assert "has expired. Run kinit" in run("sync", "--kerberos", env=unattended, code=1).errors[0]
