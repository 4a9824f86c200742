"""Runs metasync as a user would, apart from the machine's own settings."""

import json
import os
import re
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Run:
    code: int
    out: str
    err: str

    @property
    def json(self) -> Any:
        return json.loads(self.out)

    @property
    def errors(self) -> list[str]:
        # The other kind is from TSan's symbolizer, on a library's debug data.
        return re.findall(r"^error: (?!address range table at offset).*", self.err, re.MULTILINE)


def clean_environment() -> dict[str, str]:
    """This process's variables, less those that would change what metasync does."""
    ours = ("METASYNC_", "HIVE_CONF_DIR", "HADOOP_USER_NAME", "NO_COLOR")
    return {name: value for name, value in os.environ.items() if not name.startswith(ours)}


@dataclass(frozen=True)
class Program:
    path: Path

    def __call__(
        self, *words: object, code: int | None = 0, env: Mapping[str, str] | None = None
    ) -> Run:
        """Asserts that it exits with `code`, unless that is None."""
        done = subprocess.run(
            [self.path, *map(str, words)],
            capture_output=True,
            encoding="utf-8",
            env=clean_environment() | dict(env or {}),
            timeout=300,
            check=False,
        )
        run = Run(done.returncode, done.stdout, done.stderr)
        assert code in (None, run.code), f"exit code {run.code}\n{run.out}{run.err}"
        return run
