"""Delta's own test tables give the schema that its readers give. See docs/development.md."""

import os
from pathlib import Path

import pytest

from support.delta import delta_rs
from support.delta.types import hive_columns

pytestmark = pytest.mark.full

READ_ALL = """
from pathlib import Path
result = {}
for log in Path(path).rglob("_delta_log"):
    try:
        table = DeltaTable(log.parent, without_files=True)
        fields = json.loads(table.schema().to_json())["fields"]
        result[str(log.parent)] = [table.version(), fields, table.metadata().partition_columns]
    except Exception:
        result[str(log.parent)] = None
"""


def test_gives_the_schema_that_delta_rs_gives(metasync):
    folder = os.environ.get("METASYNC_TEST_DELTA_TABLES") or pytest.skip("no folder is named")
    theirs = {path: read for path, read in delta_rs(Path(folder), READ_ALL).items() if read}
    wanted, ours = {}, {}
    for path, (version, fields, keys) in theirs.items():
        run = metasync("inspect", path, "--json", code=None)
        if "another catalog holds" not in run.err:
            wanted[path] = (version, hive_columns(fields), keys)
            ours[path] = run.err or (
                int(run.json["last_commit"]),
                [
                    (c["name"], c["type"], run.json["comments"].get(c["name"], ""))
                    for c in run.json["columns"]
                ],
                run.json["partition_fields"],
            )
    assert len(ours) > 50
    assert ours == wanted
