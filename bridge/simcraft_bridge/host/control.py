"""Requests on the games' control ports: finding, reserving and releasing them."""

import contextlib
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from simcraft_bridge import wire
from simcraft_bridge.host.specs import ClientInfo
from simcraft_bridge.host.world_state import Choice
from simcraft_bridge.network import Network
from simcraft_bridge.wire import Address, WireError

RESERVATION_MS = 20_000


class MissionErrorCode(Choice):
    MISSION_BAD_ROLE_REQUEST, MISSION_BAD_VIDEO_REQUEST, MISSION_ALREADY_RUNNING = 0, 1, 2
    MISSION_INSUFFICIENT_CLIENTS_AVAILABLE, MISSION_TRANSMISSION_ERROR, MISSION_SERVER_WARMING_UP = 3, 4, 5
    MISSION_SERVER_NOT_FOUND, MISSION_NO_COMMAND_PORT, MISSION_BAD_INSTALLATION = 6, 7, 8
    MISSION_CAN_NOT_KILL_BUSY_CLIENT, MISSION_CAN_NOT_KILL_IRREPLACEABLE_CLIENT = 9, 10


class MissionExceptionDetails(NamedTuple):
    message: str
    errorCode: MissionErrorCode


class MissionException(RuntimeError):
    """`replies` holds what each game said, which Microsoft's client keeps to itself. The text repeats them."""

    def __init__(self, code: MissionErrorCode, message: str, replies: Mapping[Address, str] | None = None) -> None:
        self.details, self.message, self.replies = MissionExceptionDetails(message, code), message, dict(replies or {})
        super().__init__(message + "".join(f"\n{address}: {reply}" for address, reply in self.replies.items()))


def expected_version(reply: str) -> str | None:
    """The mod's own version, from its complaint about another."""
    found = re.search(rf"expected (?:{wire.RESERVE})?([\w.-]+)", reply) if reply.startswith(wire.MISMATCH) else None
    return found[1] if found else None


class Control:
    """Remembers each game's version, and its last reply."""

    def __init__(self, network: Network, version: str) -> None:
        self._network, self._first_guess = network, version
        self._versions: dict[Address, str] = {}
        self.replies: dict[Address, str] = {}

    def version_of(self, address: Address) -> str:
        return self._versions.get(address, self._first_guess)

    def ask(self, address: Address, line: bytes) -> str:
        """The reply. One that does not start with MALMO is the reason why there was none."""
        try:
            reply = self._network.request(address, line)
        except (OSError, WireError) as error:
            reply = f"no answer: {getattr(error, 'strerror', None) or error}"
        self.replies[address] = reply
        return reply

    def learn(self, address: Address) -> bool:
        """Take the game's version from its last reply. Says whether the request is worth repeating."""
        version = expected_version(self.replies[address])
        if version not in wire.VERSIONS or version == self.version_of(address):
            return False
        self._versions[address] = version
        return True

    def reserve(self, clients: Sequence[ClientInfo], count: int, experiment: str) -> list[ClientInfo]:
        """That many of the games, or none."""
        reserved: list[ClientInfo] = []
        for client in clients:
            if len(reserved) < count and self._reserve(client.address, experiment):
                reserved.append(client)
        if len(reserved) < count:
            self.release(reserved)
            return []
        return reserved

    def _reserve(self, address: Address, experiment: str) -> bool:
        for _ in wire.VERSIONS:
            line = f"{wire.RESERVE}{self.version_of(address)}:{RESERVATION_MS}:{experiment}"
            if self.ask(address, line.encode()) == wire.OK or not self.learn(address):
                break
        return self.replies[address] == wire.OK

    def release(self, clients: Sequence[ClientInfo]) -> None:
        for client in clients:
            with contextlib.suppress(OSError, WireError):  # a reservation also lapses by itself
                self._network.request(client.address, wire.CANCEL.encode())

    def find_server(self, clients: Sequence[ClientInfo], experiment: str) -> Address:
        """Where role 0 has opened the mission's world."""
        for client in clients:
            reply = self.ask(client.address, f"{wire.FIND_SERVER}{experiment}".encode())
            if found := re.fullmatch(rf"{wire.SERVER_AT}(.+):(\d{{1,5}})", reply):
                return Address(found[1].strip(), int(found[2]))
        if wire.NO_SERVER_YET in self.replies.values():
            code, advice = MissionErrorCode.MISSION_SERVER_WARMING_UP, "you may need to wait"
        else:
            code, advice = MissionErrorCode.MISSION_SERVER_NOT_FOUND, "you must start the agent that has role 0 first"
        raise MissionException(code, f"Failed to find the server for this mission - {advice}.", self.replies)
