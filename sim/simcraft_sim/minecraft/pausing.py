"""Kernels that carry a reused world's fires over a reset, which empties the queue of updates."""

from simcraft_sim.blocks import FIRE, KIND
from simcraft_sim.compiled.kernels import inline_rule
from simcraft_sim.compiled.records import Array
from simcraft_sim.minecraft.cells import PENDING, STATE, cell_at, coordinates, write_cell
from simcraft_sim.minecraft.placing import schedule_fire
from simcraft_sim.minecraft.state import Terrain, World
from simcraft_sim.minecraft.updates import take_next


@inline_rule
def pause_fires(index: int, worlds: Array[World], terrains: Array[Terrain], places: Array[int]) -> bool:
    """Move the places of the queued updates to an array that is as long as the queue."""
    world, terrain = worlds[index], terrains[0]
    for slot in range(len(places)):
        places[slot] = take_next(world)[0]
        x, y, z = coordinates(places[slot])
        write_cell(world, terrain, x, y, z, cell_at(world, terrain, x, y, z) & STATE)
    return False


@inline_rule
def resume_fires(index: int, worlds: Array[World], terrains: Array[Terrain], places: Array[int]) -> bool:
    """Queue those of the paused fires that were not drawn over."""
    world, terrain = worlds[index], terrains[0]
    for slot in range(len(places)):
        x, y, z = coordinates(places[slot])
        cell = cell_at(world, terrain, x, y, z)
        if cell & KIND == FIRE and not cell & PENDING:
            write_cell(world, terrain, x, y, z, cell | PENDING)
            schedule_fire(world, places[slot])
    return False
