"""Runs Hudi itself: Spark SQL with Hudi's bundle, and HiveSyncTool.

Spark and the bundle (about 400 MB) are installed into the cache on first use, so tests that use
this package are marked `full`. The JVMs listen on loopback only, and Spark has no UI.
"""

import atexit
import contextlib
import functools
import json
import os
import subprocess
import tempfile
import threading
import uuid
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from support.stack import derby, maven
from support.stack.install import StackError, conda_package, installed, last_lines
from support.stack.jvm import java_command, java_environment, write_settings, write_site

HUDI_VERSION = "1.1.1"
# Its bundle for Spark 3.5 is not to be had everywhere, so this release runs on Spark 4.
NEWEST_VERSION = "1.2.1"
PYSPARK_4_VERSION = "4.0.1"
CATALOG = "spark.sql.catalogImplementation"
LOCAL_SETTINGS = {
    "spark.master": "local[1]",
    "spark.app.name": "metasync-tests",
    "spark.driver.host": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.sql.shuffle.partitions": "1",
}
HUDI_SETTINGS = {
    "spark.serializer": "org.apache.spark.serializer.KryoSerializer",
    "spark.sql.extensions": "org.apache.spark.sql.hudi.HoodieSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.hudi.catalog.HoodieCatalog",
}
# These only cost time on tables of a few rows.
FOR_SMALL_TABLES = {"hoodie.metadata.enable": "false", "hoodie.embed.timeline.server": "false"}
# Spark's code overflows the cache that comes with the quick compiler.
SPARK_TUNING = ("-XX:ReservedCodeCacheSize=300m", "-Xms1g")
SPARK_OPENS = (
    "java.lang",
    "java.lang.invoke",
    "java.nio",
    "java.util",
    "sun.nio.ch",
    "sun.util.calendar",
)


class HudiError(RuntimeError):
    """Spark or HiveSyncTool failed."""


class Result(NamedTuple):
    fields: list[dict[str, Any]]  # As in the JSON of Spark's schema.
    rows: list[dict[str, Any]]  # By column. Null columns are left out.


def bundle(version: str = HUDI_VERSION) -> Path:
    """The jar of a Hudi release for Spark."""
    name = "spark4.0-bundle_2.13" if version == NEWEST_VERSION else "spark3.5-bundle_2.12"
    artifact = f"org.apache.hudi:hudi-{name}:{version}"
    folder = installed(f"hudi-{version}", lambda folder: maven.fetch_file(artifact, folder))
    return next(folder.glob("*.jar"))


def _spark_jars(version: str | None) -> Path:
    if version != NEWEST_VERSION:
        return derby.jars()[0].parent
    prefix = conda_package("pyspark", PYSPARK_4_VERSION, "--no-deps")
    return next(prefix.rglob("spark-core_*.jar")).parent


def java_for(
    folder: Path,
    version: str | None,
    metastore_uri: str | None,
    *,
    for_benchmark: bool = False,
    more_jars: Sequence[Path] = (),
) -> list[str | Path]:
    """The command that runs a class on Spark's jars and Hudi's. Its settings go in `folder`."""
    write_settings(folder, {"hive.metastore.uris": metastore_uri} if metastore_uri else {})
    jars = [_spark_jars(version) / "*", *([bundle(version)] if version else []), *more_jars]
    opens = [f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in SPARK_OPENS]
    return [*java_command("java", jars, folder, for_benchmark=for_benchmark), *opens]


def environment() -> dict[str, str]:
    """The variables to run `java_for`'s command with."""
    return {**os.environ, **java_environment(), "SPARK_LOCAL_IP": "127.0.0.1"}


def run_hive_sync_tool(
    metastore_uri: str, arguments: Sequence[str | Path], version: str = HUDI_VERSION
) -> str:
    """Runs it in `hms` mode with these further arguments. Returns its log, or raises HudiError."""
    with tempfile.TemporaryDirectory(prefix="metasync-hudi-") as folder:
        java = java_for(Path(folder), version, metastore_uri)
        tool = ["org.apache.hudi.hive.HiveSyncTool", "--sync-mode", "hms"]
        result = subprocess.run(
            [*java, *tool, "--metastore-uris", metastore_uri, *arguments],
            cwd=folder,
            env=environment(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            check=False,
        )
    log = result.stdout.decode(errors="replace")
    if result.returncode != 0:
        raise HudiError(f"HiveSyncTool failed:\n{log}")
    return log


class Session:
    """A Spark session, with settings and temporary views of its own. `Spark.session` opens one."""

    def __init__(self, ask: Callable[[dict[str, Any]], Any], catalog: str, name: str = "") -> None:
        self._ask = ask
        self._identity = {"session": name, "catalog": catalog}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._ask({**self._identity, "close": True})

    def reset(self) -> None:
        """Forgets its settings, views and cached tables."""
        self._ask({**self._identity, "close": True})  # The next request opens it anew.

    def query(self, statement: str) -> Result:
        reply = self._ask({**self._identity, "statement": statement})
        return Result(json.loads(reply["schema"])["fields"], list(map(json.loads, reply["rows"])))

    def sql(self, statement: str) -> list[dict[str, Any]]:
        return self.query(statement).rows

    def set(self, settings: Mapping[str, str]) -> None:
        for key, value in settings.items():
            self.sql(f"SET {key} = {value}")

    def save(self, query: str, base_path: Path, options: Mapping[str, str]) -> None:
        """Appends the query's rows to a Hudi table with the DataFrame writer, not with SQL."""
        save = {**options, "path": f"file://{base_path}"}
        self._ask({**self._identity, "statement": query, "save": save})

    def view(self, base_path: Path, query_type: str = "snapshot") -> str:
        """Names a view that reads a Hudi table by path. `query_type` may be "read_optimized"."""
        self.sql(
            f"CREATE OR REPLACE TEMPORARY VIEW lake_{query_type} USING hudi OPTIONS "
            f"(path {json.dumps(f'file://{base_path}', ensure_ascii=False)}, "
            f"hoodie.datasource.query.type {json.dumps(query_type)})"
        )
        return f"lake_{query_type}"

    def read(self, base_path: Path, query_type: str = "snapshot") -> list[dict[str, Any]]:
        """Every row of that view."""
        return self.sql(f"SELECT * FROM {self.view(base_path, query_type)}")


class Spark(Session):
    """A JVM and its first session with Hudi, for a `with` block. Threads may share it.

    Its catalog is the metastore at `metastore_uri`, or else one in its own memory. `settings`
    stand in for those that choose the catalog and turn Hudi on. With no `version`, it lacks Hudi.
    `lean` saves time: no `chmod` is run, and Hadoop has no defaults for Hudi to copy to each task.
    `runs_long` turns on Java's optimising compiler, which only pays after some minutes.
    """

    def __init__(
        self,
        metastore_uri: str | None = None,
        version: str | None = HUDI_VERSION,
        settings: Mapping[str, str] | None = None,
        *,
        lean: bool = False,
        runs_long: bool = False,
        jars: Sequence[Path] = (),
    ) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="metasync-spark-")
        folder = Path(self._folder.name)
        self._log = folder / "spark.log"
        self._lock = threading.Lock()
        catalog = {CATALOG: "hive" if metastore_uri else "in-memory"}
        chosen = {**LOCAL_SETTINGS, **catalog, **(settings or HUDI_SETTINGS)}
        super().__init__(self._exchange, chosen[CATALOG])
        options = [f"-D{key}={value}" for key, value in chosen.items()] + [f"-Dlean={lean}"]
        java = java_for(folder, version, metastore_uri, for_benchmark=runs_long, more_jars=jars)
        java += SPARK_TUNING
        for defaults in ("core", "hdfs", "mapred", "yarn") if lean else ():
            write_site(folder / "conf" / f"{defaults}-default.xml", {"hadoop.tmp.dir": str(folder)})
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                [*java, *options, Path(__file__).with_name("SqlLines.java")],
                cwd=folder,
                env=environment(),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                encoding="utf-8",
            )

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()
        self._folder.cleanup()

    def session(self, catalog: Literal["hive", "in-memory"]) -> Session:
        """Another session in this JVM. One on the in-memory catalog knows no metastore."""
        return Session(self._exchange, catalog, uuid.uuid4().hex)

    def _exchange(self, request: dict[str, Any]) -> Any:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests is not None
        assert replies is not None
        line = ""
        with self._lock, contextlib.suppress(BrokenPipeError):
            print(json.dumps(request), file=requests, flush=True)
            line = replies.readline()
        if not line:
            raise StackError(f"Spark ended:\n{last_lines(self._log.read_bytes())}")
        reply = json.loads(line)
        if "error" in reply:
            raise HudiError(f"{request['statement']}:\n{reply['error']}")
        return reply


@functools.cache
def writer(version: str) -> Spark:
    """The one session that writes with this release, until the process ends.

    It knows no metastore, so whatever is in one was not put there by the writer.
    """
    session = Spark(version=version)
    atexit.register(session.close)
    session.set(FOR_SMALL_TABLES)
    return session
