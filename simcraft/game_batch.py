"""A task played in games, one world to a client."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode

from simcraft.batch import Batch
from simcraft.tasks.task import Task
from simcraft_bridge.backend import MalmoBackend
from simcraft_bridge.client import Client
from simcraft_sim.backend import LOST


class GameBatch(Batch):
    """After a step, `ticks` holds its length, and `dropped` the episodes that were cut short by losing a client."""

    def __init__(
        self,
        task: Task[Any],
        clients: Sequence[Client],
        ms_per_tick: int,
        *,
        autoreset: AutoresetMode = AutoresetMode.DISABLED,
        raises: bool = False,
    ) -> None:
        self.games = MalmoBackend(
            task.mission, clients, step_ticks=task.step_ticks, ms_per_tick=ms_per_tick, raises=raises
        )
        super().__init__(task, len(clients), autoreset=autoreset, backend=self.games)
        self.ticks, self.dropped = np.zeros(self.count, np.int64), np.zeros(self.count, bool)
        self._overlaps, self._over = autoreset is AutoresetMode.NEXT_STEP, self.episodes["over"]
        self._step_ticks, self._endings = self.games.senses["ticks"], self.games.senses["ending"]

    @property
    def stand_in(self) -> bool:
        return any(client.stand_in for client in self.games.clients)

    def _advance(self, start: int, stop: int) -> bool:
        playing = ~self._over
        if self._overlaps:
            # Missions take seconds to start, so they do that while the other worlds step.
            self.restarts[:] = self._over
            self._deal(start, stop)
            with self.games.together():
                self._reset(start, stop)
                self._play(start, stop)
        else:
            self._play(start, stop)
        self.ticks[:], self.dropped[:] = self._step_ticks * playing, playing & (self._endings == LOST)
        if self._judge(start, stop):
            (self._begin if self._overlaps else self._restart)(start, stop)
        return False
