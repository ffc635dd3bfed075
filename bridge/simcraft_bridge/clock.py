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
NANOSECONDS = 10**9


class Clock(Protocol):
    def now(self) -> float:
        """Seconds since 1970. They never go back."""

    def wait(self, signal: threading.Event, seconds: float) -> bool:
        """Let time pass until the signal is set, or for this long. Says whether it is set."""

    def run(self, process: Process) -> Callable[[], None]:
        """Start a process, and give the function that ends it."""

    def turns_unwatched(self, seconds: float) -> int:
        """How many more turns of this length a process could take before anyone looks, or tells it anything."""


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

    def turns_unwatched(self, seconds: float) -> int:
        return 0


class VirtualClock:
    """Time passes only while someone waits, and then as fast as the processes can take their turns.

    It counts whole nanoseconds, so that a wait of two ticks always holds two.
    """

    def __init__(self) -> None:
        self.start, self.elapsed, self._unwatched_until = int(time.time()), 0, 0
        self.turns: list[tuple[int, int, Process]] = []
        """A heap, whose first holds the time of the next."""
        self._order = itertools.count()

    def now(self) -> float:
        return self.start + self.elapsed / NANOSECONDS

    def wait(self, signal: threading.Event, seconds: float) -> bool:
        until = self.elapsed + round(seconds * NANOSECONDS)
        while not signal.is_set():
            if not self.turns or self.turns[0][0] > until:
                self.elapsed = until
                return False
            self._take_turn()
        return True

    def advance(self, until: int) -> None:
        """A wait that nothing cuts short."""
        self._unwatched_until, turns = until, self.turns
        while turns and turns[0][0] <= until:
            self._take_turn()
        self.elapsed = until

    def next_turn(self) -> int | None:
        return self.turns[0][0] if self.turns else None

    def _take_turn(self) -> None:
        self.elapsed, _, process = heapq.heappop(self.turns)
        if (pause := next(process, None)) is not None:
            heapq.heappush(self.turns, (self.elapsed + round(pause * NANOSECONDS), next(self._order), process))

    def run(self, process: Process) -> Callable[[], None]:
        heapq.heappush(self.turns, (self.elapsed, next(self._order), process))
        return process.close

    def turns_unwatched(self, seconds: float) -> int:
        return max(self._unwatched_until - self.elapsed, 0) // round(seconds * NANOSECONDS)
