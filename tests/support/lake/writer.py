"""Writes Hudi tables from Python, through the lakegen program.

    with TableWriter(folder, version=6, partition_fields=["city"]) as table:
        table.commit(["city=oslo", "city=lima"])
        table.commit(["city=lima"], "delete_partition")

The methods are those of table_writer.h, which describes them. Instants are named by their times.
"""

import json
import os
import subprocess
import weakref
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Self

Operation = Literal[
    "upsert",
    "insert",
    "insert_logs",
    "delete_partition",
    "insert_overwrite",
    "insert_overwrite_table",
    "cluster",
    "compact",
    "log_compact",
]
Markers = Literal["timeline_server", "direct", "none"]
# Avro JSON, or nullable columns as (name, Avro type) or (name, Avro type, comment).
Schema = str | Sequence[tuple[str, str] | tuple[str, str, str]]


class WriterError(Exception):
    """lakegen refused a command, or ended."""


def _lakegen() -> Path:
    built = Path(__file__).resolve().parents[3] / "build" / "bin"
    return Path(os.environ.get("METASYNC_TEST_BIN", built)) / "lakegen"


class TableWriter:
    """Creates a table in `path`. The table outlives the writer, but no other writer can go on."""

    def __init__(
        self,
        path: Path | str,
        *,
        version: int = 9,
        merge_on_read: bool = False,
        name: str = "trips",
        database: str = "",
        partition_fields: Sequence[str] = (),
        hive_style: bool = True,
        schema: Schema = "",
        properties: Mapping[str, str | None] | None = None,
        reuse_bytes: bool = False,
        real_time: bool = False,
    ) -> None:
        self.path = Path(path).absolute()
        self._process = subprocess.Popen(
            [_lakegen(), self.path], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self._end = weakref.finalize(self, self._process.communicate)
        self._call(
            "create",
            version=version,
            merge_on_read=merge_on_read,
            name=name,
            database=database,
            partition_fields=partition_fields,
            hive_style=hive_style,
            schema=schema,
            properties=dict(properties or {}),
            reuse_bytes=reuse_bytes,
            real_time=real_time,
        )

    def close(self) -> None:
        self._end()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def commit(
        self,
        partitions: Iterable[str] = (),
        operation: Operation = "upsert",
        *,
        new_groups: int = 1,
        recorded_schema: str | None = None,
    ) -> str:
        return self._instant(
            "commit",
            partitions=list(partitions),
            operation=operation,
            new_groups=new_groups,
            recorded_schema=recorded_schema,
        )

    def request(self, partitions: Iterable[str] = (), operation: Operation = "upsert") -> str:
        return self._instant("request", partitions=list(partitions), operation=operation)

    def begin(
        self,
        partitions: Iterable[str] = (),
        operation: Operation = "upsert",
        markers: Markers = "timeline_server",
    ) -> str:
        return self._instant(
            "begin", partitions=list(partitions), operation=operation, markers=markers
        )

    def run(self, time: str) -> None:
        self._call("run", time=time)

    def finish(self, time: str) -> None:
        self._call("finish", time=time)

    def set_schema(self, schema: Schema) -> None:
        """Takes effect with the next commit."""
        self._call("set_schema", schema=schema)

    def set_property(self, key: str, value: str | None) -> None:
        self._call("set_property", key=key, value=value)

    def request_clean(self, retain: int = 1) -> str:
        return self._instant("request_clean", retain=retain)

    def clean(self, retain: int = 1) -> str:
        return self._instant("clean", retain=retain)

    def request_indexing(self) -> str:
        return self._instant("request_indexing")

    def rollback(self, time: str) -> str:
        return self._instant("rollback", time=time)

    def savepoint(self, time: str) -> None:
        self._call("savepoint", time=time)

    def delete_savepoint(self, time: str) -> None:
        self._call("delete_savepoint", time=time)

    def restore(self, savepoint: str) -> str:
        return self._instant("restore", time=savepoint)

    def archive(self, keep: int = 1, *, beyond_savepoint: bool = False) -> list[str]:
        return list(self._call("archive", keep=keep, beyond_savepoint=beyond_savepoint))

    def upgrade(self, version: int = 9) -> None:
        self._call("upgrade", version=version)

    def copy_to(self, path: Path | str) -> None:
        self.path = Path(path).absolute()
        self._call("copy_to", folder=str(self.path))

    def instant_file(self, time: str) -> Path:
        return self.path / self._instant("instant_file", time=time)

    def _instant(self, verb: str, **arguments: object) -> str:
        return str(self._call(verb, **arguments))

    def _call(self, verb: str, **arguments: object) -> Any:
        commands, replies = self._process.stdin, self._process.stdout
        assert commands is not None
        assert replies is not None
        print(json.dumps({"do": verb, **arguments}), file=commands, flush=True)
        reply = json.loads(replies.readline() or '{"error": "lakegen ended"}')
        if "error" in reply:
            raise WriterError(f"{verb}: {reply['error']}")
        return reply["result"]
