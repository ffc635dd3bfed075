"""What Minecraft's rules act on: each world's own state, and the terrain that the batch shares."""

from collections.abc import Callable
from typing import Any

from simcraft_sim.compiled.chance import Stream
from simcraft_sim.compiled.kernels import F, optional_rule
from simcraft_sim.compiled.records import F32, F64, I16, I32, I64, U8, U16, U64, Bool, Record, Span
from simcraft_sim.errors import Fault
from simcraft_sim.item_kinds import Stack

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
    push_x: F32
    push_z: F32
    """The sideways speed that this tick's hits have given the server's player."""
    fire_damage: F32
    armour: U8
    toughness: U8
    resistance: U8
    """The effect's level: each takes a fifth off."""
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
    damage_dealt: I32
    mobs_killed: I32


class Update(Record):
    place: I64
    rank: I32
    wait: I16
    flag: U16
    """The bit that marks its cell, which says what is to be updated."""


class Entity(Record):
    x: F64
    y: F64
    z: F64
    vx: F64
    vy: F64
    vz: F64
    old_x: F64
    old_y: F64
    old_z: F64
    """Where it was a tick ago, which is where a lagging client has it."""
    aim_x: F64
    aim_y: F64
    aim_z: F64
    """A fireball's acceleration, or a mob's waypoint."""
    chance: Stream
    route: I64
    """An animal's steps after its waypoint."""
    yaw: F32
    pitch: F32
    head_yaw: F32
    health: F32
    hit: F32
    """The largest hit since `hit_at`."""
    hit_at: I32
    born: I32
    strolls_at: I32
    """The age at which a standing animal will set out, or 0 if that is not drawn."""
    fallen: F32
    id: I32
    owner: I32
    """Who shot it, or what it rides."""
    stack: Stack
    timer: I16
    """A ghast's charge, or after a mob's death the ticks since; a fireball's ticks in flight."""
    fire: I16
    """Ticks that an animal has left to burn."""
    course: U8
    """Ticks until a ghast next steers, or an animal gives up on its waypoint."""
    kind: U8
    on_ground: Bool
    asleep: Bool
    """Whether another tick would change nothing, until a block near it does."""
    unloaded: Bool
    """Whether it was drawn far away, and the player has yet to come near. It does not age until then."""
    gone: Bool
    floats: Bool
    lootless: Bool
    has_target: Bool
    has_waypoint: Bool
    panics: Bool
    swims: Bool


class Hand(Record):
    digging: I64
    """The place of the block that is being dug, or 0."""
    progress: F32
    swung_at: I32
    slot: U8
    hotbar_key: U8
    """The highest that was pressed since the last tick, from 1."""
    pressed: Bool
    clicked: Bool
    dig_delay: U8
    miss_delay: U8


class Stock(Record):
    """The arrows in a dispenser."""

    place: I64
    arrows: I32


class Deed(Record):
    """Something that the player did in this tick, which Malmo may pay for."""

    amount: F32
    subject: U16
    what: U8


COLLECTED, STRUCK = range(2)


class Region(Record):
    """Corners are inclusive."""

    x0: I32
    y0: I32
    z0: I32
    x1: I32
    y1: I32
    z1: I32


class Heights(Record):
    """Bounds that let rules skip the layers that hold nothing for them. They may be too wide, but never too narrow."""

    surface: F32
    """Above this there is only air, which no fence reaches into."""
    traits: I32
    """Those of all the blocks."""
    lowest_air: I16
    lowest_fuel: I16
    highest_fuel: I16
    level: Bool
    """Whether the surface is all one floor, on which nothing was drawn or changed."""


class PlainWorld(Record):
    """Blocks, fire and a player with empty hands. Its kernels leave out all the other rules."""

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
    recent: Span[I64]
    dirty: Span[U64]
    """A bit for each line of the window that may differ from the terrain's."""
    window: Span[U16]
    updates: Span[Update]
    disturbed: Span[I64]
    chunk_keys: Span[I64]
    chunk_starts: Span[I32]
    chunks: Span[U16]


class World(PlainWorld):
    """Adds flowing liquids, leaves, fences, entities, and the player's hands and inventory."""

    key: U64
    """The seed of chance that depends on a place and a tick, and not on what else has happened."""
    local_chance: Stream
    hand: Hand
    entities_due: I32
    """The next tick on which an entity or an effect needs a look."""
    entity_count: I32
    last_id: I32
    mobs_born: I32
    resistance_ends: I32
    dispensing_until: I32
    """An arrow can hit on the tick of its shot, which therefore must not follow skipped ones."""
    inventory_changes: I32
    deed_count: I32
    stock_count: I32
    lava: Region
    """Holds all the lava."""
    foliage: Region
    """Holds all the leaves."""
    unsettled: Region
    """Holds those that may have lost their log in this tick."""
    inventory: Span[Stack]
    deeds: Span[Deed]
    entities: Span[Entity]
    stocks: Span[Stock]
    blasted: Span[U64]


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
    updates: Span[Update]
    lava: Region
    foliage: Region
    entities: Span[Entity]
    stocks: Span[Stock]
    chunk_keys: Span[I64]
    chunk_starts: Span[I32]
    chunks: Span[U16]


def nothing(*_: Any) -> bool:
    return False


def refuse(world: World, *_: Any) -> bool:
    world.fault = Fault.PLAIN_WORLD.value
    return False


def unless_plain(otherwise: Callable[..., Any] = nothing, *, rare: bool = False) -> Callable[[F], F]:
    """A rule that takes the world first, and that a `PlainWorld` replaces with `otherwise`."""
    return optional_rule("entities", otherwise, rare=rare)
