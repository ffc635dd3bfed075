"""The video's colours. They are our own: one for each block, and no textures."""

import functools

import numpy as np
from numpy.typing import NDArray

from simcraft_sim.blocks import BY_NAME, META_SHIFT
from simcraft_sim.camera.looks import entity_look, look_of
from simcraft_sim.camera.spots import BOTTOM, EAST_OR_WEST, LOOK, NORTH_OR_SOUTH, TOP
from simcraft_sim.entity_kinds import ENTITY_NAMED
from simcraft_sim.item_kinds import ITEM_NAMES, KINDS

SKY_COLOUR = (150, 190, 245)
_SHADES = {TOP: 1.0, BOTTOM: 0.5, NORTH_OR_SOUTH: 0.8, EAST_OR_WEST: 0.6}
_GLOWING = ("air", "fire", "lava", "torch", "glowstone", "sea_lantern", "magma")
_DYES = (
    "e9ecec e87a20 bd45b4 3fafd9 f4c62a 70b81e ec8fac 3f4548 8e8e86 168991 7a2bac 363a9d 73482a 556d1c a12823 16161b"
)
# A list has a colour for each variant.
_COLOURS = {
    **{
        "stone": "7f7f7f 9a6b59 9f6f5c bdbdbf c3c3c6 848586 868889",
        "planks": "b08d55 73552f c5b47c a07350 a95b33 432b14",
    },
    **{"log": "6b5232 3d2912 d5d4cb 574419", "leaves": "3d8227 35603a 6a9147 349a1c"},
    **dict.fromkeys(("wool", "stained_glass", "stained_hardened_clay"), _DYES),
    **{
        "sapling": "4f9a32",
        "water": "3560d8",
        "lava": "f0680f",
        "fire": "ffa01e",
        "torch": "ffd452",
        "magma": "a8431a",
    },
    **{"glass": "cfe9ee", "ice": "8db4f6", "packed_ice": "a4c1f2", "snow": "f3fafa", "clay": "9fa6b3"},
    **{"grass": "7c6b3d", "dirt": "866044", "soul_sand": "544034", "netherrack": "6f3634", "bedrock": "4a4a4a"},
    **{"cobblestone": "717173", "mossy_cobblestone": "65785f", "stonebrick": "7a797a", "stone_slab": "a3a3a3"},
    **{"brick_block": "a05a48", "nether_brick": "2f171b", "end_bricks": "dfe4ab", "end_stone": "dbdda3"},
    **{"sandstone": "dad1a0", "red_sandstone": "b25e20", "hardened_clay": "975d44", "obsidian": "171226"},
    **{
        "coal_ore": "56565a",
        "iron_ore": "b39a88",
        "gold_ore": "b9ab62",
        "diamond_ore": "74c2c6",
        "lapis_ore": "5a6fa3",
    },
    **{"redstone_ore": "a55a5a", "emerald_ore": "62a97c", "quartz_ore": "a4746c", "quartz_block": "ece8e0"},
    **{"coal_block": "141414", "iron_block": "dcdcdc", "gold_block": "f8d83f", "diamond_block": "62e3da"},
    **{"lapis_block": "24459a", "redstone_block": "b31c0a", "emerald_block": "35cf62", "purpur_block": "a87ba8"},
    **{"glowstone": "f2cf7e", "sea_lantern": "c2dcd3", "prismarine": "63a394", "bone_block": "d9d5bb"},
    **{"dispenser": "5f5f5f", "bookshelf": "7a5a45", "ladder": "8a6a39", "hay_block": "bf9f21"},
}
_ENDS = {"grass": "6fae47", "log": "b39159"}
# A coat, a trim and limbs. An item takes the dye that is nearest to its own colour.
_COATS = {
    **{"Player": "1aa3a3 c59372 3a3a9c", "Item": _DYES, "Arrow": "8c7350", "Fireball": "ff7a1a"},
    **{"MinecartRideable": "8d8d92 8d8d92 55555a", "Ghast": "f4f4f4 4a4a4a dcdcdc", "Pig": "f0a3a0 c96f70 de908d"},
    **{"Cow": "4a3826 d9d5cf 3b2c1e", "Chicken": "f2f2f0 e3a22b d9b84a", "Sheep": _DYES},
    **{"Villager": "6b4a35 bd8b72 4a3324", "Zombie": "1a9a9a 4f7d3a 45399a", "Skeleton": "b5b5b0 cfcfca a3a39e"},
    **{"Creeper": "55b04a 3f8f38 2f6f2b", "Spider": "352c26 8c1d1d 241e1a", "Endermite": "3d2a4d 7a3f9c 2a1d36"},
    **{"Slime": "74c45e", "Horse": "8a5a2e 5c3a1c 734a25"},
}


def _read(words: str) -> NDArray[np.uint8]:
    return np.frombuffer(bytes.fromhex(words), np.uint8).reshape(-1, 3)


@functools.cache
def palette() -> NDArray[np.uint8]:
    """Red, green, blue and a spare byte, for each face and each look."""
    colours = np.zeros((len(_SHADES), LOOK + 1, 4), np.uint8)
    looks = {BY_NAME[name].kind: words for name, words in _COLOURS.items()} | {0: bytes(SKY_COLOUR).hex()}
    looks |= {entity_look(ENTITY_NAMED[name]): words for name, words in _COATS.items()}
    for kind, words in looks.items():
        colours[:, kind :: 1 << META_SHIFT, :3] = np.resize(_read(words), (16, 3))
    for name, words in _ENDS.items():
        colours[[TOP, BOTTOM], BY_NAME[name].kind :: 1 << META_SHIFT, :3] = _read(words)
    shades = np.array([[_SHADES[face]] * (1 << META_SHIFT) for face in range(len(_SHADES))])
    shades[:, [*(BY_NAME[name].kind for name in _GLOWING), entity_look(ENTITY_NAMED["Fireball"])]] = 1
    return np.array(colours * np.tile(shades, 16)[..., None], np.uint8)


def _tone_of(name: str) -> int:
    block = BY_NAME.get(name) or BY_NAME.get(f"{name.split('_')[0]}_block") or BY_NAME["stone_slab"]
    colour = palette()[NORTH_OR_SOUTH, look_of(block.kind, NORTH_OR_SOUTH), :3] / _SHADES[NORTH_OR_SOUTH]
    return int(np.square(_read(_DYES) - colour).sum(1).argmin())


ITEM_TONES = np.zeros(KINDS, np.uint8)
ITEM_TONES[list(ITEM_NAMES)] = [_tone_of(name) for name in ITEM_NAMES.values()]
