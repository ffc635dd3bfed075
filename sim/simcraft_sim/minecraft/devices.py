"""Pressure plates, and the dispensers beside them, which shoot arrows."""

from simcraft_sim.blocks import DISPENSER, KIND, META_SHIFT, PLATE
from simcraft_sim.compiled.chance import normal
from simcraft_sim.compiled.kernels import inline_rule, rare_rule, rule
from simcraft_sim.compiled.records import items
from simcraft_sim.entity_kinds import ARROW
from simcraft_sim.minecraft.bodies import Player
from simcraft_sim.minecraft.boxes import Box, box_of, ceil, floor, length, overlap
from simcraft_sim.minecraft.cells import DEVICE_DUE, STATE, beside, cell_at, traits, write_cell
from simcraft_sim.minecraft.drops import ARROW_ITEM, stock_at
from simcraft_sim.minecraft.entities import chance_at, spawn
from simcraft_sim.minecraft.state import Terrain, World
from simcraft_sim.minecraft.updates import schedule_once

POWERED = 1 << META_SHIFT
PLATE_TICKS, DISPENSER_TICKS = 20, 4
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
            if traits(cell) & PLATE and not cell & POWERED and _is_pressed(player, x, y, z):
                _power(world, terrain, x, y, z, cell)


@rare_rule
def _power(world: World, terrain: Terrain, x: int, y: int, z: int, cell: int) -> None:
    write_cell(world, terrain, x, y, z, cell | POWERED)
    schedule_once(world, terrain, x, y, z, DEVICE_DUE, PLATE_TICKS)
    for face in range(6):
        i, j, k = beside(x, y, z, face)
        if cell_at(world, terrain, i, j, k) & KIND == DISPENSER:
            schedule_once(world, terrain, i, j, k, DEVICE_DUE, DISPENSER_TICKS)
            world.dispensing_until = world.tick + DISPENSER_TICKS


@rule
def update_device(world: World, terrain: Terrain, x: int, y: int, z: int) -> None:
    cell = cell_at(world, terrain, x, y, z)
    if traits(cell) & PLATE and _is_pressed(world.player, x, y, z):
        schedule_once(world, terrain, x, y, z, DEVICE_DUE, PLATE_TICKS)
    elif traits(cell) & PLATE:
        write_cell(world, terrain, x, y, z, cell & ~POWERED)
    elif cell & KIND == DISPENSER:
        stocks, index = items(world.stocks), stock_at(world, x, y, z)
        if index >= 0 and stocks[index].arrows:
            stocks[index].arrows -= 1
            _dispense(world, x, y, z, (cell & STATE) >> META_SHIFT)


@inline_rule
def _dispense(world: World, x: int, y: int, z: int, face: int) -> None:
    dx, dz = int(face == 5) - int(face == 4), int(face == 3) - int(face == 2)
    arrow = spawn(world, ARROW, (x + 0.5 + MUZZLE * dx, y + 0.5, z + 0.5 + MUZZLE * dz))
    chance, scale = chance_at(world, x, y, z), 1 / length(1.0, LIFT, 0.0)
    arrow.vx = SPEED * (dx * scale + SCATTER * normal(chance))
    arrow.vy = SPEED * (LIFT * scale + SCATTER * normal(chance))
    arrow.vz = SPEED * (dz * scale + SCATTER * normal(chance))
    arrow.stack.item, arrow.stack.count = ARROW_ITEM, 1
