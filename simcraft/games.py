"""Which games to play in, and how to reach them."""

import dataclasses
import importlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import BeforeValidator, Field

from simcraft.checked import checked, option
from simcraft.profiles import as_profile
from simcraft_sim.errors import InputError
from simcraft_sim.profile import TIMINGS, Profile

if TYPE_CHECKING:
    from simcraft_bridge.client import Client

STAND_IN = "stand-in"
STAND_IN_NOTE = "This is SimCraft's stand-in, not Minecraft: it says nothing about the game itself."
DEFAULT_PORT = 10000
MAX_CLIENTS = 128
PORTS_A_CLIENT = 8


@dataclass(frozen=True)
class Malmo:
    """`clients` are words such as `HOST:PORT`, `HOST:FIRST-LAST`, or `stand-in:COUNT` for stand-ins in lock-step."""

    clients: str | Sequence[str]
    ms_per_tick: Annotated[int, Field(ge=1, le=1000)] = option(50, "the game's tick; the lag is fitted at 50")
    timeout: Annotated[float, Field(gt=0, le=3600)] = option(10.0, "seconds of silence after which a client is lost")
    listen: str | None = option(None, "the address to listen on (default: the one that leads to the game)")
    pin_ports: Annotated[int, Field(ge=1, le=65535)] | None = option(None, "the first of eight ports for each client")
    module: Any = option(None, "Microsoft's client, to use in place of ours: MalmoPython or malmo.MalmoPython")
    stand_in_profile: Annotated[Profile | None, BeforeValidator(as_profile)] = option(
        None, "a profile that makes `stand-in` differ from the simulator"
    )

    def __deepcopy__(self, _: object) -> Self:
        return self  # Gymnasium copies an environment's keywords, and a module cannot be copied


def as_malmo(given: Any) -> Malmo:
    """Checked settings, from settings or from `clients` alone."""
    fields = vars(given) if isinstance(given, Malmo) else {"clients": given}
    malmo = checked(Malmo, fields, "Malmo setting")
    addresses_in(malmo)
    if isinstance(malmo.module, str):
        try:
            return dataclasses.replace(malmo, module=importlib.import_module(malmo.module))
        except (ImportError, ValueError, TypeError) as error:
            raise InputError(f"cannot import the module {malmo.module}: {error}") from None
    return malmo


def addresses_in(malmo: Malmo, stand_ins: int = 1) -> list[tuple[str, int]]:
    """A bare `stand-in` is this many."""
    words = re.findall(r"[^\s,]+", malmo.clients if isinstance(malmo.clients, str) else " ".join(malmo.clients))
    addresses: list[tuple[str, int]] = []
    for word in words:
        if not (
            found := re.fullmatch(r"(?!\d+$)([A-Za-z0-9][\w.-]{0,252})(?::(\d{1,5})(?:-(\d{1,5}))?)?", word, re.ASCII)
        ):
            raise InputError(f"{word!r} is no client's address; write HOST:PORT, such as 127.0.0.1:{DEFAULT_PORT}")
        host, first, last = found.groups()
        if host == STAND_IN:
            ports = range(DEFAULT_PORT, DEFAULT_PORT + int(first or (stand_ins if len(words) == 1 else 1)) * (not last))
        else:
            ports = range(int(first or DEFAULT_PORT), int(last or first or DEFAULT_PORT) + 1)
        if not ports or ports[0] < 1 or (ports[-1] > 65535 and host != STAND_IN):
            raise InputError(f"{word!r} names no client; ports go from 1 to 65535, the lowest first")
        addresses += [(host, port) for port in ports[: MAX_CLIENTS + 1]]
    if not 1 <= len(addresses) <= MAX_CLIENTS:
        raise InputError(f"give from 1 to {MAX_CLIENTS} clients, such as 127.0.0.1:{DEFAULT_PORT}")
    _check_together(malmo, addresses)
    return addresses


def _check_together(malmo: Malmo, addresses: list[tuple[str, int]]) -> None:
    games = [address for address in addresses if address[0] != STAND_IN]
    if games and len(games) < len(addresses):
        raise InputError("stand-in runs on a clock of its own, so it cannot be given with addresses")
    if len(set(games)) < len(games):
        raise InputError("a client is given twice")
    if games and malmo.stand_in_profile:
        raise InputError("stand_in_profile is for the client `stand-in`; give it to `simcraft serve` as --profile")
    if malmo.module and (not games or malmo.listen or malmo.pin_ports):
        raise InputError("Microsoft's client chooses its own ports, and takes neither listen, pin_ports nor stand-in")
    if (malmo.pin_ports or 0) + PORTS_A_CLIENT * len(addresses) > 1 << 16:
        raise InputError(f"pin_ports needs {PORTS_A_CLIENT} ports for each client, up to 65535; choose a lower one")


def connect(malmo: Malmo, timing: str = "malmo", count: int | None = None) -> "list[Client]":
    """Clients whose games have all answered. A lock-step stand-in has this timing, unless it has a profile."""
    from simcraft_bridge.client import Client, Link
    from simcraft_bridge.network import LockStep
    from simcraft_bridge.sockets import Sockets
    from simcraft_bridge.stand_in.mod import StandIn
    from simcraft_bridge.wire import Address

    addresses, clients = addresses_in(malmo, count or 1), []
    if count not in (None, len(addresses)):
        raise InputError(f"each world needs a client of its own, but {count} worlds have {len(addresses)} clients")
    for number, address in enumerate(map(Address._make, addresses)):
        if address.host == STAND_IN:
            profile, network = malmo.stand_in_profile or TIMINGS[timing], LockStep()
            StandIn(network, address, profile)
            link = Link(address, network, malmo.timeout, late_stats=profile != profile.without_lag())
        else:
            first_port = malmo.pin_ports + PORTS_A_CLIENT * number if malmo.pin_ports else 0
            link = Link(address, Sockets(malmo.timeout), malmo.timeout, malmo.listen, first_port, malmo.module)
        clients.append(Client(link))
        clients[-1].greet()
    return clients
