"""What a mission is started with, besides its XML: the games that may play it, and what to record."""

import functools
import logging
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from simcraft_bridge.network import LOOPBACK
from simcraft_bridge.wire import Address

DEFAULT_PORT = 10000


@dataclass
class ClientInfo:
    ip_address: str = LOOPBACK
    control_port: int = DEFAULT_PORT
    command_port: int = 0
    """Zero lets the mod choose."""

    @property
    def address(self) -> Address:
        return Address(self.ip_address, self.control_port)

    def __str__(self) -> str:
        return f"ClientInfo: {self.address}:{self.command_port}"


@dataclass
class ClientPool:
    clients: list[ClientInfo] = field(default_factory=list)

    def add(self, client: ClientInfo) -> None:
        self.clients.append(client)

    def __str__(self) -> str:
        return "\n    ".join(["ClientPool:", *map(str, self.clients)]) if self.clients else "ClientPool (empty)"


class MissionRecordSpec:
    """Frames are not recorded."""

    def __init__(self, destination: str = "") -> None:
        self.destination = ""
        self.logs: tuple[str, ...] = ()
        if destination:
            self.setDestination(destination)

    def setDestination(self, destination: str) -> None:
        """As in Malmo, this empties the file at once."""
        try:
            (path := Path(destination).absolute()).write_bytes(b"")
        except OSError as error:
            raise RuntimeError(f"Can not write to recording destination {destination}: {error.strerror}") from None
        self.destination = str(path)

    def recordCommands(self) -> None:
        self.logs += ("commands",)

    def recordObservations(self) -> None:
        self.logs += ("observations",)

    def recordRewards(self) -> None:
        self.logs += ("rewards",)

    def recordMP4(self, *_: Any) -> None:
        _say_that_frames_are_left_out()

    recordBitmaps = recordMP4

    def __str__(self) -> str:
        logs = "".join(f"\n  -{log}" for log in ("observations", "rewards", "commands") if log in self.logs)
        return f"MissionRecordSpec: {logs}" + f"\n to: {self.destination}" * bool(self.destination)


@functools.cache
def _say_that_frames_are_left_out() -> None:
    logging.getLogger("simcraft").warning("Recordings hold no MP4 and no bitmaps; `simcraft run --gif` films a run.")
