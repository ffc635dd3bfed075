"""Distances, the next subgoal and the player's cell, to senses from Malmo's JSON and back."""

import math
from collections.abc import Mapping
from typing import Any

from simcraft_bridge.members import members, quoted
from simcraft_sim.malmo.handlers import CELL_READINGS, SUBGOAL_READINGS, readings_of, subgoal_key, subgoal_numbers
from simcraft_sim.mission import elements as xml

(YAW_DELTA, NEXT_SUBGOAL), CELL = SUBGOAL_READINGS, "cell"
_POINT = ("XPos", "YPos", "ZPos", "description")


class Readings:
    """Reading raises `KeyError`, `TypeError` or `ValueError` for what does not fit."""

    def __init__(self, mission: xml.Mission) -> None:
        self.names = readings_of(mission)
        self._distances = [name for name in self.names if name not in SUBGOAL_READINGS + CELL_READINGS]
        lists = [each for each in mission.handlers if isinstance(each, xml.ObservationFromSubgoalPositionList)]
        points = [point for each in lists for point in each.points]
        self._numbers = subgoal_numbers(points)
        self._points = [members({NEXT_SUBGOAL: dict(zip(_POINT, subgoal_key(each), strict=True))}) for each in points]
        self._keys = [quoted(name) for name in self._distances]
        self._has_cell = CELL_READINGS[0] in self.names

    def read(self, observation: Mapping[str, Any], senses: Any) -> None:
        values = [observation[name] for name in self._distances]
        if self._points and YAW_DELTA in observation:
            x, y, z, description = (observation[NEXT_SUBGOAL][key] for key in _POINT)
            values += observation[YAW_DELTA], self._numbers[x, y, z, description]
        elif self._points:
            values += 0, -1
        if self._has_cell:
            x, z = observation[CELL].strip("()").split(",")
            values += int(x), int(z)
        if not all(math.fabs(value) < 1e18 for value in values):
            raise ValueError(f"these are not all finite numbers: {values!r:.80}")
        senses["readings"] = values

    def write(self, senses: Any) -> str:
        values, first = senses["readings"].tolist(), len(self._distances)
        text = "".join([f"{key}:{value!r}," for key, value in zip(self._keys, values, strict=False)])
        if self._points and values[first + 1] >= 0:
            text += f'"{YAW_DELTA}":{values[first]!r},{self._points[int(values[first + 1])]}'
        if self._has_cell:
            text += f'"{CELL}":"({int(values[-2])},{int(values[-1])})",'
        return text
