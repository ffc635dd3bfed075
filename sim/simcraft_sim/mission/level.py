"""A level: what differs between episodes, as arrays. What the simulator draws is what is exported."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from simcraft_sim.blocks import ITEM_KINDS, ITEM_NAMES, attributes_of, state_of
from simcraft_sim.compiled.kernels import rule
from simcraft_sim.compiled.records import F32, F64, I32, U8, U16, Bool, Record, Span, Table, items
from simcraft_sim.errors import MissionError
from simcraft_sim.mission.elements import (
    DrawBlock,
    DrawCuboid,
    Drawing,
    DrawingDecorator,
    DrawItem,
    DrawLine,
    Mission,
    Placement,
)
from simcraft_sim.mission.flat import HEIGHT

CUBOID, PATTERN, ITEM = range(3)
BORDER = 30_000_000  # Minecraft's world ends here
MAX_VOLUME = 1 << 24
MAX_LINE = 1 << 14


class Draw(Record):
    """Corners are inclusive and in order.

    A pattern takes its states from the level: x fastest, then z, then y. It is stamped without block updates, so
    it must hold no fire and leave nothing unsupported.
    """

    x0: I32
    y0: I32
    z0: I32
    x1: I32
    y1: I32
    z1: I32
    state: U16
    """A cuboid's block state, or an item's kind."""
    shape: U8


class Level(Record):
    x: F64
    y: F64
    z: F64
    yaw: F32
    pitch: F32
    placed: Bool
    """Without a placement the player starts on the surface at the origin."""
    count: I32
    draws: Span[Draw]
    pattern: Span[U16]


@rule
def add_draw(level: Level, shape: int, state: int, low: tuple[int, int, int], high: tuple[int, int, int]) -> None:
    draw = items(level.draws)[level.count]
    draw.shape, draw.state = shape, state
    draw.x0, draw.y0, draw.z0 = low
    draw.x1, draw.y1, draw.z1 = high
    level.count += 1


def levels_of(missions: Sequence[Mission]) -> Table:
    """Each mission's drawing and placement, as one level."""
    drawings = [[_draw_row(part) for draw in mission.draws for part in _parts(draw)] for mission in missions]
    levels = Table(Level, len(missions), draws=max(map(len, drawings)))
    for index, (mission, rows) in enumerate(zip(missions, drawings, strict=True)):
        volume = sum(max(y1 - y0 + 1, 0) * (x1 - x0 + 1) * (z1 - z0 + 1) for x0, y0, z0, x1, y1, z1, *_ in rows)
        if volume > MAX_VOLUME:
            raise MissionError(f"the mission draws {volume:,} blocks, over the limit of {MAX_VOLUME:,}")
        level = levels[index]
        level["count"] = len(rows)
        level["draws"][: len(rows)] = rows
        if start := mission.placement:
            _check_inside_border(start, start.x, start.y, start.z)
            if abs(start.yaw) > 360 or abs(start.pitch) > 90:
                raise MissionError(f"{start} must have a yaw within 360 and a pitch within 90 degrees of zero")
            level["placed"] = True
            for name, value in dataclasses.asdict(start).items():
                level[name] = value
    return levels


def _parts(draw: Drawing) -> Iterator[DrawBlock | DrawCuboid | DrawItem]:
    """A line as its blocks, in Malmo's 32-bit arithmetic, with one more at each diagonal step."""
    if not isinstance(draw, DrawLine):
        yield draw
        return
    first, last = (draw.x1, draw.y1, draw.z1), (draw.x2, draw.y2, draw.z2)
    _check_inside_border(draw, *first, *last)
    offset = np.subtract(last, first)
    if (steps := max(int(np.abs(offset).max()), 1)) > MAX_LINE:
        raise MissionError(f"{draw} is over the limit of {MAX_LINE:,} blocks")
    along = np.arange(steps + 1, dtype=np.float32)[:, None] * (offset.astype(np.float32) / np.float32(steps))
    points = np.floor(np.array(first, np.float32) + along + np.float32(0.5)).astype(int).tolist()
    for (old_x, old_y, old_z), (x, y, z) in itertools.pairwise([first, *points]):
        name = draw.steptype if draw.steptype and y != old_y else draw.type
        for at_z in (z, old_z) if x != old_x and z != old_z else (z,):
            yield DrawBlock(x, y, at_z, type=name, variant=draw.variant, colour=draw.colour, face=draw.face)


def _draw_row(draw: DrawBlock | DrawCuboid | DrawItem) -> tuple[int, ...]:
    if isinstance(draw, DrawCuboid):
        ends = [sorted(pair) for pair in ((draw.x1, draw.x2), (draw.y1, draw.y2), (draw.z1, draw.z2))]
    else:
        ends = [[value, value] for value in (draw.x, draw.y, draw.z)]
    (x0, x1), (y0, y1), (z0, z1) = ends
    _check_inside_border(draw, x0, y0, z0, x1, y1, z1)
    if not isinstance(draw, DrawItem):
        state = state_of(draw.type, variant=draw.variant, colour=draw.colour, face=draw.face)
        return x0, max(y0, 0), z0, x1, min(y1, HEIGHT - 1), z1, state, CUBOID
    if draw.type not in ITEM_KINDS:
        raise MissionError(f"the item {draw.type!r} is not simulated; use one of {', '.join(sorted(ITEM_KINDS))}")
    return x0, y0, z0, x1, y1, z1, ITEM_KINDS[draw.type], ITEM


def _check_inside_border(element: object, *coordinates: float) -> None:
    if not all(abs(coordinate) < BORDER for coordinate in coordinates):
        raise MissionError(f"{element} lies outside the world, which ends {BORDER:,} blocks from the origin")


def with_level(mission: Mission, level: Any) -> Mission:
    """The mission with one row of a table of levels drawn over it."""
    draws = tuple(_drawings(level))
    start = Placement(*(level[field.name].item() for field in dataclasses.fields(Placement)))
    return dataclasses.replace(
        mission,
        decorators=mission.decorators + ((DrawingDecorator(draws),) if draws else ()),
        placement=start if level["placed"] else None,
    )


def _drawings(level: Any) -> Iterator[Drawing]:
    pattern = iter(level["pattern"].tolist())
    for x0, y0, z0, x1, y1, z1, state, shape in level["draws"][: level["count"]].tolist():
        if shape == ITEM:
            yield DrawItem(x0, y0, z0, type=ITEM_NAMES[state])
        elif shape == PATTERN:
            for y, z in itertools.product(range(y0, y1 + 1), range(z0, z1 + 1)):
                x = x0
                for alike, run in itertools.groupby(itertools.islice(pattern, x1 - x0 + 1)):
                    first, x = x, x + len(list(run))
                    yield DrawCuboid(first, y, z, x - 1, y, z, **attributes_of(alike))
        elif y0 <= y1:
            yield DrawCuboid(x0, y0, z0, x1, y1, z1, **attributes_of(state))
