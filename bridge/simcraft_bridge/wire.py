"""The classic protocol's framing. A packet is a 4-byte length and that many bytes; a line ends in a newline."""

import struct
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from simcraft_sim.errors import RunError

VERSIONS = ("0.36.0", "0.37.0")
OK, BUSY, ERROR, MISMATCH = "MALMOOK", "MALMOBUSY", "MALMOERROR", "MALMOERRORVERSIONMISMATCH"
RESERVE, CANCEL, FIND_SERVER, KILL = (
    "MALMO_REQUEST_CLIENT:",
    "MALMO_CANCEL_REQUEST",
    "MALMO_FIND_SERVER",
    "MALMO_KILL_CLIENT",
)
NO_SERVER, NO_SERVER_YET, SERVER_AT, NOT_KILLABLE = "MALMONOSERVER", "MALMONOSERVERYET", "MALMOS", f"{ERROR}NOTKILLABLE"
MAX_BYTES = 64 << 20  # more than a 4K frame, or the largest mission

POSE = struct.Struct(">5f")  # x, y, z, yaw and pitch, ahead of a frame's pixels
_FLOAT = struct.Struct("f")

Reader = Callable[[bytes], None]
"""Takes one connection's bytes as they come, and no bytes at its end."""


class WireError(RunError):
    """The other end sent something that the protocol does not allow."""


class Address(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"


def packet(data: bytes) -> bytes:
    return len(data).to_bytes(4) + data


class Packets:
    """A reader that hands on the packets that each piece of the stream completes."""

    def __init__(self, deliver: Callable[[list[memoryview]], None]) -> None:
        self._deliver, self._pending, self._missing = deliver, list[bytes](), 0

    def __call__(self, data: bytes) -> None:
        if self._pending:
            if not data:
                raise WireError("the connection closed in the middle of a packet")
            self._pending.append(data)
            self._missing -= len(data)
            if self._missing > 0:
                return
            data = b"".join(self._pending)
        packets, start, view = [], 0, memoryview(data)
        while (end := start + 4 + (size := int.from_bytes(data[start : start + 4]))) <= len(data):
            packets.append(view[start + 4 : end])
            start = end
        has_length = start + 4 <= len(data)
        self._pending, self._missing = [data[start:]] * (start < len(data)), has_length * (end - len(data))
        if packets:
            self._deliver(packets)
        if size > MAX_BYTES:
            raise WireError(f"a packet claims {size:,} bytes, over the limit of {MAX_BYTES >> 20} MB")


class Lines:
    """A reader that hands on each whole line."""

    def __init__(self, deliver: Callable[[str], None]) -> None:
        self._deliver, self._pending = deliver, bytearray()

    def __call__(self, data: bytes) -> None:
        self._pending += data
        if len(self._pending) > MAX_BYTES:
            raise WireError(f"a line is over the limit of {MAX_BYTES >> 20} MB")
        if b"\n" in data:
            *lines, self._pending = self._pending.split(b"\n")
            for line in lines:
                self._deliver(line.decode(errors="replace").removesuffix("\r"))


def reward_number(text: str | float) -> float:
    """The 32-bit number that the mod printed. Its shortest decimal is not that number in 64 bits."""
    if not abs(value := float(text)) < 1e38:
        raise ValueError(f"{text} is no reward")
    return float(_FLOAT.unpack(_FLOAT.pack(value))[0])


def read_rewards(text: str) -> dict[int, float]:
    """The value in each dimension, from text such as `0:-1.0,1:1.0E-4`."""
    try:
        return {int(dimension): reward_number(value) for dimension, value in (p.split(":") for p in text.split(","))}
    except ValueError:
        raise WireError(f"a reward is not of the form dimension:value: {text[:80]!r}") from None


def rewards_text(values: Mapping[int, float]) -> str:
    return ",".join(f"{dimension}:{np.float32(value)!s}" for dimension, value in values.items())
