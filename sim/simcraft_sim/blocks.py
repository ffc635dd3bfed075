"""The blocks: all that Malmo names.

A block's *kind* is its Minecraft id, and its *state* is the kind plus 256 times its metadata.
"""

import fnmatch
import functools
from collections.abc import Callable, Collection, Mapping
from enum import IntEnum
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from simcraft_sim.block_properties import COLOURS as COLOURS
from simcraft_sim.block_properties import PROPERTIES, SCHEMA_VARIANTS, States, Word
from simcraft_sim.block_properties import STONES as STONES
from simcraft_sim.block_properties import WOODS as WOODS
from simcraft_sim.errors import MissionError

T = TypeVar("T")

KIND, META_SHIFT, METAS = 0xFF, 8, 16
UPPER_HALF = 8 << META_SHIFT
"""Of a slab, a door, a trapdoor or a tall plant, and the head of a bed."""
OPEN = UPSIDE_DOWN = 4 << META_SHIFT
UNKNOWN = 254  # an id that Minecraft leaves free, for a block that the game reports and this table lacks

# Traits: what the rules ask of a kind.
COLLIDES = 1 << 0
CUBE = 1 << 1  # fills its cell, to the eye too
OPAQUE = 1 << 2  # suffocates, and pushes the player out
SOLID_TOP = 1 << 3  # carries fire and ladders
FUEL = 1 << 4
FRAGILE = 1 << 5  # breaks when its support goes
BURNS = 1 << 6  # sets the player on fire
IS_WATER = 1 << 7
IS_LAVA = 1 << 8
CLIMBABLE = 1 << 9
SLIPPERY = 1 << 10
SLAB = 1 << 11
IS_AIR = 1 << 12
PLATE = 1 << 13
STICKY = 1 << 14
SCALDS = 1 << 15
FENCE = 1 << 16  # half a block higher than its cell, as walls and gates are too
LEAFY = 1 << 17
TRUNK = 1 << 18  # keeps leaves from decaying
SPRIG = 1 << 19  # stops the crosshair, and nothing else
INTRICATE = 1 << 20  # is not one box that its state alone gives
DAMS = 1 << 21  # stops liquids
REPLACEABLE = 1 << 22  # by a placed block, as air is
FALLS = 1 << 23
POWERS = 1 << 24  # gives redstone power while it is on
WIRED = 1 << 25  # opens or lights when powered
TANGLES = 1 << 26  # a web
PRICKS = 1 << 27  # a cactus
BOUNCES = 1 << 28  # slime
UNCOMMON = 1 << 29  # only a `FullWorld` has its rules

LIQUID = IS_WATER | IS_LAVA
SOLID = COLLIDES | DAMS
CLEAR_CUBE = SOLID | CUBE
STONY = CLEAR_CUBE | OPAQUE | SOLID_TOP

# The game's headings, each a quarter turn to the right of the last, and then the other two faces.
FACINGS = ("south", "west", "north", "east", "down", "up")
SOUTH, WEST, NORTH, EAST, DOWN, UP = range(6)


class Form(IntEnum):
    """A class of blocks that are shaped and worked alike."""

    CUBE = 0
    CLEAR_CUBE = 1
    SLAB = 2
    STAIRS = 3
    FENCE = 4
    WALL = 5
    PANE = 6
    GATE = 7
    DOOR = 8
    TRAPDOOR = 9
    CHEST = 10
    BED = 11
    CARPET = 12
    LAYER = 13
    LADDER = 14
    BOX = 15
    PLANT = 16
    TALL_PLANT = 17
    TORCH = 18
    LEVER = 19
    BUTTON = 20
    PLATE = 21
    FIXTURE = 22
    SHAPELESS = 23


class Block(NamedTuple):
    name: str
    kind: int
    form: Form
    traits: int
    encouragement: int
    flammability: int
    states: States
    approximated: str
    """What of its behaviour is left out, if that could matter."""


_NAMES = """
    air stone grass dirt cobblestone planks sapling bedrock flowing_water water flowing_lava lava sand gravel gold_ore
    iron_ore coal_ore log leaves sponge glass lapis_ore lapis_block dispenser sandstone noteblock bed golden_rail
    detector_rail sticky_piston web tallgrass deadbush piston piston_head wool piston_extension yellow_flower
    red_flower brown_mushroom red_mushroom gold_block iron_block double_stone_slab stone_slab brick_block tnt bookshelf
    mossy_cobblestone obsidian torch fire mob_spawner oak_stairs chest redstone_wire diamond_ore diamond_block
    crafting_table wheat farmland furnace lit_furnace standing_sign wooden_door ladder rail stone_stairs wall_sign
    lever stone_pressure_plate iron_door wooden_pressure_plate redstone_ore lit_redstone_ore unlit_redstone_torch
    redstone_torch stone_button snow_layer ice snow cactus clay reeds jukebox fence pumpkin netherrack soul_sand
    glowstone portal lit_pumpkin cake unpowered_repeater powered_repeater stained_glass trapdoor monster_egg stonebrick
    brown_mushroom_block red_mushroom_block iron_bars glass_pane melon_block pumpkin_stem melon_stem vine fence_gate
    brick_stairs stone_brick_stairs mycelium waterlily nether_brick nether_brick_fence nether_brick_stairs nether_wart
    enchanting_table brewing_stand cauldron end_portal end_portal_frame end_stone dragon_egg redstone_lamp
    lit_redstone_lamp double_wooden_slab wooden_slab cocoa sandstone_stairs emerald_ore ender_chest tripwire_hook
    tripwire emerald_block spruce_stairs birch_stairs jungle_stairs command_block beacon cobblestone_wall flower_pot
    carrots potatoes wooden_button skull anvil trapped_chest light_weighted_pressure_plate heavy_weighted_pressure_plate
    unpowered_comparator powered_comparator daylight_detector redstone_block quartz_ore hopper quartz_block
    quartz_stairs activator_rail dropper stained_hardened_clay stained_glass_pane leaves2 log2 acacia_stairs
    dark_oak_stairs slime barrier iron_trapdoor prismarine sea_lantern hay_block carpet hardened_clay coal_block
    packed_ice double_plant standing_banner wall_banner daylight_detector_inverted red_sandstone red_sandstone_stairs
    double_stone_slab2 stone_slab2 spruce_fence_gate birch_fence_gate jungle_fence_gate dark_oak_fence_gate
    acacia_fence_gate spruce_fence birch_fence jungle_fence dark_oak_fence acacia_fence spruce_door birch_door
    jungle_door acacia_door dark_oak_door end_rod chorus_plant chorus_flower purpur_block purpur_pillar purpur_stairs
    purpur_double_slab purpur_slab end_bricks beetroots grass_path end_gateway repeating_command_block
    chain_command_block frosted_ice magma nether_wart_block red_nether_brick bone_block structure_void observer
"""
_KINDS = {
    name: kind for kind, name in enumerate([*_NAMES.split(), *(f"{each.lower()}_shulker_box" for each in COLOURS)])
} | {"structure_block": 255}


def named(patterns: str) -> list[str]:
    """The blocks that any of these words match, where a star stands for any letters."""
    return [
        name
        for pattern in patterns.split()
        for name in (fnmatch.filter(_KINDS, pattern) if "*" in pattern else [pattern])
    ]


def kinds_like(patterns: str) -> list[int]:
    return [_KINDS[name] for name in named(patterns)]


def by_name(table: Mapping[str, T]) -> dict[str, T]:
    """A table by patterns, spelt out. A later row goes before an earlier one."""
    return {name: value for patterns, value in table.items() for name in named(patterns)}


def column(table: Mapping[str, int], dtype: type[np.integer] = np.uint8) -> NDArray[np.integer]:
    """A table by patterns, as an array by kinds. What it leaves out is 0."""
    values = np.zeros(KIND + 1, dtype)
    for patterns, value in table.items():
        values[kinds_like(patterns)] = value
    return values


CROPS = "wheat carrots potatoes beetroots *_stem"
HERBS = "tallgrass deadbush yellow_flower red_flower"
WOODEN_STAIRS = " ".join(f"{wood}_stairs" for wood in WOODS)
DIODES = "*_repeater *_comparator"

_FORMS = by_name(
    {
        "*": (Form.CUBE, STONY),
        "*glass leaves* ice frosted_ice glowstone beacon sea_lantern *piston": (Form.CLEAR_CUBE, CLEAR_CUBE),
        "chorus_flower": (Form.CLEAR_CUBE, COLLIDES | CUBE),
        "stone_slab* wooden_slab purpur_slab": (Form.SLAB, SOLID | SLAB),
        "*_stairs": (Form.STAIRS, SOLID | INTRICATE),
        "*fence": (Form.FENCE, SOLID | INTRICATE | FENCE),
        "*_wall": (Form.WALL, SOLID | INTRICATE | FENCE),
        "*_pane iron_bars": (Form.PANE, SOLID | INTRICATE),
        "*_gate": (Form.GATE, SOLID | INTRICATE | FENCE | WIRED),
        "*_door": (Form.DOOR, SOLID | INTRICATE | FRAGILE | WIRED),
        "*trapdoor": (Form.TRAPDOOR, SOLID | WIRED),
        "chest trapped_chest": (Form.CHEST, SOLID | INTRICATE),
        "bed": (Form.BED, SOLID | FRAGILE),
        "carpet": (Form.CARPET, COLLIDES | FRAGILE),
        "snow_layer": (Form.LAYER, COLLIDES | FRAGILE | REPLACEABLE),
        "ladder": (Form.LADDER, SOLID | CLIMBABLE | FRAGILE),
        "soul_sand barrier": (Form.BOX, SOLID | OPAQUE | SOLID_TOP),
        "farmland grass_path ender_chest enchanting_table daylight_* anvil dragon_egg": (Form.BOX, SOLID),
        "brewing_stand cauldron hopper end_portal_frame piston_head": (Form.BOX, SOLID | INTRICATE),
        "cactus cake": (Form.BOX, SOLID | FRAGILE),
        f"waterlily cocoa flower_pot {DIODES}": (Form.BOX, COLLIDES | FRAGILE),
        "skull end_rod chorus_plant": (Form.BOX, COLLIDES),
        f"sapling {HERBS} *_mushroom {CROPS} nether_wart reeds": (Form.PLANT, SPRIG | FRAGILE),
        "double_plant": (Form.TALL_PLANT, SPRIG | FRAGILE),
        "*torch": (Form.TORCH, SPRIG | FRAGILE),
        "lever": (Form.LEVER, SPRIG | FRAGILE | POWERS),
        "*_button": (Form.BUTTON, SPRIG | FRAGILE | POWERS),
        "*_plate": (Form.PLATE, PLATE | FRAGILE | POWERS | DAMS),
        "*rail redstone_wire tripwire_hook vine": (Form.FIXTURE, SPRIG | FRAGILE),
        "*_sign *_banner": (Form.FIXTURE, SPRIG | FRAGILE | DAMS),
        "*portal end_gateway structure_void": (Form.FIXTURE, SPRIG | DAMS),
        "web tripwire": (Form.FIXTURE, SPRIG),
        "air": (Form.SHAPELESS, IS_AIR),
        "piston_extension": (Form.SHAPELESS, DAMS),
        "fire": (Form.SHAPELESS, BURNS | FRAGILE | REPLACEABLE),
        "*water": (Form.SHAPELESS, IS_WATER | REPLACEABLE),
        "*lava": (Form.SHAPELESS, IS_LAVA | BURNS | REPLACEABLE),
    }
)
_MORE_TRAITS = by_name(
    {
        "log log2": TRUNK,
        "leaves*": LEAFY,
        "ice *_ice": SLIPPERY,
        "soul_sand": STICKY,
        "magma": SCALDS,
        "hopper": SOLID_TOP,
        "reeds": DAMS,
        "tallgrass deadbush structure_void": REPLACEABLE,
        "vine": REPLACEABLE | CLIMBABLE,
        "sand gravel anvil dragon_egg": FALLS,
        "redstone_block redstone_torch": POWERS,
        "*_lamp": WIRED,
        "web": TANGLES,
        "cactus": PRICKS,
        "slime": BOUNCES,
    }
)
_NEEDING_RULES = INTRICATE | FRAGILE | FALLS | WIRED | TANGLES | BOUNCES
_WOODEN_FENCES = "fence " + " ".join(f"{wood}_fence" for wood in WOODS[1:])
_IN_EVERY_WORLD = named(f"fire carpet ladder torch sapling stone_pressure_plate {_WOODEN_FENCES}")

# Encouragement and flammability.
_FUELS = by_name(
    {
        "*": (0, 0),
        f"planks *wooden_slab *_gate {_WOODEN_FENCES} {WOODEN_STAIRS}": (5, 20),
        "log log2 coal_block": (5, 5),
        "leaves* wool": (30, 60),
        "bookshelf": (30, 20),
        "carpet hay_block": (60, 20),
        f"{HERBS} double_plant": (60, 100),
        "tnt vine": (15, 100),
    }
)
_APPROXIMATED = by_name(
    {
        "*piston*": "it does not move",
        f"redstone_wire {DIODES} observer daylight_* tripwire*": "it neither carries nor gives power",
        "*redstone_torch": "power does not turn it off or on",
        "*rail": "it neither guides minecarts nor turns to join its neighbours",
        "tnt": "it does not explode",
        "*portal end_gateway": "it leads nowhere",
        f"{CROPS} nether_wart cocoa": "it does not grow",
        "chorus_*": "it has no arms, and neither grows nor falls",
        "*chest *_shulker_box hopper dropper brewing_stand": "it holds nothing",
        "*furnace": "it does not smelt what is put in it",
        "mob_spawner": "it spawns nothing",
        "monster_egg": "it hides no silverfish",
        "*command_block structure_block": "it runs no command",
        "sponge": "it soaks up no water",
        "bed": "it cannot be slept in",
        "frosted_ice": "it does not melt",
    }
)


def _block(name: str, states: States) -> Block:
    form, traits = _FORMS[name]
    traits |= _MORE_TRAITS.get(name, 0) | FUEL * any(_FUELS[name])
    traits |= UNCOMMON * bool(traits & _NEEDING_RULES and name not in _IN_EVERY_WORLD)
    return Block(name, _KINDS[name], form, traits, *_FUELS[name], states, _APPROXIMATED.get(name, ""))


BY_NAME = {name: _block(name, states) for name, states in by_name(PROPERTIES).items()}
BY_KIND = {block.kind: block for block in BY_NAME.values()}


def _column(value: Callable[[Block], int], dtype: type[np.integer] = np.uint8) -> NDArray[np.integer]:
    return column({name: value(block) for name, block in BY_NAME.items()}, dtype)


TRAITS, FORMS = _column(lambda block: block.traits, np.int32), _column(lambda block: block.form)
ENCOURAGEMENT, FLAMMABILITY = _column(lambda block: block.encouragement), _column(lambda block: block.flammability)

AIR, FIRE, CARPET, LADDER, NETHERRACK, SOUL_SAND = kinds_like("air fire carpet ladder netherrack soul_sand")
WATER, LAVA, DISPENSER, STONE, COBBLESTONE, OBSIDIAN = kinds_like("water lava dispenser stone cobblestone obsidian")
GRASS, DIRT, LEAVES, SAPLING, TORCH = kinds_like("grass dirt leaves sapling torch")
FLOWING_WATER, FLOWING_LAVA = WATER - 1, LAVA - 1


def block_named(name: str) -> Block:
    if name not in BY_NAME:
        raise MissionError(f"there is no block {name!r} in Minecraft 1.11.2")
    return BY_NAME[name]


def state_with(name: str, meta: int) -> int:
    """The state that `/setblock` makes of a number. One that the block cannot have gives a plain state."""
    block = block_named(name)
    return block.kind | next(each for each in (meta, meta & 8, *block.states) if each in block.states) << META_SHIFT


def properties_of(state: int) -> dict[str, Word]:
    """The game's own, in the order of their names."""
    block = BY_KIND[state & KIND]
    return block.states[state_with(block.name, state >> META_SHIFT) >> META_SHIFT]


@functools.lru_cache(1 << 12)
def state_of(name: str, *, colour: str | None = None, variant: str | None = None, face: str | None = None) -> int:
    """The state that Malmo draws. A word that the block does not have is ignored."""
    block = block_named(name)
    if colour and colour not in COLOURS:
        raise MissionError(f"{name} has colour={colour!r}; use one of {', '.join(COLOURS)}")
    meta = next(iter(block.states))
    for keys, word in ((["color"], colour), (["facing"], face), (["variant", *block.states[meta]], variant)):
        meta = _changed(block.states, meta, keys, word.lower()) if word else meta
    return block.kind | meta << META_SHIFT


def _changed(states: States, meta: int, keys: list[str], word: str) -> int:
    """Give this value to the first of these properties that can have it, and keep what can be kept of the others."""
    for key in keys:
        if found := [each for each in states if states[each].get(key) == word]:
            return max(found, key=lambda each: len(states[each].items() & states[meta].items()))
    return meta


@functools.cache
def attributes_of(state: int) -> Mapping[str, str]:
    """The fewest XML attributes that draw this state, or else as much of it as Malmo has words for."""
    name, own = BY_KIND[state & KIND].name, properties_of(state)
    changed = {key: str(word) for key, word in own.items() if word != properties_of(state_of(name))[key]}
    words = {"colour": changed.get("color", "").upper(), "face": changed.get("facing", "").upper()}
    words["variant"] = next((word for word in changed.values() if word in SCHEMA_VARIANTS), "")
    return {"type": name} | {key: word for key, word in words.items() if word}


def words_of(state: int) -> dict[str, Word]:
    """What Malmo's line of sight says of a block beside its type. It never finds a `facing`, which is a `prop_` too."""
    words: dict[str, Word] = {}
    for key, word in properties_of(state).items():
        if key == "color":
            words["colour"] = str(word).upper()
        else:
            words["variant" if word in SCHEMA_VARIANTS and "variant" not in words else f"prop_{key}"] = word
    return words


def state_seen(name: str, words: Mapping[str, object]) -> int:
    """The state whose `words_of` agree best with these."""
    block = block_named(name)
    states = [block.kind | meta << META_SHIFT for meta in block.states]
    return max(states, key=lambda state: sum(words.get(key) == word for key, word in words_of(state).items()))


def metas_with(name: str, attribute: str, words: Collection[str]) -> int | None:
    """For matching a handler's `colour` or `variant`: a bit for each metadata value that has one of these words.

    None for a block that lacks the property. Unlike drawing, matching takes no other property for a variant.
    """
    key, wanted = "color" if attribute == "colour" else attribute, {word.lower() for word in words}
    found = [properties_of(state_with(name, meta)).get(key) for meta in range(METAS)]
    return None if found[0] is None else sum(1 << meta for meta, word in enumerate(found) if word in wanted)
