"""Reads an audit log."""

import json
from pathlib import Path
from typing import Any


def audit_lines(file: Path, event: str = "") -> list[Any]:
    lines = [json.loads(line) for line in file.read_text().splitlines()]
    return [line for line in lines if event in ("", line["event"])]


def changes_of(line: Any, part: str) -> list[tuple[str, str | None, str | None]]:
    """Each one's name, and its values before and after."""
    return [(c["name"], c["before"], c["after"]) for c in line["changes"] if c["part"] == part]
