"""A level: what differs between episodes, as arrays. What the simulator draws is what is exported."""

import dataclasses
import functools
import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from simcraft_sim.blocks import META_SHIFT, attributes_of, state_of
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
    DrawSign,
    DrawSphere,
    Mission,
    Object,
    Placement,
)
from simcraft_sim.mission.flat import HEIGHT
from simcraft_sim.mission.orders import BORDER, FASTEST, SUMMON, Order, blank, order_text, order_with, read_order
from simcraft_sim.mission.shapes import check_size, corners_of, is_straight, line_blocks, sphere_boxes

CUBOID, PATTERN, CONTAINER, ITEM, ENTITY = range(5)
SET_UP = "Send these commands as the mission starts:"
"""Mission XML has no place for chat, so an exported level's set-up follows this line in its description."""
DISPENSER_SLOTS, STACK = 9, 64

Row = tuple[int, ...]
"""The fields of a `Draw`."""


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
    arrows: U16
    """In a dispenser."""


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
    drawings = [_rows_and_orders(mission, set_up) for mission in missions]
    draws, most_orders = (max(map(len, column)) for column in zip(*drawings, strict=True))
    levels = Table(Level, len(missions), draws=draws, orders=most_orders)
    for index, (mission, (rows, orders)) in enumerate(zip(missions, drawings, strict=True)):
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


def _rows_and_orders(mission: Mission, set_up: bool) -> tuple[list[Row], list[Any]]:
    orders: list[Any] = []
    check_size(draws := mission.draws)
    # A box that lies wholly above or below the world has been clipped to no height.
    rows = [row for draw in draws for row in rows_of(draw, orders) if row[1] <= row[4]]
    lines = (mission.description or "").partition(SET_UP)[2].splitlines() if set_up else []
    return rows, orders + [read_order(line.strip().removeprefix("chat ")) for line in lines if line.strip()]


def rows_of(draw: Drawing, orders: list[Any]) -> Iterable[Row]:
    """An entity's summons is added to the orders."""
    if isinstance(draw, DrawBlock):
        x, y, z = draw.x, draw.y, draw.z
        return [_row(draw, x, y, z, x, y, z, _state(draw.type, draw.variant, draw.colour, draw.face))]
    if isinstance(draw, DrawCuboid) or (isinstance(draw, DrawLine) and is_straight(draw)):
        return [_row(draw, *corners_of(draw), _state(draw.type, draw.variant, draw.colour, draw.face))]
    if isinstance(draw, DrawLine):
        _check_inside_border(draw, *corners_of(draw))
        states = [_state(name or draw.type, draw.variant, draw.colour, draw.face) for name in ("", draw.steptype)]
        return (_row(draw, x, y, z, x, y, z, states[is_step]) for x, y, z, is_step in line_blocks(draw))
    _check_inside_border(draw, draw.x, draw.y, draw.z)
    x, y, z = math.floor(draw.x), math.floor(draw.y), math.floor(draw.z)
    if isinstance(draw, DrawEntity):
        orders.append(_summons(draw))
        return [(x, y, z, x, y, z, len(orders) - 1, ENTITY, 0)]
    if isinstance(draw, DrawItem):
        return [(x, y, z, x, y, z, _item(draw.type, draw.variant, draw.colour), ITEM, 0)]
    if isinstance(draw, DrawSphere):
        state = _state(draw.type, draw.variant, draw.colour, None)  # Malmo ignores a sphere's face
        return (_row(draw, *corners, state) for corners in sphere_boxes(draw))
    state = _state(draw.type, draw.variant, draw.colour, draw.face)
    if isinstance(draw, DrawContainer) and draw.type == "dispenser":
        stacks = [each.quantity for each in draw.objects[:DISPENSER_SLOTS] if each.type == "arrow"]
        return [_row(draw, x, y, z, x, y, z, state, CONTAINER, sum(min(max(each, 0), STACK) for each in stacks))]
    if isinstance(draw, DrawSign) and draw.type == "standing_sign":
        state |= (draw.rotation or 0) % 16 << META_SHIFT
    return [_row(draw, x, y, z, x, y, z, state)]


def _row(
    draw: Drawing,
    x0: int,
    y0: int,
    z0: int,
    x1: int,
    y1: int,
    z1: int,
    state: int,
    shape: int = CUBOID,
    arrows: int = 0,
) -> Row:
    if not (-BORDER < x0 <= x1 < BORDER and 0 <= y0 <= y1 < HEIGHT and -BORDER < z0 <= z1 < BORDER):
        _check_inside_border(draw, x0, y0, z0, x1, y1, z1)
        y0, y1 = max(y0, 0), min(y1, HEIGHT - 1)
    return x0, y0, z0, x1, y1, z1, state, shape, arrows


@functools.lru_cache(1 << 10)
def _state(name: str, variant: str | None, colour: str | None, face: str | None) -> int:
    return state_of(name, variant=variant, colour=colour, face=face)


_item = functools.lru_cache(1 << 10)(item_of)


def _summons(draw: DrawEntity) -> Any:
    if draw.type not in ENTITY_NAMED:
        raise MissionError(f"the entity {draw.type!r} is not simulated; remove it")
    motion = {"vx": draw.x_vel, "vy": draw.y_vel, "vz": draw.z_vel}
    if max(map(abs, motion.values())) > FASTEST:
        raise MissionError(f"{draw} is over the limit of {FASTEST} blocks a tick")
    angles = {"yaw": math.fmod(draw.yaw, 360), "pitch": math.fmod(draw.pitch, 360)}
    return order_with(what=SUMMON, kind=ENTITY_NAMED[draw.type], x=draw.x, y=draw.y, z=draw.z, **motion, **angles)


def _check_inside_border(element: object, *coordinates: float) -> None:
    if not max(map(abs, coordinates)) < BORDER:
        raise MissionError(f"{element} lies outside the world, which ends {BORDER:,} blocks from the origin")


def with_level(mission: Mission, level: Any) -> Mission:
    """The mission with one row of a table of levels drawn over it."""
    mission, draws = drawn_out(mission), tuple(_drawings(level))
    start = Placement(*(level[field.name].item() for field in dataclasses.fields(Placement)))
    return dataclasses.replace(
        mission,
        description="\n".join([SET_UP, *commands]) if (commands := set_up_of(level)) else mission.description,
        decorators=mission.decorators + ((DrawingDecorator(draws),) if draws else ()),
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
            yield DrawEntity(x, y, z, ENTITY_KINDS[level["orders"][state]["kind"]].name, *motion)
        elif shape == CONTAINER and arrows:
            stacks = tuple(Object("arrow", min(arrows - taken, STACK)) for taken in range(0, arrows, STACK))
            yield DrawContainer(x0, y0, z0, "dispenser", attributes_of(state).get("face"), stacks)
        elif shape == PATTERN:
            for y, z in itertools.product(range(y0, y1 + 1), range(z0, z1 + 1)):
                x = x0
                for alike, run in itertools.groupby(itertools.islice(pattern, x1 - x0 + 1)):
                    first, x = x, x + len(list(run))
                    yield DrawCuboid(first, y, z, x - 1, y, z, **attributes_of(alike))
        elif y0 <= y1:
            yield DrawCuboid(x0, y0, z0, x1, y1, z1, **attributes_of(state))
