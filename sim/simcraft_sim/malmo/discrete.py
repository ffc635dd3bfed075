"""DiscreteMovementCommands: a block or a quarter turn at a time, each with extra ticks of the player's physics."""

from simcraft_sim.backend import Verb
from simcraft_sim.compiled.kernels import inline_rule
from simcraft_sim.malmo.continuous import press_keys
from simcraft_sim.malmo.state import Agent, Handlers
from simcraft_sim.malmo.touching import check_touches
from simcraft_sim.minecraft.boxes import box_of, floor, obstructed, position, shifted
from simcraft_sim.minecraft.collision import move
from simcraft_sim.minecraft.movement import move_player
from simcraft_sim.minecraft.state import Player, Terrain, World

LONGEST_FALL = 256
_JUMPING = Verb.JUMPNORTH - Verb.MOVENORTH  # from each move to its jumping twin


@inline_rule
def discrete_command(
    world: World, terrain: Terrain, player: Player, handlers: Handlers, agent: Agent, verb: int, value: float
) -> bool:
    """Says whether the command was accepted."""
    sign = 1 if value > 0 else -1 if value < 0 else 0
    if verb == Verb.TURN or verb == Verb.LOOK:
        if verb == Verb.TURN:
            player.yaw = 90.0 * ((_heading(player) + sign) & 3)
        else:
            player.pitch += 45 * sign
        _extra_tick(world, terrain, player, agent)
        return True

    dy = 1.0 if verb >= Verb.JUMPNORTH else 0.0
    dx, dz = _direction(player, verb - _JUMPING if dy and verb != Verb.JUMP else verb, sign)
    if handlers.auto_jump and (dx or dz) and obstructed(world, terrain, shifted(box_of(player), dx, 0.0, dz)):
        dy = 1.0
    if not (dx or dy or dz):
        return False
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
def _heading(player: Player) -> int:
    """0 to 3 for +z, -x, -z, +x. Malmo truncates toward zero, so yaw -90 counts as +z."""
    return int((player.yaw + 45) / 90) & 3


@inline_rule
def _direction(player: Player, verb: int, sign: int) -> tuple[float, float]:
    if verb == Verb.MOVE or verb == Verb.STRAFE:
        heading = (_heading(player) + (verb == Verb.STRAFE)) & 3
        return sign * (0.0 + (heading == 3) - (heading == 1)), sign * (0.0 + (heading == 0) - (heading == 2))
    east, west, south, north = (
        verb == Verb.MOVEEAST,
        verb == Verb.MOVEWEST,
        verb == Verb.MOVESOUTH,
        verb == Verb.MOVENORTH,
    )
    return 0.0 + east - west, 0.0 + south - north


@inline_rule
def _extra_tick(world: World, terrain: Terrain, player: Player, agent: Agent) -> None:
    if agent.steering:
        press_keys(player, agent)
    move_player(world, terrain, player)
