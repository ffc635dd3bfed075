"""What it takes to break each block, and what it leaves."""

import math

import numpy as np

from simcraft_sim.blocks import BY_NAME, FUEL, KIND, TRAITS
from simcraft_sim.item_kinds import AXE, HAND, ITEM_KINDS, PICKAXE, SHOVEL

ANYTHING = -1
"""The tier that a block needs if it drops to a bare hand."""

# For the right tool and the tier that it must have: blocks, with their hardness and any different blast resistance.
_STRENGTHS: dict[tuple[int, int], dict[str, tuple[float, ...]]] = {
    (HAND, ANYTHING): {
        "air fire torch sapling": (0,),
        "carpet": (0.1,),
        "leaves": (0.2,),
        "glass stained_glass glowstone sea_lantern": (0.3,),
        "hay_block": (0.5,),
        "wool": (0.8,),
        "beacon": (3,),
        "water flowing_water lava flowing_lava": (100,),
        "bedrock": (math.inf,),
    },
    (SHOVEL, ANYTHING): {"dirt soul_sand": (0.5,), "grass clay": (0.6,)},
    (SHOVEL, 0): {"snow": (0.2,)},
    (AXE, ANYTHING): {
        "ladder": (0.4,),
        "bookshelf": (1.5,),
        "log": (2,),
        "planks wooden_slab fence spruce_fence birch_fence jungle_fence dark_oak_fence acacia_fence": (2, 3),
    },
    (PICKAXE, ANYTHING): {"ice packed_ice": (0.5,)},
    (PICKAXE, 0): {
        "netherrack": (0.4,),
        "magma stone_pressure_plate": (0.5,),
        "sandstone red_sandstone quartz_block end_bricks": (0.8,),
        "hardened_clay stained_hardened_clay": (1.25, 4.2),
        "stone stonebrick prismarine purpur_block": (1.5, 6),
        "bone_block": (2,),
        "cobblestone mossy_cobblestone brick_block nether_brick stone_slab double_stone_slab": (2, 6),
        "coal_ore quartz_ore": (3,),
        "end_stone": (3, 9),
        "dispenser": (3.5,),
        "coal_block redstone_block": (5, 6),
    },
    (PICKAXE, 1): {"iron_ore lapis_ore lapis_block": (3,), "iron_block": (5, 6)},
    (PICKAXE, 2): {
        "gold_ore diamond_ore emerald_ore redstone_ore": (3,),
        "gold_block": (3, 6),
        "diamond_block emerald_block": (5, 6),
    },
    (PICKAXE, 3): {"obsidian": (50, 1200)},
}

# Blocks that do not drop one of themselves: what they drop, and the fewest and the most of it.
_DROPS = {
    "stone": ("cobblestone", 1, 1),
    "grass": ("dirt", 1, 1),
    "coal_ore": ("coal", 1, 1),
    "diamond_ore": ("diamond", 1, 1),
    "emerald_ore": ("emerald", 1, 1),
    "quartz_ore": ("quartz", 1, 1),
    "lapis_ore": ("dye", 4, 8),
    "redstone_ore": ("redstone", 4, 5),
    "double_stone_slab": ("stone_slab", 2, 2),
    "bookshelf": ("book", 3, 3),
    "snow": ("snowball", 4, 4),
    "clay": ("clay_ball", 4, 4),
    "glowstone": ("glowstone_dust", 2, 4),
    "sea_lantern": ("prismarine_crystals", 2, 3),
    **dict.fromkeys(("air", "fire", "glass", "stained_glass", "ice", "packed_ice", "leaves"), ("air", 0, 0)),
    **dict.fromkeys(("water", "flowing_water", "lava", "flowing_lava", "bedrock"), ("air", 0, 0)),
}

HARDNESS, BLAST_RESISTANCE = (np.zeros(KIND + 1, np.float32) for _ in range(2))
RIGHT_TOOL, TIER_NEEDED, FEWEST_DROPS, MOST_DROPS = (np.zeros(KIND + 1, np.int8) for _ in range(4))
DROP = np.zeros(KIND + 1, np.uint16)

for _needs, _blocks in _STRENGTHS.items():
    for _names, _strengths in _blocks.items():
        for _name in _names.split():
            _kind = BY_NAME[_name].kind
            RIGHT_TOOL[_kind], TIER_NEEDED[_kind] = _needs
            HARDNESS[_kind], BLAST_RESISTANCE[_kind] = _strengths[0], _strengths[-1]
            _drop, FEWEST_DROPS[_kind], MOST_DROPS[_kind] = _DROPS.get(_name, (_name, 1, 1))
            DROP[_kind] = ITEM_KINDS[_drop]

CATCHES_FROM_LAVA = TRAITS & FUEL != 0
"""The game goes by material here, which spares two blocks that fire does burn."""
CATCHES_FROM_LAVA[[BY_NAME["coal_block"].kind, BY_NAME["hay_block"].kind]] = False
