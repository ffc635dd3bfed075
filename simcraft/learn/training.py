"""Spends a run's budget on its learner, with logging and checkpoints."""

import contextlib
import signal
import threading
import time
from collections.abc import Callable, Iterator

import numpy as np
import torch
from gymnasium.vector import AutoresetMode
from tensorboard.summary.writer.event_file_writer import EventFileWriter

from simcraft.envs import VectorEnv
from simcraft.learn.curve import Point, write_event
from simcraft.learn.ppo import PPO
from simcraft.learn.runs import Run, RunFolder
from simcraft_sim.errors import InputError, RunError

POINTS = 100
CHECKPOINT_SECONDS = 20


class Training:
    """A run, ready to go on from its checkpoint if it has one. Building this compiles, and its clock stands still."""

    def __init__(self, run: Run, folder: RunFolder, device: str = "cpu") -> None:
        self.run, self.folder = run, folder
        self.seconds, self.steps = 0.0, 0
        self.curve: list[Point] = []
        self.envs = VectorEnv(
            run.task,
            run.settings.worlds,
            autoreset_mode=AutoresetMode.SAME_STEP,
            device=device,
            copy=False,
            **run.options,
        )
        with torch.random.fork_rng([]):
            torch.manual_seed(self._seed())
            network = run.make_network()
        self.learner = PPO(self.envs, network.to(device), run.settings)
        if folder.checkpoint.exists() or folder.weights.exists():
            self._restore()
        self.learner.start(self._seed())

    @property
    def done(self) -> float:
        """The share of the budget that is spent."""
        return self.seconds / self.run.seconds if self.run.seconds else self.steps / (self.run.steps or 1)

    def train(self, on_point: Callable[[Point], None] = lambda _: None) -> None:
        """Ctrl-C or SIGTERM ends the iteration under way, saves, and then raises KeyboardInterrupt."""
        with contextlib.closing(EventFileWriter(str(self.folder.path))) as events, _deferred_interrupt() as interrupted:
            started, saved = time.perf_counter() - self.seconds, self.seconds
            while self.done < 1 and not interrupted.is_set():
                if point := self._advance(started, interrupted):
                    self.curve.append(point)
                    write_event(events, point)
                    on_point(point)
                if self.seconds - saved >= CHECKPOINT_SECONDS:
                    self._save()
                    saved = self.seconds
            self._save()

    def _advance(self, started: float, interrupted: threading.Event) -> Point | None:
        """Iterate for a hundredth of the budget, or a second. Only the point's figures wait for a GPU."""
        until, deadline, steps_before = min(self.done + 1 / POINTS, 1), self.seconds + 1, self.steps
        totals = torch.zeros(3, device=self.learner.device)
        while self.done < until and self.seconds < deadline and not interrupted.is_set():
            totals += self.learner.iterate(1 - self.done)
            self.steps += self.learner.actions.numel()
            self.seconds = time.perf_counter() - started
        episodes, successes, reward = totals.tolist()
        self.envs.synchronize()
        if not all(tensor.isfinite().all() for tensor in self.learner.state().values()):
            raise RunError("the weights are no longer finite; start a new run with a lower --learning-rate")
        if not episodes:
            return None
        return Point(
            self.seconds, self.steps, successes / episodes, reward / episodes, (self.steps - steps_before) / episodes
        )

    def _seed(self) -> int:
        """A seed for training levels, unrelated to other runs' and to this run's before it was resumed."""
        return int(np.random.SeedSequence([self.run.seed, self.steps]).generate_state(1, np.uint64)[0]) >> 2

    def _save(self) -> None:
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


@contextlib.contextmanager
def _deferred_interrupt() -> Iterator[threading.Event]:
    interrupted = threading.Event()
    if threading.current_thread() is not threading.main_thread():  # no other thread hears signals
        yield interrupted
        return
    previous = {
        number: signal.signal(number, lambda *_: interrupted.set()) for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield interrupted
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
    if interrupted.is_set():
        raise KeyboardInterrupt
