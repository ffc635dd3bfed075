"""The stages that a run goes through: any imitation, any easier versions of its task, and then the task itself."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

import torch
from torch import Tensor

from simcraft.learn.runs import EXPERT, Run

PASS_MARK = 0.75
FEWEST_EPISODES = 100
EASY_SHARE = 0.5  # the most of the budget that the easier stages take together


class Stage(NamedTuple):
    until: float
    """The share of the budget by which it is over, however it goes."""
    teacher: Literal["episodes", "expert"] | None = None
    options: Mapping[str, Any] = {}
    """Changes to the run's own."""


class Course:
    def __init__(self, run: Run) -> None:
        easier = run.make_task().easier() if run.curriculum else []
        start = run.imitation if EXPERT in run.demos else 0
        span = (1 - start) * EASY_SHARE / max(len(easier), 1)
        self.stages = [
            *[Stage(run.imitation, "episodes")] * any(source != EXPERT for source in run.demos),
            *[Stage(run.imitation, "expert")] * (EXPERT in run.demos),
            *(Stage(start + span * number, None, options) for number, options in enumerate(easier, 1)),
            Stage(float("inf")),
        ]
        self.progress = torch.zeros(4, dtype=torch.int64)
        """The stage, its iterations so far, and the episodes and successes of the test that is under way."""
        self._enough = max(run.settings.worlds, FEWEST_EPISODES)

    @property
    def stages_left(self) -> int:
        return max(len(self.stages) - 1 - int(self.progress[0]), 0)

    @property
    def stage(self) -> Stage:
        return self.stages[-1 - self.stages_left]

    def remaining(self, done: float, iterations: float) -> float:
        """What a learner's schedules go by. Imitation has its own, which ends after `iterations` at the latest."""
        if not self.stage.teacher:
            return 1 - done
        return max(1 - max(done / self.stage.until, int(self.progress[1]) / iterations), 0)

    def is_passed(self, totals: Tensor, done: float, iterations: float) -> bool:
        """Counts an iteration, and says whether the stage is over."""
        self.progress[1:] += torch.tensor([1, *totals[:2].tolist()], dtype=torch.int64)
        _, _, episodes, successes = self.progress.tolist()
        if self.stage.teacher:
            return not self.remaining(done, iterations)
        if episodes < self._enough:
            return done >= self.stage.until
        self.progress[2:] = 0
        return bool(successes >= PASS_MARK * episodes or done >= self.stage.until)

    def move_on(self) -> None:
        self.progress[0] += 1
        self.progress[1:] = 0
