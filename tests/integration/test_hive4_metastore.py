"""What a metastore offers from Hive 4 on: HTTP with a token, hyphens, and a limit on reads."""

import base64
import json
import subprocess
import time

import pytest

from support.stack import Stack, psql
from support.stack.certificates import Identity
from support.stack.jvm import write_site

pytestmark = pytest.mark.full


def digits(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


class Issuer:
    """Signs JSON web tokens with a key of its own, which `keys` holds for a server."""

    def __init__(self, folder):
        self.key, self.keys = folder / "issuer.key", folder / "jwks.json"
        subprocess.run(["openssl", "genrsa", "-out", self.key, "2048"], check=True)
        modulus = subprocess.check_output(
            ["openssl", "rsa", "-in", self.key, "-noout", "-modulus"], text=True
        )
        n = digits(bytes.fromhex(modulus.partition("=")[2]))
        self.keys.write_text(
            json.dumps({"keys": [{"kty": "RSA", "alg": "RS256", "kid": "k", "e": "AQAB", "n": n}]})
        )

    def token(self, seconds):
        parts = [{"alg": "RS256", "kid": "k"}, {"sub": "etl", "exp": int(time.time()) + seconds}]
        text = ".".join(digits(json.dumps(part).encode()) for part in parts)
        signature = subprocess.check_output(
            ["openssl", "dgst", "-sha256", "-sign", self.key], input=text.encode()
        )
        return f"{text}.{digits(signature)}"


def test_syncs_over_https_with_a_token(metasync, trips, tmp_path):
    issuer = Issuer(tmp_path)
    identity = Identity.self_signed(tmp_path, "localhost", "DNS:localhost")
    settings = {
        "metastore.server.thrift.transport.mode": "http",
        "metastore.keystore.type": "JKS",
        "metastore.keymanagerfactory.algorithm": "SunX509",
        "metastore.authentication": "JWT",
        "metastore.authentication.jwt.jwks.url": issuer.keys.as_uri(),
    }
    with Stack(
        "4", hiveserver2=None, settings=settings, key_store=identity.key_store("JKS")
    ) as stack:
        flags = ["--base-path", trips.path, "--ssl-trust-store", identity.certificate]
        url = ["--metastore-uris", f"https://localhost:{stack.metastore.port}/metastore"]
        for token in ("", issuer.token(-60)):
            variables = {"METASYNC_METASTORE_TOKEN": token} if token else {}
            run = metasync("sync", *flags, *url, "--log-level", "debug", env=variables, code=1)
            assert ["refused the login (HTTP 401)" in error for error in run.errors] == [True], (
                run.err
            )
            assert not token or token not in run.out + run.err

        (tmp_path / "token").write_text(f"\ufeff{issuer.token(600)}\r\n")
        metasync("sync", *flags, *url, "--metastore-token-file", tmp_path / "token")

        site = {
            "metastore.thrift.uris": stack.metastore_uri,
            "metastore.client.thrift.transport.mode": "http",
            "metastore.client.auth.mode": "JWT",
        }
        write_site(tmp_path / "hive-site.xml", site)
        trips.set_schema([("id", "string"), ("ts", "long"), ("fare", "double"), ("tip", "int")])
        trips.commit(["city=oslo", "city=rome"], "insert_overwrite_table")
        metasync("sync", *flags, env={"HIVE_CONF_DIR": str(tmp_path), "HMS_JWT": issuer.token(600)})
        names = psql(stack.database_url, 'SELECT "PART_NAME" FROM "PARTITIONS" ORDER BY 1')
        assert names == ["city=oslo", "city=rome"]
        metasync("verify", "--base-path", trips.path, "--jdbc-url", stack.database_url)


@pytest.fixture(scope="module")
def limited():
    with Stack("4", settings={"metastore.limit.partition.request": "3"}) as stack:
        yield stack


@pytest.mark.parametrize("way", ["metastore_uri", "database_url", "hiveserver2_url"])
def test_takes_hyphens_and_reads_within_the_limit(metasync, trips, limited, way):
    flags = ["--base-path", trips.path, "--database", f"by-{way}", "--table", "my-trips"]
    own = ["--metastore-uris" if way == "metastore_uri" else "--jdbc-url", getattr(limited, way)]
    trips.commit(f"city=c{number}" for number in range(10))
    metasync("sync", *flags, *own)
    if way != "hiveserver2_url":  # Its own CASCADE reads every partition at once.
        trips.set_schema([("id", "string"), ("ts", "long"), ("fare", "double"), ("tip", "int")])
    trips.commit([f"city=c{number}" for number in range(3, 9)], "insert_overwrite_table")
    assert "6 partitions dropped" in metasync("sync", *flags, *own).out
    metasync("verify", *flags, "--metastore-uris", limited.metastore_uri)
