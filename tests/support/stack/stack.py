"""A set of servers that work together."""

import shutil
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from . import derby, hive, hiveserver2, maven, mysql, postgres
from .certificates import STORE_PASSWORD
from .hiveserver2 import Access
from .jvm import java_command, java_environment, write_settings, write_site
from .kerberos import Kdc
from .process import HOST, Server, free_port

VARIABLE_PREFIX = "METASYNC_TEST_"
METASTORE_CLASS = "org.apache.hadoop.hive.metastore.HiveMetaStore"
PLAIN_BINARY = Access()

# Settings that tests often want.
FRAMED_TRANSPORT = {"hive.metastore.thrift.framed.transport.enabled": "true"}
COMPACT_PROTOCOL = {"hive.metastore.thrift.compact.protocol.enabled": "true"}
NOTIFICATION_LOG = {
    "hive.metastore.transactional.event.listeners": (
        "org.apache.hive.hcatalog.listener.DbNotificationListener"
    )
}


class Stack:
    """Real servers on free loopback ports, with their data in a new temporary folder.

    `with Stack() as stack` starts them, and on leaving stops them and removes the data.
    Meanwhile each server has `stop`, `start` and `restart`, which keep its port and data.
    """

    metastore: Server
    database: Server
    hiveserver2: Server

    def __init__(
        self,
        hive_version: str | None = None,
        *,
        hiveserver2: Access | None = PLAIN_BINARY,
        settings: Mapping[str, str] | None = None,
        for_benchmark: bool = False,
        database: str = "postgres",
        kdc: Kdc | None = None,
        key_store: Path | None = None,
    ) -> None:
        """With no `hive_version`, there is only the light metastore, on Derby.

        With one ("2.3", "3.1" or "4") there are a `database` ("postgres", "mysql" or "mariadb"), a
        metastore and, unless `hiveserver2` is None, HiveServer2. `settings` go into each server's
        hive-site.xml. `for_benchmark` runs the servers as in production, at the cost of a slower
        start. With a running `kdc`, the metastore wants Kerberos; with a JKS `key_store` for
        localhost, it wants TLS.
        """
        self.hive_version = hive_version
        self.servers: list[Server] = []
        self._access = hiveserver2 if hive_version else None
        self._settings = dict(settings or {})
        self._for_benchmark = for_benchmark
        self._database = database
        self._kdc = kdc
        self._key_store = key_store

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def metastore_uri(self) -> str:
        host = "localhost" if self._kdc or self._key_store else HOST
        return f"thrift://{host}:{self.metastore.port}"

    @property
    def database_url(self) -> str:
        if self._database == "postgres":
            return postgres.url(self.database)
        return mysql.url(self.database)

    @property
    def hiveserver2_url(self) -> str:
        assert self._access is not None, "this stack has no HiveServer2"
        return self._access.url(self.hiveserver2.port)

    def addresses(self) -> dict[str, str]:
        """Has no key for a server that was left out."""
        addresses = {"metastore_uri": self.metastore_uri}
        if self.hive_version:
            key = "postgres_url" if self._database == "postgres" else "mysql_url"
            addresses |= {key: self.database_url, "hive_version": self.hive_version}
        if self._access:
            addresses["hiveserver2_url"] = self.hiveserver2_url
        return addresses

    def environment(self) -> dict[str, str]:
        """The variables that point tests at these servers."""
        return {VARIABLE_PREFIX + key.upper(): value for key, value in self.addresses().items()}

    def start(self, *, detach: bool = False) -> None:
        """Installs what is missing, and returns once every server listens."""
        self.folder = Path(tempfile.mkdtemp(prefix="metasync-stack-"))
        self.folder.chmod(0o711)  # PostgreSQL may run as another user.
        self._detach = detach
        try:
            self._launch_metastore()
            if self._access:
                self.hiveserver2 = self._launch_hiveserver2(self._access)
            for server in self.servers:
                server.wait()
        except BaseException:
            self.stop()
            raise

    def add_hiveserver2(self, access: Access) -> str:
        """Starts one more HiveServer2 on the same metastore, and returns its URL."""
        server = self._launch_hiveserver2(access)
        server.wait()
        return access.url(server.port)

    def stop(self) -> None:
        while self.servers:
            self.servers.pop().stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _launch(self, server: Server) -> Server:
        self.servers.append(server)
        server.launch(detach=self._detach)
        return server

    def _launch_metastore(self) -> None:
        folder = self.folder / "metastore"
        if self.hive_version:
            release = hive.RELEASES[self.hive_version]
            jars = release.jars()
            if self._database == "postgres":
                database = self._start_postgres(release)
            else:
                jars += maven.jars("mysql-driver", [mysql.DRIVER], excluded=["*:*"])
                database = self._start_mysql(release)
        else:
            jars, database = derby.jars(), derby.create_database(folder)
        port = free_port()
        settings = {"hive.metastore.server.min.threads": "4", **database}
        command = [*self._configure_java(folder, jars, settings), METASTORE_CLASS, "-p", str(port)]
        server = Server("The metastore", command, folder, port, java_environment())
        self.metastore = self._launch(server)

    def _start_postgres(self, release: hive.Release) -> dict[str, str]:
        """Returns the metastore's settings for its database."""
        server = postgres.create_server(self.folder / "postgres", durable=self._for_benchmark)
        self.database = self._launch(server)
        server.wait()
        postgres.create_database(server, release.schema())
        return postgres.metastore_settings(server)

    def _start_mysql(self, release: hive.Release) -> dict[str, str]:
        folder = self.folder / self._database
        server = mysql.create_server(self._database, folder, durable=self._for_benchmark)
        self.database = self._launch(server)
        server.wait()
        mysql.create_database(server, release.schema("mysql"))
        return mysql.metastore_settings(server)

    def _launch_hiveserver2(self, access: Access) -> Server:
        assert self.hive_version is not None, "the Derby metastore comes with no HiveServer2"
        jars = hive.RELEASES[self.hive_version].jars()
        port = free_port()
        folder = self.folder / f"hiveserver2-{port}"
        settings = hiveserver2.settings(access, port, self.metastore_uri, folder)
        command = [*self._configure_java(folder, jars, settings), hiveserver2.MAIN_CLASS]
        return self._launch(Server("HiveServer2", command, folder, port, java_environment()))

    def _configure_java(
        self, folder: Path, jars: Sequence[Path], settings: Mapping[str, str]
    ) -> list[str | Path]:
        """Writes a server's settings, and returns its command up to the main class."""
        warehouses = {
            "hive.metastore.warehouse.dir": (self.folder / "warehouse").as_uri(),
            "hive.metastore.warehouse.external.dir": (self.folder / "external").as_uri(),
        }
        write_settings(folder, {**warehouses, **settings, **self._security(), **self._settings})
        java = hive.java() if self.hive_version else "java"
        command = java_command(java, jars, folder, for_benchmark=self._for_benchmark)
        if self._kdc:
            write_site(folder / "conf" / "core-site.xml", self._kdc.hadoop_settings())
            command.append(f"-Djava.security.krb5.conf={self._kdc.profile}")
        return command

    def _security(self) -> dict[str, str]:
        """The settings that secure the metastore, and let HiveServer2 reach it."""
        settings = self._kdc.hive_settings() if self._kdc else {}
        if self._key_store:
            settings["hive.metastore.use.SSL"] = "true"
            for store in ("keystore", "truststore"):
                settings[f"hive.metastore.{store}.path"] = str(self._key_store)
                settings[f"hive.metastore.{store}.password"] = STORE_PASSWORD
        return settings
