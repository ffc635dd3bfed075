"""Power, without wires: a source powers what it touches, and a switch also what touches the cube that holds it."""

import numpy as np

from simcraft_sim.block_shapes import NOWHERE
from simcraft_sim.blocks import (
    DISPENSER,
    FRAGILE,
    KIND,
    META_SHIFT,
    OPAQUE,
    OPEN,
    POWERS,
    UP,
    UPPER_HALF,
    WIRED,
    Form,
    column,
    kinds_like,
)
from simcraft_sim.compiled.kernels import inline_rule, rare_rule, rule
from simcraft_sim.minecraft.cells import DEVICE_DUE, cell_at, traits
from simcraft_sim.minecraft.changing import change_cell
from simcraft_sim.minecraft.shapes import cell_toward, form_of, halves_of, meta_of, opposite, toward
from simcraft_sim.minecraft.state import Terrain, World, if_full
from simcraft_sim.minecraft.support import holder_of
from simcraft_sim.minecraft.updates import schedule_once

POWERED, DOOR_POWERED = 8 << META_SHIFT, 2 << META_SHIFT
"""Of a lever, a button or a gate, and of a door's upper half."""
LAMP, LIT_LAMP = kinds_like("redstone_lamp lit_redstone_lamp")
DISPENSER_TICKS = LAMP_TICKS = 4
_SWITCHING_BITS = column({"lever *_button": 8, "*_plate": 15})


@inline_rule
def is_on(cell: int) -> bool:
    bits = np.int64(_SWITCHING_BITS[np.uint8(cell)])
    return bool(traits(cell) & POWERS and (bits == 0 or meta_of(cell) & bits))


@inline_rule
def _charges(source: int) -> int:
    """The face whose cube passes its power on."""
    return NOWHERE if not traits(source) & FRAGILE else UP if form_of(source) == Form.TORCH else holder_of(source)


@rare_rule
def signal(world: World, terrain: Terrain, x: int, y: int, z: int, source: int, on: bool) -> None:
    """Tell what a source reaches that it has gone on or off."""
    for centre in (NOWHERE, _charges(source)):
        at_x, at_y, at_z = toward(x, y, z, centre)
        fires = on and traits(source) & FRAGILE != 0
        fires &= centre == NOWHERE or traits(cell_at(world, terrain, at_x, at_y, at_z)) & OPAQUE != 0
        for face in range(6):
            i, j, k = toward(at_x, at_y, at_z, face)
            cell = cell_at(world, terrain, i, j, k)
            if traits(cell) & WIRED:
                respond(world, terrain, i, j, k)
            elif fires and cell & KIND == DISPENSER:
                schedule_once(world, terrain, i, j, k, DEVICE_DUE + 0, DISPENSER_TICKS + 0)
                world.dispensing_until = world.tick + DISPENSER_TICKS


@rule
def is_powered(world: World, terrain: Terrain, x: int, y: int, z: int) -> bool:
    for face in range(6):
        i, j, k = toward(x, y, z, face)
        cell = cell_at(world, terrain, i, j, k)
        if is_on(cell) and not (form_of(cell) == Form.TORCH and holder_of(cell) == opposite(face)):
            return True
        for onward in range(6 if traits(cell) & OPAQUE else 0):
            source = cell_toward(world, terrain, i, j, k, onward)
            if is_on(source) and _charges(source) == opposite(onward):
                return True
    return False


@if_full(rare=True)
def respond(world: World, terrain: Terrain, x: int, y: int, z: int) -> None:
    """A door or a gate moves only when its power changes, so that a hand can shut one that is powered."""
    cell, powered = cell_at(world, terrain, x, y, z), is_powered(world, terrain, x, y, z)
    if form_of(cell) == Form.DOOR:
        (lower, upper), foot = halves_of(world, terrain, x, y, z, cell), y - int(cell & UPPER_HALF != 0)
        powered = powered or is_powered(world, terrain, x, y + 1 if foot == y else foot, z)
        if lower != upper and powered != bool(upper & DOOR_POWERED):
            set_bits(world, terrain, x, foot + 1, z, DOOR_POWERED + 0, powered)
            set_bits(world, terrain, x, foot, z, OPEN + 0, powered)
        elif not upper & UPPER_HALF:  # a door that was drawn without an upper half
            set_bits(world, terrain, x, y, z, OPEN + 0, powered)
    elif form_of(cell) == Form.GATE:
        if powered != bool(cell & POWERED):
            set_bits(world, terrain, x, y, z, OPEN | POWERED, powered)
    elif form_of(cell) == Form.TRAPDOOR:
        set_bits(world, terrain, x, y, z, OPEN + 0, powered)
    elif powered:
        light_lamp(world, terrain, x, y, z)
    elif cell & KIND == LIT_LAMP:
        schedule_once(world, terrain, x, y, z, DEVICE_DUE + 0, LAMP_TICKS + 0)


@inline_rule
def is_lamp(cell: int) -> bool:
    return cell & KIND in (LAMP, LIT_LAMP)


@rule
def light_lamp(world: World, terrain: Terrain, x: int, y: int, z: int) -> None:
    """Or put it out."""
    if is_powered(world, terrain, x, y, z) != (cell_at(world, terrain, x, y, z) & KIND == LIT_LAMP):
        flip_bits(world, terrain, x, y, z, LAMP ^ LIT_LAMP)


@inline_rule
def set_bits(world: World, terrain: Terrain, x: int, y: int, z: int, bits: int, on: bool) -> None:
    flip_bits(world, terrain, x, y, z, (cell_at(world, terrain, x, y, z) ^ bits * on) & bits)


@rule
def flip_bits(world: World, terrain: Terrain, x: int, y: int, z: int, bits: int) -> None:
    if bits:
        change_cell(world, terrain, x, y, z, cell_at(world, terrain, x, y, z) ^ bits)
