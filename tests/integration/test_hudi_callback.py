"""Hudi itself writes a table and calls the service, with the settings that the manual gives."""

import re
from pathlib import Path

import pytest

from support.hudi import writer
from support.service import Service

pytestmark = pytest.mark.full

MANUAL = Path(__file__).parents[2] / "docs" / "service.md"
TOKEN = "a-token-for-the-writer"
ONLY_CALLBACKS = ["--interval", "1h", "--discover-interval", "1h", "--watch", "false"]


@pytest.fixture
def lake(tmp_path):
    (tmp_path / "lake").mkdir()
    return tmp_path / "lake"


@pytest.fixture
def service(metasync, lake, target, tmp_path):
    (tmp_path / "token").write_text(TOKEN)
    flags = ["--root", lake, *target, *ONLY_CALLBACKS, "--token-file", tmp_path / "token"]
    with Service(metasync.path, *flags, "--ddl-grace", "0", token=TOKEN) as running:
        yield running


@pytest.fixture(params=["0.15.0", "1.1.1", "1.2.0", "1.2.1"])
def hudi(request, service):
    block = re.search(
        r"### Hudi's HTTP callback\s+```properties\n(.*?)```", MANUAL.read_text(), re.S
    )
    text = block[1].replace("http://metasync:8080", service.url).replace("THE-TOKEN", TOKEN)
    session = writer(request.param)
    for setting in text.splitlines():
        session.sql(f"SET {setting}")
    yield session
    for setting in text.splitlines():
        session.sql(f"RESET {setting.partition('=')[0]}")


@pytest.mark.parametrize(("kind", "views"), [("cow", [""]), ("mor", ["", "_ro", "_rt"])])
def test_each_commit_is_synced_on_its_callback(hudi, service, lake, catalog, kind, views):
    name = catalog.database  # The session outlives the test, so the name must be new.

    def write(statement, partitions):
        hudi.sql(statement)
        commit = max(row["commit_time"] for row in hudi.sql(f"CALL show_commits('{name}')"))
        runs = service.wait_for(name, last_synced=commit)["runs"]
        for view in views:
            assert catalog.entry(name + view).parameters["last_commit_time_sync"] == commit
            assert catalog.partition_names(name + view) == partitions
        return runs[0]["trigger"]

    hudi.sql(
        f"CREATE TABLE {name} (id int, ts bigint, city string) USING hudi PARTITIONED BY (city) "
        f"TBLPROPERTIES (type = '{kind}', primaryKey = 'id', preCombineField = 'ts') "
        f"LOCATION 'file://{lake / name}'"
    )
    assert catalog.names() == []

    triggers = [
        write(f"INSERT INTO {name} VALUES (1, 1, 'lima')", ["city=lima"]),
        write(f"INSERT INTO {name} VALUES (2, 1, 'oslo')", ["city=lima", "city=oslo"]),
        write(f"ALTER TABLE {name} DROP PARTITION (city = 'lima')", ["city=oslo"]),
    ]

    # The first callback starts a search, which queues the new table too. Either may come first.
    assert triggers[0] in ("callback", "config")
    assert triggers[1:] == ["callback", "callback"]
    assert service.metric("metasync_events_total") == 3
    assert catalog.names() == [name + view for view in views]
