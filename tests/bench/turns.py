"""Long runs that take turns on one machine, so that each meets the same changes in its speed."""

import contextlib
import multiprocessing
import os
import signal
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from measure import Cost

TURN_SECONDS = 1


def _with_descendants(pids: Iterable[int]) -> list[int]:
    children = defaultdict(list)
    for file in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            parent = file.read_text().rpartition(")")[2].split()[1]
            children[int(parent)].append(int(file.parent.name))
    family = list(pids)
    for pid in family:
        family += children[pid]
    return family


def _signal_all(pids: Iterable[int], number: int) -> None:
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)


class Runner:
    """Does `work` in a process of its own. Between turns, that and `servers` stand still."""

    def __init__(self, work: Callable[[], Cost], servers: Sequence[int]) -> None:
        self._servers = servers
        self._paused: list[int] = []
        self._turns: list[tuple[float, float]] = []
        self._result, result = multiprocessing.Pipe(duplex=False)
        self._process = multiprocessing.get_context("fork").Process(
            target=lambda: result.send((work(), time.perf_counter())), daemon=True
        )
        self.cost: Cost | None = None

    def pause(self) -> None:
        own = [self._process.pid] if self._process.pid and self._process.is_alive() else []
        self._paused = _with_descendants([*own, *self._servers])
        _signal_all(self._paused, signal.SIGSTOP)

    def resume(self) -> None:
        _signal_all(self._paused, signal.SIGCONT)
        self._paused = []

    def take_turn(self) -> None:
        began = time.perf_counter()
        self.resume()
        if not self._turns:
            self._process.start()
        self._process.join(TURN_SECONDS)
        self.pause()
        self._turns.append((began, time.perf_counter()))
        if self._process.exitcode:
            raise RuntimeError("A contender failed. Its error is above.")
        if self._process.exitcode == 0:
            self.cost = self._without_pauses(*self._result.recv())

    def _without_pauses(self, cost: Cost, ended: float) -> Cost:
        began = ended - cost.seconds
        overlaps = (min(end, ended) - max(start, began) for start, end in self._turns)
        return Cost(sum(max(seconds, 0) for seconds in overlaps), cost.mebibytes)


def by_turns(runners: Sequence[Runner]) -> list[Cost]:
    """Each one's time is that of its own turns."""
    try:
        for runner in runners:
            runner.pause()
        while unfinished := [runner for runner in runners if runner.cost is None]:
            for runner in unfinished:
                runner.take_turn()
    finally:
        for runner in runners:
            runner.resume()
    return [runner.cost for runner in runners if runner.cost]
