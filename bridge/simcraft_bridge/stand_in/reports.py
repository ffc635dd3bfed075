"""Observations that cost a copy of the senses until they are read."""

import functools
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from simcraft_bridge.observations import ObservationFormat
from simcraft_bridge.stand_in.stage import Stage
from simcraft_sim.mission import elements as xml

_NEVER_SILENT = {
    xml.ObservationFromFullStats,
    xml.ObservationFromGrid,
    xml.ObservationFromHotBar,
    xml.ObservationFromFullInventory,
    xml.ObservationFromDistance,
    xml.ObservationFromDiscreteCell,
}


class Reporter:
    """For one mission, whose counters go on from `carried`."""

    def __init__(self, stage: Stage, carried: Mapping[str, int], label: str) -> None:
        table, handlers = stage.simulator.senses, stage.rules.handlers
        self._format, self._senses, self._carried, self._label = (
            ObservationFormat(stage.rules),
            table[0],
            carried,
            label,
        )
        ranges = [each for handler in handlers for each in getattr(handler, "ranges", ())]
        # An empty observation is not sent, and only writing one tells whether it is.
        self._can_wait = stage.kinds & _NEVER_SILENT or any(each.update_frequency == 1 for each in ranges)
        # The list of entities is nearly all room to grow, so only its start is copied.
        self._bytes, self._listed, entities = table.memory.data.cast("B"), table["entity_count"].item, table["entities"]
        self._start, self._size = self._senses.dtype.fields["entities"][1], entities.itemsize
        self._rest = self._bytes[self._start + entities.nbytes :]

    def report(self, commands: Sequence[str]) -> str | Callable[[], str]:
        if not self._can_wait:
            return self._format.write(self._senses, self._carried, commands, self._label)
        first = self._bytes[: self._start + self._listed() * self._size].tobytes()
        return functools.partial(self._write, first, self._rest.tobytes(), commands)

    def _write(self, first: bytes, rest: bytes, commands: Sequence[str]) -> str:
        memory = np.empty(len(self._bytes), np.uint8).data
        memory[: len(first)], memory[len(memory) - len(rest) :] = first, rest
        return self._format.write(np.frombuffer(memory, self._senses.dtype)[0], self._carried, commands, self._label)
