"""The time that the bridge and the stand-in share: the wall's, or a virtual one on which they run in lock-step."""

import heapq
import itertools
import threading
import time
from collections.abc import Callable, Generator
from datetime import datetime, timedelta
from typing import Protocol

Process = Generator[float, None, None]
"""Yields the seconds from its last turn until its next."""

EPOCH = datetime(1970, 1, 1)


class Clock(Protocol):
    def now(self) -> float:
        """Seconds since 1970. They never go back."""

    def wait(self, signal: threading.Event, seconds: float) -> bool:
        """Let time pass until the signal is set, or for this long. Says whether it is set."""

    def run(self, process: Process) -> Callable[[], None]:
        """Start a process, and give the function that ends it."""


def timestamp(seconds: float) -> datetime:
    """In UTC but without a zone, as Malmo's are."""
    return EPOCH + timedelta(seconds=seconds)


class WallClock:
    def __init__(self) -> None:
        self._offset = time.time() - time.perf_counter()

    def now(self) -> float:
        return self._offset + time.perf_counter()

    def wait(self, signal: threading.Event, seconds: float) -> bool:
        return signal.wait(seconds)

    def run(self, process: Process) -> Callable[[], None]:
        stopped = threading.Event()

        def keep_time() -> None:
            due = self.now()
            for pause in process:
                due = max(due + pause, self.now())  # a late turn is not made up for
                if stopped.wait(due - self.now()):
                    process.close()

        def stop() -> None:
            stopped.set()
            thread.join()

        thread = threading.Thread(target=keep_time, name="simcraft-clock", daemon=True)
        thread.start()
        return stop


class VirtualClock:
    """Time passes only while someone waits, and then as fast as the processes can take their turns."""

    def __init__(self) -> None:
        self._start, self._elapsed = time.time(), 0.0
        self._turns: list[tuple[float, int, Process]] = []
        self._order = itertools.count()

    def now(self) -> float:
        return self._start + self._elapsed

    def wait(self, signal: threading.Event, seconds: float) -> bool:
        until = self._elapsed + seconds
        while not signal.is_set():
            if not self._turns or self._turns[0][0] > until:
                self._elapsed = until
                return False
            self._elapsed, _, process = heapq.heappop(self._turns)
            if (pause := next(process, None)) is not None:
                heapq.heappush(self._turns, (self._elapsed + pause, next(self._order), process))
        return True

    def run(self, process: Process) -> Callable[[], None]:
        heapq.heappush(self._turns, (self._elapsed, next(self._order), process))
        return process.close
