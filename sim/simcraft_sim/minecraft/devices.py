"""Pressure plates, and what acts after a delay: buttons, lamps, dispensers and sand."""

from simcraft_sim.blocks import DISPENSER, FALLS, KIND, META_SHIFT, PLATE, Form, column
from simcraft_sim.compiled.chance import normal
from simcraft_sim.compiled.kernels import inline_rule, rare_rule, rule
from simcraft_sim.compiled.records import items
from simcraft_sim.entity_kinds import ARROW
from simcraft_sim.minecraft.bodies import Player
from simcraft_sim.minecraft.boxes import Box, box_of, ceil, floor, length, overlap
from simcraft_sim.minecraft.cells import DEVICE_DUE, STATE, cell_at, traits, write_cell
from simcraft_sim.minecraft.drops import ARROW_ITEM, stock_at
from simcraft_sim.minecraft.entities import chance_at, spawn
from simcraft_sim.minecraft.falling import let_fall
from simcraft_sim.minecraft.placing import set_block
from simcraft_sim.minecraft.redstone import POWERED, is_lamp, light_lamp, signal
from simcraft_sim.minecraft.shapes import facing_of, form_of, toward
from simcraft_sim.minecraft.state import Terrain, World, if_full
from simcraft_sim.minecraft.updates import schedule_once

PRESSED, WEIGHTS = 1 << META_SHIFT, 15 << META_SHIFT
HELD_TICKS = column({"*_plate stone_button": 20, "*_weighted_*": 10, "wooden_button": 30})
"""How long a switch stays on before it is looked at again."""
MUZZLE, LIFT, SPEED, SCATTER = 0.7, 0.1, 1.1, 6 * 0.0075


@inline_rule
def _is_pressed(player: Player, x: int, y: int, z: int) -> bool:
    return overlap(box_of(player), Box(x + 0.125, y + 0.0, z + 0.125, x + 0.875, y + 0.25, z + 0.875))


@rule
def tread_on_plates(world: World, terrain: Terrain, player: Player) -> None:
    y = floor(player.y0)
    for z in range(floor(player.z0), ceil(player.z1)):
        for x in range(floor(player.x0), ceil(player.x1)):
            cell = cell_at(world, terrain, x, y, z)
            if traits(cell) & PLATE and not cell & WEIGHTS and _is_pressed(player, x, y, z):
                _weigh(world, terrain, x, y, z)


@rare_rule
def _weigh(world: World, terrain: Terrain, x: int, y: int, z: int) -> None:
    cell, pressed = cell_at(world, terrain, x, y, z), _is_pressed(world.player, x, y, z)
    if pressed != bool(cell & WEIGHTS):
        write_cell(world, terrain, x, y, z, cell & ~WEIGHTS | PRESSED * pressed)  # it looks and collides as before
        signal(world, terrain, x, y, z, cell, pressed)
    if pressed:
        schedule_once(world, terrain, x, y, z, DEVICE_DUE, HELD_TICKS[cell & KIND] + 0)


@rule
def update_device(world: World, terrain: Terrain, x: int, y: int, z: int) -> None:
    cell = cell_at(world, terrain, x, y, z)
    if traits(cell) & PLATE:
        _weigh(world, terrain, x, y, z)
    elif cell & KIND == DISPENSER:
        stocks, index = items(world.stocks), stock_at(world, x, y, z)
        if index >= 0 and stocks[index].arrows:
            stocks[index].arrows -= 1
            _dispense(world, x, y, z, facing_of(cell))
    else:
        _update_uncommon(world, terrain, x, y, z, cell)


@if_full()
def _update_uncommon(world: World, terrain: Terrain, x: int, y: int, z: int, cell: int) -> None:
    if traits(cell) & FALLS:
        let_fall(world, terrain, x, y, z)
    elif form_of(cell) == Form.BUTTON:
        set_block(world, terrain, x, y, z, cell & STATE & ~POWERED)
    elif is_lamp(cell):
        light_lamp(world, terrain, x, y, z)


@inline_rule
def _dispense(world: World, x: int, y: int, z: int, facing: int) -> None:
    dx, dy, dz = toward(0, 0, 0, facing)
    arrow = spawn(world, ARROW, (x + 0.5 + MUZZLE * dx, y + 0.5 + MUZZLE * dy, z + 0.5 + MUZZLE * dz))
    chance, scale = chance_at(world, x, y, z), 1 / length(float(dx), dy + LIFT, float(dz))
    arrow.vx = SPEED * (dx * scale + SCATTER * normal(chance))
    arrow.vy = SPEED * ((dy + LIFT) * scale + SCATTER * normal(chance))
    arrow.vz = SPEED * (dz * scale + SCATTER * normal(chance))
    arrow.stack.item, arrow.stack.count = ARROW_ITEM, 1
