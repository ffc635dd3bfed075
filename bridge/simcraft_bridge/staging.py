"""A task's mission as the game must get it: with the handlers that the bridge needs, and a sweep of the last level."""

import dataclasses
import hashlib
import itertools
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from simcraft_bridge.observations import ObservationFormat
from simcraft_sim.backend import Verb
from simcraft_sim.blocks import AIR, KIND, LIQUID, TRAITS, attributes_of
from simcraft_sim.malmo.handlers import MS_A_TICK, HandlerTable
from simcraft_sim.minecraft.bodies import ADVENTURE
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.decorators import drawn_out
from simcraft_sim.mission.flat import HEIGHT, flat_world
from simcraft_sim.mission.level import CONTAINER, levels_of, set_up_of, with_level
from simcraft_sim.mission.orders import CLEAR_EFFECTS, SUMMON
from simcraft_sim.mission.writer import mission_xml

SET_UP = (f"chat {CLEAR_EFFECTS}",)
"""Sent as each mission starts, for what no XML can undo."""
MARGIN, HEADROOM = 2, 6  # how far past a drawing, and above it, fire and items may lie
FLOOD = 8  # how far a liquid may have run
BOWSHOT = 16  # how far the arrow of a dispenser that is up to 3 blocks above the floor may have flown
ARMS_LENGTH = 9  # how far from where the player was seen it may have dug or built, and a drop then have rolled
GLANCE = 4  # ticks from one observation that is searched for the player to the next
MAX_SWEEP = 1 << 20  # blocks, past which a new world is the quicker

_HANDS = sum(1 << verb for verb in (Verb.ATTACK, Verb.USE, Verb.JUMPUSE))
_POSITION = [re.compile(rf'"{axis}Pos":\s*(-?\d{{1,9}}(?:\.\d+)?(?:[eE]-\d+|[eE]\+?\d)?)') for axis in "XYZ"]

_NEEDED = (
    xml.ObservationFromFullStats(),
    xml.ObservationFromRecentCommands(),
    xml.MissionQuitCommands(),
    xml.ChatCommands(),
)


class Area(NamedTuple):
    """Corners are inclusive."""

    low: tuple[int, ...]
    high: tuple[int, ...]


class Staging:
    """With `name`, missions share a world. Otherwise each drawing gets its own, which no other has littered."""

    def __init__(self, mission: xml.Mission, ms_per_tick: int, name: str | None = None, head_start: int = 0) -> None:
        self.head_start, mission = head_start, drawn_out(mission)
        present = {type(handler) for handler in mission.handlers}
        handlers = (*mission.handlers, *(handler for handler in _NEEDED if type(handler) not in present))
        # A world also keeps the selected slot, which a task that has other tools may have changed.
        digest = hashlib.sha256(repr((mission.world, mission.decorators, mission.inventory)).encode()).hexdigest()
        self.mission = dataclasses.replace(
            mission,
            ms_per_tick=ms_per_tick,
            start_time=mission.start_time or 0,  # or a reused world would keep its own
            name=name or f"SimCraft{digest[:6]}",  # Malmo makes a new world for a new name, of up to 16 letters
            inventory=mission.inventory or xml.Inventory(),
            handlers=tuple(_adapted(handler, head_start, mission.name) for handler in handlers),
            server_quits=tuple(_adapted(handler, head_start, mission.name) for handler in mission.server_quits),
        )
        table = HandlerTable(self.mission)
        self.endings, self.handlers = table.descriptions, table.table[0]
        self.format = ObservationFormat(self.mission)
        self._layers = flat_world(mission.world.generator_string).layers
        self._ground = max((y + 1 for y, state in enumerate(self._layers) if state != AIR), default=HEIGHT)
        self._drawn = _area_of(levels_of([mission])[0], self._ground)
        verbs = int(self.handlers["discrete_verbs"])  # discrete hands work in any game mode
        for handler in self.handlers["commands"] if self.handlers["mode"] != ADVENTURE else ():
            verbs |= int(handler["verbs"])
        self._digs = bool(verbs & _HANDS)

    def set_up(self, level: Any) -> list[str]:
        return [*SET_UP, *set_up_of(level)]

    def area(self, level: Any) -> Area | None:
        """Where an episode of this level may leave something, unless the player carries it further."""
        start = Area(*[_start_of(level, self._ground)] * 2) if self._digs else None
        if (drawn := _joined([self._drawn, _area_of(level, self._ground), start])) is None:
            return None
        (x0, y0, z0), (x1, y1, z1) = drawn
        low = x0 - MARGIN, max(y0 - MARGIN, 0), z0 - MARGIN
        return Area(low, (x1 + MARGIN, min(y1 + HEADROOM, HEIGHT - 1), z1 + MARGIN))

    def widened(self, area: Area | None, observations: Sequence[Any]) -> Area | None:
        """The area, and all that a player who can dig or build could reach during these observations."""
        for observation in list(observations)[::-GLANCE] if self._digs else ():
            at = [math.floor(float(found[1])) for axis in _POSITION if (found := axis.search(observation.text))]
            if len(at) == len(_POSITION):
                x, y, z = at
                bottom = max(min(y, self._ground) - ARMS_LENGTH, 0)  # a drop may fall to the ground
                top = min(max(y + ARMS_LENGTH, 0), HEIGHT - 1)
                reach = Area((x - ARMS_LENGTH, bottom, z - ARMS_LENGTH), (x + ARMS_LENGTH, top, z + ARMS_LENGTH))
                area = _joined([area, reach])
        return area

    def xml_for(self, level: Any, littered: Sequence[Area | None]) -> str:
        """The mission for one row of a table of levels, which first puts the flat world back in these areas.

        If the player can dig, `None` among them stands for an earlier program's, and the world is made anew.
        """
        handlers = tuple(_with_room_for(len(self.set_up(level)), handler) for handler in self.mission.handlers)
        mission = dataclasses.replace(with_level(self.mission, level), description=None, handlers=handlers)
        if (area := _joined(littered)) is None:
            return mission_xml(mission)
        volume = math.prod(high - low + 1 for low, high in zip(*area, strict=True))
        if volume > MAX_SWEEP or (self._digs and None in littered):
            world = dataclasses.replace(mission.world, force_reset=True)
            return mission_xml(dataclasses.replace(mission, world=world))
        decorator = xml.DrawingDecorator((*self._sweep(area), *mission.draws))
        return mission_xml(dataclasses.replace(mission, decorators=(decorator,)))

    def _sweep(self, area: Area) -> Iterator[xml.DrawCuboid]:
        (x0, y, z0), (x1, top, z1) = area
        for state, run in itertools.groupby(self._layers[y : top + 1]):
            bottom, y = y, y + len(list(run))
            # A cuboid deletes the items in it before it draws, so a second deletes those that the first broke off.
            yield from [xml.DrawCuboid(x0, bottom, z0, x1, y - 1, z1, **attributes_of(state))] * (1 + (state == AIR))


def _with_room_for(commands: int, handler: xml.AgentHandler) -> xml.AgentHandler:
    if isinstance(handler, xml.AgentQuitFromReachingCommandQuota) and handler.total:
        return dataclasses.replace(handler, total=handler.total + commands)
    return handler


def _adapted(handler: Any, head_start: int, agent: str) -> Any:
    """The handler with a description for each ending, by which to tell them apart, and with time for the head start."""
    changes: dict[str, Any] = {}
    for field in dataclasses.fields(handler):
        value = getattr(handler, field.name)
        if field.name in ("description", "quit_description") and not value and not isinstance(handler, xml.Reward):
            changes[field.name] = type(handler).__name__
        elif field.name.endswith("distribution"):  # the agent is renamed
            changes[field.name] = re.sub(rf"(?<!\S){re.escape(agent)}:", "me:", value)
        elif field.name == "time_limit_ms":
            changes[field.name] = value + MS_A_TICK * head_start
        elif isinstance(value, tuple) and all(map(dataclasses.is_dataclass, value)):
            changes[field.name] = tuple(_adapted(each, head_start, agent) for each in value)
    return dataclasses.replace(handler, **changes)


def _area_of(level: Any, ground: int) -> Area | None:
    """What is loose may fall to the ground, and a summoned ghast's shots fly as far as the player."""
    areas = []
    for x0, y0, z0, x1, y1, z1, state, shape, _ in level["draws"][: level["count"]].tolist():
        flows = shape < CONTAINER and TRAITS[state & KIND] & LIQUID
        reach = (BOWSHOT if shape == CONTAINER else FLOOD if flows else MARGIN) - MARGIN
        bottom = min(y0, ground) if flows or shape >= CONTAINER else y0
        areas.append(Area((x0 - reach, bottom, z0 - reach), (x1 + reach, y1, z1 + reach)))
    start = _start_of(level, ground)
    for order in level["orders"][: level["order_count"]]:
        if order["what"] == SUMMON:
            relative = int(order["relative"])
            x, y, z = (math.floor(order[axis]) + start[bit] * (relative >> bit & 1) for bit, axis in enumerate("xyz"))
            areas += [Area((x, min(y, ground), z), (x, y, z)), Area(start, start)]
    return _joined(areas)


def _start_of(level: Any, ground: int) -> tuple[int, ...]:
    return tuple(math.floor(level[axis]) for axis in "xyz") if level["placed"] else (0, ground, 0)


def _joined(areas: Iterable[Area | None]) -> Area | None:
    if not (given := [area for area in areas if area]):
        return None
    lows, highs = zip(*given, strict=True)
    return Area(tuple(map(min, zip(*lows, strict=True))), tuple(map(max, zip(*highs, strict=True))))
