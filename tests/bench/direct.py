"""A first sync straight into the database: MySQL, and PostgreSQL with a notification log."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import peers
from databases import empty_database
from measure import (
    LARGE,
    Cost,
    added,
    at_least,
    at_most,
    measured,
    print_race,
    sync,
    table_of,
    typical,
)
from support.lake.writer import TableWriter
from support.metastore_database import sql
from support.stack import DEFAULT_HIVE, RELEASES, Stack, mysql
from support.stack.client import metastore_client
from turns import Runner, by_turns

ROUNDS = 3


def empty_mysql_database(stack: Stack) -> str:
    sql(stack.database_url, "DROP DATABASE IF EXISTS copy; CREATE DATABASE copy")
    url = mysql.url(stack.database, "copy")
    mysql.run_scripts(url, RELEASES[DEFAULT_HIVE].schema("mysql"))
    sql(url, f"INSERT INTO DBS SELECT * FROM {mysql.DATABASE}.DBS")
    return url


def mysql_stack() -> Stack:
    return Stack(DEFAULT_HIVE, hiveserver2=None, for_benchmark=True, database="mysql")


def on_empty_database(stack: Stack, load: Callable[[str], Cost]) -> Runner:
    servers = [server.handle.pid for server in stack.servers if server.handle]
    return Runner(partial(load, empty_mysql_database(stack)), servers)


def mysql_loads(stack: Stack, table: TableWriter, folder: Path) -> tuple[Cost, Cost]:
    """Ours, and a second server's own LOAD DATA of the rows that we wrote, from its own files."""

    def ours(url: str) -> Cost:
        return sync(table, ["--jdbc-url", url], added(LARGE))

    def floor(url: str) -> Cost:
        loads = "".join(
            f"LOAD DATA INFILE '{folder / t}' INTO TABLE {t};" for t in peers.ROW_TABLES
        )
        script = f"BEGIN; {loads} COMMIT; SELECT count(*) FROM PARTITIONS"
        return measured(mysql.client(url), str(LARGE), given=script)

    url = empty_mysql_database(stack)
    ours(url)
    sql(url, "".join(f"SELECT * FROM {t} INTO OUTFILE '{folder / t}';" for t in peers.ROW_TABLES))
    with mysql_stack() as second:
        floor(empty_mysql_database(second))
        rounds = [
            by_turns([on_empty_database(stack, ours), on_empty_database(second, floor)])
            for _ in range(ROUNDS)
        ]
    return typical([own for own, _ in rounds]), typical([its for _, its in rounds])


def run_mysql(_: Stack, folder: Path) -> dict[str, bool]:
    table = table_of(LARGE, folder)
    with mysql_stack() as stack:
        ours, floor = mysql_loads(stack, table, folder)
        # It would take far longer, and the target only needs it to take 20 times as long.
        limit = 21 * ours.seconds
        peer = peers.hive_sync_tool(stack.metastore_uri, table, "loaded", most_seconds=limit)
        with metastore_client(stack.metastore_uri) as client:
            done = len(client.get_partition_names("default", "loaded", -1))
    if done == 0 or (done != LARGE and peer.seconds < limit):
        raise RuntimeError("The peer left some partitions out")
    name = peers.PEER if done == LARGE else f"{peers.PEER}, stopped after {done:,} partitions"
    costs = {"metasync": ours, "LOAD DATA floor": floor, name: peer}
    print_race(f"First sync of {LARGE:,} partitions into MySQL", costs)
    return {
        **at_least("first sync by MySQL, the peer against us", peer.seconds / ours.seconds, 20),
        **at_most("first sync by MySQL, against LOAD DATA", ours.seconds / floor.seconds, 1.5),
    }


def run_log(stack: Stack, folder: Path) -> dict[str, bool]:
    table = table_of(LARGE, folder)
    stack.metastore.stop()
    without, with_log = [], []
    for _ in range(ROUNDS):
        with empty_database(stack) as url:
            without.append(sync(table, ["--jdbc-url", url], added(LARGE)))
        with empty_database(stack) as url:
            sql(
                url,
                'DELETE FROM "NOTIFICATION_SEQUENCE";'
                'INSERT INTO "NOTIFICATION_SEQUENCE" VALUES (1, 2)',
            )
            with_log.append(sync(table, ["--jdbc-url", url], added(LARGE)))
            if (
                sql(
                    url, """SELECT 1 FROM "NOTIFICATION_LOG" WHERE "EVENT_TYPE" = 'ADD_PARTITION'"""
                )
                == []
            ):
                raise RuntimeError("No event was written")
    costs = {"Without the log": typical(without), "With the log": typical(with_log)}
    print_race(f"First sync of {LARGE:,} partitions into PostgreSQL", costs)
    ratio = typical(with_log).seconds / typical(without).seconds
    return at_most("first sync with the notification log, against without", ratio, 1.5)
