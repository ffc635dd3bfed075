"""What Minecraft's rules act on: each world's own state, and the terrain that the batch shares."""

from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar

from simcraft_sim.compiled.chance import Stream
from simcraft_sim.compiled.kernels import F, optional_rule
from simcraft_sim.compiled.records import F32, I16, I32, I64, U8, U16, U64, Bool, Record, Span
from simcraft_sim.errors import Fault
from simcraft_sim.item_kinds import Stack
from simcraft_sim.minecraft.bodies import Deed, Effects, Entity, Gear, Hand, Player

P = ParamSpec("P")
R = TypeVar("R")

FOREVER = 1 << 29
"""More ticks than any mission lasts."""
PACE_SHIFT = 12
USUAL_PACE = 1 << PACE_SHIFT


PEACEFUL, EASY, NORMAL, HARD = range(4)
GAME_RULES = (
    "doDaylightCycle",
    "doFireTick",
    "doMobLoot",
    "doMobSpawning",
    "doTileDrops",
    "mobGriefing",
    "naturalRegeneration",
)
DAYLIGHT_CYCLE, FIRE_TICK, MOB_LOOT, _, TILE_DROPS, MOB_GRIEFING, REGENERATION = (
    1 << bit for bit in range(len(GAME_RULES))
)


class Update(Record):
    place: I64
    rank: I32
    wait: I16
    flag: U16
    """The bit that marks its cell, which says what is to be updated, or the state of a block that lands there."""


class Stock(Record):
    """The arrows in a dispenser."""

    place: I64
    arrows: I32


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
    difficulty: U8
    rules_off: U8
    """A bit for each of `GAME_RULES` that is false."""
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


class FullWorld(World):
    """Adds the rules that users' missions need and no built-in task does."""

    effects: Effects
    gear: Gear
    time_of_day: I32
    """At tick 0. It moves on with the ticks unless `DAYLIGHT_CYCLE` is off."""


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


def if_full(
    otherwise: Callable[..., Any] = nothing, *, rare: bool = False
) -> Callable[[Callable[Concatenate[FullWorld, P], R]], Callable[Concatenate[World, P], R]]:
    """A rule that takes the world first, and that any but a `FullWorld` replaces with `otherwise`."""
    return optional_rule("effects", otherwise, rare=rare)  # type: ignore[return-value]
