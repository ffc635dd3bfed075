"""The arena from above, with north at the top, and without the leaves."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from simcraft.tasks.looks import CAPTION, PLAYER, captioned, draw_gaze, mark, seen_in
from simcraft.tasks.wood_harvest.arena import FLOOR, RESOURCES
from simcraft_sim.blocks import AIR, BY_KIND, BY_NAME, LEAVES
from simcraft_sim.camera.looks import look_of
from simcraft_sim.camera.palette import palette
from simcraft_sim.camera.spots import NORTH_OR_SOUTH, TOP
from simcraft_sim.entity_kinds import ITEM
from simcraft_sim.item_kinds import ITEM_KIND, ITEM_KINDS

LAYERS = 6  # from the floor's grass up
SCALE = 12
DROP = "#fde047"
_LETTERS = {"log": "T", "stone": "S", "iron_ore": "I", "diamond_ore": "D", "brick_block": "#", "lava": "~", "fire": "F"}
_WANTED = [ITEM_KINDS[resource.item] for resource in RESOURCES]


def _tops(senses: Any) -> tuple[NDArray[np.uint8], NDArray[np.intp]]:
    """The highest block of each column, by z and then x, and its layer."""
    side = math.isqrt(len(senses["grid"]) // LAYERS)
    blocks = senses["grid"].reshape(LAYERS, side, side)
    layers = (~np.isin(blocks, (AIR, LEAVES)) * np.arange(LAYERS)[:, None, None]).argmax(0)
    return np.take_along_axis(blocks, layers[None], 0)[0], layers


def floor_plan(senses: Any) -> tuple[NDArray[np.uint8], tuple[int, int]]:
    kinds, layers = _tops(senses)
    # Bark stands out from the grass better than a log's end does.
    faces = np.where(kinds == BY_NAME["log"].kind, NORTH_OR_SOUTH, TOP)
    colours = palette()[faces, np.vectorize(look_of)(kinds.astype(int), TOP), :3]
    return (colours * (0.8 + 0.2 * layers.clip(0, FLOOR)[..., None] / FLOOR)).astype(np.uint8), (
        -(len(kinds) // 2),
    ) * 2


def _status(senses: Any, memory: Any, figures: tuple[str, ...]) -> str:
    return "  ".join([f"{senses['total_time'] / 20:.1f} s", *(f"{name} {memory[name]}" for name in figures)])


def picture(senses: Any, memory: Any, figures: tuple[str, ...]) -> NDArray[np.uint8]:
    plan, (corner, _) = floor_plan(senses)
    image = Image.new("RGB", (len(plan) * SCALE, len(plan) * SCALE + CAPTION))
    image.paste(Image.fromarray(plan.repeat(SCALE, 0).repeat(SCALE, 1)))
    pen = ImageDraw.Draw(image)

    def place(thing: Any) -> tuple[float, float]:
        return (thing["x"] - corner) * SCALE, (thing["z"] - corner) * SCALE

    for item in seen_in(senses, ITEM):
        if item["stack"]["item"] & ITEM_KIND in _WANTED:
            pen.circle(place(item), SCALE / 5, DROP, "black")
    draw_gaze(pen, place(senses), senses["yaw"], 3 * SCALE)
    pen.circle(place(senses), 0.4 * SCALE, PLAYER.colour, "white")
    return captioned(image, _status(senses, memory, figures))


def text(senses: Any, memory: Any, figures: tuple[str, ...]) -> str:
    kinds, _ = _tops(senses)
    letters = np.vectorize(lambda kind: _LETTERS.get(BY_KIND[kind].name.removeprefix("flowing_"), "."))(kinds)
    mark(letters, -(len(kinds) // 2), senses, PLAYER)
    pose = f"yaw {senses['yaw'] % 360:.0f}  pitch {senses['pitch']:.0f}"
    return "\n".join([*map("".join, letters), f"{_status(senses, memory, figures)}  {pose}"]) + "\n"
