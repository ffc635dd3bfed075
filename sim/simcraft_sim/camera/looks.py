"""Which blocks the game's colour map cannot tell apart, because they share a texture. Nor does the camera."""

import numpy as np

from simcraft_sim.blocks import BY_KIND, BY_NAME, KIND, META_SHIFT
from simcraft_sim.camera.spots import BOTTOM, FACE_SHIFT, FIRST_ENTITY, LOOK, TOP
from simcraft_sim.compiled.kernels import inline_rule
from simcraft_sim.entity_kinds import LOOKS_LIKE
from simcraft_sim.item_kinds import HAS_VARIANTS

_LOOKS_LIKE = {
    "water": "flowing_water",
    "lava": "flowing_lava",
    "planks": "wooden_slab " + " ".join(name for name in BY_NAME if name.endswith("fence")),
    "wool": "carpet",
    "stone_slab": "double_stone_slab",
    "stone": "stone_pressure_plate",
    "glass": "beacon",
}
_OWN_FACES = {("grass", BOTTOM): "dirt", ("bookshelf", TOP): "planks", ("bookshelf", BOTTOM): "planks"}

_KINDS = np.tile(np.arange(KIND + 1, dtype=np.uint8), (4, 1))
for _name, _others in _LOOKS_LIKE.items():
    _KINDS[:, [BY_NAME[other].kind for other in _others.split()]] = BY_NAME[_name].kind
for (_name, _face), _other in _OWN_FACES.items():
    _KINDS[_face, BY_NAME[_name].kind] = BY_NAME[_other].kind
# The metadata that chooses a colour or a material stays.
_VARIANTS = np.zeros(KIND + 1, np.uint16)
for _kind in np.flatnonzero(HAS_VARIANTS).tolist():
    _VARIANTS[_kind] = ((1 << max(dict(BY_KIND[_kind].metas)).bit_length()) - 1 << META_SHIFT) & LOOK


@inline_rule
def look_of(state: int, face: int) -> int:
    kind = np.uint8(state & KIND)
    return int(np.int64(_KINDS[np.uintp(face), kind])) | state & int(np.int64(_VARIANTS[kind]))


@inline_rule
def surface_of(state: int, face: int) -> int:
    return look_of(state, face) | face << FACE_SHIFT


@inline_rule
def entity_look(kind: int) -> int:
    return FIRST_ENTITY + int(np.int64(LOOKS_LIKE[kind]))


def kinds_of(*names: str) -> tuple[int, ...]:
    """The kinds that these blocks are seen as, from above."""
    return tuple(sorted({look_of(BY_NAME[name].kind, TOP) for name in names}))
