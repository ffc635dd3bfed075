"""What a maze from a file must be like, for the task to observe it rightly."""

from typing import Any

import numpy as np

from simcraft.tasks.fire_maze.arena import EMERALD, FEET, GROUND, LARGEST, MAX_EXITS, SMALLEST
from simcraft.tasks.task import check_ground
from simcraft_sim.blocks import CUBE, FUEL, TRAITS
from simcraft_sim.errors import MissionError
from simcraft_sim.mission.elements import Mission
from simcraft_sim.mission.level import levels_of


def size_of(mission: Mission) -> int:
    check_ground(mission, GROUND, "a fire maze")
    draws = levels_of([mission])[0]["draws"]
    west, north = (min(draws[name], default=0) for name in ("x0", "z0"))
    east, south = (max(draws[name], default=0) for name in ("x1", "z1"))
    size, start = int(east) - 1, mission.placement
    if (west, north, south) != (0, 0, east) or not SMALLEST <= size <= LARGEST:
        raise MissionError(f"a fire maze must be a square of side {SMALLEST} to {LARGEST}, walled from x=0 and z=0")
    if not (start and int(start.y) == FEET and 1 <= start.x < east and 1 <= start.z < south):
        raise MissionError(f"a fire maze must place the agent inside its walls, at y={FEET}")
    return size


def check_start(senses: Any, side: int) -> None:
    feet = senses["grid"].reshape(2, side, side)[0]
    walls = (TRAITS[feet] & CUBE != 0) & (feet != EMERALD)
    if not (walls[[0, -1]].all() and walls[:, [0, -1]].all()):
        raise MissionError(f"a fire maze needs an unbroken outer wall at y={FEET}, with its exits inside it")
    if not 1 <= (exits := np.count_nonzero(feet == EMERALD)) <= MAX_EXITS:
        raise MissionError(f"a fire maze needs 1 to {MAX_EXITS} emerald blocks at y={FEET}, not {exits}")
    if (TRAITS[feet[walls]] & FUEL).any():
        raise MissionError("a fire maze's walls must not burn; use sea_lantern")
