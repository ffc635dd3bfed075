"""The network over TCP. A thread drains each listener, because an agent that stops reading freezes the game."""

import contextlib
import functools
import math
import selectors
import socket
import threading
import time
import weakref
from collections.abc import Callable, Sequence

from simcraft_bridge.clock import Clock, WallClock
from simcraft_bridge.network import Answer, Listener, Outlet, Port, Server
from simcraft_bridge.wire import Address, Lines, Packets, Reader, WireError, packet

CHUNK = 1 << 16
LINGER_SECONDS = 1.0  # how long a finishing listener waits for the other end to close


class Sockets:
    def __init__(self, timeout: float = 60.0) -> None:
        self.clock: Clock = WallClock()
        self._timeout = timeout
        self._connections: weakref.WeakSet[socket.socket] = weakref.WeakSet()
        self._lock = threading.Lock()

    def interface_towards(self, host: str) -> str:
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
            probe.connect((host, 9))  # this only looks up the route: nothing is sent
            return str(probe.getsockname()[0])

    def listen(self, interface: str, ports: Sequence[Port]) -> Listener:
        def accepting(port: Port) -> _Accept:
            return lambda *_: port.reader()

        return _Listener(interface, [(port.number, accepting(port), port.can_wait) for port in ports])

    def answer(self, address: Address, answer: Answer) -> Server:
        def reader(connection: socket.socket, peer: str) -> Reader:
            def reply(line: str) -> None:
                if (text := answer(line, peer)) is not None:
                    connection.sendall(packet(text.encode("ascii", "backslashreplace")))
                raise ConnectionAbortedError  # the mod hangs up after one line

            return Lines(reply)

        return _Listener(address.host, [(address.port, reader, False)])

    def connect(self, address: Address) -> Outlet:
        return _Outlet(self._connect(address))

    def request(self, address: Address, line: bytes) -> str:
        replies: list[bytes] = []
        reader, deadline = Packets(replies.append), time.monotonic() + self._timeout
        with self._connect(address) as connection:
            connection.sendall(line + b"\n")
            while not replies:
                if time.monotonic() > deadline:
                    raise TimeoutError("timed out")
                reader(data := connection.recv(CHUNK))
                if not data:
                    raise ConnectionResetError("it hung up without a reply")
        return replies[0].decode(errors="replace")

    def interrupt(self) -> None:
        with self._lock:
            for connection in self._connections:
                with contextlib.suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)

    def _connect(self, address: Address) -> socket.socket:
        connection = socket.socket()
        with self._lock:
            self._connections.add(connection)
        try:
            connection.settimeout(self._timeout)
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            connection.connect(address)
        except BaseException:
            connection.close()
            raise
        return connection


class _Outlet:
    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection

    def send(self, data: bytes) -> None:
        self._connection.sendall(data)

    def close(self) -> None:
        self._connection.close()


_Accept = Callable[[socket.socket, str], Reader]


class _Listener:
    """A connection whose reader raises `OSError` or `WireError` is closed."""

    def __init__(self, interface: str, ports: Sequence[tuple[int, _Accept, bool]]) -> None:
        self._awake_at, self._closed_at = 0.0, math.inf
        self._then: Callable[[], None] = lambda: None
        self._awaited: set[socket.socket] = set()
        self.ports: list[int] = []
        with contextlib.ExitStack() as opened:
            self._all, self._urgent = (opened.enter_context(selectors.DefaultSelector()) for _ in range(2))
            alarm, self._bell = map(opened.enter_context, socket.socketpair())
            self._watch(alarm, lambda: None, False)
            for number, accept, can_wait in ports:
                server = opened.enter_context(socket.create_server((interface, number)))
                server.setblocking(False)
                self._watch(server, functools.partial(self._accept, server, accept, can_wait), False)
                self.ports.append(server.getsockname()[1])
            self._opened = opened.pop_all()
        self._thread = threading.Thread(target=self._drain, name="simcraft-listener", daemon=True)
        self._thread.start()

    def doze(self, seconds: float) -> None:
        self._awake_at = time.monotonic() + seconds

    def finish(self, then: Callable[[], None]) -> None:
        self._then, self._awake_at = then, 0.0
        self._closed_at = min(self._closed_at, time.monotonic() + LINGER_SECONDS)

    def close(self) -> None:
        self._closed_at = 0.0
        with contextlib.suppress(OSError):
            self._bell.send(b"!")
        if self._thread is not threading.current_thread():
            self._thread.join()

    def _drain(self) -> None:
        try:
            while (now := time.monotonic()) < self._closed_at:
                if self._closed_at < math.inf:
                    ready = self._all.select(self._closed_at - now if self._awaited else 0)
                    if not ready:
                        break
                elif now < self._awake_at:
                    self._urgent.select(self._awake_at - now)
                    ready = self._all.select(0)
                else:
                    ready = self._all.select()
                for key, _ in ready:
                    key.data()
        finally:
            for key in list(self._all.get_map().values()):
                key.fileobj.close()  # type: ignore[union-attr]
            self._opened.close()
            self._then()

    def _watch(self, source: socket.socket, on_ready: Callable[[], None], can_wait: bool) -> None:
        self._all.register(source, selectors.EVENT_READ, on_ready)
        if can_wait:
            self._awaited.add(source)
        else:
            self._urgent.register(source, selectors.EVENT_READ)

    def _accept(self, server: socket.socket, accept: _Accept, can_wait: bool) -> None:
        with contextlib.suppress(BlockingIOError, ConnectionError):
            connection, (peer, _) = server.accept()
            connection.setblocking(True)
            self._watch(connection, functools.partial(self._read, connection, accept(connection, peer)), can_wait)

    def _read(self, connection: socket.socket, reader: Reader) -> None:
        data = b""
        with contextlib.suppress(OSError):
            data = connection.recv(CHUNK)
        with contextlib.suppress(OSError, WireError):
            reader(data)
            if data:
                return
        self._all.unregister(connection)
        if connection in self._awaited:
            self._awaited.remove(connection)
        else:
            self._urgent.unregister(connection)
        connection.close()
