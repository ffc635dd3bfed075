"""Lines and spheres as boxes of blocks, and the limits of a drawing, which are checked before it is expanded."""

import itertools
import math
from collections.abc import Iterable, Iterator

import numpy as np

from simcraft_sim.errors import MissionError
from simcraft_sim.mission.elements import DrawBlock, DrawCuboid, DrawEntity, Drawing, DrawItem, DrawLine, DrawSphere
from simcraft_sim.mission.flat import HEIGHT

Corners = tuple[int, int, int, int, int, int]
"""The lowest x, y and z, and then the highest."""

MAX_VOLUME, MAX_CLEARED = 1 << 24, 1 << 26
MAX_BOXES = 1 << 20
MAX_ENTITIES, MAX_ITEMS = 1 << 12, 1 << 16


def check_size(draws: Iterable[Drawing]) -> None:
    """A sphere counts as the box around it, and a slanting line as two boxes for each step."""
    solid = cleared = boxes = entities = items = 0
    for draw in draws:
        parts = volume = 1
        if type(draw) is not DrawBlock:
            entities, items = entities + isinstance(draw, DrawEntity), items + isinstance(draw, DrawItem)
            parts, volume = _size(draw)
        boxes += parts
        if draw.type == "air":
            cleared += volume
        else:
            solid += volume
    for count, most, things in (
        (solid, MAX_VOLUME, "blocks"),
        (cleared, MAX_CLEARED, "blocks of air"),
        (boxes, MAX_BOXES, "boxes"),
        (entities, MAX_ENTITIES, "entities"),
        (items, MAX_ITEMS, "items"),
    ):
        if count > most:
            raise MissionError(f"the mission draws {count:,} {things}, over the limit of {most:,}")


def _size(draw: Drawing) -> tuple[int, int]:
    if isinstance(draw, DrawSphere):
        side, rows = max(2 * draw.radius + 1, 0), len(_heights(draw.y - draw.radius, draw.y + draw.radius))
        return side * rows, side * side * rows
    if isinstance(draw, DrawLine) and not is_straight(draw):
        return (2 * _steps(draw) + 1,) * 2
    if isinstance(draw, DrawCuboid | DrawLine):
        x0, y0, z0, x1, y1, z1 = corners_of(draw)
        return 1, (x1 - x0 + 1) * len(_heights(y0, y1)) * (z1 - z0 + 1)
    return 1, 1


def _heights(low: int, high: int) -> range:
    return range(max(low, 0), min(high + 1, HEIGHT))


def corners_of(draw: DrawCuboid | DrawLine) -> Corners:
    x0, x1 = (draw.x1, draw.x2) if draw.x1 <= draw.x2 else (draw.x2, draw.x1)
    y0, y1 = (draw.y1, draw.y2) if draw.y1 <= draw.y2 else (draw.y2, draw.y1)
    z0, z1 = (draw.z1, draw.z2) if draw.z1 <= draw.z2 else (draw.z2, draw.z1)
    return x0, y0, z0, x1, y1, z1


def is_straight(line: DrawLine) -> bool:
    """Whether it is a cuboid of one kind of block."""
    rises = line.y1 != line.y2
    return (line.x1 != line.x2) + rises + (line.z1 != line.z2) < 2 and not (rises and line.steptype)


def _steps(line: DrawLine) -> int:
    return max(abs(line.x2 - line.x1), abs(line.y2 - line.y1), abs(line.z2 - line.z1), 1)


def line_blocks(line: DrawLine) -> Iterator[tuple[int, int, int, bool]]:
    """In Malmo's 32-bit arithmetic, with one more at each diagonal step. Each says whether it is a step up or down."""
    first, steps = (line.x1, line.y1, line.z1), _steps(line)
    stride = np.subtract((line.x2, line.y2, line.z2), first).astype(np.float32) / np.float32(steps)
    along = np.array(first, np.float32) + np.arange(steps + 1, dtype=np.float32)[:, None] * stride
    points = np.floor(along.astype(float) + 0.5).astype(int).tolist()
    for (old_x, old_y, old_z), (x, y, z) in itertools.pairwise([first, *points]):
        for at_z in (z, old_z) if x != old_x and z != old_z else (z,):
            yield x, y, at_z, y != old_y


def sphere_boxes(sphere: DrawSphere) -> Iterator[Corners]:
    for y in _heights(sphere.y - sphere.radius, sphere.y + sphere.radius):
        square = sphere.radius**2 - (y - sphere.y) ** 2
        reach = math.isqrt(square)
        z = sphere.z - reach
        for half, rows in itertools.groupby(math.isqrt(square - dz * dz) for dz in range(-reach, reach + 1)):
            first, z = z, z + len(list(rows))
            yield sphere.x - half, y, first, sphere.x + half, y, z - 1
