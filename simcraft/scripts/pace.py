"""When game time passes for a script: while it sleeps, and while it keeps asking for what cannot change otherwise."""

import threading

from simcraft.scripts.ending import insist
from simcraft_bridge.clock import NANOSECONDS, Process, VirtualClock

MICROSECOND, MILLISECOND = NANOSECONDS // 10**6, NANOSECONDS // 1000
FREE_POLLS, FREE_READINGS = 8, 64  # between two sleeps. A script that takes more is waiting in a busy loop
SPIN, TICK = 5 * MILLISECOND, 50 * MILLISECOND
GRACE_SECONDS = 0.1  # real ones, after which a thread that holds the others up is taken to be waiting for them


class _Caller(threading.local):
    polls, readings = FREE_POLLS, FREE_READINGS
    time = 0
    """The latest that this thread has been told."""


class Pace:
    """*Players* are the threads that use an `AgentHost`. Time passes when all of them wait, and the rest follow it."""

    def __init__(self) -> None:
        self.clock, self.lock = VirtualClock(), threading.RLock()
        self._moved, self._caller = threading.Condition(self.lock), _Caller()
        self._players = {threading.current_thread()}
        self._waiting: dict[threading.Thread, int] = {}

    def read(self) -> int:
        """Nanoseconds since the start. No two readings are the same, since scripts divide by their difference."""
        self._caller.readings -= 1
        if self._caller.readings < 0:
            self._wait(self._now() + SPIN)
        self._caller.time = time = self._now() + MICROSECOND
        return time

    def sleep(self, seconds: float) -> None:
        if seconds < 0:
            raise ValueError("sleep length must be non-negative")
        length = round(seconds * NANOSECONDS)
        self._wait(self._now() + max(length, MICROSECOND))
        if length >= MILLISECOND:
            self._caller.polls, self._caller.readings = FREE_POLLS, FREE_READINGS

    def play(self) -> None:
        self._players.add(threading.current_thread())

    def poll(self) -> None:
        """A busy loop gets each tick, and then one look that finds nothing new, as most do in the game."""
        self.play()
        if self._caller.polls > 0:
            self._caller.polls -= 1
        else:
            turn = self.clock.next_turn()
            self._wait(self.clock.elapsed + TICK if turn is None else turn)
            self._caller.polls, self._caller.readings = 1, FREE_READINGS

    def _now(self) -> int:
        elapsed, seen = self.clock.elapsed, self._caller.time
        return elapsed if elapsed > seen else seen

    def _wait(self, until: int) -> None:
        insist()
        me = threading.current_thread()
        with self.lock:
            if len(self._players) > 1 or me not in self._players:
                self._players = {player for player in tuple(self._players) if player.is_alive()} or {me}
            if me in self._players:
                if len(self._players) == 1 and not self._waiting:
                    self.clock.advance(max(until, self.clock.elapsed))
                else:
                    self._wait_for_the_others(me, until)
                return
            rung, seconds = threading.Event(), (until - self._now()) / NANOSECONDS
            self.clock.run(self._alarm(until, rung))
        rung.wait(seconds)  # real time also counts, since the players may be waiting for this thread
        self._caller.time = until

    def _wait_for_the_others(self, me: threading.Thread, until: int) -> None:
        self._waiting[me] = until
        try:
            while self.clock.elapsed < until:
                awake = {player for player in tuple(self._players) if player not in self._waiting}
                if not awake and (first := min(self._waiting.values())) > self.clock.elapsed:
                    self.clock.advance(first)
                    self._moved.notify_all()
                elif not self._moved.wait(GRACE_SECONDS):
                    self._players -= awake - self._waiting.keys()
        finally:
            del self._waiting[me]

    def _alarm(self, until: int, rung: threading.Event) -> Process:
        yield max(until - self.clock.elapsed, 0) / NANOSECONDS
        rung.set()


PACE = Pace()
