"""./dev stack: servers that keep running until they are taken down. One stack per checkout."""

import argparse
import dataclasses
import fcntl
import json
import shutil
import signal
import sys
from pathlib import Path

from . import DEFAULT_HIVE, HIVE_VERSIONS, Stack, StackError
from .process import Handle

STATE = Path(__file__).resolve().parents[3] / ".cache" / "stack.json"


def up(hive_version: str | None, database: str) -> None:
    if STATE.exists():
        state = json.loads(STATE.read_text())
        if all(Handle(**server).is_running() for server in state["servers"]):
            if state.get("kind") != [hive_version, database]:
                raise StackError("A stack of another kind is up. Run ./dev stack down first.")
            print(json.dumps(state["addresses"]))
            return
        down()
    stack = Stack(hive_version, database=database)
    stack.start(detach=True)
    servers = [dataclasses.asdict(server.handle) for server in stack.servers if server.handle]
    state = {"addresses": stack.addresses(), "folder": str(stack.folder), "servers": servers}
    STATE.write_text(json.dumps(state | {"kind": [hive_version, database]}))
    print(f"Data and logs are in {stack.folder}", file=sys.stderr)
    print(json.dumps(stack.addresses()))


def down() -> None:
    if not STATE.exists():
        return
    state = json.loads(STATE.read_text())
    for server in reversed(state["servers"]):
        Handle(**server).stop()
    shutil.rmtree(state["folder"], ignore_errors=True)
    STATE.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev stack", description=__doc__)
    actions = parser.add_subparsers(dest="action", required=True)
    start = actions.add_parser("up", help="start the servers and print their addresses as JSON")
    kind = start.add_mutually_exclusive_group()
    kind.add_argument("--hive", choices=HIVE_VERSIONS, help=f"default: {DEFAULT_HIVE}")
    kind.add_argument("--derby", action="store_true", help="only a light metastore, on Derby")
    databases = start.add_mutually_exclusive_group()
    for name in ("mysql", "mariadb"):
        words = "in place of PostgreSQL"
        databases.add_argument(
            f"--{name}", dest="database", action="store_const", const=name, help=words
        )
    actions.add_parser("down", help="stop them and delete their data")
    arguments = parser.parse_args()

    # Unwinds, so that a half-started stack is stopped.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    STATE.parent.mkdir(exist_ok=True)
    with STATE.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            if arguments.action == "up":
                if arguments.derby and arguments.database:
                    parser.error("--derby is a database of its own")
                hive_version = None if arguments.derby else arguments.hive or DEFAULT_HIVE
                up(hive_version, arguments.database or "postgres")
            else:
                down()
        except StackError as error:
            sys.exit(str(error))


if __name__ == "__main__":
    main()
