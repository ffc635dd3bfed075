"""What ghast tennis's parts share, and its levels: where the ghasts are summoned."""

import math

import numpy as np

from simcraft_sim.compiled.chance import LEVEL_STREAM, Stream, below, split, uniform
from simcraft_sim.compiled.kernels import inline_rule, rule
from simcraft_sim.compiled.records import F32, F64, I32, Bool, Record, Span
from simcraft_sim.entity_kinds import GHAST, MINECART, PLAYER
from simcraft_sim.minecraft.boxes import floor
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.level import Level, add_order
from simcraft_sim.mission.orders import EVERYONE, KILL, NO_LOOT, RESIST, SUMMON

GROUND = "3;3*minecraft:stone_slab;2;"
START = 0.5, 3.0, 0.5
MOST_GHASTS = 6
NEAREST, FURTHEST, HIGHEST = 10, 20, 5
CLEAN_UP = 3  # orders that come before the summons
STEP_TICKS, DEGREES_A_TICK = 2, 9.0

CAGE = (
    xml.DrawCuboid(-1, 3, -1, 1, 3, 1, type="stone_slab"),
    xml.DrawCuboid(0, 3, -1, 0, 3, 0, type="air"),
    xml.DrawCuboid(-1, 5, -1, 1, 5, 1, type="stone_slab"),
)

# The actions: each sets every control, and the caged player has only those up to the last turn.
RATES = (1.0, 0.35, 0.1)
WAIT, ATTACK, FIRST_TURN = range(3)
FIRST_PITCH = FIRST_TURN + 2 * len(RATES)
FORWARD, BACK, LEFT, RIGHT = range(FIRST_PITCH + 2 * len(RATES), FIRST_PITCH + 2 * len(RATES) + 4)


def action_rows(caged: bool) -> tuple[str, ...]:
    rates = [sign * rate for rate in RATES for sign in (-1, 1)]
    changes: list[dict[str, float]] = [{}, {"attack": 1}, *({"turn": rate} for rate in rates)]
    if not caged:
        changes += [{"pitch": rate} for rate in rates] + [{"move": 1}, {"move": -1}, {"strafe": -1}, {"strafe": 1}]
    verbs = ("turn", "attack") if caged else ("turn", "pitch", "move", "strafe", "attack")
    return tuple("\n".join(f"{verb} {change.get(verb, 0):g}" for verb in verbs) for change in changes)


class Settings(Record):
    ghasts: I32
    arc: I32
    flying: Bool
    caged: Bool
    command_delay: I32


class Track(Record):
    """What is remembered of a ghast or a fireball. A ghast's velocity is worked out, since clients do not know it."""

    x: F64
    y: F64
    z: F64
    vx: F64
    vy: F64
    vz: F64
    yaw: F64
    pitch: F64
    """How far the player would have to turn to face a ghast."""
    rank: F64
    """The lowest is shown first, and infinity not at all."""
    id: I32
    dead: Bool
    """Or for a fireball, returned."""
    present: Bool


class Memory(Record):
    chance: Stream
    shots: I32
    kills: I32
    ghast_count: I32
    fireball_count: I32
    returned: F32
    """The worth of the fireballs that were returned in the last step."""
    aim: F32
    """How far the crosshair is from the nearest ghast to it, as a share of a half turn."""
    player: Track
    heading_x: F64
    heading_z: F64
    yaw: F32
    pitch: F32
    turned: F32
    pitched: F32
    ghasts: Span[Track]
    fireballs: Span[Track]


@rule
def generate(settings: Settings, memory: Memory, level: Level, seed: np.uint64) -> None:
    """The authors' set-up: no leftovers or loot from them, no damage, and each ghast on a minecart that cannot fall."""
    memory.chance.state, level.order_count = split(seed, LEVEL_STREAM), 0
    (level.x, level.y, level.z), level.yaw, level.placed = START, 180.0, True
    add_order(level, NO_LOOT, 1 << GHAST)
    add_order(level, KILL, EVERYONE & ~(1 << PLAYER))
    resistance = add_order(level, RESIST, 0)
    resistance.seconds, resistance.amplifier = 10_000, 4

    first = uniform(memory.chance)
    for ghast in range(settings.ghasts):
        summons = add_order(level, SUMMON, GHAST if settings.flying else MINECART)
        summons.floats = summons.ridden = not settings.flying
        if settings.caged:
            summons.x, summons.y, summons.z = below(memory.chance, 21) - 9.5, 3.0, -19.5
        else:
            # Each has a share of the arc to itself, so that none hides or overlaps another.
            share = first + (ghast + uniform(memory.chance) / 2) / settings.ghasts
            bearing = math.pi + (share - floor(share) - 0.5) * settings.arc * (math.tau / 360)
            distance = NEAREST + 0.01 + (FURTHEST - NEAREST - 0.02) * uniform(memory.chance)
            summons.x = _rounded(START[0] + distance * math.sin(bearing))
            summons.z = _rounded(START[2] + distance * math.sin(bearing + math.pi / 2))
            summons.y = _rounded(START[1] + HIGHEST * uniform(memory.chance))


@inline_rule
def _rounded(coordinate: float) -> float:
    """To a hundredth, which keeps a command short and is the same on every device."""
    return floor(coordinate * 100 + 0.5) / 100
