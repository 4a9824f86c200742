"""One ZooKeeper server, from the jars that come with Hive."""

from pathlib import Path

from . import hive, maven
from .jvm import java_command, java_environment, write_settings
from .process import HOST, Server, free_port

MAIN_CLASS = "org.apache.zookeeper.server.ZooKeeperServerMain"
SNAPPY = "org.xerial.snappy:snappy-java:1.1.10.5"


def create_server(folder: Path) -> Server:
    """Not yet started."""
    write_settings(folder, {})
    port = free_port()
    lines = [f"clientPort={port}", f"clientPortAddress={HOST}", f"dataDir={folder}/data"]
    # A server that is killed stays listed for this long, so that a client must pass over it.
    lines += ["tickTime=2000", "maxSessionTimeout=600000", "admin.enableServer=false"]
    (folder / "zoo.cfg").write_text("\n".join(lines))
    jars = hive.RELEASES["4"].jars() + maven.jars("snappy", [SNAPPY], excluded=["*:*"])
    java = java_command(hive.java(), jars, folder)
    return Server("ZooKeeper", [*java, MAIN_CLASS, "zoo.cfg"], folder, port, java_environment())
