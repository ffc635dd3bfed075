"""DrawingDecorator, and how the agent starts."""

from simcraft_sim.blocks import AIR
from simcraft_sim.compiled.kernels import inline_rule
from simcraft_sim.compiled.records import items
from simcraft_sim.errors import Fault
from simcraft_sim.malmo.chat import obey, summon
from simcraft_sim.malmo.filling import overwrite
from simcraft_sim.malmo.state import Handlers
from simcraft_sim.minecraft.bodies import Player
from simcraft_sim.minecraft.boxes import Box, Y, clip
from simcraft_sim.minecraft.cells import kind_at, place_of
from simcraft_sim.minecraft.drops import add_item
from simcraft_sim.minecraft.entities import remove_within
from simcraft_sim.minecraft.inventory import equip
from simcraft_sim.minecraft.placing import stamp_row
from simcraft_sim.minecraft.state import Terrain, World, refuse, unless_plain
from simcraft_sim.mission.flat import HEIGHT
from simcraft_sim.mission.level import CONTAINER, ENTITY, ITEM, PATTERN, Draw, Level


@inline_rule
def draw_level(world: World, terrain: Terrain, level: Level) -> None:
    draws, pattern, used = items(level.draws), items(level.pattern), 0
    for index in range(level.count):
        draw = draws[index]
        if draw.shape == ITEM or draw.shape == ENTITY:
            _draw_entity(world, level, draw)
            continue
        remove_within(
            world, Box(draw.x0 + 0.0, draw.y0 + 0.0, draw.z0 + 0.0, draw.x1 + 1.0, draw.y1 + 1.0, draw.z1 + 1.0)
        )
        x0, width = draw.x0 + 0, draw.x1 - draw.x0 + 1
        for y in range(draw.y0, draw.y1 + 1):
            for z in range(draw.z0, draw.z1 + 1):
                if draw.shape == PATTERN:
                    stamp_row(world, terrain, x0, y, z, width, pattern, used)
                    used += width
                else:
                    for x in range(x0, x0 + width):
                        overwrite(world, terrain, x, y, z, draw.state + 0)
        if draw.shape == CONTAINER:
            _stock(world, draw)


@unless_plain(refuse)
def _draw_entity(world: World, level: Level, draw: Draw) -> None:
    if draw.shape == ENTITY:
        summon(world, items(level.orders)[draw.state])
    elif draw.state != AIR:
        add_item(world, (draw.x0 + 0.5, draw.y0 + 0.5, draw.z0 + 0.5), draw.state + 0, 1).unloaded = True


def _refuse_arrows(world: World, draw: Draw) -> None:
    if draw.arrows:
        world.fault = Fault.PLAIN_WORLD.value


@unless_plain(_refuse_arrows)
def _stock(world: World, draw: Draw) -> None:
    stocks = items(world.stocks)
    if world.stock_count == len(stocks):
        world.fault = Fault.STOCKS_FULL.value
    else:
        stock = stocks[world.stock_count]
        stock.place, stock.arrows = place_of(draw.x0 + 0, draw.y0 + 0, draw.z0 + 0), draw.arrows
        world.stock_count += 1


@inline_rule
def start_of(world: World, terrain: Terrain, level: Level) -> tuple[float, float, float]:
    if level.placed:
        return level.x, level.y, level.z
    top = HEIGHT
    while top > 0 and kind_at(world, terrain, 0, top - 1, 0) == AIR:
        top -= 1
    # The top block need not fill its cell.
    return 0.5, top + clip(world, terrain, Box(0.2, top + 0.0, 0.2, 0.8, top + 1.0, 0.8), Y, -1.0), 0.5


@inline_rule
def set_up(world: World, terrain: Terrain, player: Player, handlers: Handlers, level: Level) -> None:
    _equip(world, player, handlers)
    orders = items(level.orders)
    for index in range(level.order_count):
        if orders[index].spoken:
            obey(world, terrain, player, handlers, orders[index])


@unless_plain()
def _equip(world: World, player: Player, handlers: Handlers) -> None:
    if handlers.replaces_inventory or not world.reused:
        equip(world, player, items(handlers.inventory))
