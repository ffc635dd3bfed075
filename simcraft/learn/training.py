"""Spends a run's budget on its learner, with logging and checkpoints."""

import contextlib
import copy
import dataclasses
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from gymnasium.vector import AutoresetMode
from tensorboard.summary.writer.event_file_writer import EventFileWriter

from simcraft.envs import VectorEnv
from simcraft.interrupts import deferred_interrupt
from simcraft.learn.curve import Point, plot, write_event
from simcraft.learn.network import Network
from simcraft.learn.ppo import PPO, Learner
from simcraft.learn.runs import Run, RunFolder
from simcraft_sim.errors import InputError, RunError

if TYPE_CHECKING:
    from simcraft.players import Players

POINTS = 100
CHECKPOINT_SECONDS = 20


class Training:
    """A run, ready to go on from its checkpoint if it has one. Building this compiles, and its clock stands still.

    With `players` it learns in their games. A run with a parent starts from that network, `pretrained`.
    """

    def __init__(
        self,
        run: Run,
        folder: RunFolder,
        device: str = "cpu",
        players: "Players | None" = None,
        pretrained: Network | None = None,
    ) -> None:
        self.run, self.folder, self._players = run, folder, players
        self.seconds, self.steps, self._started = 0.0, 0, 0.0
        self.curve: list[Point] = []
        with torch.random.fork_rng([]):
            torch.manual_seed(self._seed())
            network = (pretrained or run.make_network()).to(device)
        self.learner = self._in_games(players, network) if players else self._in_simulator(network, device)
        if folder.checkpoint.exists() or folder.weights.exists():
            self._restore()
        elif pretrained:
            self._save()
        self.learner.start(self._seed())

    def _in_simulator(self, network: Network, device: str) -> Learner:
        run, mode, device = self.run, AutoresetMode.SAME_STEP, device if device.startswith("cuda") else "cpu"
        options = {"flat": True, **run.options}
        envs = VectorEnv(run.task, run.settings.worlds, autoreset_mode=mode, device=device, copy=False, **options)
        return PPO(envs, network, run.settings, envs.places)

    def _in_games(self, players: "Players", network: Network) -> Learner:
        from simcraft.learn.game_ppo import GamePPO
        from simcraft.learn.softening import soften
        from simcraft_bridge.observations import MINECRAFT

        players.game = {"game": MINECRAFT, "stand-in": "stand-in"}.get(self.run.played_in, "")

        def spent(steps: int) -> bool:
            return self._share(time.perf_counter() - self._started, self.steps + steps) >= 1

        if not self.run.parent:
            return GamePPO(players, network, self.run.settings, None, spent)
        soften(network, self.run.make_task(), self.run.settings.exploration)
        return GamePPO(players, network, self.run.settings, copy.deepcopy(network), spent)

    @property
    def done(self) -> float:
        """The share of the budget that is spent."""
        return self._share(self.seconds, self.steps)

    def _share(self, seconds: float, steps: int) -> float:
        return seconds / self.run.seconds if self.run.seconds else steps / (self.run.steps or 1)

    def train(self, on_point: Callable[[Point], None] = lambda _: None) -> None:
        """Ctrl-C or SIGTERM ends the iteration under way, saves, and then raises KeyboardInterrupt."""
        self._describe(scores={})
        with (
            contextlib.closing(EventFileWriter(str(self.folder.path))) as events,
            deferred_interrupt() as interrupted,
            contextlib.closing(self.learner),
        ):
            self._started, saved = time.perf_counter() - self.seconds, self.seconds
            while self.done < 1 and not interrupted.is_set():
                if point := self._advance(interrupted):
                    self.curve.append(point)
                    write_event(events, point)
                    on_point(point)
                if self._players or self.seconds - saved >= CHECKPOINT_SECONDS:
                    self._save()
                    saved = self.seconds
                self.learner.check()
            self._save()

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
        return files | where | {"seconds": self.seconds, "steps": self.steps, "dropped": self.learner.dropped}

    def _advance(self, interrupted: threading.Event) -> Point | None:
        """Iterate for a hundredth of the budget or a second, or in a game once. Only the point waits for a GPU."""
        until, deadline = min(self.done + 1 / POINTS, 1), self.seconds + 1
        totals = torch.zeros(4, device=self.learner.device)
        while self.done < until and self.seconds < deadline and not interrupted.is_set():
            totals += self.learner.iterate(1 - self.done, interrupted)
            self.steps += self.learner.steps
            self.seconds = time.perf_counter() - self._started
            if self._players:
                break
        episodes, *sums = totals.tolist()
        self.seconds = time.perf_counter() - self._started
        if not all(tensor.isfinite().all() for tensor in self.learner.state().values()):
            raise RunError("the weights are no longer finite; start a new run with a lower --learning-rate")
        if not episodes:
            return None
        return Point(self.seconds, self.steps, *(total / episodes for total in sums))

    def _describe(self, **changes: Any) -> None:
        self.run = dataclasses.replace(self.run, **changes)
        self.folder.write(self.run)

    def _seed(self) -> int:
        """A seed for training levels, unrelated to other runs' and to this run's before it was resumed."""
        return int(np.random.SeedSequence([self.run.seed, self.steps]).generate_state(1, np.uint64)[0]) >> 2

    def _save(self) -> None:
        if self._players and self._players.game and self.run.played_in == "unknown":
            self._describe(played_in="stand-in" if self._players.game.startswith("stand-in") else "game")
        progress = torch.tensor([self.seconds, self.steps], dtype=torch.float64)
        curve = torch.tensor(self.curve, dtype=torch.float64).reshape(-1, len(Point._fields))
        self.folder.save(self.learner.state() | {"progress": progress, "curve": curve}, self.folder.checkpoint)
        self.folder.save(self.learner.network.state_dict(), self.folder.weights)

    def _restore(self) -> None:
        if not self.folder.checkpoint.exists():
            raise InputError(f"{self.folder.checkpoint} is missing; restore it from a copy, or train a new run")
        progress = torch.zeros(2, dtype=torch.float64)
        stored = self.folder.load_into(self.learner.state() | {"progress": progress}, self.folder.checkpoint, "curve")
        self.seconds, self.steps = float(progress[0]), int(progress[1])
        self.curve = [Point(*row) for row in stored["curve"].tolist()]
