"""Any world from above, with the player in the middle and north at the top, drawn from the senses alone."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from simcraft.tasks.looks import CAPTION, PLAYER, Look, captioned, draw_gaze, mark
from simcraft_sim import entity_kinds
from simcraft_sim.blocks import AIR, COLLIDES, LIQUID, TRAITS
from simcraft_sim.camera.palette import palette
from simcraft_sim.camera.spots import TOP
from simcraft_sim.mission import elements as xml

PIXELS = 400
BELOW, ABOVE = 5, 1  # the layers that are shown, from the feet; a roof would hide the rest
DIMMING = 0.12  # for each layer down
ITEM_COLOUR, MOB_COLOUR = "#5ff2e6", "#e0407a"


def handlers(reach: int, has_entities: bool) -> tuple[xml.AgentHandler, ...]:
    grid = xml.Grid("overhead", xml.Pos(-reach, -BELOW, -reach), xml.Pos(reach, ABOVE, reach))
    nearby = xml.ObservationFromNearbyEntities((xml.Range("overhead entities", reach, BELOW, reach),))
    return xml.ObservationFromGrid((grid,)), *[nearby] * has_entities


def _tops(senses: Any, reach: int) -> tuple[Any, Any, tuple[int, int]]:
    """The highest block of each column, how many layers lie over it, and the x and z of the first."""
    side, layers = 2 * reach + 1, BELOW + 1 + ABOVE
    kinds = senses["grid"][-layers * side * side :].reshape(layers, side, side)[::-1]
    depths = (kinds != AIR).argmax(0)
    corner = math.floor(senses["x"]) - reach, math.floor(senses["z"]) - reach
    return np.take_along_axis(kinds, depths[None], 0)[0], depths, corner


def floor_plan(senses: Any, reach: int) -> tuple[NDArray[np.uint8], tuple[int, int]]:
    kinds, depths, corner = _tops(senses, reach)
    light = (1 - DIMMING * depths) * (kinds != AIR)
    return (palette()[TOP, kinds, :3] * light[..., None]).astype(np.uint8), corner


def _others(senses: Any) -> Any:
    entities = senses["entities"][: senses["entity_count"]]
    return entities[entities["kind"] != entity_kinds.PLAYER]


def _status(senses: Any) -> str:
    return f"tick {senses['total_time']}  life {senses['life']:.0f}  at " + " ".join(f"{senses[a]:.1f}" for a in "xyz")


def picture(senses: Any, reach: int) -> NDArray[np.uint8]:
    plan, (west, north) = floor_plan(senses, reach)
    image, scale = Image.new("RGB", (PIXELS, PIXELS + CAPTION)), PIXELS / len(plan)
    image.paste(Image.fromarray(plan).resize((PIXELS, PIXELS), Image.Resampling.NEAREST))
    pen = ImageDraw.Draw(image)

    def at(body: Any) -> tuple[float, float]:
        return (body["x"] - west) * scale, (body["z"] - north) * scale

    for entity in _others(senses):
        is_item = entity["kind"] == entity_kinds.ITEM
        pen.circle(at(entity), scale * (0.2 if is_item else 0.4), ITEM_COLOUR if is_item else MOB_COLOUR, "black")
    draw_gaze(pen, at(senses), senses["yaw"], scale)
    pen.circle(at(senses), 0.35 * scale, PLAYER.colour, "white")
    return captioned(image, _status(senses))


def text(senses: Any, reach: int) -> str:
    kinds, depths, (west, north) = _tops(senses, reach)
    walls = (TRAITS[kinds] & COLLIDES != 0) & (depths <= ABOVE)
    letters = np.select([kinds == AIR, TRAITS[kinds] & LIQUID != 0, walls], [" ", "~", "#"], ".")
    for entity in _others(senses):
        mark(letters, (north, west), entity, Look("*" if entity["kind"] == entity_kinds.ITEM else "M", ""))
    mark(letters, (north, west), senses, PLAYER)
    return "\n".join([*map("".join, letters), _status(senses)]) + "\n"
