"""Writing over blocks, as drawing, `/setblock` and `/fill` do."""

from simcraft_sim.blocks import AIR, DISPENSER, KIND, META_SHIFT
from simcraft_sim.compiled.kernels import inline_rule
from simcraft_sim.malmo.absolute import counted_from
from simcraft_sim.minecraft.bodies import Player
from simcraft_sim.minecraft.boxes import floor, position
from simcraft_sim.minecraft.cells import STATE, cell_at, kind_at
from simcraft_sim.minecraft.drops import drop_block, take_stock
from simcraft_sim.minecraft.placing import set_block
from simcraft_sim.minecraft.state import Terrain, World, unless_plain
from simcraft_sim.mission.flat import HEIGHT
from simcraft_sim.mission.orders import DESTROY, HOLLOW, KEEP, OUTLINE, Order

LARGEST_FILL = 32_768


@inline_rule
def overwrite(world: World, terrain: Terrain, x: int, y: int, z: int, state: int) -> None:
    _unstock(world, terrain, x, y, z)
    set_block(world, terrain, x, y, z, state)


@unless_plain()
def _unstock(world: World, terrain: Terrain, x: int, y: int, z: int) -> None:
    if world.stock_count and kind_at(world, terrain, x, y, z) == DISPENSER:
        take_stock(world, x, y, z)


@inline_rule
def fill(world: World, terrain: Terrain, player: Player, order: Order) -> None:
    """One that is too large, or that leaves the world, does nothing."""
    x, y, z = position(player)
    origin = floor(x) + 0.0, floor(y + 0.5) + 0.0, floor(z) + 0.0
    first = counted_from(origin, (order.x, order.y, order.z), order.relative + 0)
    last = counted_from(origin, (order.to_x, order.to_y, order.to_z), order.relative >> 3)
    (x0, x1), (y0, y1), (z0, z1) = _span(first[0], last[0]), _span(first[1], last[1]), _span(first[2], last[2])
    if y0 < 0 or y1 >= HEIGHT or (x1 - x0 + 1.0) * (y1 - y0 + 1) * (z1 - z0 + 1) > LARGEST_FILL:
        return
    for layer in range(y1 - y0 + 1):
        # The game tells neighbours only at the end, so nothing breaks off that is about to be cleared.
        j = y1 - layer if order.state == AIR else y0 + layer
        for k in range(z0, z1 + 1):
            for i in range(x0, x1 + 1):
                _fill_cell(world, terrain, order, i, j, k, (x0 < i < x1) & (y0 < j < y1) & (z0 < k < z1))


@inline_rule
def _span(first: float, last: float) -> tuple[int, int]:
    return floor(min(first, last)), floor(max(first, last))


@inline_rule
def _fill_cell(world: World, terrain: Terrain, order: Order, x: int, y: int, z: int, inside: bool) -> None:
    old, way = cell_at(world, terrain, x, y, z) & STATE, order.choice
    other = old & KIND != order.old_kind or not order.old_metas >> (old >> META_SHIFT) & 1
    if (way == KEEP and old != AIR) or (way == OUTLINE and inside) or (order.old_metas and other):
        return
    if way == DESTROY:
        drop_block(world, x, y, z, old)
    overwrite(world, terrain, x, y, z, AIR if way == HOLLOW and inside else order.state + 0)
