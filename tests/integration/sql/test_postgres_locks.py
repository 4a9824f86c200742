"""Trouble with one table's rows is that table's error, and no outage of the catalog."""

import contextlib
import subprocess

import pytest

from support.service import Service, eventually
from support.stack import postgres, psql


@contextlib.contextmanager
def holding(url, statement):
    """Keeps the locks that `statement` takes."""
    command = [postgres.prefix() / "bin" / "psql", "--no-psqlrc", "-qtA", url]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as session:
        session.stdin.write(f"BEGIN; {statement}; SELECT 'held';\n")
        session.stdin.flush()
        assert "held\n" in session.stdout
        yield


@pytest.mark.parametrize(
    "statement",
    [
        """SELECT 1 FROM "TBLS" WHERE "TBL_NAME" = 'trips' FOR UPDATE""",
        'LOCK "PARTITION_KEY_VALS" IN SHARE MODE',
    ],
    ids=["row", "copy"],
)
def test_a_lock_fails_its_table_and_leaves_the_service_ready(
    metasync, sync, trips, scratch_url, statement
):
    sync(trips, url=scratch_url, database="default")
    flags = ["--base-path", trips.path, "--jdbc-url", scratch_url, "--call-timeout", "2s"]
    with Service(metasync.path, *flags, "--interval", "200ms") as service:
        service.wait_until_current(1)
        with holding(scratch_url, statement):
            trips.commit(["city=rome"])
            eventually(lambda: "lock timeout" in service.log)
            assert service.get("/readyz").status == 200
        eventually(lambda: psql(scratch_url, 'SELECT count(*) FROM "PARTITIONS"') == ["3"])
