"""The pen from above, with north at the top, drawn from the senses alone."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw

from simcraft.tasks.looks import CAPTION, PLAYER, Look, captioned, draw_gaze, mark, seen_in
from simcraft_sim import entity_kinds
from simcraft_sim.blocks import COLLIDES, TRAITS
from simcraft_sim.entity_kinds import ANIMALS, CHICKEN, COW, PIG, WIDTH

SIDE = 400  # pixels, at most
GRASS, WALL, FENCE = Look(".", "#5f9440"), Look("#", "#5b4326"), Look("+", "#c49a5a")
BODIES = {
    PIG: Look("P", "#f4a6b0"),
    COW: Look("C", "#2e2620"),
    CHICKEN: Look("c", "#f5f5f5"),
    entity_kinds.PLAYER: PLAYER,
}
_CELLS = (GRASS, WALL, FENCE)


def _cells(senses: Any, size: int) -> NDArray[np.integer]:
    """Indices of `_CELLS`, with the fence."""
    walls = TRAITS[senses["grid"][: size * size].reshape(size, size)] & COLLIDES != 0
    return np.pad(walls.astype(int), 1, constant_values=_CELLS.index(FENCE))


def _bodies(senses: Any) -> list[Any]:
    return [*seen_in(senses, *ANIMALS), *seen_in(senses, entity_kinds.PLAYER)]


def _status(senses: Any, memory: Any) -> str:
    return f"{senses['total_time'] / 20:.1f} s  distance {memory['distance']:.1f}"


def text(senses: Any, memory: Any, size: int) -> str:
    letters = np.array([look.letter for look in _CELLS])[_cells(senses, size)]
    for body in _bodies(senses):
        mark(letters, -1, body, BODIES[body["kind"]])
    return "\n".join([*map("".join, letters), f"{_status(senses, memory)}  yaw {memory['yaw'] % 360:.0f}"]) + "\n"


def floor_plan(senses: Any, size: int) -> tuple[NDArray[np.uint8], tuple[int, int]]:
    return np.array([ImageColor.getrgb(look.colour) for look in _CELLS], np.uint8)[_cells(senses, size)], (-1, -1)


def picture(senses: Any, memory: Any, size: int) -> NDArray[np.uint8]:
    scale, plan = SIDE // (size + 2), floor_plan(senses, size)[0]
    plan[[0, -1]] = plan[:, [0, -1]] = ImageColor.getrgb(GRASS.colour)
    image = Image.fromarray(np.pad(plan.repeat(scale, 0).repeat(scale, 1), ((0, CAPTION), (0, 0), (0, 0))))
    pen, (near, far) = ImageDraw.Draw(image), np.array([6 / 16, size + 1 + 10 / 16]) * scale
    pen.rectangle((near, near, far, far), outline=FENCE.colour, width=scale // 4)
    for body in _bodies(senses):
        x, z, half = (body["x"] + 1) * scale, (body["z"] + 1) * scale, WIDTH[body["kind"]] / 2 * scale
        draw_gaze(pen, (x, z), body["yaw"], 2 * half)
        pen.rectangle((x - half, z - half, x + half, z + half), BODIES[body["kind"]].colour, "white")
    return captioned(image, _status(senses, memory))
