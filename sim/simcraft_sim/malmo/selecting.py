"""Whom a slash command selects. A candidate is an entity's index, or -1 for the player."""

import math

from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import items
from simcraft_sim.entity_kinds import PLAYER
from simcraft_sim.errors import Fault
from simcraft_sim.malmo.state import Handlers
from simcraft_sim.minecraft.boxes import Box, Point, floor, overlap, position
from simcraft_sim.minecraft.entities import box_at
from simcraft_sim.minecraft.state import World, if_full
from simcraft_sim.mission.orders import BOXED, NAMED, NOT_NAMED, RANGED, VISIT, Order

Limit = tuple[float, int]
"""The rank and the index of the last candidate that is taken."""


@inline_rule
def _kind_of(world: World, index: int) -> int:
    return PLAYER if index < 0 else items(world.entities)[index].kind + 0


def _no_limit(world: World, handlers: Handlers, order: Order, sender: Point) -> Limit:
    if order.who.given:
        world.fault = Fault.PLAIN_WORLD.value
    return math.inf, 0


def _is_of_the_kinds(world: World, handlers: Handlers, order: Order, sender: Point, limit: Limit, index: int) -> bool:
    return order.kind >> _kind_of(world, index) & 1 != 0


@if_full(_no_limit)
def limit_of(world: World, handlers: Handlers, order: Order, sender: Point) -> Limit:
    """Worked out first, since a command moves or removes those it takes. A visit needs exactly one."""
    wanted = abs(order.who.count + 0)
    limit, taken = (-math.inf if wanted or order.what == VISIT else math.inf, 0), 0
    while taken < (wanted if wanted else 2 * (order.what == VISIT)):
        following = math.inf, 0
        for index in range(-1, world.entity_count):
            rank = _rank(world, handlers, order, sender, index), index
            following = rank if limit < rank < following else following
        if following[0] == math.inf:
            break
        limit, taken = following, taken + 1
    return (-math.inf, 0) if order.what == VISIT and taken > 1 else limit


@if_full(_is_of_the_kinds)
def is_selected(world: World, handlers: Handlers, order: Order, sender: Point, limit: Limit, index: int) -> bool:
    rank = _rank(world, handlers, order, sender, index)
    return rank < math.inf and (rank, index) <= limit


@rule
def _rank(world: World, handlers: Handlers, order: Order, sender: Point, index: int) -> float:
    """Lower for those that are taken first, and infinite for one that does not fit."""
    who, kind, at = order.who, _kind_of(world, index), position(world.player)
    fits = order.kind >> kind & 1 != 0
    if index >= 0:
        entity = items(world.entities)[index]
        at, fits = (entity.x, entity.y, entity.z), fits and not entity.gone
    elif who.given & (NOT_NAMED if who.name == handlers.name else NAMED):
        fits = False
    x = who.x + 0.5 if who.given & 1 else sender[0]
    y = who.y + 0.0 if who.given & 2 else sender[1]
    z = who.z + 0.5 if who.given & 4 else sender[2]
    dx, dy, dz = at[0] - x, at[1] - y, at[2] - z
    distance = math.sqrt(dx * dx + dy * dy + dz * dz)
    if who.given & RANGED:
        fits &= who.nearest <= distance <= who.furthest
    if who.given & BOXED:
        (x0, x1), (y0, y1), (z0, z1) = _ends(x, who.dx + 0), _ends(y, who.dy + 0), _ends(z, who.dz + 0)
        fits &= overlap(Box(x0, y0, z0, x1, y1, z1), box_at(kind, at))
    return math.inf if not fits else -distance if who.count < 0 else distance


@inline_rule
def _ends(start: float, cells: int) -> tuple[float, float]:
    return floor(start) + min(cells, 0) + 0.0, floor(start) + max(cells, 0) + 1.0
