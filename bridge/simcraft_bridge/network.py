"""How bytes travel between an agent and a mod, and the way that they do inside one process."""

import itertools
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple, Protocol

from simcraft_bridge.clock import Clock, VirtualClock
from simcraft_bridge.wire import Address, Reader, WireError

LOOPBACK = "127.0.0.1"

Answer = Callable[[str, str], str | None]
"""The reply, if any, to a control request from a host."""


class Frames(Protocol):
    def pose(self) -> bytes: ...

    def pixels(self, stream: str) -> bytearray:
        """The top row first."""


class Sent(Protocol):
    """What a game sends for one tick. An empty observation is left out."""

    seconds: float
    observation: str | Callable[[], str]
    reward: float | None

    @property
    def shot(self) -> Frames | None: ...


Handover = Callable[[Sequence[Sent]], None]


class Port(NamedTuple):
    number: int
    """Zero for any that is free."""
    reader: Callable[[], Reader]
    """Makes the reader of each connection."""
    handover: Handover | None = None
    """Takes the ticks of a game in this process as they are, in place of all the bytes that they would make."""


class Outlet(Protocol):
    def send(self, data: bytes) -> None: ...

    def close(self) -> None: ...


class Server(Protocol):
    ports: list[int]

    def close(self) -> None: ...


class Listener(Server, Protocol):
    def attend(self, done: Callable[[], bool], port: int, nap: float, seconds: float, rate: float) -> None:
        """Read on the caller's thread, until `done` or for this many seconds.

        Nothing need be read for the first `nap` of them unless the port closes, nor afterwards for as long as
        its buffer holds `rate` bytes a second.
        """

    def catch_up(self) -> None:
        """Read whatever `attend` has left lying."""

    def finish(self, awaited: Collection[int], then: Callable[[], None]) -> None:
        """For a reader to call: read these ports to their end, close, and call `then`."""


class Network(Protocol):
    """What cannot be reached raises `OSError`."""

    clock: Clock

    def interface_towards(self, host: str) -> str: ...

    def listen(self, interface: str, ports: Sequence[Port]) -> Listener: ...

    def answer(self, address: Address, answer: Answer) -> Server: ...

    def connect(self, address: Address) -> Outlet: ...

    def handover(self, address: Address) -> Handover | None:
        """None, if ticks must travel as bytes."""

    def request(self, address: Address, line: bytes) -> str:
        """Send a line on a connection of its own, and give the packet that comes back."""

    def interrupt(self) -> None:
        """Break every connection made from here, so that no thread stays blocked on one."""


class LockStep:
    """A network without sockets or threads, on a virtual clock. What is sent is read before `send` returns."""

    def __init__(self, clock: VirtualClock | None = None, *, hands_over: bool = False) -> None:
        self.clock: Clock = clock or VirtualClock()
        self._hands_over = hands_over
        self._readers: dict[int, Port] = {}
        self._answers: dict[int, Answer] = {}
        self._free = itertools.cycle(range(20_000, 60_000))

    def interface_towards(self, host: str) -> str:
        return LOOPBACK

    def listen(self, interface: str, ports: Sequence[Port]) -> Listener:
        unused = (number for number in self._free if number not in self._readers)
        opened = {port.number or next(unused): port for port in ports}
        self._readers |= opened
        return _OpenPorts(list(opened), self._readers.pop)

    def answer(self, address: Address, answer: Answer) -> Server:
        self._answers[address.port] = answer
        return _OpenPorts([address.port], self._answers.pop)

    def connect(self, address: Address) -> Outlet:
        if address.port not in self._readers:
            raise ConnectionRefusedError(f"nothing listens at {address}")
        return _Pipe(self._readers[address.port].reader(), lambda: address.port in self._readers)

    def handover(self, address: Address) -> Handover | None:
        return self._readers[address.port].handover if self._hands_over and address.port in self._readers else None

    def request(self, address: Address, line: bytes) -> str:
        answer = self._answers.get(address.port)
        if answer is None or (reply := answer(line.decode(), LOOPBACK)) is None:
            raise ConnectionRefusedError(f"nothing answers at {address}")
        return reply

    def interrupt(self) -> None:
        pass


class _OpenPorts:
    def __init__(self, ports: list[int], release: Callable[[int, None], object]) -> None:
        self.ports, self._release = ports, release

    def attend(self, done: Callable[[], bool], port: int, nap: float, seconds: float, rate: float) -> None:
        pass

    def catch_up(self) -> None:
        pass

    def finish(self, awaited: Collection[int], then: Callable[[], None]) -> None:
        self.close()
        then()

    def close(self) -> None:
        while self.ports:
            self._release(self.ports.pop(), None)


class _Pipe:
    def __init__(self, reader: Reader, is_open: Callable[[], bool]) -> None:
        self._reader, self._is_open = reader, is_open

    def send(self, data: bytes) -> None:
        if not self._is_open():
            raise BrokenPipeError("the other end has closed")
        try:
            self._reader(data)
        except WireError:
            return  # that is the reader's trouble

    def close(self) -> None:
        if self._is_open():
            self.send(b"")
