"""Runs `metasync serve` on a free loopback port, and talks to it."""

import http.client
import json
import signal
import socket
import ssl
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

from .program import clean_environment


def eventually[T](check: Callable[[], T], seconds: float = 90) -> T:
    """Waits for a true result. The limit only ends a test that has failed."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it did not come true"
        time.sleep(0.05)
    return result


def commit_event(base_path: object, commit: str = "20240101000000000") -> bytes:
    """As Hudi's callbacks send it."""
    files = [{"fileId": "a-0", "path": "city=lima/a-0.parquet", "numWrites": 1}]
    event = {"commitTime": commit, "tableName": "t", "basePath": str(base_path)}
    return json.dumps(event | {"hoodieWriteStat": files}).encode()


@dataclass(frozen=True)
class Reply:
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self) -> Any:
        return json.loads(self.text)


class Service:
    """On leaving `with`, it is sent SIGTERM and must exit with 0, unless it has ended already."""

    def __init__(
        self,
        program: Path,
        *words: object,
        token: str = "",
        trust: Path | None = None,
        wrapper: Sequence[str] = (),
    ) -> None:
        self.program = program
        self.token = token
        self.trust = trust
        self._command = [*wrapper, str(program), "serve", "--listen", "127.0.0.1:0", "--json"]
        self._command += map(str, words)

    def __enter__(self) -> Self:
        self._log = tempfile.NamedTemporaryFile(prefix="metasync-log-")
        self.process = subprocess.Popen(
            self._command, stdout=subprocess.PIPE, stderr=self._log, env=clean_environment()
        )
        assert self.process.stdout is not None
        line = self.process.stdout.readline()
        assert b"listening" in line, self.log
        self.url: str = json.loads(line)["listening"]
        return self

    def __exit__(self, error: object, *_: object) -> None:
        try:
            if self.process.poll() is None:
                self.process.send_signal(signal.SIGKILL if error else signal.SIGTERM)
                assert self.process.wait(60) == 0 or error, self.log
        finally:
            print(self.log[-4000:] if error else "", end="")
            self.process.kill()
            self.process.communicate()
            self._log.close()

    @property
    def log(self) -> str:
        return Path(self._log.name).read_text()

    def request(
        self,
        method: str,
        path: str,
        body: bytes | Iterable[bytes] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Reply:
        """Sends the token, unless `headers` is given."""
        address = urlsplit(self.url).netloc
        connection = (
            http.client.HTTPSConnection(
                address, context=ssl.create_default_context(cafile=self.trust)
            )
            if self.trust
            else http.client.HTTPConnection(address)
        )
        own = {"HUDI-CALLBACK-KEY": self.token, "Content-Type": "application/json"}
        try:
            connection.request(method, path, body, own if headers is None else headers)
            reply = connection.getresponse()
            return Reply(reply.status, reply.headers, reply.read().decode())
        finally:
            connection.close()

    def get(self, path: str) -> Reply:
        return self.request("GET", path)

    def announce(self, base_path: object) -> Reply:
        return self.request("POST", "/v1/commits", commit_event(base_path))

    def tables(self) -> dict[str, Any]:
        """By their folders' names."""
        return {Path(t["base_path"]).name: t for t in self.get("/v1/tables").json["tables"]}

    def part(self, folder: str, part: str = "") -> Any:
        return self.get(f"/v1/tables/{self.tables()[folder]['id']}/{part}").json

    def act(self, folder: str, action: str) -> Reply:
        return self.request("POST", f"/v1/tables/{self.tables()[folder]['id']}/{action}")

    def wait_for(self, folder: str, **fields: object) -> Any:
        """Waits until a table has these fields, and returns it with its runs."""
        eventually(lambda: fields.items() <= self.tables().get(folder, {}).items())
        return self.part(folder)

    def wait_until_current(self, count: int, seconds: float = 90) -> None:
        wanted = ["current"] * count
        eventually(lambda: [t["status"] for t in self.tables().values()] == wanted, seconds)

    def metric(self, name: str) -> float:
        """The sum of the samples that start so."""
        lines = self.get("/metrics").text.splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(name))

    def mebibytes(self, field: str = "VmRSS") -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split(f"{field}:")[1].split()[0]) / 1024

    def connect(self) -> socket.socket:
        address = urlsplit(self.url)
        return socket.create_connection((address.hostname, address.port), timeout=60)

    def reload(self) -> None:
        """Returns once it has taken or refused the config."""

        def answers() -> int:
            return self.log.count("Reloaded the config") + self.log.count("The old config stays")

        before = answers()
        self.process.send_signal(signal.SIGHUP)
        eventually(lambda: answers() > before)


class SlowClients:
    """Connections that each send `start`, then a byte a second. Those cut off come back."""

    IN_HEADER = b"GET /healthz HTTP/1.1\r\nX-Slow: "

    def __init__(self, service: Service, count: int, start: bytes = IN_HEADER) -> None:
        self._service = service
        self._count = count
        self._start = start
        self._stop = threading.Event()
        self._sender = threading.Thread(target=self._send)

    @staticmethod
    def in_body(token: str) -> bytes:
        lines = [
            "POST /v1/commits HTTP/1.1",
            f"HUDI-CALLBACK-KEY: {token}",
            "Content-Length: 99999",
        ]
        return "\r\n".join([*lines, "", ""]).encode()

    def __enter__(self) -> Self:
        self._sockets = [self._connect() for _ in range(self._count)]
        self._sender.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._sender.join()
        for connection in self._sockets:
            connection.close()

    def _connect(self) -> socket.socket:
        connection = self._service.connect()
        connection.sendall(self._start)
        return connection

    def _send(self) -> None:
        while not self._stop.wait(1):
            for at, connection in enumerate(self._sockets):
                try:
                    connection.sendall(b" ")
                except OSError:
                    connection.close()
                    self._sockets[at] = self._connect()
