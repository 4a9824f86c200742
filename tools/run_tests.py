"""./dev test: the C++ tests and the integration tests, against one shared stack of servers."""

import argparse
import os
import signal
import subprocess
import sys
from pathlib import Path

from support.stack import DEFAULT_HIVE, HIVE_VERSIONS, Stack

ROOT = Path(__file__).resolve().parents[1]


def passes(command: list[str], stack: Stack) -> bool:
    return subprocess.call(command, cwd=ROOT, env=os.environ | stack.environment()) == 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev test", description=__doc__)
    parser.add_argument("--full", action="store_true", help="also run the slow tests")
    full = parser.parse_args().full
    # Unwinds, so that the servers are stopped.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))

    ctest = ["ctest", "--test-dir", "build", "--output-on-failure", "--no-tests=error"]
    with Stack(DEFAULT_HIVE) as stack:
        results = {
            "ctest": passes(ctest if full else [*ctest, "--label-exclude", "full"], stack),
            "pytest": passes(["pytest"] if full else ["pytest", "-m", "not full"], stack),
        }
    for version in HIVE_VERSIONS:
        if full and version != DEFAULT_HIVE:
            with Stack(version) as stack:
                results[f"ctest on Hive {version}"] = passes([*ctest, "-L", "stack"], stack)
    failed = [name for name, passed in results.items() if not passed]
    print(f"Failed: {', '.join(failed)}" if failed else "All tests passed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
