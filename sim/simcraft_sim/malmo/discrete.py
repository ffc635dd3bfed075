"""DiscreteMovementCommands: a block or a quarter turn at a time, each with extra ticks of the player's physics."""

import numpy as np

from simcraft_sim.backend import Verb
from simcraft_sim.blocks import AIR, CUBE, FENCE, KIND, SCALDS
from simcraft_sim.compiled.kernels import inline_rule
from simcraft_sim.compiled.records import items
from simcraft_sim.malmo.building import put_block, take_block
from simcraft_sim.malmo.continuous import press_keys
from simcraft_sim.malmo.placements import after_use, before_use
from simcraft_sim.malmo.state import Agent, Handlers
from simcraft_sim.malmo.touching import check_touches
from simcraft_sim.minecraft.bodies import Player
from simcraft_sim.minecraft.boxes import box_of, floor, obstructed, position, set_box, shifted
from simcraft_sim.minecraft.cells import STATE, cell_at, traits
from simcraft_sim.minecraft.collision import move
from simcraft_sim.minecraft.living import look_at_entities
from simcraft_sim.minecraft.movement import move_player
from simcraft_sim.minecraft.state import Terrain, World

LONGEST_FALL = 256

_STEPS = np.array([(0, 1), (-1, 0), (0, -1), (1, 0)], np.float64)  # x and z, for each heading
_AHEAD, _RIGHT = -1, -2
_WAYS = {"SOUTH": 0, "WEST": 1, "NORTH": 2, "EAST": 3, "MOVE": _AHEAD, "STRAFE": _RIGHT}
_HEADING_OF = np.array([next((_WAYS[way] for way in _WAYS if verb.name.endswith(way)), 0) for verb in Verb], np.int8)


@inline_rule
def discrete_command(
    world: World, terrain: Terrain, player: Player, handlers: Handlers, agent: Agent, verb: int, value: float
) -> bool:
    """Says whether the command was accepted."""
    sign = int(value > 0) - int(value < 0)
    if verb == Verb.TURN or verb == Verb.LOOK:
        if verb == Verb.TURN:
            player.yaw = 90.0 * ((_heading(player) + sign) & 3)
        else:
            player.pitch += 45 * sign
        _extra_tick(world, terrain, player, agent)
        return True

    if verb == Verb.ATTACK:
        take_block(world, terrain, player, handlers, agent)
        return True
    if verb >= Verb.USE:
        before_use(world, handlers, agent)
        put_block(world, terrain, player, handlers, verb == Verb.JUMPUSE)
        after_use(world, terrain, handlers, agent)
        if verb == Verb.USE:
            return True

    dy = 1.0 if verb >= Verb.JUMPNORTH else 0.0
    dx, dz = _direction(player, verb, sign)
    if handlers.auto_jump and (dx or dz) and obstructed(world, terrain, shifted(box_of(player), dx, 0.0, dz)):
        dy = 1.0
    if not (dx or dy or dz):
        return False
    if (
        player.resting
        and not (dy or player.stirred or agent.steering)
        and _stride(world, terrain, player, handlers, dx, dz)
    ):
        return True
    old_x, _, old_z = position(player)
    move(world, terrain, player, dx, dy, dz)
    _extra_tick(world, terrain, player, agent)
    for _ in range(LONGEST_FALL * handlers.auto_fall):
        if player.on_ground:
            break
        move(world, terrain, player, 0.0, floor(player.y0 - 1e-7) - player.y0, 0.0)
        _extra_tick(world, terrain, player, agent)

    x, _, z = position(player)
    if abs(x - floor(x) - 0.5) + abs(z - floor(z) - 0.5) > 0.01:
        check_touches(world, terrain, player, handlers, agent, True)
        move(world, terrain, player, old_x - x, 0.0, old_z - z)
        _extra_tick(world, terrain, player, agent)
    return True


@inline_rule
def _stride(world: World, terrain: Terrain, player: Player, handlers: Handlers, dx: float, dz: float) -> bool:
    """Skip a resting player's physics when the move can only end at rest, at the same height, and touching nothing
    that a handler watches: a bump into a full cube, or a step between like cells or cubes. Says whether it did."""
    at_x, at_y, at_z = position(player)
    x, y, z = floor(at_x), floor(at_y), floor(at_z)
    to_x, to_z, raised = x + int(dx), z + int(dz), at_y > y
    ground = y - 1 + raised  # the cell that the player stands on
    own, own_head = cell_at(world, terrain, x, ground, z), cell_at(world, terrain, x, y + 1, z)
    own_feet, feet = cell_at(world, terrain, x, y, z), cell_at(world, terrain, to_x, y, to_z)
    floor_ahead, head = cell_at(world, terrain, to_x, ground, to_z), cell_at(world, terrain, to_x, y + 1, to_z)

    watched, noticed = items(handlers.watched), handlers.watches_place + 0
    for cell in (own, own_feet, own_head, floor_ahead, feet, head):
        noticed |= watched[np.uint8(cell)]
    centred = (at_x - x == 0.5) & (at_z - z == 0.5) & (at_y - y < 0.125)
    clear = (own_head & KIND == AIR) & (raised | (own_feet & KIND == AIR)) & (player.hazards == 0)
    clear &= not (raised and world.heights.traits & FENCE)  # one could reach up through the carpet ahead
    firm = (traits(own) & traits(floor_ahead) & CUBE != 0) & (traits(floor_ahead) & SCALDS == 0)
    alike = (firm | (floor_ahead & STATE == own & STATE)) & (feet & STATE == own_feet & STATE) & (head & KIND == AIR)
    bumps, walks = traits(feet) & CUBE != 0, clear & alike
    if not (centred & (noticed == 0) & (bumps | walks) & (not player.sneaking)):
        return False
    set_box(player, shifted(box_of(player), dx * walks, 0.0, dz * walks))
    player.sent_x, player.sent_z, player.sent_tick = at_x + dx * walks, at_z + dz * walks, world.tick
    player.distance_travelled += 100 if walks else 40  # a bump goes up to the wall and back
    look_at_entities(world)
    return True


@inline_rule
def _heading(player: Player) -> int:
    """0 to 3 for +z, -x, -z, +x. Malmo truncates toward zero, so yaw -90 counts as +z."""
    return int((player.yaw + 45) / 90) & 3


@inline_rule
def _direction(player: Player, verb: int, sign: int) -> tuple[float, float]:
    heading, length = _HEADING_OF[np.uintp(verb)] + 0, 0.0 if verb >= Verb.JUMP else 1.0
    if heading < 0:
        heading, length = (_heading(player) + (heading == _RIGHT)) & 3, float(sign)
    return length * _STEPS[np.uintp(heading), 0], length * _STEPS[np.uintp(heading), 1]


@inline_rule
def _extra_tick(world: World, terrain: Terrain, player: Player, agent: Agent) -> None:
    if agent.steering:
        press_keys(player, agent)
    move_player(world, terrain, player)
