"""Azure's credentials and settings."""

import base64
from urllib.parse import unquote

import pytest

from support.stack.jvm import write_site
from support.stores.azurite import ACCOUNT, KEY, signature

pytestmark = [pytest.mark.full, pytest.mark.parametrize("store", ["azurite"], indirect=True)]

HOST = f"{ACCOUNT}.dfs.core.windows.net"


def with_signature(token):
    return {f"fs.azure.account.auth.type.{HOST}": "SAS", f"fs.azure.sas.fixed.token.{HOST}": token}


@pytest.fixture
def inspect(metasync, location, gateway, bare, conf):
    def run(keys, variables=None, **options):
        server = {"fs.azure.abfs.endpoint": f"127.0.0.1:{gateway.port}"}
        write_site(conf / "core-site.xml", server | {"fs.azure.always.use.https": "false"} | keys)
        env = bare | (variables or {})
        return metasync("inspect", location, "--json", "--log-level", "debug", env=env, **options)

    return run


def test_each_kind_of_credential(inspect):
    for keys, variables in [
        ({f"fs.azure.account.key.{HOST}": KEY}, {}),
        (with_signature(signature()), {}),
        ({}, {"AZURE_STORAGE_ACCOUNT": ACCOUNT, "AZURE_STORAGE_KEY": KEY}),
        ({}, {"AZURE_STORAGE_SAS_TOKEN": "?" + signature()}),
        (
            {"fs.azure.account.key": KEY},
            {"AZURE_STORAGE_ACCOUNT": "x", "AZURE_STORAGE_KEY": "AAAA"},
        ),
    ]:
        assert inspect(keys, variables).json["partitions"] == ["city=lima", "city=oslo"]


@pytest.mark.parametrize(
    ("key", "code", "expected"),
    [
        (base64.b64encode(b"another key").decode(), 1, "access is denied, using the account key"),
        ("not a key!", 2, "not in Base64"),
    ],
)
def test_a_wrong_key_is_named_and_not_shown(inspect, key, code, expected):
    run = inspect({f"fs.azure.account.key.{HOST}": key}, code=code)
    assert expected in run.err
    assert f"fs.azure.account.key.{HOST}" in run.err
    assert key not in run.out + run.err


def test_an_expired_signature_is_named_and_not_shown(inspect):
    token = signature(expiry="2020-01-01T00:00:00Z")
    run = inspect(with_signature(token), code=1)
    assert 'container "pond"' in run.err
    assert "using the shared access signature in fs.azure.sas.fixed.token" in run.err
    assert unquote(token.rpartition("sig=")[2]) not in unquote(run.out + run.err)


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"fs.azure.account.auth.type": "Custom"}, "takes SharedKey, OAuth or SAS"),
        ({"fs.azure.account.auth.type": "OAuth"}, "needs fs.azure.account.oauth.provider.type"),
        ({"fs.azure.account.auth.type": "SAS"}, "needs fs.azure.sas.fixed.token"),
    ],
)
def test_unusable_settings(inspect, keys, expected):
    assert expected in inspect(keys, code=2).err
