"""Changing one cell, and waking the bodies that could feel it. No other block is told."""

from simcraft_sim.blocks import FUEL, INTRICATE, IS_AIR
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.minecraft.bodies import Player
from simcraft_sim.minecraft.cells import count_change, place_of, traits, write_cell
from simcraft_sim.minecraft.entities import wake_entities
from simcraft_sim.minecraft.shapes import toward
from simcraft_sim.minecraft.state import Heights, Terrain, World, unless_plain


@inline_rule
def change_cell(world: World, terrain: Terrain, x: int, y: int, z: int, cell: int) -> None:
    write_cell(world, terrain, x, y, z, cell)
    count_change(world, place_of(x, y, z))
    widen_heights(world.heights, y, traits(cell))
    _stir(world.player, x, y, z)
    wake_entities(world, x, y, z)
    _stir_by_shapes(world, x, y, z)


@inline_rule
def widen_heights(heights: Heights, y: int, written: int) -> None:
    heights.traits, heights.level = heights.traits | written, False
    if written & ~IS_AIR:
        heights.surface = max(heights.surface, y + 1)
    if written & IS_AIR:
        heights.lowest_air = min(heights.lowest_air, y)
    if written & FUEL:
        heights.lowest_fuel, heights.highest_fuel = min(heights.lowest_fuel, y), max(heights.highest_fuel, y)


@unless_plain()
def _stir_by_shapes(world: World, x: int, y: int, z: int) -> None:
    if world.heights.traits & INTRICATE:
        _stir_above(world, x, y, z)


@rule
def _stir_above(world: World, x: int, y: int, z: int) -> None:
    """What stands on a fence or a door is in the cell above it, and perhaps on an arm that joins this cell."""
    for heading in range(5):
        i, _, k = toward(x, y, z, heading)
        _stir(world.player, i, y + (heading == 4), k)
        wake_entities(world, i, y + 1, k)


@inline_rule
def _stir(player: Player, x: int, y: int, z: int) -> None:
    """Wake the player if the cell is touched, or is the one that gives the floor its slip."""
    near_x = (x + 1.01 > player.x0) & (x - 0.01 < player.x1)
    near_z = (z + 1.01 > player.z0) & (z - 0.01 < player.z1)
    if near_x & near_z & (y + 2 > player.y0) & (y - 0.01 < player.y1):
        player.resting, player.stirred = False, True
