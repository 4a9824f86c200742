"""Input past each limit is refused within caps of 512 MiB and 2 seconds of processor time."""

import contextlib
import json
import os
import socket
import struct
import threading

import pytest

from support.program import Program

MIB = 1 << 20
TIME = "20240101000000000"


@pytest.fixture
def refused(metasync):
    """A function from a command line to its one error."""
    # Sanitizers reserve terabytes of address space, so their builds run with no caps.
    caps = "" if "METASYNC_TEST_BIN" in os.environ else f"ulimit -v {512 << 10} -t 2; "

    def run(*words, **options):
        shell = ["-c", caps + 'exec "$@"', "sh", metasync.path, *words]
        result = Program("bash")(*shell, code=None, **options)
        assert result.code in (1, 2), result.err
        (error,) = result.errors
        return error

    return run


def put(file, content):
    """A number makes a file of that many bytes, which takes no room."""
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(b"" if isinstance(content, int) else content)
    if isinstance(content, int):
        os.truncate(file, content)


def record(fields, name="r"):
    return {"type": "record", "name": name, "fields": fields}


def commit_with(schema):
    text = schema if isinstance(schema, str) else json.dumps(schema)
    return {f".hoodie/{TIME}.commit": json.dumps({"extraMetadata": {"schema": text}}).encode()}


def columns(count):
    return record([{"name": f"c{i}", "type": ["null", "int"]} for i in range(count)])


def nested(depth):
    arrays = '{"type":"array","items":' * depth + '"int"' + "}" * depth
    return json.dumps(record([{"name": "a", "type": "?"}])).replace('"?"', arrays)


def doubling(levels, doc=""):
    inner = record([{"name": "x", "type": "int", "doc": doc}], "t0")
    for i in range(1, levels):
        inner = record([{"name": "a", "type": inner}, {"name": "b", "type": f"t{i - 1}"}], f"t{i}")
    return inner


def endless_avro():
    schema = json.dumps(record([{"name": "a", "type": "r"}]), separators=(",", ":")).encode()
    sync = b"s" * 16
    header = b"Obj\x01\x02\x16avro.schema" + bytes([2 * len(schema)]) + schema + b"\0" + sync
    return {f".hoodie/{TIME}.commit": header + b"\x02\x00" + sync}


LAKES = {
    "properties": (lambda: {".hoodie/hoodie.properties": 8192 * MIB}, "over 16 MiB"),
    "commit file": (lambda: {f".hoodie/{TIME}.commit": 2049 * MIB}, "over 2048 MiB"),
    "markers": (
        lambda: {
            **commit_with(columns(1)),
            ".hoodie/20240102000000000.inflight": 0,
            ".hoodie/.temp/20240102000000000/MARKERS0": 2049 * MIB,
        },
        "over 2048 MiB",
    ),
    "schema size": (lambda: commit_with(" " * 17 * MIB + "{}"), "over 16 MiB"),
    "schema width": (lambda: commit_with(columns(100_001)), "over 100000 fields"),
    "schema depth": (lambda: commit_with(nested(64)), "over 64 deep"),
    "schema depth, far": (lambda: commit_with(nested(400_000)), "over 64 deep"),
    "shared types": (lambda: commit_with(doubling(50)), "over 100000 fields"),
    "shared comments": (lambda: commit_with(doubling(12, "x" * MIB)), "over 16 MiB"),
    "value depth": (endless_avro, "over 64 deep"),
    "folder depth": (lambda: {**commit_with(columns(1)), "a/" * 65 + "f": 0}, "over 64 folders"),
    "footer": (
        lambda: {
            f".hoodie/{TIME}.commit": 0,
            f"f_0-0-0_{TIME}.parquet": struct.pack("<4sI4s", b"PAR1", 65 * MIB, b"PAR1"),
        },
        "over 64 MiB",
    ),
}


def make_lake(folder, files):
    for path, content in ({".hoodie/hoodie.properties": b"hoodie.table.name=t"} | files).items():
        put(folder / path, content)


@pytest.mark.parametrize("case", LAKES)
def test_a_lake(refused, tmp_path, case):
    files, message = LAKES[case]
    make_lake(tmp_path, files())
    error = refused("inspect", tmp_path)
    assert message in error
    assert str(tmp_path) in error


@pytest.mark.parametrize("schema", [lambda: columns(100_000), lambda: nested(63)])
def test_a_schema_at_its_limit_is_read(metasync, tmp_path, schema):
    make_lake(tmp_path, commit_with(schema()))
    assert len(metasync("inspect", tmp_path, "--json").json["columns"]) in (1, 100_000)


def aliases(levels):
    lines = ["x-0: &a0 [a, a]", *(f"x-{i}: &a{i} [*a{i - 1}, *a{i - 1}]" for i in range(1, levels))]
    return "\n".join(lines).encode()


def tables(count, defaults=""):
    return f"{defaults}tables:\n".encode() + b"- base_path: /t\n" * count


CONFIGS = {
    "size": ("c.properties", lambda: 8192 * MIB, "2 MiB"),
    "includes": ("c.properties", lambda: b"include=c.properties", "31 files are included"),
    "YAML depth": ("c.yaml", lambda: b"x-a: " + b"[" * MIB, "32 deep"),
    "YAML aliases": ("c.yaml", lambda: aliases(30), "8 MiB"),
    "tables": ("c.yaml", lambda: tables(20_001), "20000"),
    "settings": ("c.yaml", lambda: tables(999, f"defaults:\n  table: {'t' * MIB}\n"), "16 MiB"),
    "XML size": ("hive-site.xml", lambda: 8192 * MIB, "2 MiB"),
    "XML depth": (
        "hive-site.xml",
        lambda: b"<configuration>" * 50_000 + b"</configuration>" * 50_000,
        "32 deep",
    ),
}


@pytest.mark.parametrize("case", CONFIGS)
def test_a_config_file(refused, tmp_path, case):
    name, content, message = CONFIGS[case]
    put(tmp_path / name, content())
    flags = [] if name.endswith(".xml") else ["--config", tmp_path / name]
    error = refused("sync", *flags, env={"HIVE_CONF_DIR": str(tmp_path)})
    assert message in error
    assert name in error


# What follows the header of the first reply: a list of strings as field 0, or an unknown field.
REPLIES = {
    "string": struct.pack(">bhbii", 15, 0, 11, 1, 33 * MIB),
    "list": struct.pack(">bhbi", 15, 0, 11, 2_000_000_000),
    "whole": struct.pack(">bhbi", 15, 9, 11, 1000),
}


@pytest.mark.parametrize("case", REPLIES)
def test_a_reply(refused, tmp_path, case):
    make_lake(tmp_path, commit_with(columns(1)))

    def serve(listener):
        with contextlib.suppress(OSError), listener.accept()[0] as client:
            call = client.recv(4096)
            header = call[4 : 12 + struct.unpack_from(">i", call, 4)[0]]
            client.sendall(b"\x80\x01\x00\x02" + header + REPLIES[case])
            for _ in range(1000):
                client.sendall(struct.pack(">i", MIB) + b"x" * MIB)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, args=(listener,), daemon=True).start()
        uri = f"thrift://127.0.0.1:{listener.getsockname()[1]}"
        error = refused("sync", "--base-path", tmp_path, "--metastore-uris", uri)
    assert "past our limits" in error
