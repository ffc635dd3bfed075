"""The fire maze from above, with north at the top, drawn from the senses alone."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw

from simcraft.tasks.fire_maze.arena import BEACON, EMERALD
from simcraft.tasks.fire_maze.senses import visited
from simcraft.tasks.looks import PLAYER, Look, seen_in
from simcraft_sim.blocks import AIR, CARPET, FIRE
from simcraft_sim.entity_kinds import ITEM

PIXELS = 400
BAR = 12


WALL = Look("#", "#5f8c93")
LOOKS = {
    AIR: Look(" ", "#3a3436"),
    CARPET: Look(".", "#ebe6da"),
    FIRE: Look("F", "#e8501c"),
    EMERALD: Look("E", "#22c55e"),
    BEACON: Look("#", "#273a4a"),
}
FIRE_ABOVE = Look("^", "#ffa51f")
DIAMOND = Look("d", "#22d3ee")
TRAIL = "#93a9ee"


def text(senses: Any, side: int) -> str:
    feet, head = senses["grid"].reshape(2, side, side)
    letters = [[LOOKS.get(kind, WALL).letter for kind in row] for row in feet.tolist()]
    for z, x in np.argwhere((head == FIRE) & (feet != FIRE)):
        letters[z][x] = FIRE_ABOVE.letter
    for item in seen_in(senses, ITEM):
        letters[int(item["z"])][int(item["x"])] = DIAMOND.letter
    letters[int(senses["z"])][int(senses["x"])] = PLAYER.letter
    status = f"life {senses['life']:.0f}  tick {senses['total_time']}"
    return "\n".join([*map("".join, letters), status]) + "\n"


def floor_plan(senses: Any, side: int) -> NDArray[np.uint8]:
    feet = senses["grid"].reshape(2, side, side)[0].tolist()
    return np.array([[ImageColor.getrgb(LOOKS.get(kind, WALL).colour) for kind in row] for row in feet], np.uint8)


def picture(senses: Any, memory: Any, side: int) -> NDArray[np.uint8]:
    scale = PIXELS // side
    image = Image.new("RGB", (side * scale, side * scale + BAR), "black")
    pen = ImageDraw.Draw(image)

    def box(x: float, z: float, inset: float = 0) -> tuple[float, float, float, float]:
        return (x + inset) * scale, (z + inset) * scale, (x + 1 - inset) * scale - 1, (z + 1 - inset) * scale - 1

    feet, head = senses["grid"].reshape(2, side, side)
    for (z, x), kind in np.ndenumerate(feet):
        pen.rectangle(box(x, z), LOOKS.get(int(kind), WALL).colour)
    for z, x in visited(memory, side - 2):
        pen.ellipse(box(x, z, 0.36), TRAIL)
    for z, x in np.argwhere(head == FIRE):
        left, top, right, bottom = box(x, z, 0.1)
        pen.polygon([(left, bottom), ((left + right) / 2, top), (right, bottom)], FIRE_ABOVE.colour)
    for item in seen_in(senses, ITEM):
        pen.regular_polygon((item["x"] * scale, item["z"] * scale, 0.3 * scale), 4, 45, DIAMOND.colour, "black")
    pen.ellipse(box(senses["x"] - 0.5, senses["z"] - 0.5, 0.18), PLAYER.colour, "white")
    if senses["life"] > 0:
        pen.rectangle((0, side * scale, image.width * senses["life"] / 20, image.height), "#d22630")
    return np.array(image)
