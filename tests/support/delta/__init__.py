"""Writes Delta tables: with delta-spark, with delta-rs, and quickly with no data at all."""

import json
import subprocess
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from support.hudi import Spark
from support.readers import shipped_config
from support.stack import maven
from support.stack.install import StackError, python_tools

DELTA_SPARK = ("io.delta:delta-spark_2.12:3.3.2", "io.delta:delta-storage:3.3.2")
DELTA_RS = ("deltalake==1.7.0", "pyarrow==25.0.0")
COLUMNS = (("id", "long"), ("city", "string"))


def spark_jars() -> list[Path]:
    return maven.jars("delta-spark", DELTA_SPARK, excluded=["*:*"])


def spark_settings() -> dict[str, str]:
    """Those that turn Delta on, from the file that conf/ ships."""
    lines = shipped_config("spark-delta.conf", {}).splitlines()
    pairs = (line.split() for line in lines if "delta" in line and not line.startswith("#"))
    return {**dict(pairs), "spark.databricks.delta.snapshotPartitions": "1"}


def delta_spark(metastore_uri: str) -> Spark:
    # A lean Spark lacks Hadoop's defaults, and Delta commits through this one.
    local = {"spark.hadoop.fs.AbstractFileSystem.file.impl": "org.apache.hadoop.fs.local.LocalFs"}
    return Spark(metastore_uri, None, spark_settings() | local, lean=True, jars=spark_jars())


def delta_rs(path: Path, script: str) -> Any:
    """Runs Python with `path`, `pa` and the names of `deltalake`. Returns its `result`."""
    program = [
        "import json, sys, pyarrow as pa",
        "from deltalake import *",
        "path, result = sys.argv[1], None",
        script,
        "json.dump(result, sys.stdout)",
    ]
    python = python_tools("deltalake", *DELTA_RS) / "python"
    done = subprocess.run(
        [python, "-I", "-c", "\n".join(program), path], capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        raise StackError(f"delta-rs failed:\n{done.stderr}")
    return json.loads(done.stdout)


class LogWriter:
    """A table whose log has only commits. Each column is a name, a type and maybe a comment."""

    def __init__(self, path: Path, columns: Sequence[Sequence[str]] = COLUMNS) -> None:
        self.path = path
        self.version = -1
        self._id = str(uuid.uuid4())
        (path / "_delta_log").mkdir(parents=True)
        self.set_schema(columns, {"protocol": {"minReaderVersion": 1, "minWriterVersion": 2}})

    def file(self, version: int) -> Path:
        return self.path / "_delta_log" / f"{version:020}.json"

    def commit(self, *actions: dict[str, Any]) -> str:
        """With no actions, it adds a file. As delta-rs does, it links a finished one."""
        self.version += 1
        added = {"path": f"{uuid.uuid4()}.parquet", "size": 1, "modificationTime": 0}
        lines = [
            {"commitInfo": {"timestamp": 1_700_000_000_000 + self.version, "operation": "WRITE"}},
            *(actions or [{"add": added | {"partitionValues": {}, "dataChange": True}}]),
        ]
        staged = self.file(self.version).with_suffix(".tmp")
        staged.write_text("".join(json.dumps(line) + "\n" for line in lines))
        self.file(self.version).hardlink_to(staged)
        staged.unlink()
        return self.file(self.version).stem

    def set_schema(self, columns: Sequence[Sequence[str]], *others: dict[str, Any]) -> str:
        fields = [
            {"name": name, "type": kind, "nullable": True}
            | {"metadata": {"comment": comment[0]} if comment else {}}
            for name, kind, *comment in columns
        ]
        metadata = {
            "id": self._id,
            "format": {"provider": "parquet", "options": {}},
            "schemaString": json.dumps({"type": "struct", "fields": fields}),
            "partitionColumns": [],
            "configuration": {},
        }
        return self.commit({"metaData": metadata}, *others)
