"""When game time passes for a script: while it sleeps, and while it keeps asking for what cannot change otherwise."""

import threading
from dataclasses import dataclass

from simcraft.scripts.ending import insist
from simcraft_bridge.clock import NANOSECONDS, Process, VirtualClock

MICROSECOND, MILLISECOND = NANOSECONDS // 10**6, NANOSECONDS // 1000
FREE_POLLS, FREE_READINGS = 8, 64  # between two sleeps. A script that takes more is waiting in a busy loop
SPIN, TICK = 5 * MILLISECOND, 50 * MILLISECOND
GRACE_SECONDS = 0.1  # real ones, after which a thread that holds the others up is taken to be waiting for them


@dataclass(slots=True, eq=False)
class _Caller:
    thread: threading.Thread
    polls: int = FREE_POLLS
    readings: int = FREE_READINGS
    time: int = 0
    """The latest that it has been told."""


class _Local(threading.local):
    def __init__(self) -> None:
        self.caller = _Caller(threading.current_thread())


class Pace:
    """*Players* are the threads that use an `AgentHost`. Time passes when all of them wait, and the rest follow it."""

    def __init__(self) -> None:
        self.clock, self.lock = VirtualClock(), threading.RLock()
        self._moved, self._local = threading.Condition(self.lock), _Local()
        self._players = {self._local.caller}
        self._waiting: dict[_Caller, int] = {}

    def read(self) -> int:
        """Nanoseconds since the start. No two readings are the same, since scripts divide by their difference."""
        me = self._local.caller
        me.readings -= 1
        if me.readings < 0:
            self._wait(me, max(me.time, self.clock.elapsed) + SPIN)
        me.time = max(me.time, self.clock.elapsed) + MICROSECOND
        return me.time

    def sleep(self, seconds: float) -> None:
        me, clock, length = self._local.caller, self.clock, int(seconds * 1e9 + 0.5)
        if length >= MILLISECOND:
            me.polls, me.readings = FREE_POLLS, FREE_READINGS
        elif seconds < 0:
            raise ValueError("sleep length must be non-negative")
        until = (clock.elapsed if clock.elapsed > me.time else me.time) + (length or MICROSECOND)
        # Scripts sleep many times within a tick, and those sleeps cost them more than the ticks do.
        if clock.turns and until < clock.turns[0][0] and len(self._players) == 1 and me in self._players:
            clock.elapsed = until
        else:
            self._wait(me, until)

    def play(self) -> None:
        self._players.add(self._local.caller)

    def poll(self) -> None:
        """A busy loop gets each tick, and then one look that finds nothing new, as most do in the game."""
        self._players.add(me := self._local.caller)
        if me.polls:
            me.polls -= 1
        else:
            self._wait(me, self.clock.next_turn() or self.clock.elapsed + TICK)
            me.polls, me.readings = 1, FREE_READINGS

    def _wait(self, me: _Caller, until: int) -> None:
        insist()
        with self.lock:
            if len(self._players) == 1 and me in self._players and not self._waiting and until >= self.clock.elapsed:
                self.clock.advance(until)
                return
            self._players -= {player for player in tuple(self._players) if not player.thread.is_alive()}
            if me in self._players or not self._players:
                self._wait_for_the_others(me, until)
                return
            self.clock.run(self._alarm(until, rung := threading.Event()))
        # Real time also counts, since the players may be waiting for this thread.
        rung.wait((until - max(me.time, self.clock.elapsed)) / NANOSECONDS)
        me.time = until

    def _wait_for_the_others(self, me: _Caller, until: int) -> None:
        self._waiting[me] = until
        try:
            while self.clock.elapsed < until:
                awake = self._players.difference(self._waiting)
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
