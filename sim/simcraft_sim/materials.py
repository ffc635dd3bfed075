"""What it takes to break each block, and what it leaves."""

import math

import numpy as np

from simcraft_sim.blocks import (
    BY_NAME,
    CROPS,
    DIODES,
    FUEL,
    HERBS,
    KIND,
    TRAITS,
    WOODEN_STAIRS,
    by_name,
    column,
    kinds_like,
)
from simcraft_sim.item_kinds import AXE, HAND, HAS_VARIANTS, PICKAXE, SHOVEL, SWORD, WORDS, item_of

ANYTHING = -1
"""The tier that a block needs if it drops to a bare hand."""

# For the right tool and the tier that it must have: blocks, with their hardness and any different blast resistance.
# Where patterns overlap, the later one counts.
_STRENGTHS: dict[tuple[int, int], dict[str, tuple[float, ...]]] = {
    (HAND, ANYTHING): {
        f"air fire *torch sapling {HERBS} *_mushroom {CROPS} nether_wart reeds waterlily double_plant": (0,),
        f"tnt slime redstone_wire {DIODES} tripwire* flower_pot end_rod structure_void": (0,),
        "carpet": (0.1,),
        "leaves* bed": (0.2,),
        "*glass *_pane glowstone sea_lantern *_lamp": (0.3,),
        "cactus": (0.4,),
        "hay_block cake lever piston piston_head sticky_piston": (0.5,),
        "sponge": (0.6,),
        "monster_egg": (0.75,),
        "wool": (0.8,),
        "skull nether_wart_block": (1,),
        "beacon": (3,),
        "dragon_egg": (3, 9),
        "*water *lava": (100,),
        "portal piston_extension": (math.inf, 0),
        "bedrock barrier end_portal* end_gateway *command_block structure_block": (math.inf,),
    },
    (SWORD, 0): {"web": (4,)},
    (SHOVEL, ANYTHING): {"dirt *sand": (0.5,), "grass clay gravel mycelium farmland": (0.6,), "grass_path": (0.65,)},
    (SHOVEL, 0): {"snow_layer": (0.1,), "snow": (0.2,)},
    (AXE, ANYTHING): {
        "vine *_mushroom_block daylight_*": (0.2,),
        "cocoa": (0.2, 3),
        "ladder chorus_*": (0.4,),
        "wooden_button wooden_pressure_plate": (0.5,),
        "noteblock": (0.8,),
        "*pumpkin melon_block *_sign *_banner": (1,),
        "bookshelf": (1.5,),
        "log log2": (2,),
        f"planks *wooden_slab *fence *_gate {WOODEN_STAIRS}": (2, 3),
        "jukebox": (2, 6),
        "chest trapped_chest crafting_table": (2.5,),
        "*_door trapdoor": (3,),
    },
    (PICKAXE, ANYTHING): {"ice *_ice stone_button": (0.5,), "*rail": (0.7,), "*_shulker_box": (2,)},
    (PICKAXE, 0): {
        "netherrack": (0.4,),
        "magma stone_pressure_plate *_weighted_* brewing_stand": (0.5,),
        "*sandstone *sandstone_stairs quartz_block quartz_stairs end_bricks": (0.8,),
        "*hardened_clay": (1.25, 4.2),
        "stone stonebrick stone_brick_stairs prismarine purpur_block purpur_pillar purpur_stairs": (1.5, 6),
        "bone_block cauldron": (2,),
        "*cobblestone *_wall stone_stairs brick_* *nether_brick nether_brick_* *stone_slab* purpur_*slab": (2, 6),
        "coal_ore quartz_ore observer": (3,),
        "hopper": (3, 4.8),
        "end_stone": (3, 9),
        "dispenser dropper *furnace": (3.5,),
        "iron_door iron_trapdoor mob_spawner": (5,),
        "coal_block redstone_block iron_bars": (5, 6),
        "anvil enchanting_table": (5, 1200),
        "ender_chest": (22.5, 600),
    },
    (PICKAXE, 1): {"iron_ore lapis_ore lapis_block": (3,), "iron_block": (5, 6)},
    (PICKAXE, 2): {
        "gold_ore diamond_ore emerald_ore *redstone_ore": (3,),
        "gold_block": (3, 6),
        "diamond_block emerald_block": (5, 6),
    },
    (PICKAXE, 3): {"obsidian": (50, 1200)},
}
_BY_NAME = by_name({names: (*needs, *each) for needs, rows in _STRENGTHS.items() for names, each in rows.items()})

# Blocks that do not drop one of themselves: what they drop, and the fewest and the most of it. Below 0 is none.
_DROPS = by_name(
    {
        "stone": ("cobblestone", 1, 1),
        "grass mycelium farmland grass_path": ("dirt", 1, 1),
        "coal_ore": ("coal", 1, 1),
        "diamond_ore": ("diamond", 1, 1),
        "emerald_ore": ("emerald", 1, 1),
        "quartz_ore": ("quartz", 1, 1),
        "lapis_ore": ("dye BLUE", 4, 8),
        "cocoa": ("dye BROWN", 1, 1),
        "*redstone_ore": ("redstone", 4, 5),
        "double_stone_slab": ("stone_slab", 2, 2),
        "double_stone_slab2": ("stone_slab2", 2, 2),
        "double_wooden_slab": ("wooden_slab", 2, 2),
        "purpur_double_slab": ("purpur_slab", 2, 2),
        "bookshelf": ("book", 3, 3),
        "snow": ("snowball", 4, 4),
        "snow_layer": ("snowball", 1, 1),
        "clay": ("clay_ball", 4, 4),
        "glowstone": ("glowstone_dust", 2, 4),
        "sea_lantern": ("prismarine_crystals", 2, 3),
        "melon_block": ("melon", 3, 7),
        "ender_chest": ("obsidian", 8, 8),
        "web tripwire": ("string", 1, 1),
        "tallgrass": ("wheat_seeds", -6, 1),
        "deadbush": ("stick", 0, 2),
        "chorus_plant": ("chorus_fruit", 0, 1),
        "brown_mushroom_block": ("brown_mushroom", -7, 2),
        "red_mushroom_block": ("red_mushroom", -7, 2),
        "wheat": ("wheat_seeds", 1, 1),
        "carrots": ("carrot", 1, 1),
        "potatoes": ("potato", 1, 1),
        "beetroots": ("beetroot_seeds", 1, 1),
        "pumpkin_stem": ("pumpkin_seeds", -3, 1),
        "melon_stem": ("melon_seeds", -3, 1),
        "redstone_wire": ("redstone", 1, 1),
        "lit_furnace": ("furnace", 1, 1),
        "lit_redstone_lamp": ("redstone_lamp", 1, 1),
        "unlit_redstone_torch": ("redstone_torch", 1, 1),
        "daylight_detector_inverted": ("daylight_detector", 1, 1),
        "*_repeater": ("repeater", 1, 1),
        "*_comparator": ("comparator", 1, 1),
        "*_sign": ("sign", 1, 1),
        "*_banner": ("banner", 1, 1),
        "air fire *water *lava *glass *_pane ice *_ice leaves* vine cake mob_spawner monster_egg": ("air", 0, 0),
        "bedrock barrier *portal* end_gateway piston_* *command_block structure_*": ("air", 0, 0),
    }
)

HARDNESS, BLAST_RESISTANCE = (np.zeros(KIND + 1, np.float32) for _ in range(2))
RIGHT_TOOL, TIER_NEEDED, FEWEST_DROPS, MOST_DROPS, VARIANT_BITS = (np.zeros(KIND + 1, np.int8) for _ in range(5))
DROP = np.zeros(KIND + 1, np.uint16)

for _name, _block in BY_NAME.items():
    _kind, (_tool, _tier, *_strengths) = _block.kind, _BY_NAME[_name]
    RIGHT_TOOL[_kind], TIER_NEEDED[_kind] = _tool, _tier
    HARDNESS[_kind], BLAST_RESISTANCE[_kind] = _strengths[0], _strengths[-1]
    _drop, FEWEST_DROPS[_kind], MOST_DROPS[_kind] = _DROPS.get(_name, (_name, 1, 1))
    _item, _, _colour = _drop.partition(" ")
    DROP[_kind] = item_of(_item, colour=_colour)
    if HAS_VARIANTS[_kind]:  # the metadata that tells its colour or material, and that stays with it as an item
        VARIANT_BITS[_kind] = (1 << (len(WORDS[_name][1]) - 1).bit_length()) - 1

PAIRED = column({"*_door bed double_plant": 1})
"""Of the two halves, only the lower one, or the foot, drops anything."""

CATCHES_FROM_LAVA = TRAITS & FUEL != 0
"""The game goes by material here, which spares a few blocks that fire does burn."""
CATCHES_FROM_LAVA[kinds_like("coal_block hay_block yellow_flower red_flower")] = False
