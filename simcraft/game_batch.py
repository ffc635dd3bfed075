"""A task played in games, one world to a client."""

from collections.abc import Sequence
from typing import Any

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
            task.mission,
            clients,
            step_ticks=task.step_ticks,
            head_start=task.head_start,
            ms_per_tick=ms_per_tick,
            raises=raises,
            variants=task.variants,
            entities=task.capacity.entities,
            profile=task.profile,
            sights=[kind for group in task.sights for kind in group],
        )
        super().__init__(task, len(clients), autoreset=autoreset, backend=self.games)
        self.ticks, self.dropped = [0] * self.count, [False] * self.count
        self._overlaps, self._over = autoreset is AutoresetMode.NEXT_STEP, self.episodes["over"]
        self._step_ticks, self._endings = self.games.senses["ticks"], self.games.senses["ending"]

    @property
    def stand_in(self) -> bool:
        return any(client.stand_in for client in self.games.clients)

    def _advance(self, start: int, stop: int) -> bool:
        playing = [not over for over in self._over.tolist()]
        if self._overlaps and not all(playing):
            # Missions take seconds to start, so they do that while the other worlds step.
            self.restarts[:] = self._over
            self._deal(start, stop)
            self.games.starts_wait = True
            self._reset(start, stop)
            self.games.starts_wait = False
        self._play(start, stop)
        self.ticks = [ticks * played for ticks, played in zip(self._step_ticks.tolist(), playing, strict=True)]
        self.dropped = [played and end == LOST for end, played in zip(self._endings.tolist(), playing, strict=True)]
        if self._judge(start, stop):
            (self._begin if self._overlaps else self._restart)(start, stop)
        return False
