"""The lava corridor's observation and reward, from what Malmo reports."""

import numpy as np

from simcraft.tasks.lava_corridor.track import (
    COAL,
    COAL_ORE,
    DIAMOND,
    DIAMOND_ORE,
    EDGE,
    FEET,
    PRESSURE_PLATE,
    Memory,
    Settings,
)
from simcraft.tasks.task import FAILED, PLAYING, SUCCEEDED, TIMED_OUT
from simcraft_sim.backend import DIED, RUNNING, TOUCHED, Senses
from simcraft_sim.blocks import AIR, FLOWING_LAVA, LAVA
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.octets import matching, read_octet, write_octet
from simcraft_sim.compiled.records import Array, items
from simcraft_sim.item_kinds import MAIN_SLOTS
from simcraft_sim.minecraft.boxes import floor
from simcraft_sim.minecraft.movement import HALF_WIDTH

REACH, ROWS = 5, 4
WIDTH = 2 * REACH + 1
CELLS = WIDTH * ROWS
WALLS, DIAMONDS, COALS, PITS, HIGH_WALLS, PLATES = range(6)
FINE, FASTEST = 16, 16  # a smooth run's place within a block and its stride, in sixteenths
PATIENCE = 16  # steps at a standstill that are counted
ONES = np.uint64(0x0101010101010101)

STRIDE, STANDSTILL, DEATH = 0.1, -0.05, -2.0


def highest(hazards: bool, smooth: bool) -> list[int]:
    """The observation's upper bounds."""
    return (
        [1] * CELLS * (PLATES + 1 if hazards else PITS + 1)
        + [EDGE + 1] * 2
        + [1]
        + [FINE, FINE, 2 * FASTEST, FASTEST, 1, 1, 1, 1, PATIENCE] * smooth
    )


def labels(hazards: bool, smooth: bool) -> list[int]:
    """The planes count from 0, and the bytes after them from -1 down."""
    planes = CELLS * (PLATES + 1 if hazards else PITS + 1)
    return [*range(planes), *range(-1, planes - len(highest(hazards, smooth)) - 1, -1)]


def layers(hazards: bool) -> tuple[int, int]:
    """The lowest and highest that the grid needs, from the feet: on a hurdle, the track is one lower."""
    return (-2, 1) if hazards else (-1, 0)


@rule
def observe(settings: Settings, memory: Memory, senses: Senses, observation: Array[int]) -> None:
    grid, raised = items(senses.grid), senses.y >= FEET + 0.5
    ground = CELLS * (settings.hazards and not raised)
    for start in range(0, CELLS + 4, 8):
        cell = min(start, CELLS - 8)  # the last eight overlap those before
        under, feet = read_octet(grid, ground + cell), read_octet(grid, ground + CELLS + cell)
        molten, plates = _molten(feet), matching(feet, PRESSURE_PLATE)
        write_octet(observation, WALLS * CELLS + cell, ONES ^ (matching(feet, AIR) | molten | plates))
        write_octet(observation, DIAMONDS * CELLS + cell, matching(feet, DIAMOND_ORE))
        write_octet(observation, COALS * CELLS + cell, matching(feet, COAL_ORE))
        write_octet(observation, PITS * CELLS + cell, molten | _molten(under) | matching(under, AIR))
        if settings.hazards:
            head = read_octet(grid, ground + 2 * CELLS + cell)
            write_octet(observation, HIGH_WALLS * CELLS + cell, ONES ^ matching(head, AIR))
            write_octet(observation, PLATES * CELLS + cell, plates)

    x, z, entities = floor(senses.x), floor(senses.z), items(senses.entities)
    for index in range(senses.entity_count):
        across, ahead = floor(entities[index].x) - x + REACH, floor(entities[index].z) - z
        if entities[index].stack.item == DIAMOND and 0 <= across < WIDTH and 0 <= ahead < ROWS:
            observation[DIAMONDS * CELLS + ahead * WIDTH + across] = 1

    if senses.ticks == 0:
        memory.x, memory.z, memory.furthest, memory.diamonds, memory.coal = senses.x, senses.z, z, 0, 0
    rest = CELLS * (PLATES + 1 if settings.hazards else PITS + 1)
    observation[rest], observation[rest + 1] = _within(x, EDGE + 1), _within(-x, EDGE + 1)
    observation[rest + 2] = raised
    if settings.smooth:
        observation[rest + 3], observation[rest + 4] = int((senses.x - x) * FINE), int((senses.z - z) * FINE)
        observation[rest + 5] = _within(floor((senses.x - memory.x) * FINE + 0.5) + FASTEST, 2 * FASTEST)
        observation[rest + 6] = _within(floor((senses.z - memory.z) * FINE + 0.5), FASTEST)
        still = senses.ticks and abs(senses.x - memory.x) + abs(senses.z - memory.z) < 0.02
        memory.stalls = observation[rest + 11] = min(memory.stalls + 1, PATIENCE) if still else 0
        memory.x, memory.z = senses.x, senses.z
        _feel_shoulders(senses.x - x, observation, rest + 7)


@inline_rule
def _feel_shoulders(within: float, observation: Array[int], start: int) -> None:
    """Whether each juts into the next lane, and whether a block there would stop it. A network learns that slowly."""
    for side in (-1, 1):
        juts = side * (within - 0.5) > 0.5 - HALF_WIDTH + 1e-6
        observation[start + side + 1] = juts
        observation[start + side + 2] = juts and observation[WALLS * CELLS + WIDTH + REACH + side] != 0


@inline_rule
def _molten(kinds: np.uint64) -> np.uint64:
    return matching(kinds, LAVA) | matching(kinds, FLOWING_LAVA)


@inline_rule
def _within(value: int, most: int) -> int:
    return min(max(value, 0), most)


@rule
def score(settings: Settings, memory: Memory, senses: Senses) -> tuple[float, int]:
    inventory, diamonds, coal = items(senses.inventory), 0, 0
    for slot in range(MAIN_SLOTS):
        stack = inventory[np.uintp(slot)]
        if stack.count == 0:  # the living put nothing down, so there are no gaps
            break
        diamonds, coal = diamonds + stack.count * (stack.item == DIAMOND), coal + stack.count * (stack.item == COAL)
    if senses.life > 0:  # in the game, the dead drop everything
        memory.diamonds, memory.coal = diamonds, coal

    # Malmo ends a mission 20 ticks after death, and until then a dead player can still reach the finish.
    dead, reward = senses.life <= 0 or senses.ending & DIED != 0, senses.reward
    if not settings.published:
        gained = max(floor(senses.z) - memory.furthest, 0)
        memory.furthest += gained
        reward += STRIDE * gained + STANDSTILL * (settings.smooth and _is_stalled(memory, senses))
        if dead or (senses.ending == RUNNING and _is_stranded(settings, senses)):
            return reward + DEATH, FAILED
    if senses.ending == RUNNING:
        return reward, FAILED if senses.z >= settings.length + 2 else PLAYING  # the finish can be dug away, and missed
    return reward, FAILED if dead else SUCCEEDED if senses.ending & TOUCHED else TIMED_OUT


@inline_rule
def _is_stalled(memory: Memory, senses: Senses) -> bool:
    """With no diamond to dig. At no cost, a corner is hardly worse to press against than to slide past."""
    ahead = items(senses.grid)[CELLS + WIDTH + REACH]
    return senses.x == memory.x and senses.z == memory.z and ahead != DIAMOND_ORE


@inline_rule
def _is_stranded(settings: Settings, senses: Senses) -> bool:
    """In a hole with no way to jump out, or knocked off the middle of a block, from where no discrete move works."""
    astray = abs(senses.x - floor(senses.x) - 0.5) + abs(senses.z - floor(senses.z) - 0.5) > 0.01
    fallen = senses.y < FEET - 0.5 - settings.hazards
    return fallen or (astray and senses.damage_taken > 0 and not settings.smooth)
