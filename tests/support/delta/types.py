"""Hive's spelling of a Delta schema, as docs/delta.md gives it."""

from typing import Any

PRIMITIVES = {
    "byte": "tinyint",
    "short": "smallint",
    "integer": "int",
    "long": "bigint",
    "timestamp_ntz": "timestamp",
    "variant": "struct<metadata:binary,value:binary>",
}


def hive_type(kind: Any) -> str:
    if isinstance(kind, str):
        return PRIMITIVES.get(kind, kind)
    if kind["type"] == "array":
        return f"array<{hive_type(kind['elementType'])}>"
    if kind["type"] == "map":
        return f"map<{hive_type(kind['keyType'])},{hive_type(kind['valueType'])}>"
    return f"struct<{','.join(f'{name}:{own}' for name, own, _ in hive_columns(kind['fields']))}>"


def hive_columns(fields: list[Any]) -> list[tuple[str, str, str]]:
    """The name, type and comment of each."""
    return [
        (field["name"], hive_type(field["type"]), field["metadata"].get("comment", ""))
        for field in fields
        if field["type"] != "void"
    ]
