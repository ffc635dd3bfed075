"""The video's colours. They are our own: one for each block, and no textures."""

import functools

import numpy as np
from numpy.typing import NDArray

from simcraft_sim.blocks import BY_NAME, COLOURS, META_SHIFT
from simcraft_sim.camera.looks import entity_look, look_of
from simcraft_sim.camera.spots import BOTTOM, EAST_OR_WEST, LOOK, NORTH_OR_SOUTH, TOP
from simcraft_sim.entity_kinds import ENTITY_NAMED
from simcraft_sim.item_kinds import ITEM_NAMES, KINDS

SKY_COLOUR = (150, 190, 245)
_SHADES = {TOP: 1.0, BOTTOM: 0.5, NORTH_OR_SOUTH: 0.8, EAST_OR_WEST: 0.6}
_GLOWING = ("air", "fire", "lava", "torch", "glowstone", "sea_lantern", "magma", "lit_redstone_lamp", "portal")
_DYES = (
    "e9ecec e87a20 bd45b4 3fafd9 f4c62a 70b81e ec8fac 3f4548 8e8e86 168991 7a2bac 363a9d 73482a 556d1c a12823 16161b"
)
# Each name is followed by its colour, or by one for each variant.
_LISTED = f"""
    stone 7f7f7f 9a6b59 9f6f5c bdbdbf c3c3c6 848586 868889; planks b08d55 73552f c5b47c a07350 a95b33 432b14;
    log 6b5232 3d2912 d5d4cb 574419; leaves 3d8227 35603a 6a9147 349a1c; log2 696359 34281a; leaves2 5c8a22 2f6b1c;
    wool {_DYES}; stained_glass {_DYES}; stained_hardened_clay {_DYES};
    red_flower c4281f 2aa5e0 b56ee0 dfe4e8 d1301c e0792a eeeeee e8a8cc e6e6c0; yellow_flower f1e01e;
    sapling 4f9a32; tallgrass 5fa53c; double_plant 58a038; deadbush 7b5225; vine 2f6f1c; waterlily 208030;
    cactus 1f7a2a; reeds 94c065; brown_mushroom 96745c; red_mushroom d43a38; nether_wart 7a1419; cocoa 9a5a24;
    wheat 4fa81e; carrots 2f9a1a; potatoes 35a52c; beetroots 3f8f2a; pumpkin_stem 6fa82a; pumpkin c57618;
    melon_block 8f9a24; brown_mushroom_block 8e6b53; red_mushroom_block b72826; chorus_plant 603c60;
    chorus_flower 9a7a9a; water 3560d8; lava f0680f; fire ffa01e; torch ffd452; magma a8431a; portal 5a14c4;
    end_portal 0b1418; glass cfe9ee; ice 8db4f6; packed_ice a4c1f2; frosted_ice 99bdf7; snow f3fafa; clay 9fa6b3;
    grass 7c6b3d; dirt 866044; farmland 5c3c22; grass_path 8f7642; mycelium 71606a; sand dbd3a0; gravel 7f7c7b;
    soul_sand 544034; netherrack 6f3634; bedrock 4a4a4a; cobblestone 717173; mossy_cobblestone 65785f;
    stonebrick 7a797a; stone_slab a3a3a3; brick_block a05a48; nether_brick 2f171b; red_nether_brick 470609;
    end_bricks dfe4ab; end_stone dbdda3; sandstone dad1a0; red_sandstone b25e20; hardened_clay 975d44; obsidian 171226;
    coal_ore 56565a; iron_ore b39a88; gold_ore b9ab62; diamond_ore 74c2c6; lapis_ore 5a6fa3; redstone_ore a55a5a;
    emerald_ore 62a97c; quartz_ore a4746c; quartz_block ece8e0; coal_block 141414; iron_block dcdcdc;
    gold_block f8d83f; diamond_block 62e3da; lapis_block 24459a; redstone_block b31c0a; emerald_block 35cf62;
    purpur_block a87ba8; purpur_pillar ab80ab; glowstone f2cf7e; sea_lantern c2dcd3; prismarine 63a394;
    bone_block d9d5bb; nether_wart_block 750808; hay_block bf9f21; sponge c3c44f; slime 78c865; web e0e0e0; tnt c2401f;
    bookshelf 7a5a45; ladder 8a6a39; crafting_table 6f5435; chest a06f23; ender_chest 27393c; jukebox 65432f;
    furnace 6a6a6a; dispenser 5f5f5f; observer 535353; piston 8f8068; hopper 3f3f3f; cauldron 373737; anvil 444444;
    brewing_stand 7c6751; enchanting_table 67403b; end_portal_frame 597560; dragon_egg 0c090f; end_rod e8e0d8;
    mob_spawner 1b2a35; bed 8e1616; cake e5cecf; flower_pot 764132; skull bcbcbc; standing_banner e6e6e6;
    iron_bars 6e6c6a; wooden_door 88683a; spruce_door 604a2e; birch_door d4cba6; jungle_door 9a7251;
    acacia_door a05c38; dark_oak_door 46301a; iron_door bababa; trapdoor 7e5d2d; iron_trapdoor c7c7c7; rail 796c58;
    golden_rail 9a7a48; detector_rail 786559; activator_rail 685346; lever 6a5940; redstone_wire 6e0a05;
    redstone_torch e02a14; redstone_lamp 462b1a; lit_redstone_lamp e6b46e; unpowered_repeater 979393;
    daylight_detector 82745e; tripwire cfcfcf; tripwire_hook 8a8171; command_block b2896f;
    repeating_command_block 7f6da9; chain_command_block 83a194
"""
_COLOURS = dict(entry.strip().split(" ", 1) for entry in _LISTED.split(";"))
_COLOURS |= {f"{colour.lower()}_shulker_box": dye for colour, dye in zip(COLOURS, _DYES.split(), strict=True)}
_ENDS = {"grass": "6fae47", "log": "b39159", "log2": "8a5c38"}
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
