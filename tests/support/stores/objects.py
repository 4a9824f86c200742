"""What the object stores have in common."""

import abc
import http.client
from collections.abc import Container, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Self

from support.stack.install import StackError
from support.stack.process import HOST, Server

BUCKET = "pond"
# Sorted. A URL spells each of these otherwise.
ODD_FOLDERS = ["city=50%25", "city=a+b&c", "city=a;b?c#d", "city=são paulo"]


class ObjectStore(abc.ABC):
    """A server with one bucket, which runs inside a `with`."""

    server: Server
    root: str  # The bucket's location.

    def __enter__(self) -> Self:
        self.server.start()
        try:
            self.create_bucket()
        except BaseException:
            self.server.stop()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.server.stop()

    @abc.abstractmethod
    def create_bucket(self) -> None: ...

    @abc.abstractmethod
    def put(self, key: str, content: bytes) -> None: ...

    @abc.abstractmethod
    def variables(self, port: int) -> dict[str, str]:
        """Those that let metasync read the bucket by way of a port."""

    def upload(self, folder: Path, prefix: str, but: Container[Path] = ()) -> str:
        """Copies the files alone, so every folder is only a prefix. Returns the location."""
        files = [f for f in folder.rglob("*") if f.is_file() and f not in but]
        with ThreadPoolExecutor(4) as pool:
            keys = (f"{prefix}/{file.relative_to(folder)}" for file in files)
            list(pool.map(lambda key, file: self.put(key, file.read_bytes()), keys, files))
        return f"{self.root}/{prefix}"

    def send(
        self, method: str, target: str, body: bytes, headers: Mapping[str, str] | None = None
    ) -> None:
        connection = http.client.HTTPConnection(HOST, self.server.port, timeout=120)
        try:
            connection.request(method, target, body, dict(headers or {}))
            reply = connection.getresponse()
            content = reply.read()
        finally:
            connection.close()
        if reply.status >= 300:
            raise StackError(f"{self.server.name}: {method} gave {reply.status}: {content!r}")
