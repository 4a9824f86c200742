"""What a table on S3 or HDFS costs, when each request takes 20 ms longer."""

import getpass
import json
import urllib.request
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import peers
from measure import (
    LARGE,
    METASYNC,
    SCHEMA,
    UNCHANGED,
    Cost,
    added,
    at_least,
    at_most,
    measured,
    print_table,
    typical,
)
from slow_s3 import SlowS3
from support.hudi import Spark
from support.lake.writer import TableWriter
from support.relay import Relay
from support.stack import DEFAULT_HIVE, Stack, maven, psql
from support.stack.client import metastore_client
from support.stack.jvm import write_site
from support.stack.process import HOST
from support.stores.client import confined, whole_environment
from support.stores.hdfs import Hdfs
from support.stores.objects import BUCKET

PARTITIONS = LARGE // 10
FILES = 20
DELAY_SECONDS = 0.02
ROUNDS = 5
COMMITS = 15
PEER_COMMITS = 3
WARM_UP = 100  # Commits, for the metastore's compiler.
S3A = ("org.apache.hadoop:hadoop-aws:3.3.4", "com.amazonaws:aws-java-sdk-bundle:1.12.262")


def table_of(partitions: int, path: Path, files: int = FILES) -> TableWriter:
    """Each commit adds a file to every partition."""
    table = TableWriter(path, partition_fields=["lot"], schema=SCHEMA, reuse_bytes=True)
    for _ in range(files):
        table.commit((f"lot={i}" for i in range(partitions)), "insert")
    return table


def build_metadata_table(path: Path) -> None:
    """Hudi does so with its next write."""
    columns = ", ".join(
        f"cast({'1' if name != 'id' else '0'} AS {kind}) AS {name}" for name, kind in SCHEMA
    )
    options = {
        "hoodie.datasource.write.operation": "bulk_insert",
        "hoodie.metadata.enable": "true",
        "hoodie.metadata.index.column.stats.enable": "false",
        "hoodie.metadata.index.partition.stats.enable": "false",
        "hoodie.embed.timeline.server": "false",
        "hoodie.clean.automatic": "false",
        "hoodie.archive.automatic": "false",
    }
    with Spark(version=peers.PEER_VERSION, runs_long=True) as spark:
        spark.save(f"SELECT {columns}", path, options)


@dataclass
class Race:
    """One table, with an entry for each contender."""

    stack: Stack
    location: str
    conf: Path
    site: Mapping[str, str]
    jars: list[Path] = field(default_factory=list)

    def __post_init__(self) -> None:
        write_site(self.conf / "core-site.xml", self.site)
        self.name = self.location.rpartition("/")[2]
        for name in (self.name, f"{self.name}_peer"):
            self.ours('"status": "created"', "--table", name, direct=True)
        psql(self.stack.database_url, "VACUUM ANALYZE; CHECKPOINT;")

    def ours(self, expected: str, *words: str, direct: bool = False) -> Cost:
        target = ("--jdbc-url", self.stack.database_url)
        command: list[str | Path] = [METASYNC, "sync", "--base-path", self.location, "--json"]
        command += target if direct else ("--metastore-uris", self.stack.metastore_uri)
        command += words if "--table" in words else ("--table", self.name, *words)
        return measured(command, expected, environment=whole_environment(confined(self.conf)))

    def peer(self, *flags: str, full: bool = False) -> Cost:
        """It compares everything if its entry names no commit."""
        name = f"{self.name}_peer"
        with metastore_client(self.stack.metastore_uri) as client:
            if full:
                entry = client.get_table("default", name)
                entry.parameters = {k: v for k, v in entry.parameters.items() if "_sync" not in k}
                client.alter_table("default", name, entry)
            uri = self.stack.metastore_uri
            cost = peers.hive_sync_tool_on_store(
                uri, self.location, name, flags, self.site, self.jars
            )
            ours, its = (client.get_table("default", n).parameters for n in (self.name, name))
            counts = {len(client.get_partition_names("default", n, -1)) for n in (self.name, name)}
        if len(counts) > 1 or its.get("last_commit_time_sync") != ours["last_commit_time_sync"]:
            raise RuntimeError("The peer's entry is not like ours")
        return cost

    def floor(self) -> Cost:
        """Of a commit. It leaves the peer's entry unlike the table."""
        uri, name = self.stack.metastore_uri, f"{self.name}_peer"
        return typical([peers.thrift_floor(uri, name, "add", f"floor{n}") for n in range(COMMITS)])

    def one_commit(
        self, table: TableWriter, publish: Callable[[], None]
    ) -> tuple[Cost, Callable[[], Cost]]:
        """Ours, and what times the peer on more. Each commit adds a partition."""

        def commit(number: int) -> Cost:
            table.commit(["lot=1", f"lot=new{number}"])
            publish()
            return self.ours(added(1))

        def peer() -> Cost:
            self.peer()
            costs = []
            for number in range(COMMITS, COMMITS + PEER_COMMITS):
                commit(number)
                costs.append(self.peer())
            return typical(costs)

        self.ours('"status": "created"', "--table", f"{self.name}_warm", direct=True)
        for number in range(WARM_UP):
            peers.thrift_floor(self.stack.metastore_uri, f"{self.name}_warm", "add", f"w{number}")
        return typical([commit(number) for number in range(COMMITS)]), peer


class Figures:
    def __init__(self, title: str, s3: SlowS3) -> None:
        self.rows = [[title, "time", "peak memory", "requests"]]
        self.s3 = s3

    def add(self, name: str, work: Callable[[], Cost], rounds: int = 1) -> tuple[float, int]:
        costs = []
        for _ in range(rounds):
            self.s3.requests.clear()
            costs.append(work())
        self.rows.append([name, *typical(costs).cells(), f"{len(self.s3.requests):,}"])
        return typical(costs).seconds, len(self.s3.requests)


def full_comparison(race: Race, s3: SlowS3, title: str, most: int, *flags: str) -> dict[str, bool]:
    figures = Figures(f"Full comparison, {title}", s3)
    race.ours('"partitions_added": 0', "--full")
    ours, requests = figures.add("metasync", lambda: race.ours(UNCHANGED, "--full"), ROUNDS)
    figures.add(
        "metasync, through PostgreSQL", lambda: race.ours(UNCHANGED, "--full", direct=True), ROUNDS
    )
    uri = race.stack.metastore_uri
    figures.add("Thrift floor", lambda: peers.thrift_floor(uri, race.name, "read-all"), ROUNDS)
    peer, _ = figures.add(peers.PEER, lambda: race.peer(*flags, full=True))
    print_table(figures.rows)
    return {
        **at_most(f"full comparison {title}, requests", requests, most - 1),
        **at_least(f"full comparison {title}, the peer against us", peer / ours, 10),
    }


def s3a_settings(s3: SlowS3) -> dict[str, str]:
    return {
        "fs.s3a.endpoint": s3.url,
        "fs.s3a.path.style.access": "true",
        "fs.s3a.access.key": "bench",
        "fs.s3a.secret.key": "bench",
    }


def s3a_jars() -> list[Path]:
    return maven.jars("s3a", S3A, excluded=["*:*"])


def compare_on_s3(stack: Stack, folder: Path, s3: SlowS3) -> dict[str, bool]:
    site, jars = s3a_settings(s3), s3a_jars()
    table_of(300, s3.folder / "small").close()
    table_of(PARTITIONS, s3.folder / "large").close()
    s3.refresh()
    small = Race(stack, f"s3a://{BUCKET}/small", folder, site)
    s3.requests.clear()
    small.ours(UNCHANGED, "--full")
    targets = at_most("full comparison of 300 partitions, requests", len(s3.requests), 80)

    race = Race(stack, f"s3a://{BUCKET}/large", folder, site, jars)
    return targets | full_comparison(race, s3, "with no metadata table", 500)


def compare_with_metadata(stack: Stack, folder: Path, s3: SlowS3) -> dict[str, bool]:
    table_of(PARTITIONS, s3.folder / "large").close()
    build_metadata_table(s3.folder / "large")
    s3.refresh()
    race = Race(stack, f"s3a://{BUCKET}/large", folder, s3a_settings(s3), s3a_jars())
    for _ in range(2 * ROUNDS):  # Here the metastore takes most of the time, so it must be warm.
        peers.thrift_floor(stack.metastore_uri, race.name, "read-all")
    flag = "--use-file-listing-from-metadata"
    return full_comparison(race, s3, "with a metadata table", 50, flag)


def commit_on_s3(stack: Stack, folder: Path, s3: SlowS3) -> dict[str, bool]:
    with table_of(PARTITIONS, s3.folder / "busy", files=1) as table:
        s3.refresh()
        race = Race(stack, f"s3a://{BUCKET}/busy", folder, s3a_settings(s3), s3a_jars())

        def publish() -> None:
            s3.refresh()
            s3.requests.clear()

        ours, time_peer = race.one_commit(table, publish)
        requests = len(s3.requests)
        peer, floor = time_peer(), race.floor()
    rows = [["One commit on S3", "time", "peak memory", "requests"]]
    rows += [["metasync", *ours.cells(), str(requests)], ["Thrift floor", *floor.cells(), "0"]]
    print_table([*rows, [peers.PEER, *peer.cells(), str(len(s3.requests) - requests)]])
    return {
        **at_most("one commit on S3, requests", requests, 4),
        **at_least("one commit on S3, the peer against us", peer.seconds / ours.seconds, 30),
    }


def run_hdfs(stack: Stack, folder: Path) -> dict[str, bool]:
    """Only the requests to the name node are delayed."""
    (folder / "hdfs").mkdir()
    with (
        table_of(PARTITIONS // 10, folder / "lake" / "on_hdfs", files=1) as table,
        Hdfs(folder / "hdfs", folder / "lake", page=1000) as hdfs,
        Relay(hdfs.root, delay_seconds=DELAY_SECONDS) as rpc,
        Relay(f"http://{HOST}:{hdfs.web_ports[0]}", delay_seconds=DELAY_SECONDS) as web,
    ):
        known = set(table.path.rglob("*"))

        def publish() -> None:
            for file in {f for f in table.path.rglob("*") if f.is_file()} - known:
                known.add(file)
                put(hdfs.web_ports[0], str(file.relative_to(folder)), file.read_bytes())

        root = f"hdfs://{HOST}:{rpc.port}"
        site = {"fs.defaultFS": root, "dfs.namenode.http-address": f"{HOST}:{web.port}"}
        race = Race(stack, f"{root}/lake/on_hdfs", folder, site)
        ours, time_peer = race.one_commit(table, publish)
        peer = time_peer()
        for number in range(COMMITS):  # As a writer does, or the metastore would make the folders.
            put(hdfs.web_ports[0], f"lake/on_hdfs/lot=floor{number}/file", b"")
        floor = race.floor()
    rows = [["One commit on HDFS", "time", "peak memory"], ["metasync", *ours.cells()]]
    print_table([*rows, ["Thrift floor", *floor.cells()], [peers.PEER, *peer.cells()]])
    return {
        **at_most("one commit on HDFS, memory in MiB", ours.mebibytes, 40),
        **at_least("one commit on HDFS, the peer against us", peer.seconds / ours.seconds, 30),
    }


def put(web_port: int, path: str, content: bytes) -> None:
    query = f"op=CREATE&noredirect=true&user.name={getpass.getuser()}"
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    url = f"http://{HOST}:{web_port}/webhdfs/v1/{path}?{query}"
    with opener.open(urllib.request.Request(url, method="PUT")) as reply:
        data_node = json.load(reply)["Location"]
    opener.open(urllib.request.Request(data_node, content, method="PUT")).close()


def with_s3(
    folder: Path, work: Callable[[Stack, Path, SlowS3], dict[str, bool]]
) -> dict[str, bool]:
    (folder / "bucket").mkdir()
    (folder / "folders").mkdir()
    # This metastore has no client for S3, so it makes the folders of locations on its own disk.
    settings = {
        "fs.s3a.impl": "org.apache.hadoop.fs.viewfs.ViewFileSystemOverloadScheme",
        f"fs.viewfs.mounttable.{BUCKET}.linkFallback": (folder / "folders").as_uri(),
    }
    with (
        Stack(DEFAULT_HIVE, hiveserver2=None, settings=settings, for_benchmark=True) as stack,
        SlowS3(folder / "bucket", DELAY_SECONDS) as s3,
    ):
        return work(stack, folder, s3)


def run_s3(_: Stack, folder: Path) -> dict[str, bool]:
    return with_s3(folder, compare_on_s3)


def run_s3_commit(_: Stack, folder: Path) -> dict[str, bool]:
    return with_s3(folder, commit_on_s3)


def run_s3_metadata(_: Stack, folder: Path) -> dict[str, bool]:
    return with_s3(folder, compare_with_metadata)
