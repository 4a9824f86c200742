"""A set of servers that work together."""

import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from . import derby
from .jvm import java_command, java_environment, write_settings
from .process import HOST, Server, free_port

VARIABLE_PREFIX = "METASYNC_TEST_"


class Stack:
    """Real servers on free loopback ports, with their data in a new temporary folder.

    `with Stack() as stack` starts them, and on leaving stops them and removes the data.
    Meanwhile `stack.metastore` has `stop`, `start` and `restart`, which keep its port and data.
    """

    metastore: Server

    def __init__(
        self, *, settings: Mapping[str, str] | None = None, for_benchmark: bool = False
    ) -> None:
        """`settings` go into hive-site.xml. `for_benchmark` favours speed over a quick start."""
        self._settings = dict(settings or {})
        self._for_benchmark = for_benchmark
        self.servers: list[Server] = []

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def metastore_uri(self) -> str:
        return f"thrift://{HOST}:{self.metastore.port}"

    def addresses(self) -> dict[str, str]:
        return {"metastore_uri": self.metastore_uri}

    def environment(self) -> dict[str, str]:
        """The variables that point tests at these servers."""
        return {VARIABLE_PREFIX + key.upper(): value for key, value in self.addresses().items()}

    def start(self, *, detach: bool = False) -> None:
        """Installs what is missing, and returns once every server listens."""
        self.folder = Path(tempfile.mkdtemp(prefix="metasync-stack-"))
        try:
            self.metastore = self._derby_metastore()
            self.servers.append(self.metastore)
            self.metastore.start(detach=detach)
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        while self.servers:
            self.servers.pop().stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _derby_metastore(self) -> Server:
        folder = self.folder / "metastore"
        settings = {
            "hive.metastore.warehouse.dir": (self.folder / "warehouse").as_uri(),
            "hive.metastore.server.min.threads": "4",
            **derby.create_database(folder),
            **self._settings,
        }
        write_settings(folder, settings)
        port = free_port()
        java = java_command("java", derby.jars(), folder, for_benchmark=self._for_benchmark)
        command = [*java, "org.apache.hadoop.hive.metastore.HiveMetaStore", "-p", str(port)]
        return Server("The metastore", command, folder, port, java_environment())
