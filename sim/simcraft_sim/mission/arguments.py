"""The arguments of Malmo's own commands that take more than a number. Each raises `ValueError` where Malmo refuses."""

import re
from typing import Any

import numpy as np

from simcraft_sim.blocks import COLOURS
from simcraft_sim.errors import MissionError
from simcraft_sim.item_kinds import ITEM_KINDS, ITEM_NAMES, SLOTS, item_of
from simcraft_sim.mission.orders import BORDER
from simcraft_sim.mission.orders.words import plain

_COLOURS = {colour.replace("_", ""): colour for colour in COLOURS}


def destination(argument: str) -> dict[str, Any]:
    x, y, z = map(float, argument.split(" "))
    return {"x": coordinate(x), "y": coordinate(y), "z": coordinate(z)}


def coordinate(value: float) -> float:
    if not abs(value) < BORDER:
        raise ValueError(f"{value} is no coordinate in the world")
    return float(np.float32(value))


def slots(argument: str) -> dict[str, Any]:
    first, second = map(_slot, argument.split(" "))
    return {"slot": first, "other_slot": second}


def _slot(word: str) -> int:
    """`SLOTS` stands for any that the player lacks."""
    if not (found := re.fullmatch(r"(?:([^:]*):)?([-+]?[0-9]{1,9})", word)):
        raise ValueError(f"{word!r} is no slot")
    if found[1] not in (None, "inventory"):
        raise MissionError(f"the slot {word!r} is a container's, which is not simulated; use the player's, 0 to 40")
    return int(found[2]) if 0 <= int(found[2]) < SLOTS else SLOTS


def product(argument: str) -> dict[str, Any]:
    """A name, with a colour or a variant on either side. Air stands for what cannot be made."""
    words = argument.split(" ")
    others = [word for word in words if word.upper() not in _COLOURS]
    colour = next((_COLOURS[word.upper()] for word in words if word.upper() in _COLOURS), None)
    # Malmo takes the first word that can be a variant for one, so plain stone is `stone stone`.
    names = [plain(word) for word in others[others[:1] == ["stone"] :] if plain(word) in ITEM_KINDS]
    if not names:
        return {}
    variant = next((word.lower() for word in others if plain(word) != names[0]), None)
    return {"item": item_of(names[0], variant, colour), "exact": len(words) > 1}


def named_item(argument: str) -> dict[str, Any]:
    if (kind := ITEM_KINDS.get(plain(argument)) or int(argument)) not in ITEM_NAMES:
        raise ValueError(f"{argument!r} is no item")
    return {"item": kind}
