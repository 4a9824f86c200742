"""The sync after a commit, on a large table that is already in the catalog."""

from collections import defaultdict
from pathlib import Path

import peers
from measure import (
    LARGE,
    UNCHANGED,
    Cost,
    added,
    at_least,
    at_most,
    print_race,
    sync,
    table_of,
    typical,
)
from support.proxy import Proxy
from support.stack import Stack, psql
from support.stack.client import metastore_client

SMALL = 100
TOUCHED = min(2000, LARGE)
SLOW_ROUNDS = 3
QUICK_ROUNDS = 101
WARM_UP_ROUNDS = 300

OURS = "metasync"
OURS_SMALL = f"metasync, on {SMALL} partitions"
PEER_PUSHDOWN = f"{peers.PEER}, filter pushdown on"
FLOOR = "Thrift floor"
GUARDED_FLOOR = "Thrift floor, with a lease"
Samples = defaultdict[str, list[Cost]]


class Race:
    """Each contender has its own entry for the one large table."""

    def __init__(self, stack: Stack, folder: Path) -> None:
        self.uri = stack.metastore_uri
        self.large, self.small = table_of(LARGE, folder), table_of(SMALL, folder)
        self.serial = 0
        direct = ["--jdbc-url", stack.database_url, "--table"]
        for name in ("ours", "peer", "pushdown", "floor"):
            sync(self.large, [*direct, name], added(LARGE))
        sync(self.small, [*direct, "small"], added(SMALL))
        psql(stack.database_url, "VACUUM ANALYZE; CHECKPOINT;")

    def ours(self, expected: str, name: str = "ours", uri: str = "") -> Cost:
        table = self.small if name == "small" else self.large
        return sync(table, ["--metastore-uris", uri or self.uri, "--table", name], expected)

    def calls(self, expected: str) -> list[str]:
        with Proxy(self.uri) as proxy:
            self.ours(expected, uri=proxy.uri)
            return list(proxy.calls)

    def new_value(self) -> str:
        self.serial += 1
        return f"new{self.serial}"

    def warm_up(self) -> None:
        peers.thrift_floor(self.uri, "floor", "add-guarded", self.new_value())
        self.ours(UNCHANGED, "small")

    def run_peers(self, commit: str, partitions: int, samples: Samples) -> None:
        for label, name in ((peers.PEER, "peer"), (PEER_PUSHDOWN, "pushdown")):
            cost = peers.hive_sync_tool(self.uri, self.large, name, pushdown=name == "pushdown")
            samples[label].append(cost)
            with metastore_client(self.uri) as client:
                synced = client.get_table("default", name).parameters["last_commit_time_sync"]
                count = len(client.get_partition_names("default", name, -1))
            if (synced, count) != (commit, partitions):
                raise RuntimeError(f"{label} left {count} partitions, at {synced}")

    def quick_round(self, samples: Samples) -> None:
        """The contenders take turns, so that they meet the same server and the same load."""
        value = self.new_value()
        for label, name, table in ((OURS, "ours", self.large), (OURS_SMALL, "small", self.small)):
            table.commit(["lot=1", f"lot={value}"])
            samples[label].append(self.ours(added(1), name))
        for label, work in ((FLOOR, "add"), (GUARDED_FLOOR, "add-guarded")):
            samples[label].append(peers.thrift_floor(self.uri, "floor", work, self.new_value()))

    def touch(self) -> str:
        return self.large.commit(f"lot={i * (LARGE // TOUCHED)}" for i in range(TOUCHED))


def summary(samples: Samples) -> dict[str, Cost]:
    return {name: typical(costs) for name, costs in samples.items()}


def no_change(race: Race) -> dict[str, bool]:
    samples = Samples(list)
    for _ in range(QUICK_ROUNDS):
        samples[OURS].append(race.ours(UNCHANGED))
        samples[FLOOR].append(peers.thrift_floor(race.uri, "floor", "read"))
    costs = summary(samples)
    print_race("No change", costs)
    calls = race.calls(UNCHANGED)
    return {
        **at_most("no change, MiB", costs[OURS].mebibytes, 20),
        **at_most("no change, against the floor", costs[OURS].seconds / costs[FLOOR].seconds, 1.5),
        f"no change, calls: {', '.join(calls)}": calls == ["set_ugi", "get_table_req"],
    }


def one_commit(race: Race, slow: Samples) -> dict[str, bool]:
    samples = Samples(list)
    for _ in range(QUICK_ROUNDS):
        race.quick_round(samples)
    costs = summary(samples) | summary(slow)
    print_race(f"One commit on {LARGE:,} partitions", costs)
    ours = costs[OURS]

    def against(name: str) -> float:
        return costs[name].seconds / ours.seconds

    leanest = min(costs[name].mebibytes for name in slow)
    return {
        **at_least("one commit, the peer against us", against(peers.PEER), 100),
        **at_least("one commit, the peer with pushdown against us", against(PEER_PUSHDOWN), 20),
        **at_least("one commit, the peer's memory against ours", leanest / ours.mebibytes, 10),
        **at_most("one commit, against the floor", 1 / against(FLOOR), 1.5),
        **at_most("one commit, against the floor with a lease", 1 / against(GUARDED_FLOOR), 1.5),
        **at_most("one commit, large against small", 1 / against(OURS_SMALL), 1.2),
    }


def many_touched(race: Race, slow: Samples) -> dict[str, bool]:
    ours = []
    for _ in range(11):
        race.touch()
        ours.append(race.ours(added(0)))
    costs = {OURS: typical(ours)} | summary(slow)
    print_race(f"A commit to {TOUCHED:,} existing partitions", costs)
    race.touch()
    writes = [c for c in race.calls(added(0)) if "partition" in c and not c.startswith("get_")]
    ratio = costs[peers.PEER].seconds / costs[OURS].seconds
    return {
        **at_least("many touched, the peer against us", ratio, 20),
        **at_most("many touched, partition writes", len(writes), 0),
    }


def run(stack: Stack, folder: Path) -> dict[str, bool]:
    race = Race(stack, folder)
    # The metastore's compiler must have seen these calls before anyone is timed.
    for _ in range(WARM_UP_ROUNDS):
        race.warm_up()
    # The peers go first, as they must see every commit and are too slow for the quick rounds.
    after_one, after_many = Samples(list), Samples(list)
    for number in range(1, SLOW_ROUNDS + 1):
        commit = race.large.commit(["lot=1", f"lot={race.new_value()}"])
        race.run_peers(commit, LARGE + number, after_one)
        race.run_peers(race.touch(), LARGE + number, after_many)
    race.ours(added(SLOW_ROUNDS))
    return many_touched(race, after_many) | one_commit(race, after_one) | no_change(race)
