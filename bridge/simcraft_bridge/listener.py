"""Listening sockets, and the thread that drains them: an agent that stops reading freezes the game."""

import contextlib
import functools
import math
import selectors
import socket
import threading
import time
from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np

from simcraft_bridge.wire import Reader, WireError

CHUNK = 1 << 18
LINGER_SECONDS = 1.0  # how long a finishing listener waits for the other end to close
FRESH_SECONDS, LONGEST_GRACE = 0.001, 3.0
NAP_BYTES = 1 << 19  # a nap ends early when this much is waiting

Accept = Callable[[socket.socket, str], Reader]
"""Makes the reader of a connection from a host."""


class SocketListener:
    """A connection whose reader raises `OSError` or `WireError` is closed.

    Waking a thread costs more than reading a step's observations, so an agent that waits can do the reading itself.
    The listener's thread then stays parked for a while, in case the agent is soon back.
    """

    def __init__(self, interface: str, ports: Sequence[tuple[int, Accept]]) -> None:
        self._closed_at, self._parked_until, self._grace, self._read_at = math.inf, 0.0, 0.0, 0.0
        self._awaited: Collection[int] = ()
        self._then: Callable[[], None] = lambda: None
        self._connections: dict[socket.socket, int] = {}
        self._napping_on: socket.socket | None = None
        self._buffer_size = 0
        self._reading, self._closing = threading.Lock(), threading.Event()
        self._buffer = np.empty(CHUNK, np.uint8).data
        self.ports: list[int] = []
        with contextlib.ExitStack() as opened:
            self._all, self._one = (opened.enter_context(selectors.DefaultSelector()) for _ in range(2))
            alarm, self._bell = map(opened.enter_context, socket.socketpair())
            self._all.register(alarm, selectors.EVENT_READ, functools.partial(alarm.recv, 64))
            self._one.register(alarm, selectors.EVENT_READ)
            for number, accept in ports:
                server = opened.enter_context(socket.create_server((interface, number)))
                server.setblocking(False)
                self._all.register(server, selectors.EVENT_READ, functools.partial(self._accept, server, accept))
                self.ports.append(server.getsockname()[1])
            self._opened = opened.pop_all()
        self._thread = threading.Thread(target=self._drain, name="simcraft-listener", daemon=True)
        self._thread.start()

    def attend(self, done: Callable[[], bool], port: int, nap: float, seconds: float, rate: float) -> None:
        now = time.monotonic()
        awake_at, deadline = now + min(nap, seconds), now + seconds
        self._grace = grace = min(self._buffer_size / rate, LONGEST_GRACE)
        self._parked_until = deadline + grace
        if not self._reading.acquire(blocking=False):
            self._ring()
            self._reading.acquire()
        try:
            while self._closed_at == math.inf and not done() and (now := time.monotonic()) < deadline:
                if now < awake_at and (self._napping_on or self._prepare_naps(port)):
                    self._nap(awake_at - now)
                    ready = self._poll(0)
                else:
                    ready = self._poll(deadline - now)
                # The mod's sockets hold a packet back until its length has been read, so reading brings more.
                while ready and time.monotonic() < deadline:
                    ready = self._poll(0)
        finally:
            self._parked_until = time.monotonic() + grace
            self._reading.release()

    def catch_up(self) -> None:
        if self._read_at + FRESH_SECONDS < time.monotonic() < self._parked_until and self._reading.acquire(False):
            try:
                while self._closed_at == math.inf and self._poll(0):
                    pass
            finally:
                self._reading.release()

    def finish(self, awaited: Collection[int], then: Callable[[], None]) -> None:
        self._awaited, self._then = awaited, then
        self._closed_at = min(self._closed_at, time.monotonic() + LINGER_SECONDS)
        self._closing.set()

    def close(self) -> None:
        self._closed_at = 0.0
        self._closing.set()
        self._ring()
        if self._thread is not threading.current_thread():
            self._thread.join()

    def _ring(self) -> None:
        with contextlib.suppress(OSError):
            self._bell.send(b"!")

    def _prepare_naps(self, port: int) -> socket.socket | None:
        self._napping_on = next((connection for connection, at in self._connections.items() if at == port), None)
        if self._napping_on:
            self._one.register(self._napping_on, selectors.EVENT_READ)
        return self._napping_on

    def _nap(self, seconds: float) -> None:
        _wake_for(self._napping_on, NAP_BYTES)
        try:
            self._one.select(seconds)
        finally:
            _wake_for(self._napping_on, 1)

    def _drain(self) -> None:
        try:
            while not self._closing.is_set():
                if (pause := min(self._parked_until - time.monotonic(), self._grace)) > 0:
                    self._closing.wait(pause)
                    continue
                with self._reading:
                    if not self._closing.is_set() and self._parked_until <= time.monotonic():
                        self._poll(None)
            with self._reading:
                while (left := self._closed_at - time.monotonic()) > 0:
                    if not self._poll(left * any(port in self._awaited for port in self._connections.values())):
                        break
        finally:
            with self._reading:
                self._closed_at = 0.0
                for connection in self._connections:
                    connection.close()
                self._opened.close()
            self._then()

    def _poll(self, seconds: float | None) -> bool:
        ready = self._all.select(seconds)
        for key, _ in ready:
            key.data()
        self._read_at = time.monotonic()
        return bool(ready)

    def _accept(self, server: socket.socket, accept: Accept) -> None:
        with contextlib.suppress(BlockingIOError, ConnectionError):
            connection, (peer, _) = server.accept()
            connection.setblocking(False)
            for size in (NAP_BYTES, 1):  # Linux grows the buffer to fit
                _wake_for(connection, size)
            self._buffer_size = connection.getsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF) // 2
            self._connections[connection] = server.getsockname()[1]
            read = functools.partial(self._read, connection, accept(connection, peer))
            self._all.register(connection, selectors.EVENT_READ, read)

    def _read(self, connection: socket.socket, reader: Reader) -> None:
        try:
            data = self._buffer[: connection.recv_into(self._buffer)].tobytes()
        except BlockingIOError:
            return
        except OSError:
            data = b""
        try:
            reader(data)
            if data:
                return
        except (OSError, WireError):
            pass
        self._all.unregister(connection)
        if connection is self._napping_on:
            self._one.unregister(connection)
            self._napping_on = None
        del self._connections[connection]
        connection.close()


def _wake_for(connection: Any, size: int) -> None:
    """The system then calls the connection ready only with this many bytes, or at its end."""
    try:
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVLOWAT, size)
    except (OSError, AttributeError):
        return  # Windows has no such option, and wakes for each packet
