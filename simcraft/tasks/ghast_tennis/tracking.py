"""Follows the player, the ghasts and the fireballs from one list of nearby entities to the next."""

import math

from simcraft.tasks.ghast_tennis.court import Memory, Track
from simcraft_sim.backend import Seen, Senses
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import Array, items
from simcraft_sim.entity_kinds import EYE, FIREBALL, GHAST, HEIGHT, PLAYER
from simcraft_sim.minecraft.angles import wrapped
from simcraft_sim.minecraft.boxes import length

WELL_AIMED = math.cos(math.radians(25))


@rule
def follow(memory: Memory, senses: Senses) -> None:
    """Tracks hold the player's eyes and a ghast's middle."""
    if senses.ticks == 0:
        memory.shots = memory.kills = memory.ghast_count = memory.fireball_count = 0
    entities, ghasts, fireballs = items(senses.entities), items(memory.ghasts), items(memory.fireballs)
    for index in range(memory.ghast_count):
        ghasts[index].present = False
    for index in range(memory.fireball_count):
        fireballs[index].present = False
    memory.returned, ticks = 0.0, senses.ticks + 0
    for index in range(senses.entity_count):
        seen = entities[index]
        if seen.kind == PLAYER:
            memory.turned = wrapped(seen.yaw - memory.yaw) if ticks else 0.0
            memory.pitched = seen.pitch - memory.pitch if ticks else 0.0
            memory.yaw, memory.pitch = seen.yaw, seen.pitch
            _move(memory.player, seen, EYE[PLAYER], ticks)
        elif seen.kind == GHAST:
            _follow_ghast(memory, seen, ticks)
        elif seen.kind == FIREBALL:
            _follow_fireball(memory, seen)
    kept = 0
    for index in range(memory.fireball_count):
        if fireballs[index].present:
            fireballs[kept] = fireballs[index]
            kept += 1
    memory.fireball_count = kept


@inline_rule
def _find(tracks: Array[Track], count: int, seen: Seen) -> int:
    index = 0
    while index < count and tracks[index].id != seen.id:
        index += 1
    return index


@inline_rule
def _move(track: Track, seen: Seen, rise: float, ticks: int) -> None:
    rate = 1 / ticks if ticks else 0.0
    track.vx, track.vy, track.vz = (
        (seen.x - track.x) * rate,
        (seen.y + rise - track.y) * rate,
        (seen.z - track.z) * rate,
    )
    track.x, track.y, track.z, track.id, track.present = seen.x, seen.y + rise, seen.z, seen.id, True


@inline_rule
def _follow_ghast(memory: Memory, seen: Seen, ticks: int) -> None:
    ghasts = items(memory.ghasts)
    index = _find(ghasts, memory.ghast_count + 0, seen)
    if index == memory.ghast_count:
        if seen.life <= 0 or index == len(ghasts):  # one that is first seen dead was killed by the set-up
            return
        memory.ghast_count, ghasts[index].dead, ticks = index + 1, False, 0
    ghast = ghasts[index]
    _move(ghast, seen, HEIGHT[GHAST] / 2, ticks)
    memory.kills += seen.life <= 0 and not ghast.dead
    ghast.dead |= seen.life <= 0


@inline_rule
def _follow_fireball(memory: Memory, seen: Seen) -> None:
    fireballs = items(memory.fireballs)
    index = _find(fireballs, memory.fireball_count + 0, seen)
    if index == len(fireballs):
        return
    fireball = fireballs[index]
    if index == memory.fireball_count:
        memory.fireball_count, memory.shots, fireball.dead = index + 1, memory.shots + 1, False
    elif seen.vx * fireball.vx + seen.vy * fireball.vy + seen.vz * fireball.vz < 0 and not fireball.dead:
        fireball.dead = True  # it has turned round
        memory.returned += _aim_of(memory, seen)
    fireball.x, fireball.y, fireball.z, fireball.id, fireball.present = seen.x, seen.y, seen.z, seen.id, True
    fireball.vx, fireball.vy, fireball.vz = seen.vx, seen.vy, seen.vz


@inline_rule
def _aim_of(memory: Memory, fireball: Seen) -> float:
    """1 for a fireball that flies straight at a ghast, falling to 0 for one that is 25 degrees off."""
    ghasts, best = items(memory.ghasts), WELL_AIMED
    vx, vy, vz = fireball.vx + 0.0, fireball.vy + 0.0, fireball.vz + 0.0
    for index in range(memory.ghast_count):
        dx, dy, dz = ghasts[index].x - fireball.x, ghasts[index].y - fireball.y, ghasts[index].z - fireball.z
        if not ghasts[index].dead:
            best = max(best, (dx * vx + dy * vy + dz * vz) / (length(dx, dy, dz) * length(vx, vy, vz) + 1e-9))
    return (best - WELL_AIMED) / (1 - WELL_AIMED)
