"""Profile files: JSON objects with any of a profile's fields."""

import dataclasses
import logging
import os
from pathlib import Path
from typing import Any

from simcraft.checked import checked
from simcraft.files import read_json, write_json
from simcraft_sim.errors import InputError
from simcraft_sim.profile import FORMAT, Profile


def read_profile(path: Path) -> Profile:
    stored = read_json(path, FORMAT, default_format=FORMAT)
    try:
        if (profile := checked(Profile, stored, "field")).colours:
            from simcraft_sim.colour_map import check_textures

            check_textures(profile.colours)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return profile


def write_profile(profile: Profile, path: Path) -> None:
    write_json(path, dataclasses.asdict(profile))


def as_profile(value: Any) -> Any:
    """A profile from its path, or from the fields that a run stored."""
    if isinstance(value, str | os.PathLike):
        if (profile := read_profile(Path(value))).stand_in:
            logging.getLogger("simcraft").warning("%s was measured on the stand-in, not on Minecraft.", value)
        return profile
    return checked(Profile, value, "profile field") if isinstance(value, dict) else value
