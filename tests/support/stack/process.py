"""Server processes that listen on a loopback port."""

import contextlib
import ctypes
import os
import pwd
import signal
import socket
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .install import StackError, as_account, last_lines

HOST = "127.0.0.1"
START_TIMEOUT_SECONDS = 300
PR_SET_PDEATHSIG = 1


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return int(probe.getsockname()[1])


def is_listening(port: int) -> bool:
    """Asks the kernel, as a trial connection would fill a server's log with errors."""
    rows = (line.split() for line in Path("/proc/net/tcp").read_text().splitlines())
    return any(row[1].endswith(f":{port:04X}") and row[3] == "0A" for row in rows)


def start_time(pid: int) -> str | None:
    """When a running process began, which tells it from a later one with the same id."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except (FileNotFoundError, ProcessLookupError):
        return None
    return None if fields[0] == "Z" else fields[19]


@dataclass(frozen=True)
class Handle:
    """Enough to stop a server from another process."""

    pid: int
    started: str | None
    stop_signal: int

    def is_running(self) -> bool:
        return self.started is not None and start_time(self.pid) == self.started

    def stop(self) -> None:
        for number in (self.stop_signal, signal.SIGKILL):
            if self.is_running():
                with contextlib.suppress(ProcessLookupError):
                    os.kill(self.pid, number)
            deadline = time.monotonic() + 20
            while self.is_running() and time.monotonic() < deadline:
                time.sleep(0.02)


@dataclass
class Server:
    """A command that serves on `port`. It runs in `folder`, and logs to server.log there."""

    name: str
    command: Sequence[str | Path]
    folder: Path
    port: int
    environment: Mapping[str, str] = field(default_factory=dict)
    account: pwd.struct_passwd | None = None
    stop_signal: int = signal.SIGKILL
    handle: Handle | None = field(default=None, init=False)
    _process: subprocess.Popen[bytes] | None = field(default=None, init=False)

    @property
    def log(self) -> Path:
        return self.folder / "server.log"

    def start(self) -> None:
        self.launch()
        self.wait()

    def launch(self, *, detach: bool = False) -> None:
        """Returns at once. Unless detached, the server ends when this process does."""
        if self.handle is not None and self.handle.is_running():
            return
        # The kernel signals when the starting thread ends, so only the main thread may ask.
        tied = not detach and threading.current_thread() is threading.main_thread()
        prctl = ctypes.CDLL(None).prctl
        with self.log.open("ab") as log:
            process = self._process = subprocess.Popen(
                self.command,
                cwd=self.folder,
                env={**os.environ, **self.environment},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                preexec_fn=(lambda: prctl(PR_SET_PDEATHSIG, self.stop_signal)) if tied else None,
                **as_account(self.account),
            )
        self.handle = Handle(process.pid, start_time(process.pid), self.stop_signal)

    def wait(self) -> None:
        """Returns once it listens."""
        assert self._process is not None, f"{self.name} was not launched"
        deadline = time.monotonic() + START_TIMEOUT_SECONDS
        while not is_listening(self.port):
            if self._process.poll() is not None or time.monotonic() > deadline:
                self.stop()
                raise StackError(f"{self.name} did not start:\n{last_lines(self.log.read_bytes())}")
            time.sleep(0.1)

    def stop(self) -> None:
        """Keeps its data, so that `start` carries on from it."""
        if self.handle is not None and self._process is not None:
            self.handle.stop()
            self._process.wait()
        self.handle = self._process = None

    def restart(self) -> None:
        self.stop()
        self.start()
