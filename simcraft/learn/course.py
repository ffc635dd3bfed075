"""The stages that a run goes through: any imitation, any easier versions of its task, and then the task itself."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

import torch
from torch import Tensor

from simcraft.learn.runs import EXPERT, Run

PASS_MARK, LEAST_MARK = 0.9, 0.5  # the second passes when a round is no better than the last
FEWEST_EPISODES = 100
EASY_SHARE = 0.5  # the most of the budget that the easier stages take together
WARM_UP = 16  # iterations; a fresh optimiser's first full steps would wreck a policy that it was handed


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
        self.progress = torch.zeros(5, dtype=torch.float64)
        """The stage, its iterations, the episodes and successes of its latest round, and the last round's mark."""
        self._enough = max(run.settings.worlds, FEWEST_EPISODES)
        self._only_imitates = bool(run.demos) and run.imitation == 1 and EXPERT not in run.demos
        is_handed = bool(run.demos or run.parent) and not run.is_fine_tuned
        self._handed_to = next(stage for stage in self.stages if not stage.teacher) if is_handed else None

    @property
    def stages_left(self) -> int:
        return max(len(self.stages) - 1 - int(self.progress[0]), 0)

    @property
    def stage(self) -> Stage:
        return self.stages[-1 - self.stages_left]

    @property
    def is_over(self) -> bool:
        """Before its budget is."""
        return self._only_imitates and not self.stage.teacher

    def remaining(self, done: float, iterations: float) -> float:
        """What a learner's schedules go by. Imitation has its own, which ends after `iterations` at the latest."""
        stage, so_far = self.stage, int(self.progress[1])
        if stage.teacher:
            return max(1 - max(done / stage.until, so_far / iterations), 0)
        return (1 - done) * (min((so_far + 1) / WARM_UP, 1) if stage is self._handed_to else 1)

    def is_passed(self, totals: Tensor, done: float, iterations: float) -> bool:
        """Counts an iteration, and says whether the stage is over."""
        self.progress[1] += 1
        if not self.stages_left:
            return False
        if self.stage.teacher:
            return not self.remaining(done, iterations)
        self.progress[2:4] += totals[:2].cpu()
        _, _, episodes, successes, last_mark = self.progress.tolist()
        if episodes < self._enough:
            return done >= self.stage.until
        self.progress[2:4], self.progress[4] = 0, (mark := successes / episodes)
        return bool(mark >= PASS_MARK or LEAST_MARK <= mark <= last_mark or done >= self.stage.until)

    def move_on(self) -> None:
        self.progress[0] += 1
        self.progress[1:] = 0
