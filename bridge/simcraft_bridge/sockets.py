"""The network over TCP."""

import contextlib
import socket
import threading
import time
import weakref
from collections.abc import Sequence

from simcraft_bridge.clock import Clock, WallClock
from simcraft_bridge.listener import Accept, SocketListener
from simcraft_bridge.network import Answer, Listener, Outlet, Port, Server
from simcraft_bridge.wire import Address, Lines, Packets, Reader, packet

REPLY_CHUNK = 1 << 12
LONGEST_REPLY = 1020  # Microsoft's client takes a longer one for a failure


class Sockets:
    """`as_mod` sends as the mod does: a packet's length and then its bytes, under Nagle's algorithm."""

    def __init__(self, timeout: float = 60.0, *, as_mod: bool = False) -> None:
        self.clock: Clock = WallClock()
        self._timeout, self._as_mod = timeout, as_mod
        self._connections: weakref.WeakSet[socket.socket] = weakref.WeakSet()
        self._lock = threading.Lock()

    def interface_towards(self, host: str) -> str:
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
            probe.connect((host, 9))  # this only looks up the route: nothing is sent
            return str(probe.getsockname()[0])

    def listen(self, interface: str, ports: Sequence[Port]) -> Listener:
        def accepting(port: Port) -> Accept:
            return lambda *_: port.reader()

        return SocketListener(interface, [(port.number, accepting(port)) for port in ports])

    def answer(self, address: Address, answer: Answer) -> Server:
        def reader(connection: socket.socket, peer: str) -> Reader:
            def reply(line: str) -> None:
                if (text := answer(line, peer)) is not None:
                    connection.sendall(packet(text[:LONGEST_REPLY].encode("ascii", "replace")))
                raise ConnectionAbortedError  # the mod hangs up after one line

            return Lines(reply)

        return SocketListener(address.host, [(address.port, reader)])

    def connect(self, address: Address) -> Outlet:
        return _Outlet(self._connect(address), self._as_mod)

    def handover(self, address: Address) -> None:
        return None

    def request(self, address: Address, line: bytes) -> str:
        replies: list[memoryview] = []
        reader, deadline = Packets(replies.extend), time.monotonic() + self._timeout
        with self._connect(address) as connection:
            connection.sendall(line + b"\n")
            while not replies:
                if time.monotonic() > deadline:
                    raise TimeoutError("timed out")
                reader(data := connection.recv(REPLY_CHUNK))
                if not data:
                    raise ConnectionResetError("it hung up without a reply")
        return str(replies[0], errors="replace")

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
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, not self._as_mod)
            connection.connect(address)
        except BaseException:
            connection.close()
            raise
        return connection


class _Outlet:
    def __init__(self, connection: socket.socket, splits: bool) -> None:
        self._connection, self._splits = connection, splits

    def send(self, data: bytes) -> None:
        if self._splits:
            self._connection.sendall(data[:4])
        self._connection.sendall(data[4 * self._splits :])

    def close(self) -> None:
        self._connection.close()
