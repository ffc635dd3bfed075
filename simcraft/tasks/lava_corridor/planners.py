"""An expert that reads the next few rows of the track, and plans afresh at every step."""

from simcraft.tasks.lava_corridor.track import (
    BRICK,
    DIAMOND,
    DIAMOND_ORE,
    EDGE,
    FEET,
    FLOOR,
    FORWARD,
    HEAD,
    JUMP,
    LEFT,
    MINE,
    RIGHT,
    SPACING,
    VEER_LEFT,
    VEER_RIGHT,
    Settings,
)
from simcraft_sim.blocks import AIR, COLLIDES, CUBE, IS_AIR
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import I32, Record, Span, items
from simcraft_sim.minecraft.bodies import Player
from simcraft_sim.minecraft.boxes import floor, position
from simcraft_sim.minecraft.cells import kind_at, traits
from simcraft_sim.minecraft.state import Terrain, World

LANES, ROWS = 2 * EDGE + 1, 8
# In steps: what a diamond is worth going out of the way for.
PRIZE, BLOCKED = 30, 1 << 20
TOES = 0.299
COASTING = 3.2  # ticks of its speed for which a player goes on, after a key is released


class Plan(Record):
    costs: Span[I32]
    """For each cell, from stepping forward out of it to the last row."""


@rule
def expert(settings: Settings, plan: Plan, world: World, terrain: Terrain) -> int:
    """Mines every diamond that no coal shields, picks up every loose one, and keeps off lava and plates."""
    at_x, _, at_z = position(world.player)
    x, z = min(max(floor(at_x), -EDGE), EDGE), floor(at_z + TOES)
    lane, mines = _lane_to_mine(settings, world, terrain, x, z)
    if not mines:
        lane = _lane_to_leave_by(settings, plan, world, terrain, x, z)
    blocked = traits(kind_at(world, terrain, lane, FEET, z + 1)) & CUBE != 0
    if settings.smooth:
        return _steer(world.player, lane, z, blocked)
    if lane != x:
        return LEFT if lane > x else RIGHT
    if blocked and _is_open(settings, world, terrain, x, z + 1):
        return JUMP
    return MINE if mines or (blocked and not settings.loose) else FORWARD


@rule
def _is_open(settings: Settings, world: World, terrain: Terrain, x: int, z: int) -> bool:
    """Whether the player can stand there. A hurdle is a wall with no gap, and nothing on top."""
    feet, over = traits(kind_at(world, terrain, x, FEET, z)), kind_at(world, terrain, x, HEAD, z)
    if abs(x) > EDGE or over != AIR:
        return False
    if feet & CUBE:
        return bool(settings.hazards) and z % SPACING == 0 and kind_at(world, terrain, x, FEET, z) == BRICK
    return feet & IS_AIR != 0 and traits(kind_at(world, terrain, x, FLOOR, z)) & COLLIDES != 0


@inline_rule
def _open_stretch(settings: Settings, world: World, terrain: Terrain, x: int, z: int) -> tuple[int, int]:
    west = east = x
    while _is_open(settings, world, terrain, west - 1, z):
        west -= 1
    while _is_open(settings, world, terrain, east + 1, z):
        east += 1
    return west, east


@inline_rule
def _lane_to_mine(settings: Settings, world: World, terrain: Terrain, x: int, z: int) -> tuple[int, bool]:
    """From the gap, the pickaxe reaches the first ore of each lane."""
    west, east = _open_stretch(settings, world, terrain, x, z)
    best, found = x, False
    for lane in range(west, east + 1 if z % SPACING < 2 and not (settings.loose or settings.smooth) else west):
        first = kind_at(world, terrain, lane, FEET, z + 1)
        if first == AIR and z % SPACING == 0:
            first = kind_at(world, terrain, lane, FEET, z + 2)
        if first == DIAMOND_ORE and (not found or abs(lane - x) < abs(best - x)):
            best, found = lane, True
    return best, found


@inline_rule
def _lane_to_leave_by(settings: Settings, plan: Plan, world: World, terrain: Terrain, x: int, z: int) -> int:
    costs = items(plan.costs)
    for row in range(ROWS - 1, -1, -1):
        for lane in range(-EDGE, EDGE + 1):
            cost, ahead = 0, z + row + 1
            if row < ROWS - 1:
                cost = _best_exit(settings, plan, world, terrain, lane, ahead, row + 1)[1]
                if kind_at(world, terrain, lane, FEET, ahead) == DIAMOND_ORE or _passes_diamond(world, lane, ahead):
                    cost -= PRIZE
                if kind_at(world, terrain, lane, FEET, ahead) != DIAMOND_ORE and not _is_open(
                    settings, world, terrain, lane, ahead
                ):
                    cost += BLOCKED
            costs[row * LANES + lane + EDGE] = cost
    return _best_exit(settings, plan, world, terrain, x, z, 0)[0]


@rule
def _best_exit(
    settings: Settings, plan: Plan, world: World, terrain: Terrain, x: int, z: int, row: int
) -> tuple[int, int]:
    west, east = _open_stretch(settings, world, terrain, x, z)
    best, least = x, ROWS * BLOCKED
    for lane in range(west, east + 1):
        cost = items(plan.costs)[row * LANES + lane + EDGE] + abs(lane - x)
        if cost < least or (cost == least and abs(lane - x) > abs(best - x)):
            best, least = lane, cost
    return best, least


@inline_rule
def _passes_diamond(world: World, x: int, z: int) -> bool:
    entities, found = items(world.entities), False
    for index in range(world.entity_count):
        item = entities[index]
        found |= item.stack.item == DIAMOND and floor(item.z) == z and abs(item.x - x - 0.5) < 1.2
    return found


@inline_rule
def _steer(player: Player, lane: int, z: int, blocked: bool) -> int:
    """With continuous movement: slide into the lane, then dig or go on."""
    at_x, _, at_z = position(player)
    off = lane + 0.5 - (at_x + COASTING * player.vx)
    if blocked and floor(at_x) == lane and abs(off) < 0.5:
        return MINE if at_z - z > 0.3 else FORWARD
    if abs(off) < 0.18:
        return FORWARD
    if abs(off) < 0.45 or at_z - z + COASTING * player.vz < 0.3:  # its heels may still be beside a block
        return VEER_LEFT if off > 0 else VEER_RIGHT
    return LEFT if off > 0 else RIGHT
