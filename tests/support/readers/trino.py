"""A real Trino on loopback, with one connector."""

import contextlib
import http.client
import json
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from support.service import eventually
from support.stack.install import StackError, conda_package, last_lines
from support.stack.jvm import java_command, java_environment
from support.stack.process import HOST, START_TIMEOUT_SECONDS, Server, free_port

TRINO_VERSION = "434"


class TrinoError(RuntimeError):
    """A query failed."""


class Trino:
    def __init__(self, port: int) -> None:
        self._port = port

    def sql(self, statement: str) -> list[list[Any]]:
        """The rows of the result. A server that has just started may not yet count as a worker."""
        deadline = time.monotonic() + START_TIMEOUT_SECONDS
        while True:
            try:
                return self._rows(statement)
            except TrinoError as error:
                if "No nodes available" not in str(error) or time.monotonic() > deadline:
                    raise
            time.sleep(0.5)

    def _rows(self, statement: str) -> list[list[Any]]:
        page = self._request("POST", "/v1/statement", statement.encode())
        rows = []
        while True:
            if "error" in page:
                raise TrinoError(f"{statement}:\n{page['error']['message']}")
            rows += page.get("data", [])
            if "nextUri" not in page:
                return rows
            page = self._request("GET", urlsplit(page["nextUri"]).path)

    def _request(self, method: str, path: str, body: bytes | None = None) -> Any:
        with contextlib.closing(http.client.HTTPConnection(HOST, self._port)) as connection:
            connection.request(method, path, body, {"X-Trino-User": "tests"})
            return json.load(connection.getresponse())


@contextlib.contextmanager
def trino_server(catalog: str, name: str = "hudi", plugin: str = "hudi") -> Iterator[Trino]:
    """`catalog` is the text of the file that sets up the catalog `name`."""
    home = conda_package("trino-server", TRINO_VERSION, "--no-deps") / "opt" / "trino-server"
    port = free_port()
    settings = {
        "node.environment": "tests",
        "node.internal-address": HOST,
        "node.bind-ip": HOST,
        "http-server.http.port": port,
        "http-server.log.enabled": "false",
        "discovery.uri": f"http://{HOST}:{port}",
        "catalog.config-dir": "catalog",
        "plugin.dir": "plugin",
        "web-ui.enabled": "false",
    }
    with tempfile.TemporaryDirectory(prefix="metasync-trino-") as path:
        folder = Path(path)
        for part in ("catalog", "plugin"):
            (folder / part).mkdir()
        (folder / "catalog" / f"{name}.properties").write_text(catalog)
        (folder / "plugin" / plugin).symlink_to(home / "plugin" / plugin)
        (folder / "config.properties").write_text(
            "".join(f"{k}={v}\n" for k, v in settings.items())
        )
        java = java_command("java", [home / "lib" / "*"], folder)
        command = [*java, "-Dconfig=config.properties", "io.trino.server.TrinoServer"]
        server = Server("Trino", command, folder, port, java_environment())
        server.start()
        try:
            _wait_for_catalogs(server)
            yield Trino(port)
        finally:
            server.stop()


def _wait_for_catalogs(server: Server) -> None:
    """It listens long before it takes queries."""

    def has_started() -> bool:
        log = server.log.read_bytes()
        if server.handle is None or not server.handle.is_running():
            raise StackError(f"Trino did not start:\n{last_lines(log)}")
        return b"SERVER STARTED" in log

    eventually(has_started, START_TIMEOUT_SECONDS)
