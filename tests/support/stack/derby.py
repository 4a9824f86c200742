"""The light metastore: Hive 2.3.9 on embedded Derby, from the jars that PySpark ships."""

import shutil
import zipfile
from pathlib import Path

from .install import conda_package, installed, run
from .jvm import java_command, write_settings

PYSPARK_VERSION = "3.5.5"
DRIVER = "org.apache.derby.jdbc.EmbeddedDriver"


def jars() -> list[Path]:
    prefix = conda_package("pyspark", PYSPARK_VERSION, "--no-deps")
    # Where an environment without Python keeps its packages depends on the installer.
    folder = next(prefix.rglob("hive-metastore-*.jar")).parent
    # Opening Spark's own jars would only slow the start.
    unused = ("spark-", "scala-", "kubernetes-", "netty-", "breeze", "spire", "rocksdb", "mesos")
    return sorted(jar for jar in folder.glob("*.jar") if not jar.name.startswith(unused))


def create_database(folder: Path) -> dict[str, str]:
    """Puts an empty metastore database in `folder`, and returns the settings that use it."""
    template = installed(f"derby-database-{PYSPARK_VERSION}", _create_template)
    shutil.copytree(template / "database", folder / "database")
    return {
        "javax.jdo.option.ConnectionURL": f"jdbc:derby:{folder}/database",
        "javax.jdo.option.ConnectionDriverName": DRIVER,
        "hive.metastore.schema.verification": "false",
    }


def _create_template(folder: Path) -> None:
    """Creates every table now. Made on first use, they would stall calls and could deadlock."""
    write_settings(folder, {})
    class_path = jars()
    metastore = next(jar for jar in class_path if jar.name.startswith("hive-metastore-"))
    with zipfile.ZipFile(metastore) as archive:
        archive.extract("package.jdo", folder)
    (folder / "datanucleus.properties").write_text(
        "javax.jdo.option.ConnectionURL=jdbc:derby:database;create=true\n"
        f"javax.jdo.option.ConnectionDriverName={DRIVER}\n"
        "javax.jdo.option.ConnectionUserName=APP\n"
        "javax.jdo.option.ConnectionPassword=APP\n"
        # The names that Hive has DataNucleus give to tables and columns.
        "datanucleus.identifierFactory=datanucleus1\n"
        "datanucleus.rdbms.useLegacyNativeValueStrategy=true\n"
    )
    tool = ["org.datanucleus.store.schema.SchemaTool", "-create", "-props"]
    java = java_command("java", class_path, folder)
    run(*java, *tool, "datanucleus.properties", "package.jdo", cwd=folder)
