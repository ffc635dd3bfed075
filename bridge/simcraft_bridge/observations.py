"""Malmo's JSON observations, to senses and from them."""

import functools
import itertools
import json
import math
import operator
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from simcraft_bridge.hearsay import heard
from simcraft_bridge.members import members, quoted
from simcraft_bridge.readings import Readings
from simcraft_bridge.sightings import Sightings
from simcraft_bridge.wire import WireError
from simcraft_sim.backend import Senses
from simcraft_sim.blocks import BY_KIND, BY_NAME, UNKNOWN
from simcraft_sim.malmo.handlers import grid_cells
from simcraft_sim.mission import elements as xml

STATS = {
    **{"x": "XPos", "y": "YPos", "z": "ZPos", "yaw": "Yaw", "pitch": "Pitch"},
    **{"life": "Life", "food": "Food", "air": "Air", "world_time": "WorldTime"},
}
COUNTERS = {
    "distance_travelled": "DistanceTravelled",
    "damage_taken": "DamageTaken",
    "damage_dealt": "DamageDealt",
    "mobs_killed": "MobsKilled",
    "time_alive": "TimeAlive",
    "total_time": "TotalTime",
}
"""Stats that a reused world carries over, so senses count them from the mission's first observation."""
RECENT_COMMANDS = "CommandsSinceLastObservation"
STAND_IN = "SimCraftStandIn"
"""The stand-in adds this key to its observations, so that whatever is made from them can say where they came from.
Its value tells stand-ins with different profiles apart."""
MINECRAFT = "Minecraft"

LARGEST_STAT = 1e18
CACHED_CELLS = 1 << 14  # of the grids whose text is kept, for an agent that comes back to where it was
_NUMBERS = (*STATS.values(), *COUNTERS.values())
_KINDS = {name: block.kind for name, block in BY_NAME.items()}
_QUOTED = {kind: quoted(block.name) for kind, block in BY_KIND.items()}
_STATS_DTYPE = np.dtype(Senses.dtype[[*STATS, *COUNTERS]])
_STATS_TEXT = "".join(f'"{key}":%r,' for key in _NUMBERS)
_carried = operator.itemgetter(*COUNTERS)


def parse_observation(text: str) -> dict[str, Any]:
    try:
        observation = json.loads(text)
    except (ValueError, RecursionError):
        observation = None
    if not isinstance(observation, dict):
        raise WireError(f"an observation is not a JSON object: {text[:80]!r}")
    if not _are_numbers(map(observation.get, _NUMBERS, itertools.repeat(0))):
        key = next(key for key in _NUMBERS if not _are_numbers([observation.get(key, 0)]))
        raise WireError(f"an observation's {key} is not a number: {observation[key]!r:.80}")
    return observation


def _are_numbers(values: Iterable[Any]) -> bool:
    try:
        return bool(max(sizes := list(map(abs, values))) < LARGEST_STAT and not math.isnan(sum(sizes)))
    except (TypeError, OverflowError):
        return False


class ObservationFormat:
    """What one mission's observations hold."""

    def __init__(self, mission: xml.Mission) -> None:
        handlers = {type(handler): handler for handler in mission.handlers}
        self.name, self.full_stats = mission.name, xml.ObservationFromFullStats in handlers
        self._lists_commands = xml.ObservationFromRecentCommands in handlers
        self._hears = xml.ObservationFromChat in handlers
        # Recordings have a player without life alive, since the game goes by whether it has been removed.
        fixed = {"Name": self.name, "IsAlive": True, "PlayersKilled": 0, "Score": 0, "XP": 0}
        rates = [f"{side}TicksPerSecond" for side in ("server", "client", "render")]
        self._constants = members(fixed) * self.full_stats + members(
            dict.fromkeys(rates * (xml.ObservationFromSystem in handlers), 1000 / max(mission.ms_per_tick, 1))
        )
        grids: Sequence[xml.Grid] = getattr(handlers.get(xml.ObservationFromGrid), "grids", ())
        self.grids = [(grid.name, grid_cells(grid)) for grid in grids]
        self._sightings, self._readings = Sightings(mission), Readings(mission)
        self.keys = {*["XPos"] * self.full_stats, *(grid.name for grid in grids), *self._sightings.needed_keys}
        self._grid_text = functools.lru_cache(max(CACHED_CELLS // (1 + sum(dict(self.grids).values())), 1))(
            self._write_grids
        )

    def is_whole(self, observation: Mapping[str, Any]) -> bool:
        """Stats, grids and the inventory come from the server, so a mission's first observations may lack them."""
        return self.keys <= observation.keys()

    def read(self, observation: Mapping[str, Any], first: Mapping[str, Any], senses: Any) -> None:
        """Fill one row of senses with what the observation holds."""
        try:
            for field, key in STATS.items():
                if key in observation:
                    senses[field] = observation[key]
            for field, key in COUNTERS.items():
                senses[field] = max(observation.get(key, 0) - first.get(key, 0), 0)
            start = 0
            for name, cells in self.grids:
                if name in observation:
                    if len(observation[name]) != cells:
                        raise ValueError(f"the grid {name!r} has {len(observation[name])} blocks, not {cells}")
                    kinds = bytes(map(_KINDS.get, observation[name], itertools.repeat(UNKNOWN)))
                    senses["grid"].data[start : start + cells] = kinds
                start += cells
            if self._sightings.any:
                self._sightings.read(observation, senses)
            if self._readings.names:
                self._readings.read(observation, senses)
        except KeyError as error:
            raise WireError(f"an observation lacks {error}") from None
        except (TypeError, ValueError, OverflowError, AttributeError) as error:
            raise WireError(f"an observation does not fit the mission: {error}") from None

    def write(self, senses: Any, carried: Mapping[str, int], commands: Sequence[str], label: str = "") -> str:
        """The observation for one row of senses, with counters that go on from `carried`. Empty if it has nothing."""
        text = self._constants
        if self.full_stats:
            *stats, walked, taken, dealt, killed, alive, total = senses.getfield(_STATS_DTYPE).item()
            a, b, c, d, e, f = _carried(carried)
            text += _STATS_TEXT % (*stats, walked + a, taken + b, dealt + c, killed + d, alive + e, total + f)
        if self._sightings.any:
            text += self._sightings.write(senses)
        if self._readings.names:
            text += self._readings.write(senses)
        if commands and self._lists_commands:
            text += members({RECENT_COMMANDS: commands})
        if commands and self._hears:
            text += members(heard(self.name, commands))
        if self.grids:
            text += self._grid_text(senses["grid"].tobytes())
        return text and f'{{{text}"{STAND_IN}":"{label}"}}'

    def _write_grids(self, kinds: bytes) -> str:
        names, text, start = [_QUOTED[kind] for kind in kinds], "", 0
        for name, cells in self.grids:
            text += f"{quoted(name)}:[{','.join(names[start : start + cells])}],"
            start += cells
        return text
