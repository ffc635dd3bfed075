"""AbsoluteMovementCommands."""

from simcraft_sim.backend import Verb
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.minecraft.bodies import Player
from simcraft_sim.minecraft.boxes import Point, position
from simcraft_sim.minecraft.movement import teleport
from simcraft_sim.minecraft.state import Terrain, World
from simcraft_sim.mission.orders import ALL_AXES


@inline_rule
def absolute_command(world: World, terrain: Terrain, player: Player, verb: int, value: float) -> None:
    """Any but `tp`, which has an order."""
    if verb == Verb.SETYAW:
        face(player, value, player.pitch + 0.0)
    elif verb == Verb.SETPITCH:
        face(player, player.yaw + 0.0, value)
    else:
        axis = 1 << verb - Verb.TPX.value
        at = value * (axis & 1), value * (axis >> 1 & 1), value * (axis >> 2)
        move_to(world, terrain, player, at, ALL_AXES & ~axis)


@rule
def face(player: Player, yaw: float, pitch: float) -> None:
    yaw = min(max(yaw, -1e9), 1e9)
    player.yaw, player.pitch = yaw - 360 * int(yaw / 360), min(max(pitch, -90.0), 90.0)


@inline_rule
def counted_from(origin: Point, at: Point, relative: int) -> Point:
    """`relative` has a bit for each axis on which `at` is an offset."""
    x, y, z = origin
    return at[0] + x * (relative & 1), at[1] + y * (relative >> 1 & 1), at[2] + z * (relative >> 2 & 1)


@rule
def move_to(world: World, terrain: Terrain, player: Player, at: Point, relative: int) -> None:
    """With no test for collisions. The player keeps its speed along the relative axes."""
    vx, vy, vz = player.vx, player.vy, player.vz
    x, y, z = counted_from(position(player), at, relative)
    teleport(world, terrain, player, x, y, z)
    player.vx, player.vy, player.vz = counted_from((vx, vy, vz), (0.0, 0.0, 0.0), relative)
