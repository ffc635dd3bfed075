"""Play a Malmo recording's commands in the simulator, and compare."""

import dataclasses
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from simcraft.cli.console import output, working

_HEADLINES = {True: "Agrees", False: "Disagrees", None: "No verdict"}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("recording", type=Path, help="a recording's .tgz, or its folder")


def run(given: Namespace) -> dict[str, Any]:
    with working("Replaying"):
        from simcraft_bridge.recording import read_recording
        from simcraft_bridge.replay import replay

        return dataclasses.asdict(replay(read_recording(given.recording)))


def show(result: dict[str, Any]) -> None:
    if result["stand_in"]:
        output.print("This is a recording of SimCraft's stand-in, not Minecraft.")
    output.print(f"{_HEADLINES[result['agrees']]}: {result['reason']}.")
    if result["agrees"] is None:
        return
    if parts := result["parts"]:
        output.print(f"There, {_sides(parts)}.")
    if chance := result["chance"]:
        output.print(f"By chance, {chance['field']} differs after {chance['seconds']:.2f} s: {_sides(chance)}.")
    played = result["commands"] - result["unplayed"]
    output.print(f"Played {played:,} of {result['commands']:,} commands over {result['observations']:,} observations.")
    errors = ", ".join(f"{name} {error:.3g}" for name, error in result["errors"].items() if error is not None)
    output.print(f"Largest errors: {errors}.")
    for name, why in result["not_compared"].items():
        output.print(f"Not compared: {name}, because {why}.")
    if result["left_out"]:
        output.print(f"Left out: {', '.join(result['left_out'])}.")
    for assumption in result["assumed"]:
        output.print(f"Assumed: {assumption}.")


def failed(result: dict[str, Any]) -> bool:
    return result["agrees"] is False


def _sides(difference: dict[str, Any]) -> str:
    return f"the recording has {_words(difference['recorded'])} and the simulator {_words(difference['simulated'])}"


def _words(value: Any) -> str:
    if isinstance(value, list):
        return f"({', '.join(map(_words, value))})"
    return f"{round(value, 5):.12g}" if isinstance(value, float) else "none" if value is None else repr(value)
