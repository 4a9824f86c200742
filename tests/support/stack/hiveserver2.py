"""HiveServer2, set up for DDL alone, and Beeline as a client for it."""

import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from . import hive
from .install import StackError, last_lines
from .jvm import java_command, java_environment, write_settings
from .process import HOST

MAIN_CLASS = "org.apache.hive.service.server.HiveServer2"


@dataclass(frozen=True)
class Access:
    """How clients reach a HiveServer2. PLAIN takes any user and password."""

    transport: Literal["binary", "http"] = "binary"
    authentication: Literal["PLAIN", "NOSASL"] = "PLAIN"

    def url(self, port: int) -> str:
        url = f"jdbc:hive2://{HOST}:{port}/default"
        if self.transport == "http":
            url += ";transportMode=http;httpPath=cliservice"
        if self.authentication == "NOSASL":
            url += ";auth=noSasl"
        return url


def settings(access: Access, port: int, metastore_uri: str, folder: Path) -> dict[str, str]:
    return {
        "hive.metastore.uris": metastore_uri,
        "hive.server2.transport.mode": access.transport,
        # Hive's name for PLAIN with no check of the password.
        "hive.server2.authentication": "NONE" if access.authentication == "PLAIN" else "NOSASL",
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
