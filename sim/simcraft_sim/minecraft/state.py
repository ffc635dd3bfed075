"""What Minecraft's rules act on: each world's own state, and the terrain that the batch shares."""

from simcraft_sim.compiled.chance import Stream
from simcraft_sim.compiled.records import F32, F64, I16, I32, I64, U8, U16, U64, Bool, Record, Span

FOREVER = 1 << 29
"""More ticks than any mission lasts."""
PACE_SHIFT = 12
USUAL_PACE = 1 << PACE_SHIFT


class Player(Record):
    # The game keeps the box, and derives the position from it.
    x0: F64
    y0: F64
    z0: F64
    x1: F64
    y1: F64
    z1: F64
    vx: F64
    vy: F64
    vz: F64
    lost_vy: F64
    """What the server's vertical speed has beyond the rounded one that it last sent."""
    peak: F64
    """The height that a fall is measured from."""
    yaw: F32
    pitch: F32

    # The keys.
    forward: F32
    left: F32
    jumping: Bool
    sneaking: Bool
    sprint_key: Bool

    on_ground: Bool
    blocked: Bool
    """Whether the last move was clipped sideways."""
    sprinting: Bool
    was_sprinting: Bool
    was_pressing: Bool
    """Whether the last tick had forward held or sneak on, so that pressing forward now is no tap."""
    sprint_timer: U8
    jump_delay: U8

    resting: Bool
    """Whether another tick of movement would change nothing."""
    stirred: Bool
    """Whether the player has moved or a nearby block has changed since the last whole tick."""

    # The server's view: the client reports only some moves.
    sent_x: F64
    sent_y: F64
    sent_z: F64
    sent_tick: I32

    health: F32
    saturation: F32
    exhaustion: F32
    hit: F32
    """The largest hit of this tick."""
    fire_damage: F32
    food: I16
    food_timer: I16
    air: I16
    fire: I16
    """Ticks left to burn, or below zero, moves in fire until catching it."""
    death_ticks: I16
    hazards: U8
    quiet: I32
    """How many of the coming ticks would only count time, if the player and nearby blocks stay as they are."""
    distance_travelled: I32
    damage_taken: I32


class Update(Record):
    place: I64
    rank: I32
    wait: I32


class Item(Record):
    place: I64
    kind: U16


class Heights(Record):
    """Bounds that let fire skip the layers where it cannot spread. They may be too wide, but never too narrow."""

    lowest_air: I16
    lowest_fuel: I16
    highest_fuel: I16


class World(Record):
    player: Player
    chance: Stream
    tick: I32
    fire_pace: I32
    """The wait between a fire's updates, where `USUAL_PACE` is the game's."""
    fault: U8
    reused: Bool
    """Whether the next mission is drawn over what this one leaves, as in Malmo."""
    heights: Heights
    precarious: Bool
    """Whether a block may have been placed without support."""
    changes: I32
    """Counts changes of a block's kind."""
    next_due: I32
    first_update: I32
    update_count: I32
    chunk_count: I32
    item_count: I32
    dirty: Span[U64]
    """A bit for each line of the window that may differ from the terrain's."""
    window: Span[U16]
    updates: Span[Update]
    disturbed: Span[I64]
    chunk_keys: Span[I64]
    chunk_starts: Span[I32]
    chunks: Span[U16]
    items: Span[Item]


class Terrain(Record, read_only=True):
    """The flat layers under the mission's own drawing."""

    x0: I32
    y0: I32
    z0: I32
    width: I32
    height: I32
    depth: I32
    """The box that each world holds densely."""
    heights: Heights
    precarious: Bool
    humid: Bool
    window: Span[U16]
    layers: Span[U16]
    fires: Span[I64]
    items: Span[Item]
    chunk_keys: Span[I64]
    chunk_starts: Span[I32]
    chunks: Span[U16]
