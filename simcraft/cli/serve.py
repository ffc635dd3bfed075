"""Stand in for Minecraft: answer Malmo's protocol from the simulator, until Ctrl-C."""

import contextlib
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from simcraft.cli.console import errors, output, working
from simcraft.games import DEFAULT_PORT, MAX_CLIENTS, STAND_IN_NOTE
from simcraft.interrupts import deferred_interrupt
from simcraft.profiles import read_profile
from simcraft_sim.errors import InputError, RunError
from simcraft_sim.profile import TIMINGS, Profile

WAKE_SECONDS = 0.5  # on Windows, an endless wait hears no Ctrl-C


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=DEFAULT_PORT, help="0 for any free one (default: %(default)s)")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    parser.add_argument("--clients", type=int, default=1, help="this many games, on the ports from --port up")
    add_lag(parser)
    parser.add_argument("--mod-version", metavar="VERSION", help="take only this version (default: 0.36.0 and 0.37.0)")


def add_lag(parser: ArgumentParser) -> None:
    parser.add_argument("--profile", type=Path, metavar="FILE", help="lag, constants and colours of its own")
    parser.add_argument("--timing", choices=TIMINGS, default="malmo", help="ideal has no lag")


def profile_of(given: Namespace) -> Profile:
    profile = read_profile(given.profile) if given.profile else Profile()
    return profile.without_lag() if given.timing == "ideal" else profile


def run(given: Namespace) -> dict[str, Any]:
    if not 1 <= given.clients <= MAX_CLIENTS:
        raise InputError(f"--clients must be from 1 to {MAX_CLIENTS}, not {given.clients}")
    if not 0 <= given.port <= 65536 - given.clients:
        raise InputError(f"--port must be from 0 to {65536 - given.clients}, not {given.port}")
    profile = profile_of(given)
    with contextlib.ExitStack() as opened:
        with working("Starting"):
            from simcraft_bridge.sockets import Sockets
            from simcraft_bridge.stand_in.mod import WRITE_SECONDS, StandIn
            from simcraft_bridge.wire import VERSIONS, Address

            games, versions = [], [given.mod_version] if given.mod_version else VERSIONS
            for number in range(given.clients):
                address = Address(given.host, given.port and given.port + number)
                try:
                    games.append(StandIn(Sockets(WRITE_SECONDS, as_mod=True), address, profile, versions))
                except OSError as error:
                    raise RunError(f"cannot listen at {address}: {error.strerror}; choose another --port") from None
                opened.callback(games[-1].close)
        addresses = [str(game.address) for game in games]
        with contextlib.suppress(KeyboardInterrupt), deferred_interrupt() as interrupted:
            errors.print(f"Listening at {' '.join(addresses)}\n{STAND_IN_NOTE}")
            while not interrupted.wait(WAKE_SECONDS):
                pass
    return {"stand_in": True, "addresses": addresses, "missions": sum(game.missions for game in games)}


def show(result: dict[str, Any]) -> None:
    output.print(f"The stand-in played {result['missions']:,} missions.")
