"""A level: what differs between episodes, as arrays. What the simulator draws is what is exported."""

import dataclasses
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from simcraft_sim.blocks import attributes_of, state_of
from simcraft_sim.compiled.kernels import rule
from simcraft_sim.compiled.records import F32, F64, I32, U8, U16, Bool, Record, Span, Table, items
from simcraft_sim.entity_kinds import ENTITY_KINDS, ENTITY_NAMED
from simcraft_sim.errors import MissionError
from simcraft_sim.item_kinds import item_attributes, item_of
from simcraft_sim.mission.decorators import drawn_out
from simcraft_sim.mission.elements import (
    DrawBlock,
    DrawContainer,
    DrawCuboid,
    DrawEntity,
    Drawing,
    DrawingDecorator,
    DrawItem,
    DrawLine,
    Mission,
    Object,
    Placement,
)
from simcraft_sim.mission.flat import HEIGHT
from simcraft_sim.mission.orders import BORDER, FASTEST, SUMMON, Order, blank, order_text, order_with, read_order

CUBOID, PATTERN, CONTAINER, ITEM, ENTITY = range(5)
SET_UP = "Send these commands as the mission starts:"
"""Mission XML has no place for chat, so an exported level's set-up follows this line in its description."""
MAX_ENTITIES, MOST_ARROWS = 1 << 12, 255
MAX_VOLUME = 1 << 24
MAX_LINE = 1 << 14


class Draw(Record):
    """Corners are inclusive and in order.

    A pattern takes its states from the level: x fastest, then z, then y. It is stamped without block updates, so
    it must hold no fire and no liquid that could flow, and leave nothing unsupported.
    """

    x0: I32
    y0: I32
    z0: I32
    x1: I32
    y1: I32
    z1: I32
    state: U16
    """A block's state, an item, or the index of the order that summons an entity."""
    shape: U8
    arrows: U8
    """In a container."""


class Level(Record):
    x: F64
    y: F64
    z: F64
    yaw: F32
    pitch: F32
    placed: Bool
    """Without a placement the player starts on the surface at the origin."""
    continues: Bool
    """Whether it is the next part of the level that is being played, to be drawn with no reset."""
    handlers: I32
    """Which of the back end's variants of the mission it is played under."""
    count: I32
    order_count: I32
    draws: Span[Draw]
    pattern: Span[U16]
    orders: Span[Order]


@rule
def add_draw(level: Level, shape: int, state: int, low: tuple[int, int, int], high: tuple[int, int, int]) -> Draw:
    draw = items(level.draws)[level.count]
    draw.shape, draw.state, draw.arrows = shape, state, 0
    draw.x0, draw.y0, draw.z0 = low
    draw.x1, draw.y1, draw.z1 = high
    level.count += 1
    return draw


@rule
def add_order(level: Level, what: int, kind: int) -> Order:
    level.order_count += 1
    return blank(items(level.orders)[level.order_count - 1], what, kind)


def levels_of(missions: Sequence[Mission], *, set_up: bool = False) -> Table:
    """Each mission's drawing and placement as one level, and with `set_up` the commands in its description."""
    missions = [drawn_out(mission) for mission in missions]
    all_orders: list[list[Any]] = [[] for _ in missions]
    drawings = [
        [_draw_row(part, orders) for draw in mission.draws for part in _parts(draw)]
        for mission, orders in zip(missions, all_orders, strict=True)
    ]
    for mission, orders in zip(missions, all_orders, strict=True):
        lines = (mission.description or "").partition(SET_UP)[2].splitlines() if set_up else []
        orders += [read_order(line.strip().removeprefix("chat ")) for line in lines if line.strip()]
    levels = Table(Level, len(missions), draws=max(map(len, drawings)), orders=max(map(len, all_orders)))
    for index, (mission, rows, orders) in enumerate(zip(missions, drawings, all_orders, strict=True)):
        volume = sum(max(y1 - y0 + 1, 0) * (x1 - x0 + 1) * (z1 - z0 + 1) for x0, y0, z0, x1, y1, z1, *_ in rows)
        if volume > MAX_VOLUME:
            raise MissionError(f"the mission draws {volume:,} blocks, over the limit of {MAX_VOLUME:,}")
        level = levels[index]
        level["count"], level["order_count"] = len(rows), len(orders)
        level["draws"][: len(rows)], level["orders"][: len(orders)] = rows, orders
        if start := mission.placement:
            _check_inside_border(start, start.x, start.y, start.z)
            if abs(start.yaw) > 360 or abs(start.pitch) > 90:
                raise MissionError(f"{start} must have a yaw within 360 and a pitch within 90 degrees of zero")
            level["placed"] = True
            for name, value in dataclasses.asdict(start).items():
                level[name] = value
    return levels


def _parts(draw: Drawing) -> Iterator[Drawing]:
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


def _draw_row(draw: Drawing, orders: list[Any]) -> tuple[int, ...]:
    """An entity's summons is added to the orders."""
    if isinstance(draw, DrawCuboid | DrawLine):
        ends = [sorted(pair) for pair in ((draw.x1, draw.x2), (draw.y1, draw.y2), (draw.z1, draw.z2))]
    else:
        ends = [[math.floor(value)] * 2 for value in (draw.x, draw.y, draw.z)]
    (x0, x1), (y0, y1), (z0, z1) = ends
    _check_inside_border(draw, x0, y0, z0, x1, y1, z1)
    in_world = x0, max(y0, 0), z0, x1, min(y1, HEIGHT - 1), z1
    match draw:
        case DrawItem():
            return x0, y0, z0, x1, y1, z1, item_of(draw.type, draw.variant, draw.colour), ITEM, 0
        case DrawEntity(x, y, z, name, yaw, pitch, vx, vy, vz):
            if len(orders) == MAX_ENTITIES or max(map(abs, (vx, vy, vz))) > FASTEST or max(abs(yaw), abs(pitch)) > 360:
                limits = f"{MAX_ENTITIES:,} entities, {FASTEST} blocks a tick, or 360 degrees"
                raise MissionError(f"{draw} is over a limit: {limits}")
            motion = {"vx": vx, "vy": vy, "vz": vz, "yaw": yaw, "pitch": pitch}
            orders.append(order_with(what=SUMMON, kind=ENTITY_NAMED[name], x=x, y=y, z=z, **motion))
            return x0, y0, z0, x1, y1, z1, len(orders) - 1, ENTITY, 0
        case DrawContainer():
            if not 0 <= (arrows := sum(each.quantity for each in draw.objects)) <= MOST_ARROWS:
                raise MissionError(f"{draw} must hold from 0 to {MOST_ARROWS} arrows")
            return *in_world, state_of(draw.type, face=draw.face), CONTAINER, arrows
    return *in_world, state_of(draw.type, variant=draw.variant, colour=draw.colour, face=draw.face), CUBOID, 0


def _check_inside_border(element: object, *coordinates: float) -> None:
    if not all(abs(coordinate) < BORDER for coordinate in coordinates):
        raise MissionError(f"{element} lies outside the world, which ends {BORDER:,} blocks from the origin")


def with_level(mission: Mission, level: Any) -> Mission:
    """The mission with one row of a table of levels drawn over it."""
    draws = tuple(_drawings(level))
    start = Placement(*(level[field.name].item() for field in dataclasses.fields(Placement)))
    return dataclasses.replace(
        mission,
        description="\n".join([SET_UP, *commands]) if (commands := set_up_of(level)) else mission.description,
        decorators=drawn_out(mission).decorators + ((DrawingDecorator(draws),) if draws else ()),
        placement=start if level["placed"] else None,
    )


def set_up_of(level: Any) -> list[str]:
    """The commands that one row of a table of levels must be sent."""
    return [f"chat {order_text(order)}" for order in level["orders"][: level["order_count"]] if order["spoken"]]


def _drawings(level: Any) -> Iterator[Drawing]:
    pattern = iter(level["pattern"].tolist())
    for x0, y0, z0, x1, y1, z1, state, shape, arrows in level["draws"][: level["count"]].tolist():
        if shape == ITEM:
            yield DrawItem(x0, y0, z0, **item_attributes(state))
        elif shape == ENTITY:
            x, y, z, *motion = level["orders"][state][["x", "y", "z", "yaw", "pitch", "vx", "vy", "vz"]].item()
            name: Any = ENTITY_KINDS[level["orders"][state]["kind"]].name
            yield DrawEntity(x, y, z, name, *motion)
        elif shape == CONTAINER:
            stacks = tuple(Object("arrow", min(arrows - taken, 64)) for taken in range(0, arrows, 64))
            yield DrawContainer(x0, y0, z0, "dispenser", attributes_of(state).get("face"), stacks)
        elif shape == PATTERN:
            for y, z in itertools.product(range(y0, y1 + 1), range(z0, z1 + 1)):
                x = x0
                for alike, run in itertools.groupby(itertools.islice(pattern, x1 - x0 + 1)):
                    first, x = x, x + len(list(run))
                    yield DrawCuboid(first, y, z, x - 1, y, z, **attributes_of(alike))
        elif y0 <= y1:
            yield DrawCuboid(x0, y0, z0, x1, y1, z1, **attributes_of(state))
