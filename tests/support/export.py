"""Reads what `metasync collect` wrote."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator

SCHEMA = json.loads((Path(__file__).parents[2] / "conf" / "collect.schema.json").read_text())
VALIDATOR = Draft202012Validator(SCHEMA)
COUNTED = (
    *("database", "hudi_table", "table", "partition", "instant", "error"),
    *("delta_table", "delta_commit"),
)

Record = dict[str, Any]


def checked_records(lines: Iterable[str]) -> Iterator[Record]:
    """Asserts that each fits the schema, and that the export is whole."""
    counts: Counter[str] = Counter()
    record: Record = {}
    for line in lines:
        record = json.loads(line)
        VALIDATOR.validate(record)
        assert (record["record"] == "start") == (counts.total() == 0)
        counts[record["record"]] += 1
        yield record
    assert record.get("record") == "end"
    assert all(record.get(f"{kind}s", 0) == counts[kind] for kind in COUNTED), (record, counts)


def by_kind(text: str) -> dict[str, list[Record]]:
    records = list(checked_records(text.splitlines()))
    kinds = ("start", *COUNTED, "end")
    return {kind: [record for record in records if record["record"] == kind] for kind in kinds}
