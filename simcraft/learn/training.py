"""Spends a run's budget on its learners, with logging and checkpoints."""

import contextlib
import copy
import dataclasses
import math
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor

from simcraft.interrupts import deferred_interrupt
from simcraft.learn import learners, ranks
from simcraft.learn.checkpoints import blamed_on, fill, named, read_tensors, under, write_tensors
from simcraft.learn.course import Course
from simcraft.learn.curve import Point, events_in, plot
from simcraft.learn.games import Games
from simcraft.learn.inheriting import hand_over, inherited
from simcraft.learn.learner import Learner
from simcraft.learn.network import Network
from simcraft.learn.policy import Policy
from simcraft.learn.runs import Run, RunFolder
from simcraft.learn.settings import PPOSettings
from simcraft.learn.softening import soften
from simcraft_bridge.observations import MINECRAFT
from simcraft_sim.errors import InputError, RunError

if TYPE_CHECKING:
    from simcraft.players import Players

POINTS = 100
CHECKPOINT_SECONDS = 20


class Training:
    """A run, ready to go on from its checkpoint if it has one. Building this compiles, and its clock stands still.

    With `players` it learns in their games. `demonstrations` saves reading the run's own again.
    """

    def __init__(
        self,
        run: Run,
        folder: RunFolder,
        device: str = "cpu",
        players: "Players | None" = None,
        demonstrations: Sequence[Any] = (),
    ) -> None:
        self.run, self.folder, self._device, self._players = run, folder, device, players
        self.seconds, self.steps, self._started = 0.0, 0, 0.0
        self.curve: list[Point] = []
        self.course, self._demonstrations = Course(run), demonstrations
        self.fingerprints: list[str] = []
        """Of each rank's weights at the last checkpoint."""
        if players:
            players.game = {"game": MINECRAFT, "stand-in": "stand-in"}.get(run.played_in, "")
        if stored := ranks.leaders(self._read_checkpoint):
            with blamed_on(folder.checkpoint):
                self._restore(stored)
        else:
            self.learner = self._learner_of(self._first_network())
            self.learner.start(self._seed())
            if run.parent:  # which may be gone by the time that this run is resumed
                self._save()

    def _first_network(self) -> Network:
        run, network = self.run, self.run.make_network()
        if parent := run.parent:
            network.load_state_dict(ranks.leaders(lambda: inherited(RunFolder(Path(parent)), run).state_dict()))
        if self._players and parent and isinstance(run.settings, PPOSettings):
            soften(network, run.make_task(), run.settings.exploration)
        return network

    def _learner_of(self, network: Network) -> Learner[Any]:
        run, stage = self.run, self.course.stage
        if stage.teacher == "expert":
            return learners.imitating(run, network, self._device, None)
        if stage.teacher:
            return learners.imitating(run, network, self._device, self._demonstrations or run.demonstrations()[0])
        if not self._players:
            return learners.in_simulator(run, stage, network, self._device)

        def enough(steps: int) -> bool:
            spent = self._share(time.perf_counter() - self._started, self.steps + steps) >= 1
            return spent or steps >= run.settings.worlds * run.settings.horizon

        games = Games(self._players, network.to(self._device), enough)
        return learners.in_games(run, games, network, copy.deepcopy(network) if run.parent else None)

    @property
    def done(self) -> float:
        """The share of the budget that is spent."""
        return max(self._share(self.seconds, self.steps), self.course.is_over)

    def _share(self, seconds: float, steps: int) -> float:
        return seconds / self.run.seconds if self.run.seconds else steps / (self.run.steps or 1)

    def train(self, on_point: Callable[[Point], None] = lambda _: None) -> None:
        """Ctrl-C or SIGTERM ends the iteration under way, saves, and then raises KeyboardInterrupt."""
        self._describe(scores={}, ranks=ranks.COUNT)
        with contextlib.ExitStack() as stack:
            write_event = stack.enter_context(events_in(self.folder.path)) if ranks.LEADS else lambda _: None
            interrupted = stack.enter_context(deferred_interrupt())
            stack.callback(lambda: self.learner.source.close())
            self._started, saved, self._stopping = time.perf_counter() - self.seconds, self.seconds, False
            while self.done < 1 and not self._stopping:
                if point := self._advance(interrupted):
                    self.curve.append(point)
                    write_event(point)
                    on_point(point)
                if self._is_in_games or self.seconds - saved >= CHECKPOINT_SECONDS:
                    self._save()
                    saved = self.seconds
                self.learner.source.check()
            self._save()
            if self._stopping:
                interrupted.set()

    def conclude(self, scores: dict[str, dict[str, float]]) -> dict[str, Any]:
        """Store the scores, draw the curve and a GIF, and say what the run is."""
        from simcraft import viewer

        folder, task = self.folder, self.run.make_task()
        self._describe(scores=dict(scores))
        plot(self.curve, f"{task.name}: episodes during training in the {self.run.played_in}", folder.curve)
        viewer.save_gif(viewer.film(task, folder.policy(), episodes=3), folder.gif, task.frame_ms)
        files = {"run": str(folder.path), "curve": str(folder.curve), "gif": str(folder.gif)}
        where = {
            "unseen": task.has_unseen_levels,
            "played_in": self.run.played_in,
            "stand_in": self.run.played_in == "stand-in",
        }
        spent = {"seconds": self.seconds, "steps": self.steps, "dropped": self.learner.source.dropped}
        return files | where | spent | {"algo": self.run.algo, "fingerprints": self.fingerprints}

    @property
    def _is_in_games(self) -> bool:
        return isinstance(self.learner.source, Games)

    def _advance(self, interrupted: threading.Event) -> Point | None:
        """Iterate for a hundredth of the budget, a second or a stage, or in a game once.

        In a run of one stage and one rank, only the point waits for a GPU.
        """
        until, deadline = min(self.done + 1 / POINTS, 1), self.seconds + 1
        learner, course, passed = self.learner, self.course, False
        totals, iterations = torch.zeros(4, device=learner.device), getattr(learner, "iterations", math.inf)
        while self.done < until and self.seconds < deadline and not (self._stopping or passed):
            latest = learner.iterate(course.remaining(self.done, iterations), interrupted)
            self.steps += learner.source.steps * ranks.COUNT
            self._agree(latest, interrupted)
            totals += latest
            passed = course.is_passed(latest, self.done, iterations)
            if self._is_in_games:
                break
        episodes, *sums = totals.tolist()
        if ranks.COUNT == 1:  # a GPU has only now caught up
            self._agree(totals, interrupted)
        if not all(tensor.isfinite().all() for tensor in learner.state().values()):
            raise RunError("the weights are no longer finite; start a new run with a lower --learning-rate")
        row = self.seconds, self.steps, *(total / max(episodes, 1) for total in sums), course.stages_left
        if passed:
            self._move_on()
        return Point._make(row) if episodes else None

    def _agree(self, totals: Tensor, interrupted: threading.Event) -> None:
        """Ranks add up their totals, go by the leader's clock, and all stop if one is told to."""
        self.seconds, self._stopping = time.perf_counter() - self._started, interrupted.is_set()
        if ranks.COUNT > 1:
            news = torch.tensor([*totals.tolist(), self.seconds * ranks.LEADS, self._stopping], dtype=torch.float64)
            totals.copy_(ranks.summed(news)[:4])
            self.seconds, self._stopping = float(news[4]), bool(news[5])

    def _move_on(self) -> None:
        before, imitated = self.learner, self.course.stage.teacher
        self.course.move_on()
        if imitated and not self.course.stage.teacher:
            hand_over(before.network, self.run.make_task(), None, self.run.algo)
        self.learner = self._learner_of(before.network)
        if imitated:  # the next learner's worlds may have had to compile
            self._started = time.perf_counter() - self.seconds
        else:
            fill(self.learner.state(), before.state())
        self.learner.start(self._seed())

    def _describe(self, **changes: Any) -> None:
        self.run = dataclasses.replace(self.run, **changes)
        if ranks.LEADS:
            self.folder.write(self.run)

    @property
    def _rank(self) -> int:
        """Over stored episodes all ranks act as the leader, or their minibatches would not pair up."""
        return 0 if self.course.stage.teacher == "episodes" else ranks.RANK

    def _seed(self) -> int:
        """For training levels: unrelated to other runs', to other ranks', and to this run's at other steps."""
        return int(np.random.SeedSequence([self.run.seed, self.steps, self._rank]).generate_state(1, np.uint64)[0]) >> 2

    def _save(self) -> None:
        if self._players and self._players.game and self.run.played_in == "unknown":
            self._describe(played_in="stand-in" if self._players.game.startswith("stand-in") else "game")
        network, under_way = self.learner.network, self.learner.under_way() if self.done < 1 else {}
        self.fingerprints = ranks.gathered(Policy(network).fingerprint)
        tensors = self.learner.state() | {
            "progress": torch.tensor([self.seconds, self.steps], dtype=torch.float64),
            "curve": torch.tensor(self.curve, dtype=torch.float64).reshape(-1, len(Point._fields)),
            "course": self.course.progress,
        }
        for rank, own in enumerate(ranks.gathered({name: each.cpu() for name, each in under_way.items()})):
            tensors |= named(f"rank{rank}", own)
        if ranks.LEADS:
            write_tensors(tensors, self.folder.checkpoint)
            write_tensors(network.state_dict(), self.folder.weights)

    def _read_checkpoint(self) -> dict[str, Tensor]:
        if self.folder.weights.exists() and not self.folder.checkpoint.exists():
            raise InputError(f"{self.folder.checkpoint} is missing; restore it from a copy, or train a new run")
        return read_tensors(self.folder.checkpoint) if self.folder.checkpoint.exists() else {}

    def _restore(self, stored: dict[str, Tensor]) -> None:
        progress = torch.zeros(2, dtype=torch.float64)
        fill({"progress": progress, "course": self.course.progress}, stored)
        self.seconds, self.steps = float(progress[0]), int(progress[1])
        self.curve = [Point(*row) for row in stored["curve"].tolist()]
        self.learner = self._learner_of(self.run.make_network())
        fill(self.learner.state(), stored)
        self.learner.start(self._seed())
        if under_way := under(f"rank{self._rank}", stored):
            self.learner.go_on(under_way)
