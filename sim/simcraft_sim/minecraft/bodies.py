"""The state of the player and of the other entities."""

from typing import Annotated

import numpy as np

from simcraft_sim.compiled.chance import Stream
from simcraft_sim.compiled.records import F32, F64, I16, I32, I64, U8, U16, Array, Bool, Record
from simcraft_sim.item_kinds import SLOTS, Stack

SURVIVAL, CREATIVE, ADVENTURE = range(3)
EFFECT_IDS = 28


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
    flying: Bool
    flight_timer: U8
    was_jumping: Bool
    dents: U8
    """The wear that this tick's hits have put on each piece of armour."""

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
    absorption: F32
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
    mode: U8
    quiet: I32
    """How many of the coming ticks would only count time, if the player and nearby blocks stay as they are."""
    distance_travelled: I32
    damage_taken: I32
    damage_dealt: I32
    mobs_killed: I32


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
    """Who shot it, what it rides, or whom it hunts."""
    stack: Stack
    timer: I16
    """A ghast's charge, or after a mob's death the ticks since; a fireball's in flight; what an item waits more."""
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
    """Whether a ghast has seen the player, or another mob follows an instinct."""
    has_waypoint: Bool
    panics: Bool
    swims: Bool
    mindless: Bool
    """The tag `NoAI`: it neither thinks nor moves."""
    invulnerable: Bool
    colour: U8
    """Of a sheep's wool, as the block's metadata."""
    sheared: Bool
    cooldown: U8
    """Ticks until a mob's next blow, or until a sheep has grazed."""
    replans: U8
    """Ticks until it next finds a way to its target."""
    unseen: U8
    """Ticks since it last saw its target."""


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
    """The attack key: whether it is down, and whether it went down since the last tick."""
    use_pressed: Bool
    use_clicked: Bool
    dig_delay: U8
    miss_delay: U8


class Deed(Record):
    """Something that the player did in this tick, which Malmo may pay for."""

    amount: F32
    subject: U16
    what: U8


COLLECTED, STRUCK, DISCARDED, CRAFTED, SMELTED = range(5)


class Effects(Record):
    """The player's, apart from Resistance, by Minecraft's ids."""

    any: Bool
    """Whether a level may be above 0."""
    levels: Annotated[Array[int], (np.uint8, EFFECT_IDS)]
    ends: Annotated[Array[int], (np.int32, EFFECT_IDS)]


class Gear(Record):
    """The use of items, and what that has cost them."""

    eating: U8
    """Ticks until what is being eaten or drunk is finished, or 0."""
    meal: U16
    used_at: I32
    wear: Annotated[Array[int], (np.uint16, SLOTS)]
