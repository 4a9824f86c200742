"""What a table on S3 costs, when each request takes 20 ms longer."""

import http.client
import json
import subprocess
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from urllib.parse import quote
from xml.etree import ElementTree

from measure import METASYNC, added, print_table, table_of
from support.stack import Stack
from support.stack.process import HOST
from support.stores.client import confined, whole_environment
from support.stores.gateway import Gateway
from support.stores.minio import Minio, sign
from support.stores.objects import BUCKET

SIZES = (100, 10_000)
DELAY_SECONDS = 0.02
# Beyond this many at once, no flat listing is the quicker one.
WALK_ONLY = 256


def metasync(environment: Mapping[str, str], *words: str) -> str:
    command = [str(METASYNC), *words, "--json"]
    return subprocess.check_output(command, text=True, env=whole_environment(environment))


def walk(port: int, prefix: str) -> int:
    """Lists folder by folder, one request at a time on one connection. Counts the partitions."""
    connection = http.client.HTTPConnection(HOST, port)
    partitions = 0
    requests = [(f"{prefix}/", "")]
    while requests:
        folder, token = requests.pop()
        query = f"delimiter=%2F&list-type=2&prefix={quote(folder, safe='')}"
        query = f"continuation-token={quote(token, safe='')}&{query}" if token else query
        headers = sign("GET", f"/{BUCKET}", query, port)
        connection.request("GET", f"/{BUCKET}?{query}", headers=headers)
        page = ElementTree.fromstring(connection.getresponse().read())
        partitions += any(
            (key.text or "").endswith(".parquet") for key in page.iterfind("*/{*}Key")
        )
        children = (child.text or "" for child in page.iterfind("{*}CommonPrefixes/{*}Prefix"))
        requests += [(child, "") for child in children if not child.endswith("/.hoodie/")]
        if token := page.findtext("{*}NextContinuationToken", ""):
            requests.append((folder, token))
    connection.close()
    return partitions


def compare_listings(gateway: Gateway, environment: Mapping[str, str]) -> dict[str, bool]:
    size = SIZES[-1]

    def inspect(*flags: str) -> int:
        report = metasync(environment, "inspect", f"{Minio.root}/t{size}", *flags)
        return len(json.loads(report)["partitions"])

    ways: dict[str, Callable[[], int]] = {
        "one request at a time": lambda: walk(gateway.port, f"t{size}"),
        "metasync": inspect,
        f"metasync, {WALK_ONLY} folders at once": lambda: inspect(
            f"--storage-parallel={WALK_ONLY}"
        ),
    }
    rows = [[f"listing of {size:,} partitions", "time", "requests"]]
    seconds = []
    for name, way in ways.items():
        gateway.requests.clear()
        began = time.perf_counter()
        if (found := way()) != size:
            raise RuntimeError(f"{name} found {found} partitions")
        seconds.append(time.perf_counter() - began)
        rows.append([name, f"{seconds[-1]:.1f} s", f"{len(gateway.requests):,}"])
    print_table(rows)
    ratio = seconds[0] / seconds[1]
    return {f"S3: a listing is {ratio:.0f} times as fast as a walk (at least 20)": ratio >= 20}


def run(stack: Stack, folder: Path) -> dict[str, bool]:
    folder /= "store"
    folder.mkdir()
    rows = [["sync from S3", "partitions", "time", "requests"]]
    one_commit = set()
    with Minio(folder) as minio, Gateway(minio.server.port, DELAY_SECONDS) as gateway:
        environment = confined(folder) | minio.variables(gateway.port)

        def sync(name: str, size: int, expected: str) -> int:
            # Through PostgreSQL, as this metastore has no client for S3.
            flags = ["--jdbc-url", stack.database_url, "--table", f"on_s3_{size}"]
            gateway.requests.clear()
            began = time.perf_counter()
            report = metasync(environment, "sync", "--base-path", f"{minio.root}/t{size}", *flags)
            seconds = time.perf_counter() - began
            if expected not in report:
                raise RuntimeError(f"Expected {expected}:\n{report}")
            rows.append([name, f"{size:,}", f"{seconds:.2f} s", str(len(gateway.requests))])
            return len(gateway.requests)

        tables = {size: table_of(size, folder) for size in SIZES}
        for size, table in tables.items():
            minio.upload(table.path, f"t{size}")
        targets = compare_listings(gateway, environment)
        for size, table in tables.items():
            with table:
                sync("first sync", size, added(size))
                sync("no change", size, '"status": "unchanged"')
                before = set(table.path.rglob("*"))
                table.commit(["lot=1", "lot=new"])
                minio.upload(table.path, f"t{size}", but=before)
                one_commit.add(sync("one commit", size, added(1)))
    print_table(rows)
    return targets | {"S3: one commit makes as many requests at both sizes": len(one_commit) == 1}
