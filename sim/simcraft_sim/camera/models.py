"""The boxes that entities are drawn as, in sixteenths of a block from their feet. They face +z."""

import itertools
from collections.abc import Iterator

import numpy as np

from simcraft_sim.blocks import META_SHIFT
from simcraft_sim.camera.projection import face_on, for_faces
from simcraft_sim.camera.spots import FACE_SHIFT
from simcraft_sim.camera.state import GRAIN, SIDES
from simcraft_sim.entity_kinds import ENTITY_KINDS, EntityKind

COAT, TRIM, LIMB = range(3)
"""Which of its colours a box has in the video."""

_Box = tuple[float, float, float, float, float, float, int]


def _box(width: float, bottom: float, top: float, back: float, front: float, tone: int = COAT, x: float = 0) -> _Box:
    return x - width / 2, bottom, back, x + width / 2, top, front, tone


def _limbs(width: float, bottom: float, top: float, xs: tuple[float, ...], zs: tuple[float, ...]) -> list[_Box]:
    return [_box(width, bottom, top, z - width / 2, z + width / 2, LIMB, x) for x, z in itertools.product(xs, zs)]


_MODELS = {
    "Player": [_box(7, 0, 11, -2, 2, LIMB), _box(15, 11, 22.5, -2, 2), _box(7.5, 22.5, 30, -3.75, 3.75, TRIM)],
    "Item": [_box(4, 2, 6, -2, 2)],
    "Arrow": [_box(1, -0.5, 0.5, -10, 3)],
    "Fireball": [_box(16, 0, 16, -8, 8)],
    "MinecartRideable": [
        _box(16, 1, 3, -10, 10, LIMB),
        *(_box(16, 3, 11, z - 1, z + 1) for z in (-9, 9)),
        *(_box(2, 3, 11, -8, 8, x=x) for x in (-7, 7)),
    ],
    "Ghast": [_box(72, 0, 72, -36, 36), _box(24, 12, 24, 36, 37, TRIM), *_limbs(9, -44, 0, (-22, 0, 22), (-22, 0, 22))],
    "Pig": [
        *(_box(10, 6, 14, -8, 8), _box(8, 8, 16, 6, 14), _box(4, 9, 12, 14, 15, TRIM)),
        *_limbs(4, 0, 6, (-3, 3), (-7, 5)),
    ],
    "Cow": [_box(12, 12, 22, -10, 8), _box(8, 16, 24, 8, 14, TRIM), *_limbs(4, 0, 12, (-4, 4), (-7, 6))],
    "Chicken": [
        *(_box(8, 5, 11, -4, 4), _box(4, 9, 15, 3, 6), _box(4, 11, 13, 6, 8, TRIM)),
        *_limbs(1, 0, 5, (-1.5, 1.5), (0,)),
    ],
    # A sheep has one tone, which is its wool's.
    "Sheep": [_box(12, 10, 20, -10, 9), _box(6, 16, 22, 8, 14), *(_box(10, 0, 10, z - 2, z + 2) for z in (-7, 5))],
    "Villager": [_box(8, 0, 4, -2, 2, LIMB), _box(10, 4, 22.5, -3, 3), _box(7.5, 22.5, 32, -3.75, 3.75, TRIM)],
    "Zombie": [
        *(_box(8, 0, 12, -2, 2, LIMB), _box(8, 12, 24, -2, 2), _box(8, 24, 32, -4, 4, TRIM)),
        *(_box(4, 20, 24, -2, 10, TRIM, x) for x in (-6, 6)),
    ],
    "Skeleton": [_box(8, 12, 24, -2, 2), _box(8, 24, 32, -4, 4, TRIM), *_limbs(2, 0, 12, (-2, 2), (0,))],
    "Creeper": [_box(8, 6, 18, -2, 2), _box(8, 18, 26, -4, 4, TRIM), *_limbs(4, 0, 6, (-2, 2), (-4, 4))],
    "Spider": [_box(10, 5, 13, -15, 3), _box(8, 5, 13, 3, 11, TRIM), _box(30, 0, 6, -5, 3, LIMB)],
    "Endermite": [_box(6, 0, 4, -5, 2), _box(4, 0, 3, 2, 4, TRIM)],
    "Slime": [_box(8, 0, 8, -4, 4)],
    "Horse": [_box(10, 11, 21, -14, 10), _box(5, 18, 32, 7, 15, TRIM), *_limbs(4, 0, 11, (-3, 3), (-11, 8))],
}


def _model_of(entity: EntityKind) -> np.ndarray:
    """A kind that shares a look keeps its own size."""
    like = next(other for other in ENTITY_KINDS.values() if other.name == (entity.like or entity.name))
    across, up = entity.width / like.width, entity.height / like.height
    return np.asarray(np.multiply(_MODELS[like.name], (across, up, across, across, up, across, 1)))


_BOXES = [_model_of(entity) for entity in ENTITY_KINDS.values()]
RADIUS = np.array([np.linalg.norm(np.abs(boxes[:, :6]).reshape(-1, 3).max(0)) / 16 for boxes in _BOXES])
"""Of a sphere around each kind's feet that holds all of it."""


def _faces(boxes: np.ndarray, side: int) -> Iterator[tuple[int, ...]]:
    for box in boxes:
        low, high = (for_faces(side >> 1, *(corner * GRAIN / 16)) for corner in (box[:3], box[3:6]))
        edges = (high if side & 1 else low)[0], low[1], high[1], low[2], high[2]
        yield *map(round, edges), int(box[6]) << META_SHIFT | face_on(side) << FACE_SHIFT


_SIDES = [list(_faces(boxes, side)) for boxes in _BOXES for side in range(SIDES)]
FACES = list(itertools.chain(*_SIDES))
SIDES_OF_MODELS = list(itertools.pairwise([0, *itertools.accumulate(map(len, _SIDES))]))
