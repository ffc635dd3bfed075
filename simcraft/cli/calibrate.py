"""Measure a game beside the simulator with short probe missions, and write a profile to train against."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from simcraft.cli.console import output, print_table, progress_bar, working
from simcraft.cli.flags import add_malmo, malmo_of
from simcraft.files import unused_path
from simcraft.games import STAND_IN_NOTE
from simcraft.profiles import write_profile
from simcraft_sim.errors import InputError

NAMED = 8


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, metavar="FILE", help="default: profile.json, then profile-2.json and so on")
    add_malmo(parser, required=True)


def run(given: Namespace) -> dict[str, Any]:
    malmo, path = malmo_of(given), given.out or unused_path(Path("profile"), ".json")
    assert malmo
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"cannot write {path}; give a file in a folder that exists")
    if path.is_file() and path.stat().st_size:
        raise InputError(f"{path} already exists; choose another --out")
    with working("Starting"):
        from simcraft.calibration.calibrating import MISSIONS, calibrate
    with progress_bar() as report:
        report(0, "Probing")
        result, profile = calibrate(malmo, lambda done, name: report(done / len(MISSIONS), f"Probed {name}"))
    write_profile(profile, path)
    return result | {"profile": str(path)}


def show(result: dict[str, Any]) -> None:
    there = "stand-in" if result["stand_in"] else "game"
    output.print(
        ", ".join(f"{address} speaks Malmo {version}" for address, version in result["versions"].items()) + "."
    )
    rows = (
        [
            name,
            "not seen" if figure["game"] is None else f"{figure['game']:.4g}",
            f"{figure['simulator']:.4g}",
            "" if figure["agrees"] else "differs",
            figure["meaning"],
        ]
        for name, figure in result["figures"].items()
    )
    print_table(["figure", there, "simulator", "", "meaning"], rows)
    differing = ", ".join(result["differing"])
    output.print(f"The {there} differs from the simulator in {differing}." if differing else "Every figure agrees.")
    colours = result["colours"]
    names = ", ".join(colours["unseen"][:NAMED]) + ", …" * (len(colours["unseen"]) > NAMED)
    unseen = f"; {len(colours['unseen'])} could not be told: {names}" if names else ""
    output.print(f"Learnt {colours['colours']} colours of {colours['textures']} textures{unseen}.")
    output.print(f"Wrote {result['profile']}; give it to `simcraft train`, `transfer` or `finetune` as --profile.")
    if result["stand_in"]:
        output.print(STAND_IN_NOTE)
