"""Which blocks the game's colour map cannot tell apart, because they share a texture. Nor does the camera."""

import numpy as np

from simcraft_sim.blocks import BY_NAME, DIODES, KIND, META_SHIFT, METAS, WOODS, by_name, state_of
from simcraft_sim.camera.spots import BOTTOM, FACE_SHIFT, FIRST_ENTITY, LOOK, TOP
from simcraft_sim.compiled.kernels import inline_rule
from simcraft_sim.entity_kinds import LOOKS_LIKE
from simcraft_sim.materials import VARIANT_BITS

# A second word is the variant. With none, a block keeps its own colour or wood.
_LOOKS_LIKE = by_name(
    {
        "barrier structure_void piston_extension": "air",
        "flowing_water": "water",
        "flowing_lava": "lava",
        "*wooden_slab fence fence_gate *_sign wooden_button wooden_pressure_plate": "planks",
        **{f"{wood}_stairs {wood}_fenc*": f"planks {wood}" for wood in WOODS},
        "carpet": "wool",
        "double_stone_slab": "stone_slab",
        "stone_pressure_plate stone_button monster_egg": "stone",
        "stone_stairs *_wall": "cobblestone",
        "brick_stairs": "brick_block",
        "stone_brick_stairs": "stonebrick",
        "nether_brick_*": "nether_brick",
        "sandstone_stairs": "sandstone",
        "red_sandstone_stairs *stone_slab2": "red_sandstone",
        "quartz_stairs": "quartz_block",
        "purpur_stairs purpur_*slab": "purpur_block",
        "beacon glass_pane": "glass",
        "stained_glass_pane": "stained_glass",
        "light_weighted_*": "gold_block",
        "heavy_weighted_*": "iron_block",
        "snow_layer": "snow",
        "lit_redstone_ore": "redstone_ore",
        "lit_furnace dropper": "furnace",
        "lit_pumpkin": "pumpkin",
        "trapped_chest": "chest",
        "sticky_piston piston_head": "piston",
        "melon_stem": "pumpkin_stem",
        "wall_banner": "standing_banner",
        "unlit_redstone_torch": "redstone_torch",
        DIODES: "unpowered_repeater",
        "daylight_detector_inverted": "daylight_detector",
        "end_gateway": "end_portal",
        "noteblock": "jukebox",
        "structure_block": "command_block",  # the entities' looks start below its id
    }
)
_SLAB_MATERIALS = "stone_slab sandstone planks cobblestone brick_block stonebrick nether_brick quartz_block"
_INFESTED = "stone cobblestone stonebrick stonebrick stonebrick stonebrick"
_OWN_FACES = {("grass", BOTTOM): "dirt", ("bookshelf", TOP): "planks", ("bookshelf", BOTTOM): "planks"}


def _look(name: str, meta: int) -> int:
    if name.endswith("stone_slab") or name == "monster_egg":
        materials = (_INFESTED if name == "monster_egg" else _SLAB_MATERIALS).split()
        return state_of(materials[meta % len(materials)])
    like, _, variant = _LOOKS_LIKE.get(name, name).partition(" ")
    bits = 7 if name.endswith("wooden_slab") else int(VARIANT_BITS[BY_NAME[name].kind])
    return state_of(like, variant=variant) if variant else BY_NAME[like].kind | (meta & bits) << META_SHIFT


_LOOKS = np.tile(np.arange(KIND + 1, dtype=np.uint16), METAS)
for _name, _block in BY_NAME.items():
    _LOOKS[_block.kind :: KIND + 1] = [_look(_name, meta) for meta in range(METAS)]
_FACE_LOOKS = np.zeros((4, KIND + 1), np.uint8)
for (_name, _face), _other in _OWN_FACES.items():
    _FACE_LOOKS[_face, BY_NAME[_name].kind] = BY_NAME[_other].kind


@inline_rule
def look_of(state: int, face: int) -> int:
    own = int(np.int64(_FACE_LOOKS[np.uintp(face), np.uint8(state & KIND)]))
    return own if own else int(np.int64(_LOOKS[np.uintp(state & LOOK)]))


@inline_rule
def surface_of(state: int, face: int) -> int:
    return look_of(state, face) | face << FACE_SHIFT


@inline_rule
def entity_look(kind: int) -> int:
    return FIRST_ENTITY + int(np.int64(LOOKS_LIKE[kind]))


def kinds_of(*names: str) -> tuple[int, ...]:
    """The kinds that these blocks are seen as, from above."""
    return tuple(sorted({look_of(BY_NAME[name].kind, TOP) for name in names}))
