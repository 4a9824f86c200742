"""Runs the C++ suites on Glue: conformance, the history simulator, and the API model's limits."""

import contextlib
import json

import pytest

from support.glue.gateway import GlueGateway
from support.glue.model import faults_in, model
from support.glue.moto import aws_data
from support.program import Program

FAULTS = "*.AFault*:*.AnInterrupted*:*.AStalled*"
WATERMARK = "last_commit_time_sync"


@pytest.fixture
def run_suite(programs, gateway, env):
    def run(tests, **variables):
        gateway.page_size = 2
        settings = {f"METASYNC_TEST_{name}": str(value) for name, value in variables.items()}
        # With $CI set, the suite can't pass by skipping.
        settings |= {"METASYNC_TEST_GLUE_URL": gateway.url, "CI": "1"}
        options = ["--gtest_brief=1", f"--gtest_filter={tests}"]
        result = Program(programs / "glue_test")(*options, env=env | settings)
        assert " 0 tests" not in result.out

    return run


@pytest.fixture
def read_twice(metasync, moto, boto, gateway, env):
    """The suites read with our client, so boto3 must see the same of each table that they drop.

    Gives the pairs of readings.
    """
    readings = []

    def ours(url, database, table):
        flags = ["--glue-endpoint", url, "--database", database, "--table", table]
        records = map(json.loads, metasync("collect", *flags, env=env).out.splitlines())
        own = (record for record in records if record["record"] in ("table", "partition"))
        entry, *partitions = (record for record in own if record["table"] == table)
        columns = [(c["name"], c["type"]) for c in entry["columns"] + entry["partition_keys"]]
        places = sorted((partition["values"], partition["location"]) for partition in partitions)
        return entry["location"], columns, entry["parameters"].get(WATERMARK), places

    def theirs(database, table):
        entry = boto.get_table(DatabaseName=database, Name=table)["Table"]
        storage = entry["StorageDescriptor"]
        columns = [(c["Name"], c["Type"]) for c in storage["Columns"] + entry["PartitionKeys"]]
        pages = boto.get_paginator("get_partitions").paginate(
            DatabaseName=database, TableName=table
        )
        partitions = pages.search("Partitions")
        places = sorted((p["Values"], p["StorageDescriptor"]["Location"]) for p in partitions)
        return storage["Location"], columns, entry["Parameters"].get(WATERMARK), places

    with GlueGateway(moto.port) as second:

        def tamper(call, go):
            if call.action == "DeleteTable":
                name = call.request["DatabaseName"], call.request["Name"]
                with contextlib.suppress(boto.exceptions.EntityNotFoundException):
                    readings.append((theirs(*name), ours(second.url, *name)))
            return go(call.request)

        gateway.tamper = tamper
        yield readings


def assert_alike(readings):
    assert any(places for (*_, places), _ in readings)
    for theirs, ours in readings:
        assert ours == theirs


def test_conformance(run_suite, read_twice):
    run_suite(f"Glue/Conformance.*:GlueCatalog.*-{FAULTS}")
    assert_alike(read_twice)


@pytest.mark.full
@pytest.mark.parametrize("tests", FAULTS.split(":"))
def test_conformance_under_faults(run_suite, tests):
    run_suite(tests)


@pytest.mark.parametrize("histories", [4, pytest.param(30, marks=pytest.mark.full)])
def test_simulator(run_suite, read_twice, histories):
    run_suite("GlueSimulator.*", HISTORIES=histories)
    assert_alike(read_twice)


def test_our_limits_are_the_models(run_suite, tmp_path):
    (tmp_path / "glue.json").write_text(json.dumps(model()))
    (tmp_path / "partitions.json").write_text(json.dumps(aws_data("partitions")))
    run_suite("GlueModel.*", AWS_MODELS=tmp_path)


def test_the_gateway_enforces_the_model():
    request = {"DatabaseName": "a\nb", "PartitionsToDelete": [{"Values": ["a"]}] * 26, "Odd": 1}
    assert faults_in("BatchDeletePartition", request) == [
        "BatchDeletePartition lacks TableName",
        "BatchDeletePartition.DatabaseName can't be 'a\\nb'",
        "BatchDeletePartition.PartitionsToDelete has the size 26",
        "BatchDeletePartition has no field Odd",
    ]
