"""The other programs that do the same work, and the floors that no program can go under."""

import json
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import urlsplit

from measure import PROGRAMS, Cost, measured
from support import hudi
from support.lake.writer import TableWriter
from support.stack import postgres, psql
from support.stack.install import run
from support.stack.jvm import write_site

PEER_VERSION = "1.2.0"
PEER = f"HiveSyncTool {PEER_VERSION}"
TOOL = "org.apache.hudi.hive.HiveSyncTool"
# A table and its partitions, in an order that the foreign keys allow.
ROW_TABLES = (
    *("CDS", "COLUMNS_V2", "SERDES", "SERDE_PARAMS", "SDS", "TBLS", "TABLE_PARAMS"),
    *("PARTITION_KEYS", "PARTITIONS", "PARTITION_KEY_VALS", "PARTITION_PARAMS"),
)


def _java(
    uri: str,
    words: list[str | Path],
    source: Path | None,
    expected: str = "",
    given: str = "",
    *,
    site: Mapping[str, str] | None = None,
    more_jars: Sequence[Path] = (),
    most_seconds: float = 0,
    version: str | None = PEER_VERSION,
) -> Cost:
    """`source` is compiled first, off the clock."""
    with tempfile.TemporaryDirectory(prefix="metasync-peer-") as name:
        folder = Path(name)
        java = hudi.java_for(folder, version, uri, for_benchmark=True, more_jars=more_jars)
        jars = java[java.index("-cp") + 1]
        write_site(folder / "conf" / "core-site.xml", site or {})
        if source:
            run("javac", "-proc:none", "-cp", jars, "-d", folder / "conf", source)
        command = [*java, "-Xmx6g", *words]
        if most_seconds:
            script = 'timeout --foreground "$@" || [ $? = 124 ]'
            command = ["sh", "-c", script, "sh", str(most_seconds), *command]
        return measured(
            command, expected, environment=hudi.environment(), given=given, folder=folder
        )


def _flags(uri: str, base_path: str | Path, name: str) -> list[str | Path]:
    flags: list[str | Path] = ["--sync-mode", "hms", "--metastore-uris", uri]
    flags += ["--base-path", base_path, "--database", "default", "--table", name]
    flags += ["--partitioned-by", "lot", "--partition-value-extractor"]
    return [*flags, "org.apache.hudi.hive.HiveStylePartitionValueExtractor"]


def hive_sync_tool_on_store(
    uri: str,
    location: str,
    name: str,
    flags: Sequence[str],
    site: Mapping[str, str],
    jars: Sequence[Path],
) -> Cost:
    """`site` is its core-site.xml."""
    words = [TOOL, *_flags(uri, location, name), *flags]
    return _java(uri, words, None, site=site, more_jars=jars)


def hive_sync_tool(
    uri: str, table: TableWriter, name: str, *, pushdown: bool = False, most_seconds: float = 0
) -> Cost:
    """With `most_seconds`, it is stopped after that long."""
    flags = _flags(uri, table.path, name)
    if pushdown:
        source = Path(__file__).with_name("SyncWithPushdown.java")
        return _java(uri, [source.stem, *flags], source)
    return _java(uri, [TOOL, *flags], None, most_seconds=most_seconds)


def spark_sql(
    uri: str,
    statement: str,
    settings: Mapping[str, str],
    version: str | None = PEER_VERSION,
    jars: Sequence[Path] = (),
) -> Cost:
    """In a new local session. `version` is Hudi's."""
    own = {
        "spark.master": "local[*]",
        "spark.app.name": "peer",
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.sql.catalogImplementation": "hive",
    }
    words: list[str | Path] = [f"-D{key}={value}" for key, value in {**own, **settings}.items()]
    source = Path(hudi.__file__).with_name("SqlLines.java")
    line = json.dumps(statement) + "\n"
    return _java(
        uri, [*words, source.stem], source, '"rows"', line, more_jars=jars, version=version
    )


def msck_repair(uri: str, name: str) -> Cost:
    """On an entry that has no partitions yet."""
    return spark_sql(uri, f"MSCK REPAIR TABLE {name}", {})


def thrift_floor(uri: str, name: str, *work: object) -> Cost:
    """thrift_floor.cc lists the kinds of work."""
    port = str(urlsplit(uri).port)
    return measured([PROGRAMS / "thrift_floor", port, "default", name, *map(str, work)])


def export_rows(database_url: str, folder: Path) -> None:
    psql(database_url, "".join(f"\\copy \"{t}\" TO '{folder / t}'\n" for t in ROW_TABLES))


def copy_floor(database_url: str, folder: Path) -> Cost:
    """Loads the exported rows in one transaction."""
    script = "".join(f"\\copy \"{t}\" FROM '{folder / t}'\n" for t in ROW_TABLES)
    options = ["--no-psqlrc", "--single-transaction", "--set=ON_ERROR_STOP=1", "--file=-"]
    return measured([postgres.prefix() / "bin" / "psql", *options, database_url], given=script)
