"""A mission's handlers, as the data that compiled code reads."""

import contextlib
import dataclasses
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from simcraft_sim.backend import (
    CAUGHT,
    OBTAINED,
    ORDERED,
    QUIT,
    QUOTA,
    REACHED,
    TIME_UP,
    TOUCHED,
    VERB_NAMED,
    WORDS,
    Senses,
)
from simcraft_sim.blocks import FRAGILE, KIND, TRAITS, block_named
from simcraft_sim.compiled.records import Table
from simcraft_sim.entity_kinds import ENTITY_KINDS, ENTITY_NAMED, MOBS
from simcraft_sim.errors import MissionError
from simcraft_sim.item_kinds import HOTBAR_SLOTS, ITEM_KIND, SLOTS, STACK_SIZE, item_of
from simcraft_sim.malmo import state
from simcraft_sim.malmo.matching import Price, block_metas, item_prices, names_in
from simcraft_sim.malmo.recipes import cookbook
from simcraft_sim.minecraft.bodies import ADVENTURE, COLLECTED, CREATIVE, STRUCK, SURVIVAL
from simcraft_sim.minecraft.state import FOREVER
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.orders import BORDER, name_key
from simcraft_sim.mission.video import lens_of
from simcraft_sim.profile import LIMITS, TIMINGS, Profile, ends_of

MS_A_TICK = 50
TICKS_A_DAY = 24_000
MAX_DESCRIPTIONS = MAX_RANGES = 64
MAX_GRID_CELLS = 1 << 20
FIELD_OF_VIEW, WINDOW = 70, (854, 480)

_COMPASS = [f"{gait}{way}" for gait in ("move", "jump") for way in ("north", "south", "west", "east")]
_SHARED = ["move", "strafe", "turn", "jump", "attack", "use"]
_HOTBAR = [f"hotbar.{slot + 1}" for slot in range(HOTBAR_SLOTS)]
_COMMAND_HANDLERS = {
    xml.DiscreteMovementCommands: (state.DISCRETE, [*_SHARED, *_COMPASS, "jumpmove", "jumpstrafe", "jumpuse", "look"]),
    xml.ContinuousMovementCommands: (state.CONTINUOUS, [*_SHARED, "pitch", "crouch"]),
    xml.MissionQuitCommands: (state.QUITTING, ["quit"]),
    xml.ChatCommands: (state.CHATTING, ["chat"]),
    xml.InventoryCommands: (
        state.SELECTING,
        [*_HOTBAR, "swapinventoryitems", "combineinventoryitems", "discardcurrentitem"],
    ),
    xml.AbsoluteMovementCommands: (state.SERVED, ["tp", "tpx", "tpy", "tpz", "setyaw", "setpitch"]),
    xml.SimpleCraftCommands: (state.SERVED, ["craft"]),
    xml.NearbyCraftCommands: (state.SERVED, ["craftnearby"]),
    xml.NearbySmeltCommands: (state.SERVED, ["smeltnearby"]),
    xml.PlaceCommands: (state.SERVED, ["place"]),
}
_MODES = {"Survival": SURVIVAL, "Creative": CREATIVE, "Adventure": ADVENTURE}
_DENSITIES = {"PER_TICK": state.PER_TICK, "PER_TICK_ACCUMULATED": state.ACCUMULATED, "MISSION_END": state.AT_THE_END}
SUBGOAL_READINGS, CELL_READINGS = ("yawDelta", "nextSubgoal"), ("cellX", "cellZ")
"""The next subgoal is its index in the list. After the last it is -1, and `yawDelta` is 0."""
_BEHAVIOURS = {
    "onceOnly": state.ONCE_ONLY,
    "oncePerBlock": state.ONCE_PER_BLOCK,
    "oncePerTimeSpan": state.ONCE_PER_TIME_SPAN,
    "constant": state.CONSTANT,
}


class HandlerTable:
    """`table` is one `Handlers` record, and `descriptions` are the words behind its bits, each with its ending."""

    def __init__(
        self,
        mission: xml.Mission,
        profile: Profile = TIMINGS["malmo"],
        step_ticks: tuple[int, int] = (1, 1),
        head_start: int = 0,
        descriptions: dict[str, int] | None = None,
    ) -> None:
        self.descriptions = {} if descriptions is None else descriptions  # variants of a mission share theirs
        self.readings = readings_of(mission)
        """The keys of the single numbers that are observed beside the stats."""
        self.verbs: dict[str, list[str]] = {}
        """For each command handler, by its element's name and in order, the verbs that it accepts."""
        self.chat_rewards: list[tuple[re.Pattern[str], float]] = []
        self._mission, self.lens = mission, lens_of(mission)
        self._end_rewards: tuple[xml.Reward, ...] = ()
        self._observed = {"sight": 0, "inventory": 0}
        self._fields: dict[str, Any] = {
            "head_start": head_start,
            "name": name_key(mission.name),
            "mode": _MODES[mission.mode],
            "replaces_inventory": mission.inventory is not None,
            "inventory": _stacks(mission.inventory or xml.Inventory()),
            "pace": step_ticks,
            "late_stats": profile.late_stats,
            "ranges": tuple(ends_of(getattr(profile, name)) for name in LIMITS),
            "start_time": -1 if mission.start_time is None else mission.start_time,
            "sets_daylight_cycle": mission.start_time is not None or not mission.time_passes,
            "time_passes": mission.time_passes,
            "time_limit": FOREVER,
            "discrete_verbs": 0,
            **{name: [] for name in ("commands", "touches", "markers", "quotas", "grids", "vicinities", "prices")},
            **{name: [] for name in ("catches", "landmarks", "subgoals")},
        }
        if not 0 <= (mission.start_time or 0) < TICKS_A_DAY:
            raise MissionError(f"<StartTime> must be from 0 to {TICKS_A_DAY - 1}, not {mission.start_time}")
        for name, count in Counter(type(handler).__name__ for handler in mission.handlers).items():
            if count > 1:
                raise MissionError(f"<{name}> appears twice, which Malmo refuses; merge them")
        for handler in (*mission.handlers, *mission.server_quits):
            self._add(handler)
        self._fields["time_limit"] = min(self._fields["time_limit"] + head_start, FOREVER)
        kinds = {kind for *_, kind, _ in self._fields["touches"]}
        self.table = Table.of(
            state.Handlers,
            notes_placements="half_width" in self._fields
            or any((price.gains | price.losses) >> state.PLACED & 1 for price in self._fields["prices"]),
            watches_place=bool(self._fields["markers"] or self._fields["subgoals"]),
            watched=[kind in kinds for kind in range(256)],
            end_rewards=[self._end_reward(description) for description in self.descriptions],
            **self._fields,
        )

    @property
    def needs_entities(self) -> bool:
        """Whether a plain world would lack something that the mission gives or observes."""
        # A fragile block can break there, and would leave no item to be paid for.
        wanted = [price.kind for price in self._fields["prices"] if price.gains >> COLLECTED & 1 and price.kind <= KIND]
        gives = self.table["inventory"]["count"].any() or any(TRAITS[kind] & FRAGILE for kind in wanted)
        return bool(self._fields["vicinities"] or any(self._observed.values()) or gives)

    @property
    def needs_every_rule(self) -> bool:
        """Whether any but a full world would leave out something that the mission observes or pays for."""
        row = self.table[0]
        return bool(self.readings or row["wage"]["density"] or row["notes_placements"] or row["mode"] == CREATIVE)

    @property
    def takes_orders(self) -> bool:
        return any(verbs & ORDERED for verbs, _ in self._fields["commands"])

    def blank_senses(self, count: int, entities: int = 0) -> Table:
        """With room for this many entities, and the player, in each range."""
        grid = sum(math.prod(grid[3:6]) for grid in self._fields["grids"])
        entities = len(self._fields["vicinities"]) * (entities + 1)
        return Table(
            Senses,
            count,
            grid=grid,
            readings=len(self.readings),
            entities=entities,
            **self._observed,
            **self.lens.lengths,
        )

    def _add(self, handler: object) -> None:
        fields = self._fields
        match handler:
            case xml.CommandHandler():
                self._add_commands(handler)
            case xml.ObservationFromFullStats():
                fields["full_stats"] = True
            case xml.ObservationFromGrid(grids):
                fields["grids"] += map(_grid, grids)
            case xml.ObservationFromNearbyEntities(ranges):
                if len(ranges) > MAX_RANGES:
                    raise MissionError(f"the mission has over {MAX_RANGES} ranges of nearby entities; merge some")
                fields["vicinities"] += [
                    (each.xrange, each.yrange, each.zrange, min(max(each.update_frequency, 1), FOREVER))
                    for each in ranges
                ]
            case xml.ObservationFromDistance(markers):
                fields["landmarks"] += [(marker.x, marker.y, marker.z) for marker in markers]
            case xml.ObservationFromSubgoalPositionList(points):
                numbers = subgoal_numbers(points)
                fields["subgoals"] += [(each.x, each.z, each.tolerance, numbers[subgoal_key(each)]) for each in points]
            case xml.ObservationFromDiscreteCell():
                fields["reports_cell"] = True
            case xml.ObservationFromRay():
                self._observed["sight"] = 1
            case xml.ObservationFromFullInventory():
                self._observed["inventory"] = SLOTS
            case xml.ObservationFromHotBar():
                self._observed["inventory"] = self._observed["inventory"] or HOTBAR_SLOTS
            case (
                xml.RewardForCollectingItem()
                | xml.RewardForDiscardingItem()
                | xml.AmountRewardHandler()
                | xml.ItemQuitHandler()
            ):
                fields["prices"] += item_prices(handler, lambda words: self._bit(words, OBTAINED), self._share)
            case xml.RewardForTimeTaken(initial, delta, density, parties):
                fields["wage"] = self._share(initial, parties), self._share(delta, parties), _DENSITIES[density]
            case xml.RewardForSendingMatchingChatMessage(matches):
                self.chat_rewards += [
                    (_pattern(each.regex), self._share(each.reward, each.distribution)) for each in matches
                ]
            case xml.RewardForDamagingEntity(mobs):
                # A mob that is not simulated is never there to be hit.
                fields["prices"] += [
                    Price(reward=self._share(mob.reward, mob.distribution), kind=kind, gains=1 << STRUCK)
                    for mob in mobs
                    for kind in _mobs_named(mob.type)
                    # Malmo compares with the English name, so it never pays for a `PigZombie` or an `Ozelot`.
                    if ENTITY_KINDS[kind].name == ENTITY_KINDS[kind].id.capitalize()
                ]
            case xml.RewardForCatchingMob(specs) | xml.AgentQuitFromCatchingMob(specs):
                fields["catches"] += [row for spec in specs for row in self._catches(spec)]
            case xml.RewardForSendingCommand(reward, parties):
                fields["command_reward"] = self._share(reward, parties)
            case xml.RewardForMissionEnd(rewards, reward_for_death, parties):
                self._end_rewards, fields["death_reward"] = rewards, self._share(reward_for_death, parties)
            case xml.RewardForTouchingBlockType(blocks) | xml.AgentQuitFromTouchingBlockType(blocks):
                for block in blocks:
                    fields["touches"] += list(self._touches(block, entry=len(fields["touches"])))
            case xml.RewardForReachingPosition(markers) | xml.AgentQuitFromReachingPosition(markers):
                fields["markers"] += map(self._marker, markers)
            case xml.AgentQuitFromReachingCommandQuota(total, description, quotas):
                rows = [] if total is None else [(description, -1, total)]
                rows += [(quota.description, _verb_bits(quota.commands.split()), quota.quota) for quota in quotas]
                fields["quotas"] += [
                    (self._bit(words, QUOTA), verbs, min(max(quota, 0), FOREVER)) for words, verbs, quota in rows
                ]
            case xml.AgentQuitFromTimeUp(limit, description) | xml.ServerQuitFromTimeUp(limit, description):
                if (ticks := max(math.ceil(limit / MS_A_TICK), 1)) < fields["time_limit"]:
                    fields["time_limit"], fields["time_description"] = ticks, self._bit(description, TIME_UP)
            case xml.ServerQuitWhenAnyAgentFinishes():
                pass  # a lone agent's finish ends the mission anyway
            case xml.Producer():
                pass  # the camera is a kernel of its own
            case xml.ObservationFromRecentCommands():
                pass  # the agent always remembers which were accepted
            case xml.ObservationFromChat() | xml.ObservationFromSystem() | xml.ObservationFromTurnScheduler():
                pass  # they hold nothing of the world
            case _:
                raise MissionError(f"<{type(handler).__name__}> is not simulated; remove it")

    def _add_commands(self, handler: xml.CommandHandler) -> None:
        kind, names = _COMMAND_HANDLERS[type(handler)]
        verbs = _verb_bits(names)
        if modifiers := handler.modifiers:
            listed = _verb_bits(modifiers.commands)
            verbs &= listed if modifiers.type == "allow-list" else ~listed
        match handler:
            case xml.DiscreteMovementCommands(auto_fall, auto_jump):
                earlier = sum(verbs for verbs, _ in self._fields["commands"])
                self._fields.update(auto_fall=auto_fall, auto_jump=auto_jump, discrete_verbs=verbs & ~earlier)
            case xml.ContinuousMovementCommands(degrees_a_second):
                self._fields.update(degrees_a_tick=degrees_a_second * MS_A_TICK / 1000, holds_head=True)
            case xml.MissionQuitCommands(description):
                self._fields["quit_description"] = self._bit(description, QUIT)
            case xml.SimpleCraftCommands():
                self._fields.update(cookbook())
            case xml.NearbyCraftCommands() | xml.NearbySmeltCommands():
                sides = self.lens[:2] if self.lens.width else WINDOW  # Malmo fits the window to the video
                for name, side, other in zip(("half_width", "half_height"), sides, sides[::-1], strict=True):
                    self._fields[name] = math.tan(math.radians(FIELD_OF_VIEW / 2 * min(side / other, 1)))
                self._fields.update(cookbook())
        self._fields["commands"].append((verbs, kind))
        self.verbs[type(handler).__name__] = [word for verb, word in enumerate(WORDS) if verbs >> verb & 1]

    def _share(self, reward: float, distribution: str) -> float:
        """The lone agent's. Nobody is there to take the rest."""
        parties = [party.split(":") for party in distribution.split(" ")]
        own = [party[1:] for name in (self._mission.name, "me") for party in parties if party[0] == name and party[1:]]
        if not (distribution and own) or len(own[0]) > 1 or not own[0][0]:
            return 0.0 if distribution and not own else reward
        with contextlib.suppress(ValueError):
            if math.isfinite(part := float(own[0][0])):
                return reward * part
        raise MissionError(f"the distribution {distribution!r} must give each share as a number, as in me:0.5")

    def _touches(self, spec: xml.BlockReward | xml.BlockQuit, entry: int) -> Iterator[tuple[Any, ...]]:
        if isinstance(spec, xml.BlockReward):
            # The cooldown is on the wall clock, which MsPerTick ties to ticks.
            cooldown = min(max(int(spec.cooldown_in_ms // max(self._mission.ms_per_tick, 1)) + 1, 0), FOREVER - 1)
            reward = self._share(spec.reward, spec.distribution)
            head, behaviour = (0, reward, cooldown, entry), _BEHAVIOURS[spec.behaviour]
        else:
            head, behaviour = (self._bit(spec.description, TOUCHED), 0.0, 0, entry), state.ENDS
        for name in names_in(spec):
            block = block_named(name)
            yield *head, block_metas(block, spec), block.kind, behaviour

    def _catches(self, spec: xml.MobQuit) -> list[tuple[Any, ...]]:
        """Malmo never notes what it has paid for, so `oneshot` does nothing."""
        if isinstance(spec, xml.MobReward):
            head = 0, self._share(spec.reward, spec.distribution)
        else:
            head = self._bit(spec.description, CAUGHT), 0.0
        return [(*head, kind, spec.anywhere, not isinstance(spec, xml.MobReward)) for kind in _mobs_named(spec.type)]

    def _marker(self, marker: xml.MarkerReward | xml.MarkerQuit) -> tuple[Any, ...]:
        place = marker.x, marker.y, marker.z
        if isinstance(marker, xml.MarkerQuit):
            return *place, self._bit(marker.description, REACHED), marker.tolerance, 0.0, state.ENDS
        reward = self._share(marker.reward, marker.distribution)
        return *place, 0, marker.tolerance, reward, state.ONCE_ONLY if marker.oneshot else state.CONSTANT

    def _bit(self, description: str, ending: int) -> int:
        if not description:
            return 0
        self.descriptions.setdefault(description, ending)
        if len(self.descriptions) > MAX_DESCRIPTIONS:
            raise MissionError(f"the mission has over {MAX_DESCRIPTIONS} different quit descriptions; merge some")
        return 1 << list(self.descriptions).index(description)

    def _end_reward(self, description: str) -> float:
        parts = description.lower().split(";")
        return sum(
            self._share(case.reward, case.distribution) * parts.count(case.description.lower())
            for case in self._end_rewards
        )


def readings_of(mission: xml.Mission) -> list[str]:
    handlers = {type(handler): handler for handler in mission.handlers}
    markers = getattr(handlers.get(xml.ObservationFromDistance), "markers", ())
    return [
        *(f"distanceFrom{marker.name.strip()}" for marker in markers),
        *SUBGOAL_READINGS * bool(getattr(handlers.get(xml.ObservationFromSubgoalPositionList), "points", ())),
        *CELL_READINGS * (xml.ObservationFromDiscreteCell in handlers),
    ]


def subgoal_key(point: xml.MarkerQuit) -> tuple[float, float, float, str]:
    """All that an observation says of it."""
    return point.x, point.y, point.z, point.description


def subgoal_numbers(points: Iterable[xml.MarkerQuit]) -> dict[tuple[float, float, float, str], int]:
    return {subgoal_key(point): number for number, point in reversed(list(enumerate(points)))}


def _mobs_named(names: str) -> list[int]:
    return [ENTITY_NAMED[name] for name in names.split() if ENTITY_NAMED.get(name) in MOBS]


def _pattern(regex: str) -> re.Pattern[str]:
    try:
        return re.compile(regex, re.IGNORECASE | re.ASCII)
    except (re.error, OverflowError, RecursionError) as error:
        raise MissionError(f"cannot read the regex {regex!r} in <ChatMatch>: {error}") from None


def _verb_bits(names: Iterable[str]) -> int:
    """Malmo looks for a verb in lower case, so in a list `setYaw` names nothing."""
    return sum(1 << verb for word, verb in VERB_NAMED.items() if word in set(names))


def _stacks(inventory: xml.Inventory) -> list[tuple[int, int]]:
    stacks = [(0, 0)] * SLOTS
    for thing in inventory.things:
        item = item_of(thing.type, thing.variant, thing.colour)
        if not (0 <= thing.slot < SLOTS and 0 <= thing.quantity <= STACK_SIZE.max()):
            raise MissionError(f"{thing} must have a slot from 0 to {SLOTS - 1}, and a quantity from 0 to 64")
        stacks[thing.slot] = (item, thing.quantity) if item & ITEM_KIND and thing.quantity else (0, 0)
    return stacks


def grid_cells(grid: xml.Grid) -> int:
    return math.prod(_grid(grid)[3:6])


def _grid(grid: xml.Grid) -> tuple[int, ...]:
    low, high = ([int(value) for value in dataclasses.astuple(corner)] for corner in (grid.min, grid.max))
    sides = [max(last - first + 1, 0) for first, last in zip(low, high, strict=True)]
    if math.prod(sides) > MAX_GRID_CELLS or max(map(abs, low + high)) > BORDER:
        raise MissionError(f"the grid {grid.name!r} is outside the world, or over {MAX_GRID_CELLS:,} cells; shrink it")
    return *low, *sides, grid.absolute_coords
