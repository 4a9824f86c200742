"""./dev test: the C++ tests and the integration tests, against one shared stack of servers."""

import argparse
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import sanitized
from support.stack import DEFAULT_HIVE, HIVE_VERSIONS, Stack

ROOT = Path(__file__).resolve().parents[1]
Results = Iterator[tuple[str, bool]]


def passes(command: list[str], environment: dict[str, str]) -> bool:
    return subprocess.call(command, cwd=ROOT, env=os.environ | environment) == 0


def ctest(build: Path, *options: str) -> list[str]:
    return ["ctest", "--test-dir", str(build), "--output-on-failure", "--no-tests=error", *options]


def run_suites(build: Path, environment: dict[str, str], *, full: bool) -> Results:
    without_slow = [] if full else ["--label-exclude", "full"]
    yield f"ctest in {build.name}", passes(ctest(build, *without_slow), environment)
    without_slow = [] if full else ["-m", "not full"]
    yield f"pytest in {build.name}", passes(["pytest", *without_slow], environment)


def run_plain(*, full: bool) -> Results:
    with Stack(DEFAULT_HIVE) as stack:
        yield from run_suites(ROOT / "build", stack.environment(), full=full)


def run_on_hive(version: str) -> Results:
    with Stack(version) as stack:
        command = ctest(ROOT / "build", "--label-regex", "stack")
        yield f"ctest on Hive {version}", passes(command, stack.environment())


def run_sanitized(preset: str) -> Results:
    build = sanitized.build(preset)
    with Stack(DEFAULT_HIVE) as stack:
        yield from run_suites(build, stack.environment() | sanitized.variables(build), full=False)


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev test", description=__doc__)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--full", action="store_true", help="add the slow tests, and those below")
    choice.add_argument("--hive", choices=HIVE_VERSIONS, help="only the C++ tests on this version")
    choice.add_argument("--sanitizer", choices=sanitized.PRESETS, help="build and test with this")
    options = parser.parse_args()
    # Unwinds, so that the servers are stopped.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))

    if options.hive:
        runs = [run_on_hive(options.hive)]
    elif options.sanitizer:
        runs = [run_sanitized(options.sanitizer)]
    else:
        runs = [run_plain(full=options.full)]
    if options.full:
        runs += [run_on_hive(version) for version in HIVE_VERSIONS if version != DEFAULT_HIVE]
        runs += [run_sanitized(preset) for preset in sanitized.PRESETS]
    failed = [name for run in runs for name, passed in run if not passed]
    print(f"Failed: {', '.join(failed)}" if failed else "All tests passed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
