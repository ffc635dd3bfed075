"""Any simulated world from above, with the player in the middle and north at the top."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from simcraft.tasks.looks import CAPTION, PLAYER, Look, captioned, draw_gaze, mark
from simcraft_sim.blocks import AIR, COLLIDES, LIQUID, TRAITS
from simcraft_sim.camera.palette import palette
from simcraft_sim.camera.spots import TOP
from simcraft_sim.compiled.kernels import inline_rule
from simcraft_sim.compiled.records import Array
from simcraft_sim.entity_kinds import ITEM
from simcraft_sim.minecraft.boxes import floor, position
from simcraft_sim.minecraft.cells import read_box
from simcraft_sim.minecraft.state import Terrain, World
from simcraft_sim.simulator import Simulator

PIXELS = 400
BELOW, ABOVE = 5, 1  # the layers that are shown, from the feet; a roof would hide the rest
LAYERS = BELOW + 1 + ABOVE
DIMMING = 0.12  # for each layer down
THING, MOB = Look("*", "#5ff2e6"), Look("M", "#e0407a")


@inline_rule
def survey(index: int, worlds: Array[World], terrains: Array[Terrain], reaches: Array[int], kinds: Array[int]) -> bool:
    (x, y, z), reach = position(worlds[index].player), reaches[0]
    low, side = (floor(x) - reach, floor(y) - BELOW, floor(z) - reach), 2 * reach + 1
    read_box(worlds[index], terrains[0], low, (side, LAYERS + 0, side), kinds, 0)
    return False


class Overhead:
    """It reads the worlds themselves, so that a task's senses are the same whether or not it is watched."""

    def __init__(self, simulator: Simulator, reach: int) -> None:
        self._simulator, self._reach, device = simulator, reach, simulator.device
        self._kinds = device.put(np.zeros(LAYERS * (2 * reach + 1) ** 2, np.uint8))
        tables = simulator.worlds.records, simulator.terrain.records
        self._survey = device.bind(survey, *tables, device.put(np.array([reach])), self._kinds)

    def map(self, index: int) -> tuple[NDArray[np.uint8], tuple[int, int]]:
        kinds, depths, corner = self._tops(index)
        light = (1 - DIMMING * depths) * (kinds != AIR)
        return (palette()[TOP, kinds, :3] * light[..., None]).astype(np.uint8), corner

    def picture(self, index: int) -> NDArray[np.uint8]:
        (plan, (west, north)), player = self.map(index), self._player(index)
        image, scale = Image.new("RGB", (PIXELS, PIXELS + CAPTION)), PIXELS / len(plan)
        image.paste(Image.fromarray(plan).resize((PIXELS, PIXELS), Image.Resampling.NEAREST))
        pen = ImageDraw.Draw(image)

        def at(body: Any) -> tuple[float, float]:
            return (body["x"] - west) * scale, (body["z"] - north) * scale

        for entity, look in self._entities(index):
            pen.circle(at(entity), scale * (0.2 if look is THING else 0.4), look.colour, "black")
        draw_gaze(pen, at(player), player["yaw"], scale)
        pen.circle(at(player), 0.35 * scale, PLAYER.colour, "white")
        return captioned(image, player["status"])

    def text(self, index: int) -> str:
        (kinds, depths, (west, north)), player = self._tops(index), self._player(index)
        walls = (TRAITS[kinds] & COLLIDES != 0) & (depths <= ABOVE)
        letters = np.select([kinds == AIR, TRAITS[kinds] & LIQUID != 0, walls], [" ", "~", "#"], ".")
        for body, look in (*self._entities(index), (player, PLAYER)):
            mark(letters, (north, west), body, look)
        return "\n".join([*map("".join, letters), player["status"]]) + "\n"

    def _tops(self, index: int) -> tuple[Any, Any, tuple[int, int]]:
        """The highest block of each column, how many layers lie over it, and the x and z of the first."""
        self._survey(index, index + 1)
        kinds = self._simulator.device.get(self._kinds).reshape(LAYERS, 2 * self._reach + 1, -1)[::-1]
        depths, player = (kinds != AIR).argmax(0), self._player(index)
        corner = math.floor(player["x"]) - self._reach, math.floor(player["z"]) - self._reach
        return np.take_along_axis(kinds, depths[None], 0)[0], depths, corner

    def _player(self, index: int) -> dict[str, Any]:
        world = self._simulator.worlds[index]
        x0, x1, y, z0, z1, yaw, life = world["player"][["x0", "x1", "y0", "z0", "z1", "yaw", "health"]].item()
        x, z = (x0 + x1) / 2, (z0 + z1) / 2
        status = f"tick {world['tick']}  life {life:.0f}  at {x:.1f} {y:.1f} {z:.1f}"
        return {"x": x, "y": y, "z": z, "yaw": yaw, "status": status}

    def _entities(self, index: int) -> list[tuple[Any, Look]]:
        world, player = self._simulator.worlds[index], self._player(index)
        entities = world["entities"][: world["entity_count"]] if "entities" in world.dtype.names else ()
        reaches = {"x": self._reach, "y": BELOW, "z": self._reach}
        near = (each for each in entities if all(abs(each[axis] - player[axis]) < reaches[axis] for axis in reaches))
        return [(entity, THING if entity["kind"] == ITEM else MOB) for entity in near if not entity["gone"]]
