"""Still lava lights fires on its random updates. They are drawn over the layers where lava lies near fuel."""

import numpy as np

from simcraft_sim.blocks import AIR, FIRE, FUEL, IS_LAVA, LAVA
from simcraft_sim.compiled.chance import Stream, below, uniform
from simcraft_sim.compiled.kernels import inline_rule, rare_rule, rule
from simcraft_sim.materials import CATCHES_FROM_LAVA
from simcraft_sim.minecraft.bodies import Player
from simcraft_sim.minecraft.boxes import floor, position
from simcraft_sim.minecraft.cells import kind_at, neighbours
from simcraft_sim.minecraft.currents import stops_liquid
from simcraft_sim.minecraft.entities import chance_at
from simcraft_sim.minecraft.placing import set_block
from simcraft_sim.minecraft.state import FIRE_TICK, Terrain, World
from simcraft_sim.minecraft.updates import LOADED, RANDOM_UPDATE_CHANCE

HIGHEST_SPARK = 3


@inline_rule
def lava_may_ignite(world: World) -> bool:
    heights = world.heights
    if heights.traits & (IS_LAVA | FUEL) != IS_LAVA | FUEL or world.rules_off & FIRE_TICK:
        return False
    return world.lava.y0 <= heights.highest_fuel and heights.lowest_fuel <= world.lava.y1 + HIGHEST_SPARK


@rare_rule
def ignite_from_lava(world: World, terrain: Terrain, player: Player) -> None:
    lava, (at_x, _, at_z) = world.lava, position(player)
    x0, z0 = max(lava.x0, floor(at_x) - LOADED), max(lava.z0, floor(at_z) - LOADED)
    width, depth = min(lava.x1, floor(at_x) + LOADED) - x0 + 1, min(lava.z1, floor(at_z) + LOADED) - z0 + 1
    y0 = max(lava.y0, world.heights.lowest_fuel - HIGHEST_SPARK)
    height = min(lava.y1, world.heights.highest_fuel) - y0 + 1
    cells = max(width, 0) * max(depth, 0) * height
    for update in range(floor(cells * RANDOM_UPDATE_CHANCE + uniform(chance_at(world, 0, -1, 0)))):
        chance = chance_at(world, update, -2, 0)  # below the world, where no block draws
        x, y, z = x0 + below(chance, width), y0 + below(chance, height), z0 + below(chance, depth)
        if kind_at(world, terrain, x, y, z) == LAVA:
            _spark(world, terrain, chance, x, y, z)


@rule
def _spark(world: World, terrain: Terrain, chance: Stream, x: int, y: int, z: int) -> None:
    steps = below(chance, 3)
    for _ in range(steps):
        x, y, z = x + below(chance, 3) - 1, y + 1, z + below(chance, 3) - 1
        kind = kind_at(world, terrain, x, y, z)
        if stops_liquid(kind):
            return
        for cell in neighbours(world, terrain, x, y, z):
            if kind == AIR and CATCHES_FROM_LAVA[np.uint8(cell)]:
                set_block(world, terrain, x, y, z, FIRE)
                return
    for _ in range(0 if steps else 3):
        i, k = x + below(chance, 3) - 1, z + below(chance, 3) - 1
        if CATCHES_FROM_LAVA[kind_at(world, terrain, i, y, k)] and kind_at(world, terrain, i, y + 1, k) == AIR:
            set_block(world, terrain, i, y + 1, k, FIRE)
