"""HiveServer2, set up for DDL alone, and Beeline as a client for it."""

import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from . import hive
from .certificates import STORE_PASSWORD
from .install import StackError, last_lines
from .jvm import java_command, java_environment, write_settings
from .kerberos import REALM
from .process import HOST

MAIN_CLASS = "org.apache.hive.service.server.HiveServer2"


@dataclass(frozen=True)
class Access:
    """How clients reach a HiveServer2. PLAIN takes any user and password.

    KERBEROS needs a stack with a KDC. With a `key_store` for localhost, the server uses TLS.
    """

    transport: Literal["binary", "http"] = "binary"
    authentication: Literal["PLAIN", "NOSASL", "KERBEROS"] = "PLAIN"
    key_store: Path | None = None

    def url(self, port: int) -> str:
        secured = self.key_store or self.authentication == "KERBEROS"
        url = f"jdbc:hive2://{'localhost' if secured else HOST}:{port}/default"
        if self.transport == "http":
            url += ";transportMode=http;httpPath=cliservice"
        if self.authentication == "NOSASL":
            url += ";auth=noSasl"
        if self.authentication == "KERBEROS":
            url += f";principal=hive/_HOST@{REALM}"
        if self.key_store:
            url += ";ssl=true"
        return url


def settings(access: Access, port: int, metastore_uri: str, folder: Path) -> dict[str, str]:
    tls = {
        "hive.server2.use.SSL": "true",
        "hive.server2.keystore.path": str(access.key_store),
        "hive.server2.keystore.password": STORE_PASSWORD,
    }
    return {
        **(tls if access.key_store else {}),
        "hive.metastore.uris": metastore_uri,
        "hive.server2.transport.mode": access.transport,
        # Hive's name for PLAIN with no check of the password.
        "hive.server2.authentication": access.authentication.replace("PLAIN", "NONE"),
        "hive.server2.thrift.bind.host": HOST,
        "hive.server2.thrift.port": str(port),
        "hive.server2.thrift.http.port": str(port),
        "hive.server2.enable.doAs": "false",
        "hive.exec.scratchdir": str(folder / "scratch"),
        # It starts alongside the metastore, and waits for it.
        "hive.metastore.connect.retries": "300",
        # Services that DDL has no use for.
        "hive.server2.webui.port": "0",
        "hive.server2.logging.operation.enabled": "false",
        "hive.server2.materializedviews.registry.impl": "DUMMY",
        "hive.notification.event.poll.interval": "0",
        "hive.query.results.cache.enabled": "false",
        "hive.scheduled.queries.executor.enabled": "false",
        "hive.execution.engine": "mr",
    }


def beeline(url: str, script: str, hive_version: str = hive.DEFAULT_HIVE) -> list[str]:
    """Runs a HiveQL script with Apache's own client, and returns the rows as CSV.

    `hive_version` is the client's, "2.3" or "3.1". Either talks to a server of any version.
    """
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_settings(folder, {})
        (folder / "script.sql").write_text(script, encoding="utf-8")
        java = java_command(hive.java(), hive.RELEASES[hive_version].jars(), folder)
        output = ["--silent=true", "--showHeader=false", "--outputformat=csv2"]
        arguments = ["-u", url, "-n", "hive", "-p", "hive", *output, "-f", "script.sql"]
        result = subprocess.run(
            [*java, "org.apache.hive.beeline.BeeLine", *arguments],
            cwd=folder,
            env=java_environment(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=False,
        )
    if result.returncode != 0:
        raise StackError(f"Beeline failed:\n{last_lines(result.stdout + result.stderr)}")
    return [line for line in result.stdout.decode().splitlines() if line.strip()]
