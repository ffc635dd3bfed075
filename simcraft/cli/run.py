"""Run an unchanged Malmo script, with the simulator in Minecraft's place."""

import dataclasses
import os
import subprocess
import sys
from argparse import REMAINDER, ArgumentParser, Namespace
from pathlib import Path
from typing import NoReturn

from simcraft.cli.console import errors
from simcraft.cli.serve import add_lag, profile_of
from simcraft.games import STAND_IN, Malmo, addresses_in
from simcraft.scripts.settings import Settings
from simcraft_sim.errors import InputError

NOTE = "This script plays in SimCraft's simulator, not in Minecraft."


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, help="for the games, `random` and NumPy (default: 0, or none with --malmo)")
    parser.add_argument("--gif", type=Path, metavar="FILE.gif", help="film the last missions, from behind the agent")
    parser.add_argument("--malmo", metavar="HOST:PORT", help="play in this game, or these, separated by commas")
    add_lag(parser)
    parser.add_argument("script", type=Path, metavar="SCRIPT")
    parser.add_argument("arguments", nargs=REMAINDER, metavar="ARGS", help="all that follows is the script's own")


def run(given: Namespace) -> NoReturn:
    """This process becomes the script's, so its output, signals and exit status are those of `python SCRIPT`."""
    given.script.open("rb").close()
    settings = _settings_of(given)
    for flag in {"--gif", "--malmo"} & {word.partition("=")[0] for word in given.arguments}:
        errors.print(f"{flag} follows the script, so it is the script's; SimCraft's own goes before the script.")
    if not settings.games:
        errors.print(NOTE)
    command, environment = [sys.executable, "--", given.script, *given.arguments], settings.environment(given.script)
    if sys.platform == "win32":  # where a process cannot be replaced
        sys.exit(subprocess.call(command, env=environment))
    os.execve(sys.executable, command, environment)


def _settings_of(given: Namespace) -> Settings:
    games = [] if given.malmo is None else addresses_in(Malmo(given.malmo))
    if games and games[0][0] == STAND_IN:
        raise InputError("the script plays in the simulator anyway; leave out --malmo")
    if games and (given.gif or given.profile or given.timing != "malmo"):
        raise InputError("--gif, --profile and --timing are for the simulator; leave them out with --malmo")
    if given.json:
        raise InputError("a script's output is its own; leave out --json")
    if not 0 <= (given.seed or 0) < 1 << 32:
        raise InputError(f"--seed must be from 0 to {(1 << 32) - 1:,}, not {given.seed}")
    if given.gif and (given.gif.suffix.lower() != ".gif" or not given.gif.parent.is_dir() or given.gif.is_dir()):
        raise InputError(f"cannot write a GIF at {given.gif}; give a name that ends in .gif, in a folder that exists")
    seed, gif = given.seed if games else given.seed or 0, given.gif and str(given.gif.absolute())
    return Settings(seed, dataclasses.asdict(profile_of(given)), gif, games)
