"""The track around the player from above, running up the page, drawn from the senses alone."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw

from simcraft.tasks.lava_corridor.track import COAL, DIAMOND, EDGE, FEET, FLOOR, LAVA_WALL, SPACING
from simcraft.tasks.looks import CAPTION, PLAYER, Look, captioned, seen_in
from simcraft_sim import entity_kinds
from simcraft_sim.blocks import AIR, BY_NAME
from simcraft_sim.mission import elements as xml

SIDE, BEHIND, AHEAD, BELOW, ABOVE = 8, 4, 12, 2, 2
SHAPE = BELOW + ABOVE + 1, BEHIND + AHEAD + 1, 4 * SIDE + 1
SCALE = 22
HANDLERS = (
    xml.ObservationFromGrid((xml.Grid("view", xml.Pos(-2 * SIDE, -BELOW, -BEHIND), xml.Pos(2 * SIDE, ABOVE, AHEAD)),)),
    xml.ObservationFromNearbyEntities((xml.Range("things", 2 * SIDE, 4, AHEAD),)),
)

LAVA, HIGH_WALL, UNSEEN = Look("~", "#f0641e"), Look("#", "#5c2a20"), Look(" ", "#141414")
LOOKS = {
    BY_NAME[name].kind: look
    for name, look in {
        "air": UNSEEN,
        "grass": Look(",", "#5f9440"),
        "stone": Look(".", "#8d8d8d"),
        "gold_block": Look("-", "#e9cb46"),
        "diamond_block": Look("=", "#7de8e0"),
        "brick_block": Look("+", "#a8503c"),
        "diamond_ore": Look("D", "#22d3ee"),
        "coal_ore": Look("C", "#26262b"),
        "dispenser": Look("]", "#7c3aed"),
        "stone_pressure_plate": Look("_", "#d8c4f5"),
        "lava": LAVA,
        "flowing_lava": LAVA,
    }.items()
}
ITEM_LOOKS = {DIAMOND: Look("d", "#22d3ee"), COAL: Look("c", "#26262b")}
OTHER_ITEM, ARROW = Look("o", "#d6d3d1"), Look("*", "#ffffff")


def _looks(senses: Any) -> list[list[Look]]:
    """Rows from the furthest, each from the player's left, which is +x."""
    view = senses["grid"][-math.prod(SHAPE) :].reshape(SHAPE)
    x, lowest = math.floor(senses["x"]), math.floor(senses["y"]) - BELOW

    def look(row: int, column: int) -> Look:
        heights = [y for y in (FLOOR, FEET, FEET + 1) if 0 <= y - lowest < SHAPE[0]]
        kinds = {y: int(view[y - lowest, row, column]) for y in heights} if 0 <= column < SHAPE[2] else {}
        top = next((y for y in reversed(kinds) if kinds[y] != AIR), None)
        if (
            top is not None
            and top > FEET
            and LOOKS.get(kinds[top]) is not LAVA
            and kinds[FEET] != BY_NAME["dispenser"].kind
        ):
            return HIGH_WALL
        return UNSEEN if top is None else LOOKS.get(kinds[min(top, FEET)], UNSEEN)

    return [[look(row, at - x + 2 * SIDE) for at in range(SIDE, -SIDE - 1, -1)] for row in reversed(range(SHAPE[1]))]


def _things(senses: Any) -> list[tuple[float, float, Look]]:
    """Items, arrows and the player, each with its column and row."""
    things = [
        (
            each["x"],
            each["z"],
            ARROW if each["kind"] == entity_kinds.ARROW else ITEM_LOOKS.get(each["stack"]["item"], OTHER_ITEM),
        )
        for each in seen_in(senses, entity_kinds.ITEM, entity_kinds.ARROW)
    ]
    top = math.floor(senses["z"]) + AHEAD + 1
    return [(SIDE + 1 - x, top - z, look) for x, z, look in (*things, (senses["x"], senses["z"], PLAYER))]


def _status(senses: Any, memory: Any, length: int) -> str:
    gains = f"diamonds {memory['diamonds']}  coal {memory['coal']}"
    return f"row {math.floor(senses['z']) + 1} of {length + 2}  {gains}  life {senses['life']:.0f}"


def text(senses: Any, memory: Any, length: int) -> str:
    letters = [[look.letter for look in row] for row in _looks(senses)]
    for column, row, look in _things(senses):
        if 0 <= row < len(letters) and 0 <= column < len(letters[0]):
            letters[int(row)][int(column)] = look.letter
    return "\n".join([*map("".join, letters), _status(senses, memory, length)]) + "\n"


def picture(senses: Any, memory: Any, length: int) -> NDArray[np.uint8]:
    colours = np.array([[ImageColor.getrgb(look.colour) for look in row] for row in _looks(senses)], np.uint8)
    image = Image.fromarray(np.pad(colours.repeat(SCALE, 0).repeat(SCALE, 1), ((0, CAPTION), (0, 0), (0, 0))))
    pen = ImageDraw.Draw(image)
    for column, row, look in _things(senses):
        pen.circle((column * SCALE, row * SCALE), SCALE * (0.36 if look is PLAYER else 0.2), look.colour, "white")
    return captioned(image, _status(senses, memory, length))


def floor_plan(length: int) -> tuple[NDArray[np.uint8], tuple[int, int]]:
    def colour(name: str) -> Any:
        return ImageColor.getrgb(LOOKS[BY_NAME[name].kind].colour)

    plan = np.full((length + 3, 2 * LAVA_WALL + 1, 3), colour("grass"), np.uint8)
    plan[1:-1], track = colour("lava"), plan[1:, LAVA_WALL - EDGE : LAVA_WALL + EDGE + 1]
    track[:], track[::SPACING], track[-1] = colour("stone"), colour("gold_block"), colour("diamond_block")
    return plan, (-LAVA_WALL, -1)
