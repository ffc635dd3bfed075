"""Builds what a batch shares, by letting the rules draw the mission in one scratch world."""

import dataclasses
from typing import Any

import numpy as np

from simcraft_sim import engine
from simcraft_sim.backend import Senses
from simcraft_sim.blocks import FRAGILE, FUEL, IS_AIR, KIND, TRAITS
from simcraft_sim.capacity import Capacity, chunks_drawn
from simcraft_sim.compiled.cpu import Cpu
from simcraft_sim.compiled.records import Table
from simcraft_sim.errors import Fault, MissionError, WorldFaultError
from simcraft_sim.malmo.handlers import HandlerTable
from simcraft_sim.malmo.state import Agent
from simcraft_sim.minecraft.cells import CHUNK_CELLS
from simcraft_sim.minecraft.state import Terrain
from simcraft_sim.mission.elements import Mission
from simcraft_sim.mission.flat import HEIGHT, flat_world
from simcraft_sim.mission.level import levels_of


def build_terrain(mission: Mission, capacity: Capacity) -> Table:
    drawing = levels_of([mission])
    roomy = dataclasses.replace(capacity, chunks=chunks_drawn(drawing) + capacity.chunks, items=len(mission.draws))
    scratch = roomy.worlds(1)
    flat = _flat_fields(mission, capacity, scratch.lengths["window"])
    scratch["window"][:] = flat["window"]

    handlers = HandlerTable(Mission(world=mission.world)).table
    tables = (scratch, Table.of(Terrain, **flat), Table(Agent, 1), handlers, Table(Senses, 1))
    faults, choices, seeds = np.zeros(1, np.uint8), np.zeros(1, np.int32), np.zeros(1, np.uint64)
    draw = Cpu().bind(engine.reset, *(table.records for table in tables), faults, drawing.records, choices, seeds)
    if draw(0, 1):
        raise WorldFaultError(0, Fault(faults[0]))

    world = scratch[0]
    drawn = {
        **{name: world[name] for name in ("heights", "precarious", "window", "chunk_keys", "chunk_starts")},
        "chunks": world["chunks"][: world["chunk_count"] * CHUNK_CELLS],
        "fires": np.sort(world["updates"]["place"][: world["update_count"]]),
        "items": world["items"][: world["item_count"]],
    }
    return Table.of(Terrain, **flat | drawn)


def _flat_fields(mission: Mission, capacity: Capacity, window_cells: int) -> dict[str, Any]:
    flat = flat_world(mission.world.generator_string)
    layers = np.array(flat.layers, np.uint16)
    traits = TRAITS[layers & KIND]
    if np.any(traits & FRAGILE):
        raise MissionError("a flat world with a layer of fire, carpet or ladders is not simulated; draw them instead")
    (x0, y0, z0), (width, height, depth) = capacity.corner, capacity.sides
    if y0 < 0 or y0 + height > HEIGHT:
        raise MissionError(f"the window must lie within heights 0 to {HEIGHT - 1}")
    air, fuel = np.flatnonzero(traits & IS_AIR), np.flatnonzero(traits & FUEL)
    return {
        **{"x0": x0, "y0": y0, "z0": z0, "width": width, "height": height, "depth": depth},
        "heights": (air.min(initial=HEIGHT), fuel.min(initial=HEIGHT), fuel.max(initial=-1)),
        "humid": flat.humid,
        "window": np.resize(layers[y0 : y0 + height].repeat(width * depth), window_cells),
        "layers": layers,
        "chunk_keys": [0],
    }
