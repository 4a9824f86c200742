"""A loopback proxy that records Thrift calls and can fail them.

    with Proxy(metastore_uri) as proxy:
        proxy.inject("drop", "after", method="create_table")
        ...  # Point the client at proxy.uri.
        assert proxy.writes == ["create_table"]

A Thrift client sends one call and waits for the whole reply, so a call starts wherever the client
speaks after the server has. Only each call's header is decoded; all else is copied as it comes.
"""

import contextlib
import select
import socket
import struct
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, Self
from urllib.parse import urlsplit

# cut: close the connection. drop: lose the message, and stay connected. stall: hold the message
# until `release`. truncate: pass on a part of it, then cut. watch: only run the callback.
Action = Literal["cut", "drop", "stall", "truncate", "watch"]
# before: the server has not seen the call. after: it has answered, and the client has not heard.
Moment = Literal["before", "after"]

_CALL = b"\x80\x01\x00\x01"  # The binary protocol's version, and the type of a call.
_LOGIN = b"\x01\x00\x00\x00\x05PLAIN"  # How a client of HiveServer2 starts SASL.
_CHUNK = 1 << 18
_READS = ("get_", "set_ugi")


@dataclass
class Fault:
    """Strikes once. `reached` is set when it does."""

    action: Action
    moment: Moment
    method: str | None
    remaining: int
    callback: Callable[[], object] | None
    reached: threading.Event = field(default_factory=threading.Event)
    released: threading.Event = field(default_factory=threading.Event)

    def release(self) -> None:
        """Ends a stall. A stalled call still arrives, even if its client has gone."""
        self.released.set()


def _method_name(start: bytes) -> str | None:
    """The method of the call that starts so, framed or not; None if more bytes are needed."""
    if start.startswith(_LOGIN):
        return "login"
    at = 4 if start.startswith(_CALL) else 8
    if len(start) < at + 4:
        return None
    if start[at - 4 : at] != _CALL:
        raise ValueError(f"not a call in Thrift's binary protocol: {start[:12]!r}")
    (length,) = struct.unpack_from(">i", start, at)
    name = start[at + 4 : at + 4 + length]
    return name.decode() if len(name) == length else None


class Proxy:
    """Listens on a free loopback port from `__enter__` on, and forwards to `target`.

    For a protocol other than Thrift, `name_call` names a call from its first bytes.
    """

    def __init__(
        self, target: str, name_call: Callable[[bytes], str | None] = _method_name
    ) -> None:
        self._name_call = name_call
        address = urlsplit(target)
        self._target = (address.hostname or "", address.port or 0)
        self.calls: list[str] = []
        self.connections = 0
        self._faults: list[Fault] = []
        self._lock = threading.Lock()
        self._sockets: set[socket.socket] = set()
        self._threads: list[threading.Thread] = []

    def __enter__(self) -> Self:
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.uri = f"thrift://127.0.0.1:{self.port}"
        self._acceptor = threading.Thread(target=self._accept, daemon=True)
        self._acceptor.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.shutdown(socket.SHUT_RDWR)
        self._acceptor.join()
        self._listener.close()
        with self._lock:
            for end in self._sockets:
                with contextlib.suppress(OSError):
                    end.shutdown(socket.SHUT_RDWR)
        for fault in self._faults:
            fault.release()
        for thread in self._threads:
            thread.join()

    @property
    def writes(self) -> list[str]:
        """The calls that are not known to be reads."""
        return [method for method in self.calls if not method.startswith(_READS)]

    def inject(
        self,
        action: Action,
        moment: Moment,
        *,
        method: str | None = None,
        nth: int = 1,
        callback: Callable[[], object] | None = None,
    ) -> Fault:
        """Fails the `nth` call from now, counting only calls of `method` if it is given.

        `callback` runs first, while the message waits.
        """
        fault = Fault(action, moment, method, nth, callback)
        with self._lock:
            self._faults.append(fault)
        return fault

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                self.connections += 1
                thread = threading.Thread(target=self._serve, args=(client,), daemon=True)
                with self._lock:
                    self._sockets.add(client)
                self._threads.append(thread)
                thread.start()

    def _serve(self, client: socket.socket) -> None:
        with client, socket.socket() as server:
            with self._lock:
                self._sockets.add(server)
            with contextlib.suppress(OSError):
                server.connect(self._target)
                for end in (client, server):
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._relay(client, server)
            with self._lock:
                self._sockets -= {client, server}

    def _relay(self, client: socket.socket, server: socket.socket) -> None:
        """Returns, or raises OSError, when the connection is over."""
        poller = select.poll()
        poller.register(client, select.POLLIN)
        poller.register(server, select.POLLIN)
        speaker = server
        faults: list[Fault] = []
        deliver = True
        while True:
            source = client if poller.poll()[0][0] == client.fileno() else server
            sink = server if source is client else client
            data = _receive(source)
            if source is not speaker:
                speaker = source
                if source is client:
                    while (method := self._name_call(data)) is None:
                        data += _receive(client)
                    faults = self._record(method)
                moment = "before" if source is client else "after"
                outcomes = [_strike(f, data, sink) for f in faults if f.moment == moment]
                deliver = all(outcomes)
            if deliver:
                sink.sendall(data)

    def _record(self, method: str) -> list[Fault]:
        """The faults that this call is due."""
        with self._lock:
            self.calls.append(method)
            counting = [fault for fault in self._faults if fault.method in (None, method)]
            for fault in counting:
                fault.remaining -= 1
            return [fault for fault in counting if fault.remaining == 0]


def _receive(source: socket.socket) -> bytes:
    data = source.recv(_CHUNK)
    if not data:
        raise ConnectionResetError
    return data


def _strike(fault: Fault, start: bytes, sink: socket.socket) -> bool:
    """Whether the message that starts so is still to be delivered."""
    if fault.callback:
        fault.callback()
    fault.reached.set()
    if fault.action == "stall":
        fault.released.wait()
    if fault.action == "truncate":
        sink.sendall(start[: len(start) // 2])
    if fault.action in ("cut", "truncate"):
        raise ConnectionAbortedError
    return fault.action != "drop"
