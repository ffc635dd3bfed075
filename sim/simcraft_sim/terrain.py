"""Builds what a batch shares, by letting the rules draw the mission in one scratch world."""

import dataclasses
from typing import Any

import numpy as np

from simcraft_sim import engine
from simcraft_sim.backend import Commands, Senses
from simcraft_sim.blocks import (
    CUBE,
    FENCE,
    FRAGILE,
    FUEL,
    IS_AIR,
    IS_LAVA,
    KIND,
    LEAFY,
    SLAB,
    TRAITS,
    UNCOMMON,
    UPPER_HALF,
)
from simcraft_sim.capacity import Capacity
from simcraft_sim.compiled.cpu import Cpu
from simcraft_sim.compiled.kernels import Kernel
from simcraft_sim.compiled.records import Table
from simcraft_sim.errors import Fault, MissionError, WorldFaultError
from simcraft_sim.malmo.handlers import HandlerTable
from simcraft_sim.malmo.state import Agent
from simcraft_sim.minecraft.cells import CHUNK_CELLS, FIRE_DUE
from simcraft_sim.minecraft.placing import LIVELY
from simcraft_sim.minecraft.shapes import FENCE_HEIGHT
from simcraft_sim.minecraft.state import Terrain
from simcraft_sim.mission.elements import Mission, Placement
from simcraft_sim.mission.flat import HEIGHT, flat_world
from simcraft_sim.mission.level import levels_of
from simcraft_sim.mission.orders import BORDER

ALOFT = 1e6  # where the scratch world's player disturbs nothing


def build_terrain(mission: Mission, capacity: Capacity, head_start: int = 0) -> Table:
    """If liquids settle within the head start, that is done here once, and no world has to."""
    drawing = levels_of([dataclasses.replace(mission, placement=Placement(0.5, ALOFT, 0.5))])
    roomy = Capacity.for_levels(drawing, capacity)
    entities = roomy.entities * bool(capacity.entities)
    scratch = dataclasses.replace(roomy, entities=entities, full=capacity.full).worlds(1)
    flat = _flat_fields(mission, capacity, scratch.lengths["window"])
    scratch["window"][:] = flat["window"]

    handlers = HandlerTable(Mission(world=mission.world), head_start=head_start).table
    faults, choices, seeds, started = (np.zeros(1, dtype) for dtype in (np.uint8, np.int32, np.uint64, np.bool_))
    tables = (scratch, Table.of(Terrain, **flat), Table(Agent, 1), handlers, Table(Senses, 1))

    def run(kernel: Kernel, *arrays: Any) -> None:
        if Cpu().bind(kernel, *(table.records for table in tables), faults, *arrays)(0, 1):
            raise WorldFaultError(0, Fault(faults[0]))

    run(engine.reset, drawing.records, choices, seeds, started)
    world = scratch.copy_to_host()[0]
    if head_start and world["update_count"] and not _is_chancy(world, capacity):
        run(engine.step, Table(Commands, 1).records, started)
        world = world if scratch[0]["update_count"] or _is_chancy(scratch[0], capacity) else scratch[0]
    _check_room(world, capacity)
    return Table.of(Terrain, **flat | _drawn_fields(world, bool(capacity.entities)))


def _is_chancy(world: Any, capacity: Capacity) -> bool:
    """Whether it has fire, leaves or entities, whose fate each world must draw for itself."""
    fires = world["updates"][world["first_update"] :][: world["update_count"]]["flag"] == FIRE_DUE
    return bool(fires.any() or world["heights"]["traits"] & LEAFY or (capacity.entities and world["entity_count"]))


def _check_room(world: Any, capacity: Capacity) -> None:
    if capacity.entities and world["entity_count"] > capacity.entities:
        raise WorldFaultError(0, Fault.ENTITIES_FULL)
    if capacity.entities and world["stock_count"] > capacity.stocks:
        raise WorldFaultError(0, Fault.STOCKS_FULL)


def _drawn_fields(world: Any, lively: bool) -> dict[str, Any]:
    updates = world["updates"][world["first_update"] :][: world["update_count"]]
    fires = updates["flag"] == FIRE_DUE
    fields = {
        **{name: world[name] for name in ("heights", "precarious", "window", "chunk_keys", "chunk_starts")},
        "chunks": world["chunks"][: world["chunk_count"] * CHUNK_CELLS],
        "updates": np.concatenate([np.sort(updates[fires], order="place"), updates[~fires]]),
    }
    if lively:
        fields["lava"], fields["stocks"] = world["lava"], world["stocks"][: world["stock_count"]]
        fields["foliage"], fields["entities"] = world["foliage"], world["entities"][: world["entity_count"]]
    return fields


def _flat_fields(mission: Mission, capacity: Capacity, window_cells: int) -> dict[str, Any]:
    flat = flat_world(mission.world.generator_string)
    layers = np.array(flat.layers, np.uint16)
    traits = TRAITS[layers & KIND]
    (x0, y0, z0), (width, height, depth) = capacity.corner, capacity.sides
    if y0 < 0 or y0 + height > HEIGHT:
        raise MissionError(f"the window must lie within heights 0 to {HEIGHT - 1}")
    if np.any(traits & (LIVELY if not capacity.entities else 0 if capacity.full else UNCOMMON)):
        raise WorldFaultError(0, Fault.PLAIN_WORLD)
    air, fuel, lava = (np.flatnonzero(traits & trait) for trait in (IS_AIR, FUEL, IS_LAVA))
    top = np.flatnonzero(traits != IS_AIR).max(initial=-1)
    floor = top + (0.5 if traits[top] & SLAB and not layers[top] & UPPER_HALF else 1)
    surface = max(floor, np.flatnonzero(traits & FENCE).max(initial=-2) + FENCE_HEIGHT)
    edge = BORDER if len(lava) else -BORDER
    return {
        **{"x0": x0, "y0": y0, "z0": z0, "width": width, "height": height, "depth": depth},
        "lava": (-edge, lava.min(initial=HEIGHT), -edge, edge, lava.max(initial=-1), edge),
        "foliage": (BORDER, HEIGHT, BORDER, -BORDER, -1, -BORDER),
        "heights": (
            surface,
            np.bitwise_or.reduce(traits),
            air.min(initial=HEIGHT),
            fuel.min(initial=HEIGHT),
            fuel.max(initial=-1),
            bool(traits[top] & (CUBE | SLAB)) and surface == floor,
        ),
        "precarious": bool(np.any(traits & FRAGILE)),
        "humid": flat.humid,
        "window": np.resize(layers[y0 : y0 + height].repeat(width * depth), window_cells),
        "layers": layers,
        "chunk_keys": [0],
    }
