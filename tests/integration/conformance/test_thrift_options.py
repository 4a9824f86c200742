"""The conformance suite on metastores whose Thrift settings are not the defaults."""

import os
import subprocess

import pytest
from pymetastore.hive_metastore.ttypes import Catalog, CreateCatalogRequest

from support.stack import Stack
from support.stack.client import metastore_client
from support.stack.stack import COMPACT_PROTOCOL, FRAMED_TRANSPORT, VARIABLE_PREFIX

pytestmark = pytest.mark.full


def run_suite(programs, stack, options, tests="Server/Conformance.*/thrift"):
    others = {k: v for k, v in os.environ.items() if not k.startswith(VARIABLE_PREFIX)}
    options = {VARIABLE_PREFIX + name: value for name, value in options.items()}
    return subprocess.run(
        [programs / "server_conformance_test", "--gtest_brief=1", f"--gtest_filter={tests}"],
        # With $CI set, the suite can't pass by skipping.
        env=others | stack.environment() | options | {"CI": "1"},
        capture_output=True,
        text=True,
        check=False,
    )


def assert_passes(result):
    assert result.returncode == 0, result.stdout
    assert " 0 tests" not in result.stdout


@pytest.mark.parametrize(
    ("version", "settings", "options"),
    [
        ("2.3", FRAMED_TRANSPORT, {"FRAMED": "1"}),
        ("2.3", FRAMED_TRANSPORT | COMPACT_PROTOCOL, {"FRAMED": "1", "COMPACT": "1"}),
        ("4", COMPACT_PROTOCOL, {"COMPACT": "1"}),
    ],
    ids=["framed", "framed and compact", "compact"],
)
def test_transport_and_protocol(programs, version, settings, options):
    with Stack(version, hiveserver2=None, settings=settings) as stack:
        assert_passes(run_suite(programs, stack, options))

        without = run_suite(programs, stack, {}, tests="*.DescribesItself/thrift")
        assert "other Thrift settings (framed, compact" in without.stdout


@pytest.mark.parametrize("version", ["3.1", "4"])
def test_named_catalog(programs, version, tmp_path):
    with Stack(version, hiveserver2=None) as stack, metastore_client(stack.metastore_uri) as client:
        catalog = Catalog(name="lakes", locationUri=tmp_path.as_uri())
        client.create_catalog(CreateCatalogRequest(catalog))

        assert_passes(run_suite(programs, stack, {"CATALOG_NAME": "Lakes"}))

        assert client.get_all_databases() == ["default"]
        assert client.get_databases("@lakes#conformance_*") != []
