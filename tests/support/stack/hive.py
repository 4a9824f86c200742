"""Apache's releases of Hive: their jars, their database schemas and the Java that they run on."""

import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path

from . import maven
from .install import conda_package, installed

JAVA_VERSION = "8.0.472"
SERVERS = ("org.apache.hive:hive-service", "org.apache.hive:hive-exec")
# Beeline, and the listener that writes the notification log.
EXTRAS = (
    "org.apache.hive:hive-beeline",
    "org.apache.hive.hcatalog:hive-hcatalog-server-extensions",
)
# These come without their dependencies, so they can't displace a version that Hive chose.
LIBRARIES = (
    "org.postgresql:postgresql:42.7.4",
    # Hadoop's shaded client holds its own dependencies, so it suits every release of Hive.
    "org.apache.hadoop:hadoop-client-api:3.3.6",
    "org.apache.hadoop:hadoop-client-runtime:3.3.6",
    # What else Hive expects of a Hadoop installation.
    "org.apache.hadoop:hadoop-hdfs:3.3.6",
    "commons-collections:commons-collections:3.2.2",
    "com.sun.jersey:jersey-client:1.19.4",
    "com.sun.jersey:jersey-core:1.19.4",
    "javax.ws.rs:jsr311-api:1.1.1",
    # HiveServer2 refuses a table whose input format it can't load.
    "org.apache.hudi:hudi-common:1.0.2",
    "org.apache.hudi:hudi-hadoop-common:1.0.2",
    "org.apache.hudi:hudi-hadoop-mr:1.0.2",
    "org.apache.hudi:hudi-io:1.0.2",
)
# What is listed above, and what only queries, clusters and single sign-on need. Some of that is
# not on Maven Central.
EXCLUDED = (
    "co.cask.tephra:*",
    "commons-collections:*",
    "jdk.tools:*",
    "log4j:log4j",
    "net.shibboleth.tool:*",
    "org.apache.atlas:*",
    "org.apache.derby:*",
    "org.apache.hadoop:*",
    "org.apache.hbase:*",
    "org.apache.slider:*",
    "org.apache.spark:*",
    "org.opensaml:*",
    "org.pentaho:*",
    "org.slf4j:slf4j-log4j12",
    "org.slf4j:slf4j-reload4j",
)


@dataclass(frozen=True)
class Release:
    version: str
    schema_archive: str  # The Maven artifact that holds the schema's scripts.
    schema_scripts: tuple[str, ...]  # In the order they are run.
    modules: tuple[str, ...] = SERVERS + EXTRAS

    def jars(self) -> list[Path]:
        artifacts = [f"{name}:{self.version}" for name in self.modules]
        own = maven.jars(f"hive-{self.version}", artifacts, EXCLUDED)
        return own + maven.jars("hive-libraries", LIBRARIES, excluded=["*:*"])

    def schema(self, dialect: str = "postgres") -> list[Path]:
        """Apache's scripts that create the metastore's tables, for "postgres" or "mysql"."""
        version = self.schema_archive.rpartition(":")[2]
        folder = installed(f"hive-sql-{version}", self._install_schemas)
        return [folder / f"{name}.{dialect}.sql" for name in self.schema_scripts]

    def _install_schemas(self, folder: Path) -> None:
        with tempfile.TemporaryDirectory() as download:
            file = maven.fetch_file(f"{self.schema_archive}:tar.gz:bin", Path(download))
            with tarfile.open(file) as archive:
                for member in archive:
                    if member.name.endswith((".postgres.sql", ".mysql.sql")):
                        flat = member.replace(name=Path(member.name).name)
                        archive.extract(flat, folder, filter="data")


RELEASES = {
    # No artifact of Hive 2 holds its schema, so it is made by the upgrades that Hive 3 ships.
    "2.3": Release(
        "2.3.9",
        "org.apache.hive:hive-standalone-metastore:3.1.3",
        (
            "hive-schema-1.2.0",
            "upgrade-1.2.0-to-2.0.0",
            "upgrade-2.0.0-to-2.1.0",
            "upgrade-2.1.0-to-2.2.0",
            "upgrade-2.2.0-to-2.3.0",
        ),
    ),
    "3.1": Release(
        "3.1.3", "org.apache.hive:hive-standalone-metastore:3.1.3", ("hive-schema-3.1.0",)
    ),
    "4": Release(
        "4.0.1",
        "org.apache.hive:hive-standalone-metastore-server:4.0.1",
        ("hive-schema-4.0.0",),
        # Its extras could not be fetched from Maven Central.
        modules=(*SERVERS, "org.apache.hive:hive-standalone-metastore-server"),
    ),
}
DEFAULT_HIVE = "2.3"


def java() -> Path:
    return conda_package("openjdk", JAVA_VERSION) / "bin" / "java"
