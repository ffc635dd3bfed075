"""Kernels that carry a reused world's block updates over a reset, which empties their queue."""

from simcraft_sim.blocks import FALLS, FIRE, FLOWING_LAVA, FLOWING_WATER, KIND, POWERS, WIRED
from simcraft_sim.compiled.kernels import inline_rule
from simcraft_sim.compiled.records import Array
from simcraft_sim.minecraft.cells import DEVICE_DUE, FIRE_DUE, STATE, cell_at, coordinates, traits, write_cell
from simcraft_sim.minecraft.placing import schedule_fire
from simcraft_sim.minecraft.state import Terrain, World
from simcraft_sim.minecraft.updates import schedule_once, take_next
from simcraft_sim.minecraft.waking import schedule_flow


@inline_rule
def pause_updates(index: int, worlds: Array[World], terrains: Array[Terrain], places: Array[int]) -> bool:
    """Move the places of the queued updates to an array that is as long as the queue."""
    world, terrain = worlds[index], terrains[0]
    for slot in range(len(places)):
        places[slot] = take_next(world)[0]
        x, y, z = coordinates(places[slot])
        write_cell(world, terrain, x, y, z, cell_at(world, terrain, x, y, z) & STATE)
    return False


@inline_rule
def resume_updates(index: int, worlds: Array[World], terrains: Array[Terrain], places: Array[int]) -> bool:
    """Queue those of the paused fires, liquids, switches and sand that were not drawn over."""
    world, terrain = worlds[index], terrains[0]
    for slot in range(len(places)):
        x, y, z = coordinates(places[slot])
        cell = cell_at(world, terrain, x, y, z)
        if cell & KIND == FIRE and not cell & FIRE_DUE:
            write_cell(world, terrain, x, y, z, cell | FIRE_DUE)
            schedule_fire(world, places[slot])
        elif cell & KIND in (FLOWING_LAVA, FLOWING_WATER):
            schedule_flow(world, terrain, x, y, z, cell)
        elif traits(cell) & (POWERS | WIRED | FALLS):
            schedule_once(world, terrain, x, y, z, DEVICE_DUE, 1)
    return False
