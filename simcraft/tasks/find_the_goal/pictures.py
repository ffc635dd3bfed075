"""The room from above, with north at the top, drawn from the senses alone."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw

from simcraft.tasks.find_the_goal.room import GOALS
from simcraft.tasks.looks import CAPTION, PLAYER, Look, captioned, draw_gaze, mark
from simcraft_sim.blocks import AIR

PIXELS = 400
FLOOR, WALL, GOAL = Look(".", "#85888c"), Look("#", "#45484d"), Look("G", "#f6d23c")
GRID = "#787b80"


def _looks(senses: Any, width: int) -> list[list[Look]]:
    """With the walls, so that the first is at x=-1, z=-1."""
    kinds = np.pad(senses["grid"].reshape(-1, width), 1, constant_values=AIR + 1)
    return [[FLOOR if kind == AIR else GOAL if kind in GOALS else WALL for kind in row] for row in kinds.tolist()]


def _status(senses: Any) -> str:
    return f"tick {senses['total_time']}  yaw {senses['yaw'] % 360:.0f}"


def text(senses: Any, width: int) -> str:
    letters = np.array([[look.letter for look in row] for row in _looks(senses, width)])
    mark(letters, -1, senses, PLAYER)
    return "\n".join([*map("".join, letters), _status(senses)]) + "\n"


def floor_plan(senses: Any, width: int) -> NDArray[np.uint8]:
    return np.array([[ImageColor.getrgb(look.colour) for look in row] for row in _looks(senses, width)], np.uint8)


def picture(senses: Any, width: int) -> NDArray[np.uint8]:
    looks = _looks(senses, width)
    scale = PIXELS // max(len(looks), width + 2)
    image = Image.new("RGB", ((width + 2) * scale, len(looks) * scale + CAPTION))
    pen = ImageDraw.Draw(image)
    for z, row in enumerate(looks):
        for x, look in enumerate(row):
            cell = x * scale, z * scale, (x + 1) * scale, (z + 1) * scale
            pen.rectangle(cell, look.colour, GRID if look is FLOOR else None)
    at = (senses["x"] + 1) * scale, (senses["z"] + 1) * scale
    draw_gaze(pen, at, senses["yaw"], scale)
    pen.circle(at, 0.3 * scale, PLAYER.colour, "white")
    return captioned(image, _status(senses))
