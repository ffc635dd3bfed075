"""DrawingDecorator, and where the agent starts."""

from simcraft_sim.blocks import AIR
from simcraft_sim.compiled.kernels import inline_rule
from simcraft_sim.compiled.records import items
from simcraft_sim.minecraft.boxes import Box, Y, clip
from simcraft_sim.minecraft.cells import kind_at, place_of
from simcraft_sim.minecraft.items import add_item, remove_items
from simcraft_sim.minecraft.placing import set_block, stamp_row
from simcraft_sim.minecraft.state import Terrain, World
from simcraft_sim.mission.flat import HEIGHT
from simcraft_sim.mission.level import ITEM, PATTERN, Level


@inline_rule
def draw_level(world: World, terrain: Terrain, level: Level) -> None:
    draws, pattern, used = items(level.draws), items(level.pattern), 0
    for index in range(level.count):
        draw = draws[index]
        if draw.shape == ITEM:
            add_item(world, place_of(draw.x0 + 0, draw.y0 + 0, draw.z0 + 0), draw.state + 0)
            continue
        if world.item_count:
            remove_items(world, draw)
        x0, width = draw.x0 + 0, draw.x1 - draw.x0 + 1
        for y in range(draw.y0, draw.y1 + 1):
            for z in range(draw.z0, draw.z1 + 1):
                if draw.shape == PATTERN:
                    stamp_row(world, terrain, x0, y, z, width, pattern, used)
                    used += width
                else:
                    for x in range(x0, x0 + width):
                        set_block(world, terrain, x, y, z, draw.state + 0)


@inline_rule
def start_of(world: World, terrain: Terrain, level: Level) -> tuple[float, float, float]:
    if level.placed:
        return level.x, level.y, level.z
    top = HEIGHT
    while top > 0 and kind_at(world, terrain, 0, top - 1, 0) == AIR:
        top -= 1
    # The top block need not fill its cell.
    return 0.5, top + clip(world, terrain, Box(0.2, top + 0.0, 0.2, 0.8, top + 1.0, 0.8), Y, -1.0), 0.5
