"""A loopback relay in front of a server, for what the Thrift proxy can't do: it may end TLS as a
gateway does, keeps the bytes that it passes on, and may damage a reply."""

import contextlib
import select
import socket
import socketserver
import ssl
import time
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from support.background import InBackground


class Relay(InBackground, socketserver.ThreadingTCPServer):
    """`on_reply` gets each piece from the server, and returns what to send in its place.

    Each request waits for `delay_seconds`.
    """

    def __init__(
        self,
        target: str,
        tls: ssl.SSLContext | None = None,
        on_reply: Callable[[bytes], bytes] = bytes,
        delay_seconds: float = 0,
    ) -> None:
        super().__init__(("127.0.0.1", 0), socketserver.BaseRequestHandler)
        address = urlsplit(target.removeprefix("jdbc:").partition(";")[0])
        self._target = ("127.0.0.1", address.port or 0)
        self.tls = tls
        self.on_reply = on_reply
        self.delay_seconds = delay_seconds
        self.port = self.server_address[1]
        self.uri = f"thrift://localhost:{self.port}"
        self.sent = b""  # By the clients, after TLS.

    def finish_request(self, request: Any, client_address: Any) -> None:
        with (
            contextlib.suppress(OSError),
            self.tls.wrap_socket(request, server_side=True) if self.tls else request as client,
            socket.create_connection(self._target) as server,
        ):
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                source = select.select([client, server], [], [])[0][0]
                data = source.recv(1 << 18)
                if not data:
                    return
                if source is client:
                    self.sent += data
                    time.sleep(self.delay_seconds)
                    server.sendall(data)
                else:
                    client.sendall(self.on_reply(data))
