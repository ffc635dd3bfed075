"""Carries out the slash commands that no built-in task needs."""

from simcraft_sim.compiled.kernels import inline_rule
from simcraft_sim.compiled.records import items
from simcraft_sim.item_kinds import ITEM_KIND, SLOTS
from simcraft_sim.malmo.absolute import counted_from, face, move_to
from simcraft_sim.malmo.clocks import set_time, world_time
from simcraft_sim.malmo.filling import fill
from simcraft_sim.malmo.state import Handlers
from simcraft_sim.minecraft.bodies import CREATIVE, Entity, Player
from simcraft_sim.minecraft.boxes import Point
from simcraft_sim.minecraft.effects import INSTANT, apply_effect
from simcraft_sim.minecraft.entities import wake
from simcraft_sim.minecraft.inventory import set_slot, stow
from simcraft_sim.minecraft.items import throw
from simcraft_sim.minecraft.state import FOREVER, Terrain, World, if_full, refuse
from simcraft_sim.mission.orders import (
    ADD_TIME,
    ALL_AXES,
    CLEAR,
    EFFECT,
    FILL,
    GIVE,
    HELD,
    REPLACE_ITEM,
    SET_DIFFICULTY,
    SET_MODE,
    SET_RULE,
    SET_TIME,
    TELEPORT,
    VISIT,
    Order,
)


@if_full(refuse)
def change_world(world: World, terrain: Terrain, player: Player, handlers: Handlers, order: Order) -> None:
    if order.what == FILL:
        fill(world, terrain, player, order)
        return
    time = order.amount + 0 if order.what == SET_TIME else world_time(world, handlers)
    if order.what == SET_DIFFICULTY:
        world.difficulty = order.choice
    elif order.what == SET_RULE:
        world.rules_off = (world.rules_off | order.choice) - order.choice * order.amount
    set_time(world, min(time + order.amount * (order.what == ADD_TIME), FOREVER))
    player.stirred = True
    for index in range(world.entity_count):
        wake(world, items(world.entities)[index])


@if_full(refuse)
def change_player(world: World, terrain: Terrain, player: Player, handlers: Handlers, order: Order) -> None:
    item, count = order.item + 0, order.amount + 0
    if order.what == EFFECT:
        ticks = order.seconds * (1 if order.choice + 0 in INSTANT else 20)
        apply_effect(world, player, order.choice + 0, min(order.amplifier + 1, 255), ticks)
    elif order.what == TELEPORT:
        move_to(world, terrain, player, (order.x, order.y, order.z), order.relative & ALL_AXES)
        yaw, pitch = _angles(order, player.yaw + 0.0, player.pitch + 0.0)
        _turn(player, handlers, yaw, pitch)
    elif order.what == GIVE and item:
        left = stow(world, item, count)
        if left:
            throw(world, player, item, left)
    elif order.what == CLEAR:
        _clear(world, player, item, bool(order.exact), count)
    elif order.what == REPLACE_ITEM:
        set_slot(world, player, world.hand.slot + 0 if order.slot == HELD else order.slot + 0, item, count)
    elif order.what == SET_MODE:
        player.mode, player.flying = order.choice, player.flying and order.choice == CREATIVE
        player.resting, player.stirred = False, True


@if_full(refuse)
def change_entity(
    world: World, terrain: Terrain, handlers: Handlers, order: Order, sender: Point, entity: Entity
) -> None:
    at, player = (entity.x, entity.y, entity.z), world.player
    if order.what == VISIT:
        move_to(world, terrain, player, at, order.relative + 0)
        _turn(player, handlers, entity.yaw + 0.0, entity.pitch + 0.0)
        return
    to = counted_from(sender if order.from_player else at, (order.x, order.y, order.z), order.relative + 0)
    entity.x, entity.y, entity.z = entity.old_x, entity.old_y, entity.old_z = to
    entity.yaw, entity.pitch = _angles(order, entity.yaw + 0.0, entity.pitch + 0.0)
    entity.head_yaw, entity.vy, entity.has_waypoint, entity.route = entity.yaw, 0.0, False, 0
    wake(world, entity)


@inline_rule
def _angles(order: Order, yaw: float, pitch: float) -> tuple[float, float]:
    return order.yaw + yaw * (order.relative >> 3 & 1), order.pitch + pitch * (order.relative >> 4 & 1)


@inline_rule
def _turn(player: Player, handlers: Handlers, yaw: float, pitch: float) -> None:
    """ContinuousMovementCommands undoes at once any turn that is not Malmo's own."""
    if not handlers.holds_head:
        face(player, yaw, pitch)


@inline_rule
def _clear(world: World, player: Player, item: int, exact: bool, count: int) -> None:
    """Air stands for every item."""
    for slot in range(SLOTS):
        stack = items(world.inventory)[slot]
        alike = item == 0 or (stack.item if exact else stack.item & ITEM_KIND) == item
        taken = min(count, stack.count + 0) * alike
        if taken:
            set_slot(world, player, slot, stack.item + 0, stack.count - taken)
            count -= taken
