"""Ghast tennis's observation and reward. Everything is told as the player sees it, within -1 to 1."""

import math

from simcraft.tasks.bearings import clamped, right_and_ahead
from simcraft.tasks.ghast_tennis.court import DEGREES_A_TICK, STEP_TICKS, Memory, Settings, Track
from simcraft.tasks.ghast_tennis.tracking import follow
from simcraft.tasks.task import FAILED, PLAYING, SUCCEEDED, TIMED_OUT
from simcraft_sim.backend import DIED, RUNNING, Senses
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import Array, items
from simcraft_sim.minecraft.angles import angle_of, sine_and_cosine
from simcraft_sim.minecraft.boxes import Point, length

OWN, GHAST, FIREBALL = 6, 10, 10  # numbers for each
MOST_SHOWN = 2
KILL, RETURN, AIM, TICK = 1.0, 0.3, 0.5, -0.001


def width(ghasts: int) -> int:
    return OWN + min(ghasts, MOST_SHOWN) * (GHAST + FIREBALL)


@rule
def score(settings: Settings, memory: Memory, senses: Senses) -> tuple[float, int]:
    """Turning towards a ghast pays what turning away costs, so swinging to and fro earns nothing."""
    kills, aim = memory.kills + 0, memory.aim + 0.0
    follow(memory, senses)
    _take_aim(memory)
    reward = KILL * (memory.kills - kills) + RETURN * memory.returned + TICK * senses.ticks
    reward += AIM * (aim - memory.aim) * (memory.kills == kills)
    if memory.kills >= settings.ghasts:
        return reward, SUCCEEDED
    return reward, PLAYING if senses.ending == RUNNING else FAILED if senses.ending & DIED else TIMED_OUT


@rule
def _take_aim(memory: Memory) -> None:
    """Work out how each ghast lies from the crosshair."""
    ghasts, player = items(memory.ghasts), memory.player
    sine, cosine = sine_and_cosine(memory.yaw)
    memory.heading_x, memory.heading_z = -sine, cosine
    memory.aim = 1.0
    for index in range(memory.ghast_count):
        ghast = ghasts[index]
        right, up, ahead = _local(memory, ghast.x - player.x, ghast.y - player.y, ghast.z - player.z)
        ghast.yaw = angle_of(right, ahead)
        ghast.pitch = -angle_of(up, math.sqrt(right * right + ahead * ahead)) - memory.pitch
        ghast.rank = (
            math.sqrt(ghast.yaw * ghast.yaw + ghast.pitch * ghast.pitch) / 180
            if ghast.present and not ghast.dead
            else math.inf
        )
        memory.aim = min(memory.aim, ghast.rank)


@inline_rule
def _local(memory: Memory, dx: float, dy: float, dz: float) -> Point:
    """To the player's right, up, and ahead."""
    right, ahead = right_and_ahead(memory.heading_x, memory.heading_z, dx, dz)
    return right, dy, ahead


@rule
def observe(settings: Settings, memory: Memory, senses: Senses, observation: Array[float]) -> None:
    if senses.ticks == 0:
        follow(memory, senses)
        _take_aim(memory)
    player, fastest = memory.player, DEGREES_A_TICK * STEP_TICKS
    right, up, ahead = _local(memory, player.vx, player.vy, player.vz)
    observation[0], observation[1], observation[2] = (
        memory.pitch / 90,
        clamped(memory.turned / fastest),
        clamped(memory.pitched / fastest),
    )
    observation[3], observation[4], observation[5] = clamped(3 * right), clamped(3 * up), clamped(3 * ahead)
    for place in range(OWN, len(observation)):
        observation[place] = 0.0

    ghasts, fireballs = items(memory.ghasts), items(memory.fireballs)
    for index in range(memory.fireball_count):
        fireball = fireballs[index]
        dx, dy, dz = fireball.x - player.x, fireball.y - player.y, fireball.z - player.z
        incoming = dx * fireball.vx + dy * fireball.vy + dz * fireball.vz < 0 or length(dx, dy, dz) < 3
        fireball.rank = length(dx, dy, dz) if incoming and not fireball.dead else math.inf
    ghast = fireball_shown = -1
    for start in range(OWN, len(observation), GHAST + FIREBALL):
        ghast = _first_but(ghasts, memory.ghast_count + 0, ghast)
        fireball_shown = _first_but(fireballs, memory.fireball_count + 0, fireball_shown)
        if ghast >= 0:
            _show_ghast(memory, ghasts[ghast], observation, start)
        if fireball_shown >= 0:
            _show_fireball(memory, fireballs[fireball_shown], observation, start + GHAST)


@inline_rule
def _first_but(tracks: Array[Track], count: int, shown: int) -> int:
    """The index of the lowest rank, apart from the one that is shown already, or -1."""
    best, lowest = -1, math.inf
    for index in range(count):
        if index != shown and tracks[index].rank < lowest:
            best, lowest = index, tracks[index].rank + 0.0
    return best


@inline_rule
def _show_ghast(memory: Memory, ghast: Track, observation: Array[float], start: int) -> None:
    player = memory.player
    dx, dy, dz = ghast.x - player.x, ghast.y - player.y, ghast.z - player.z
    distance = max(length(dx, dy, dz), 1.0)
    right, up, ahead = _local(memory, ghast.vx, ghast.vy, ghast.vz)
    observation[start], observation[start + 1], observation[start + 2] = (
        1.0,
        clamped(ghast.yaw / 180),
        clamped(ghast.yaw / 20),
    )
    observation[start + 3], observation[start + 4] = clamped(ghast.pitch / 60), clamped(ghast.pitch / 15)
    observation[start + 5], observation[start + 6] = clamped(distance / 40), clamped(dy / distance)
    observation[start + 7], observation[start + 8], observation[start + 9] = (
        clamped(3 * right),
        clamped(3 * up),
        clamped(3 * ahead),
    )


@inline_rule
def _show_fireball(memory: Memory, fireball: Track, observation: Array[float], start: int) -> None:
    player, distance = memory.player, max(fireball.rank + 0.0, 0.1)
    right, up, ahead = _local(memory, fireball.x - player.x, fireball.y - player.y, fireball.z - player.z)
    across, rising, away = _local(memory, fireball.vx, fireball.vy, fireball.vz)
    observation[start], observation[start + 1] = 1.0, clamped(1 - distance / 30)
    observation[start + 2] = clamped(max(2.5 - distance / 3, 0.0))
    observation[start + 3], observation[start + 4], observation[start + 5] = (
        clamped(right / distance),
        clamped(up / distance),
        clamped(ahead / distance),
    )
    observation[start + 6], observation[start + 7], observation[start + 8] = (
        clamped(across / 2),
        clamped(rising / 2),
        clamped(away / 2),
    )
    observation[start + 9] = clamped(max(1 - distance / max(length(across, rising, away), 0.1) / 10, 0.0))
