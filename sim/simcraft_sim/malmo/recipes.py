"""Minecraft's recipes and fuels. Malmo ignores a recipe's shape, so only its amounts are here.

A recipe is `result = ingredients`, each `[count] name[:metadata]`. An ingredient without metadata may have any.
Recipes for one item are in the order that the game tries them: shaped ones first, and of those the larger.
"""

import functools
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from simcraft_sim.blocks import WOODS
from simcraft_sim.item_kinds import ITEM_KINDS, ITEM_META_SHIFT, KINDS, kinds_named

_CRAFTS = """
4 stick = 2 planks; 4 bowl = 3 planks; crafting_table = 4 planks; chest = 8 planks; furnace = 8 cobblestone
4 torch = coal:0 stick; 4 torch = coal:1 stick; 3 ladder = 7 stick; 3 sign = 6 planks stick; bed = 3 wool 3 planks
2 trapdoor = 6 planks; iron_trapdoor = 4 iron_ingot; 3 iron_door = 6 iron_ingot; 16 iron_bars = 6 iron_ingot
shears = 2 iron_ingot; bucket = 3 iron_ingot; flint_and_steel = iron_ingot flint; shield = 6 planks iron_ingot
bow = 3 stick 3 string; 4 arrow = flint stick feather; 2 spectral_arrow = 4 glowstone_dust arrow
fishing_rod = 3 stick 2 string; carrot_on_a_stick = fishing_rod carrot; 2 lead = 4 string slime_ball
clock = 4 gold_ingot redstone; compass = 4 iron_ingot redstone; map = 8 paper compass
3 paper = 3 reeds; book = 3 paper leather; writable_book = book dye:0 feather; bookshelf = 6 planks 3 book
painting = 8 stick wool; item_frame = 8 stick leather; armor_stand = 6 stick stone_slab:0; flower_pot = 3 brick
3 glass_bottle = 3 glass; 16 glass_pane = 6 glass; wool = 4 string; leather = 4 rabbit_hide; tnt = 5 gunpowder 4 sand

bread = 3 wheat; 8 cookie = 2 wheat dye:3; cake = 3 milk_bucket 2 sugar egg 3 wheat; sugar = reeds
mushroom_stew = brown_mushroom red_mushroom bowl; beetroot_soup = 6 beetroot bowl; pumpkin_pie = pumpkin sugar egg
rabbit_stew = cooked_rabbit carrot baked_potato brown_mushroom bowl
rabbit_stew = cooked_rabbit carrot baked_potato red_mushroom bowl
golden_apple = 8 gold_ingot apple; golden_carrot = 8 gold_nugget carrot; speckled_melon = 8 gold_nugget melon
melon_block = 9 melon; melon_seeds = melon; 4 pumpkin_seeds = pumpkin; lit_pumpkin = pumpkin torch
fermented_spider_eye = spider_eye brown_mushroom sugar; 2 blaze_powder = blaze_rod
magma_cream = blaze_powder slime_ball; ender_eye = ender_pearl blaze_powder
3 fire_charge = gunpowder blaze_powder coal:0; 3 fire_charge = gunpowder blaze_powder coal:1

gold_ingot = 9 gold_nugget; 9 gold_nugget = gold_ingot; iron_ingot = 9 iron_nugget; 9 iron_nugget = iron_ingot
snow = 4 snowball; 6 snow_layer = 3 snow; clay = 4 clay_ball; brick_block = 4 brick; glowstone = 4 glowstone_dust
nether_brick = 4 netherbrick; red_nether_brick = 2 netherbrick 2 nether_wart; nether_wart_block = 9 nether_wart
magma = 4 magma_cream; 4 end_bricks = 4 end_stone; 4 dirt:1 = 2 dirt:0 2 gravel; mossy_cobblestone = cobblestone vine
2 stone:3 = 2 cobblestone 2 quartz; 4 stone:2 = 4 stone:1; 4 stone:4 = 4 stone:3; 4 stone:6 = 4 stone:5
stone:1 = stone:3 quartz; 2 stone:5 = stone:3 cobblestone
4 stonebrick = 4 stone:0; stonebrick:3 = 2 stone_slab:5; stonebrick:1 = stonebrick:0 vine
sandstone = 4 sand:0; 4 sandstone:2 = 4 sandstone:0; sandstone:1 = 2 stone_slab:1
red_sandstone = 4 sand:1; 4 red_sandstone:2 = 4 red_sandstone:0; red_sandstone:1 = 2 stone_slab2:0
quartz_block = 4 quartz; quartz_block:1 = 2 stone_slab:7; 2 quartz_block:2 = 2 quartz_block:0
prismarine:1 = 9 prismarine_shard; prismarine:2 = 8 prismarine_shard dye:0; prismarine = 4 prismarine_shard
sea_lantern = 4 prismarine_shard 5 prismarine_crystals; 4 end_rod = blaze_rod chorus_fruit_popped
4 purpur_block = 4 chorus_fruit_popped; purpur_pillar = 2 purpur_slab; 6 purpur_slab = 3 purpur_block
6 stone_slab:3 = 3 cobblestone; 6 stone_slab:0 = 3 stone:0; 6 stone_slab:1 = 3 sandstone
6 stone_slab:4 = 3 brick_block; 6 stone_slab:5 = 3 stonebrick; 6 stone_slab:6 = 3 nether_brick
6 stone_slab:7 = 3 quartz_block; 6 stone_slab2 = 3 red_sandstone
6 cobblestone_wall = 6 cobblestone; 6 cobblestone_wall:1 = 6 mossy_cobblestone; 6 nether_brick_fence = 6 nether_brick

lever = stick cobblestone; redstone_torch = redstone stick; stone_button = stone:0; wooden_button = planks
stone_pressure_plate = 2 stone:0; wooden_pressure_plate = 2 planks; 2 tripwire_hook = iron_ingot stick planks
light_weighted_pressure_plate = 2 gold_ingot; heavy_weighted_pressure_plate = 2 iron_ingot
repeater = 2 redstone_torch redstone 3 stone:0; comparator = 3 redstone_torch quartz 3 stone:0
dispenser = 7 cobblestone bow redstone; dropper = 7 cobblestone redstone; observer = 6 cobblestone 2 redstone quartz
piston = 3 planks 4 cobblestone iron_ingot redstone; sticky_piston = slime_ball piston; hopper = 5 iron_ingot chest
noteblock = 8 planks redstone; jukebox = 8 planks diamond; redstone_lamp = 4 redstone glowstone
daylight_detector = 3 glass 3 quartz 3 wooden_slab; trapped_chest = chest tripwire_hook
16 rail = 6 iron_ingot stick; 6 golden_rail = 6 gold_ingot stick redstone
6 detector_rail = 6 iron_ingot stone_pressure_plate redstone; 6 activator_rail = 6 iron_ingot 2 stick redstone_torch
minecart = 5 iron_ingot; chest_minecart = chest minecart; furnace_minecart = furnace minecart
tnt_minecart = tnt minecart; hopper_minecart = hopper minecart
cauldron = 7 iron_ingot; brewing_stand = blaze_rod 3 cobblestone; anvil = 3 iron_block 4 iron_ingot
enchanting_table = book 2 diamond 4 obsidian; ender_chest = 8 obsidian ender_eye
beacon = 5 glass nether_star 3 obsidian; end_crystal = 7 glass ender_eye ghast_tear
purple_shulker_box = 2 shulker_shell chest
"""
_SHAPELESS_DYES = """
4 dye:13 = dye:4 2 dye:1 dye:15; 3 dye:7 = dye:0 2 dye:15; 3 dye:13 = dye:4 dye:1 dye:9
2 dye:9 = dye:1 dye:15; 2 dye:14 = dye:1 dye:11; 2 dye:10 = dye:2 dye:15; 2 dye:8 = dye:0 dye:15
2 dye:7 = dye:8 dye:15; 2 dye:12 = dye:4 dye:15; 2 dye:6 = dye:4 dye:2; 2 dye:5 = dye:4 dye:1; 2 dye:13 = dye:5 dye:9
dye:11 = yellow_flower; dye:1 = red_flower:0; 3 dye:15 = bone; dye:12 = red_flower:1; dye:13 = red_flower:2
dye:7 = red_flower:3; dye:1 = red_flower:4; dye:14 = red_flower:5; dye:7 = red_flower:6; dye:9 = red_flower:7
dye:7 = red_flower:8; 2 dye:11 = double_plant:0; 2 dye:13 = double_plant:1; 2 dye:1 = double_plant:4
2 dye:9 = double_plant:5; dye:1 = beetroot
"""
_SMELTS = """
iron_ingot = iron_ore; gold_ingot = gold_ore; diamond = diamond_ore; emerald = emerald_ore; coal = coal_ore
redstone = redstone_ore; dye:4 = lapis_ore; quartz = quartz_ore; coal:1 = log; coal:1 = log2; dye:2 = cactus
glass = sand; stone = cobblestone; stonebrick:2 = stonebrick:0; brick = clay_ball; hardened_clay = clay
netherbrick = netherrack; sponge = sponge:1; chorus_fruit_popped = chorus_fruit; baked_potato = potato
cooked_porkchop = porkchop; cooked_beef = beef; cooked_chicken = chicken; cooked_rabbit = rabbit
cooked_mutton = mutton; cooked_fish = fish:0; cooked_fish:1 = fish:1
"""

_TOOL_STUFF = {"wooden": "planks", "stone": "cobblestone", "iron": "iron_ingot", "diamond": "diamond"}
_TOOL_STUFF |= {"golden": "gold_ingot"}
_ARMOUR_STUFF = {"leather": "leather", "iron": "iron_ingot", "diamond": "diamond", "golden": "gold_ingot"}
_TOOLS = {"sword": (2, 1), "shovel": (1, 2), "pickaxe": (3, 2), "axe": (3, 2), "hoe": (2, 2)}
_PIECES = {"helmet": 5, "chestplate": 8, "leggings": 7, "boots": 4}
_PACKED = {
    **{"gold_block": "gold_ingot", "iron_block": "iron_ingot", "diamond_block": "diamond", "emerald_block": "emerald"},
    **{"lapis_block": "dye:4", "redstone_block": "redstone", "coal_block": "coal:0", "hay_block": "wheat"},
    **{"slime": "slime_ball", "bone_block": "dye:15"},
}
_STAIRS = {
    **{"stone": "cobblestone", "brick": "brick_block", "stone_brick": "stonebrick", "nether_brick": "nether_brick"},
    **{"sandstone": "sandstone", "red_sandstone": "red_sandstone", "quartz": "quartz_block", "purpur": "purpur_block"},
}


def _wooden(wood: str) -> tuple[str, ...]:
    """Its stairs, fence, gate, door and boat."""
    prefix = "" if wood == "oak" else f"{wood}_"
    return f"{wood}_stairs", f"{prefix}fence", f"{prefix}fence_gate", f"{prefix or 'wooden_'}door", f"{prefix}boat"


def _families() -> Iterator[str]:
    for material, stuff in _TOOL_STUFF.items():
        yield from (f"{material}_{tool} = {head} {stuff} {sticks} stick" for tool, (head, sticks) in _TOOLS.items())
    for material, stuff in _ARMOUR_STUFF.items():
        yield from (f"{material}_{piece} = {count} {stuff}" for piece, count in _PIECES.items())
    for block, stuff in _PACKED.items():
        yield f"{block} = 9 {stuff}; 9 {stuff} = {block}"
    yield from (f"4 {name}_stairs = 6 {stuff}" for name, stuff in _STAIRS.items())
    for meta, (stairs, fence, gate, door, boat) in enumerate(map(_wooden, WOODS)):
        planks = f"planks:{meta}"
        yield f"4 {planks} = {'log' if meta < 4 else 'log2'}:{meta % 4}; 6 wooden_slab:{meta} = 3 {planks}"
        yield f"4 {stairs} = 6 {planks}; 3 {fence} = 4 {planks} 2 stick; {gate} = 2 {planks} 4 stick"
        yield f"3 {door} = 6 {planks}; {boat} = 5 {planks}"
    for meta in range(16):
        dye = f"dye:{15 - meta}"
        yield f"wool:{meta} = {dye} wool:0; 3 carpet:{meta} = 2 wool:{meta}; banner:{15 - meta} = 6 wool:{meta} stick"
        yield f"8 stained_hardened_clay:{meta} = 8 hardened_clay {dye}; 8 stained_glass:{meta} = 8 glass {dye}"
        yield f"16 stained_glass_pane:{meta} = 6 stained_glass:{meta}"


def _melted() -> Iterator[str]:
    for material, nugget in (("iron", "iron_nugget"), ("golden", "gold_nugget")):
        yield from (f"{nugget} = {material}_{thing}" for thing in (*_TOOLS, *_PIECES, "horse_armor"))
    yield from (f"iron_nugget = chainmail_{piece}" for piece in _PIECES)


def _fuels() -> dict[str, int]:
    """The ticks that each burns for."""
    stairs, fences, gates, doors, boats = map(" ".join, zip(*map(_wooden, WOODS), strict=True))
    return {
        "carpet": 67,
        "wool wooden_button stick sapling bowl": 100,
        "wooden_slab": 150,
        f"sign {doors} {' '.join(f'wooden_{tool}' for tool in _TOOLS)}": 200,
        f"planks log log2 {stairs} {fences} {gates} ladder bow fishing_rod bookshelf chest trapped_chest": 300,
        "crafting_table noteblock jukebox trapdoor wooden_pressure_plate daylight_detector": 300,
        "brown_mushroom_block red_mushroom_block": 300,
        boats: 400,
        "coal": 1600,
        "blaze_rod": 2400,
        "coal_block": 16_000,
        "lava_bucket": 20_000,
    }


def _amounts(text: str) -> list[tuple[int, int, bool]]:
    """Each item, its count, and whether its metadata is left open."""
    found = re.findall(r"(?:(\d+) )?(\w+)(?::(\d+))?", text)
    return [(ITEM_KINDS[name] | int(meta or 0) << ITEM_META_SHIFT, int(n or 1), not meta) for n, name, meta in found]


@functools.cache
def cookbook() -> dict[str, Any]:
    """The spans of `Handlers` that a mission needs if it can craft."""
    recipes, ingredients, burn_ticks = [], list[tuple[int, int, bool]](), np.zeros(KINDS, np.uint16)
    for smelts, lines in ((False, (_CRAFTS, *_families(), _SHAPELESS_DYES)), (True, (_SMELTS, *_melted()))):
        for result, needs in re.findall(r"([^;=\n]+)=([^;\n]+)", ";".join(lines)):
            first, ((item, count, _),) = len(ingredients), _amounts(result)
            ingredients += _amounts(needs)
            recipes.append((item, count, smelts, first, len(ingredients)))
    for names, ticks in _fuels().items():
        burn_ticks[kinds_named(names)] = ticks
    return {"recipes": recipes, "ingredients": ingredients, "burn_ticks": burn_ticks}
