"""A run folder: what was trained, its weights, and where to go on from. Reading one runs no code from it."""

import dataclasses
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from safetensors import SafetensorError, safe_open

from simcraft.checked import checked
from simcraft.files import claim_folder, damaged, read_json, write_json
from simcraft.learn.curve import Point
from simcraft.learn.settings import SETTINGS, Algo, Positive, Settings
from simcraft.tasks import is_task_file, make_task
from simcraft.tasks.files import check_trusted
from simcraft_sim.errors import InputError

if TYPE_CHECKING:
    from simcraft.learn.network import Network
    from simcraft.learn.policy import Policy
    from simcraft.tasks.task import Task

FORMAT = 1
EXPERT = "expert"


@dataclass(frozen=True, kw_only=True)
class Run:
    """What `run.json` holds. The budget is `seconds` or `steps`, and `scores` is empty until training ends."""

    format: int = FORMAT
    task: str
    options: dict[str, Any]
    algo: Algo = "ppo"
    settings: Settings
    seed: Annotated[int, Field(ge=0)]
    seconds: Positive | None = None
    steps: Annotated[int, Field(ge=1)] | None = None
    parent: str | None = None
    demos: tuple[str, ...] = ()
    demonstrators: tuple[str, ...] = ()
    """Who made the episodes in each of those."""
    imitation: Annotated[float, Field(gt=0, le=1)] = 0.1
    """The most of the budget that they take."""
    evaluation_seed: Annotated[int, Field(ge=0)] = 0
    """The first set of evaluation levels that no demonstration has shown it, or an ancestor."""
    curriculum: bool = False
    ranks: Annotated[int, Field(ge=1)] = 1
    played_in: Literal["simulator", "game", "stand-in", "unknown"] = "simulator"
    """Unknown until a game has played, since only then can it be told from the stand-in."""
    versions: dict[str, str]
    scores: dict[str, dict[str, float]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if (self.seconds is None) == (self.steps is None):
            raise ValueError("the budget must be either seconds or steps")
        if not isinstance(self.settings, SETTINGS[self.algo]):
            raise ValueError(f"the settings must be those of {self.algo}")

    @property
    def is_fine_tuned(self) -> bool:
        return self.parent is not None and self.played_in != "simulator"

    def make_task(self) -> "Task[Any]":
        return make_task(self.task, **self.options)

    def make_network(self) -> "Network":
        """With the first weights of its seed."""
        import torch

        from simcraft.learn.network import Network

        task, settings = self.make_task(), self.settings
        with torch.random.fork_rng([]):
            torch.manual_seed(int(np.random.SeedSequence(self.seed).generate_state(1, np.uint64)[0]) >> 2)
            return Network(
                task.observation_space,
                task.action_space,
                settings.width,
                settings.layers,
                memory=getattr(settings, "memory", 0),
                encoder=settings.encoder,
                channels=task.channels,
                sights=task.sights,
                grid=task.state_grid if settings.encoder in ("conv", "nature") else (),
            )

    def demonstrations(self) -> tuple[list[Any], list[str]]:
        """The stored episodes among its `demos`, and who made each source."""
        from simcraft.demos.sources import demonstrations

        task = self.make_task()
        found: list[tuple[list[Any], str]]
        found = [([], "script") if source == EXPERT else demonstrations(source, task) for source in self.demos]
        return [episode for episodes, _ in found for episode in episodes], [maker for _, maker in found]


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.description, self.weights = path / "run.json", path / "weights.safetensors"
        self.checkpoint, self.curve, self.gif = (
            path / "checkpoint.safetensors",
            path / "curve.png",
            path / "episode.gif",
        )

    def create(self, run: Run) -> None:
        claim_folder(self.path, self.description)
        self.write(run)

    def write(self, run: Run) -> None:
        write_json(self.description, dataclasses.asdict(run))

    def described(self) -> Run:
        """Without making its task."""
        if not self.description.is_file():
            raise InputError(f"{self.path} is not a run folder: it has no run.json; make one with `simcraft train`")
        stored = read_json(self.description, FORMAT)
        try:
            if isinstance(settings := stored.get("settings"), dict) and str(stored.get("algo")) in SETTINGS:
                stored["settings"] = checked(SETTINGS[stored["algo"]], settings, "setting")
            return checked(Run, stored, "field")
        except InputError as error:
            raise damaged(self.description, error) from None

    def read(self) -> Run:
        run = self.described()
        if is_task_file(run.task):
            check_trusted(Path(run.task), self.path)
            return run
        try:
            run.make_task()
        except InputError as error:
            raise damaged(self.description, error) from None
        return run

    def policy(self, device: str = "cpu") -> "Policy":
        from simcraft.arrays import check_device
        from simcraft.learn.checkpoints import blamed_on, fill, read_tensors
        from simcraft.learn.policy import Policy

        network = self.read().make_network()
        with blamed_on(self.weights):
            fill(network.state_dict(), read_tensors(self.weights), whole=True)
        return Policy(network.to(check_device(device, simulating=False)))

    def points(self) -> list[Point]:
        return [Point(*row) for row in self._stored("curve", np.zeros((0, len(Point._fields)))).tolist()]

    def spent(self) -> tuple[float, int]:
        """Seconds and steps, up to the last checkpoint."""
        seconds, steps = self._stored("progress", np.zeros(2))
        return float(seconds), int(steps)

    def _stored(self, name: str, at_first: NDArray[Any]) -> NDArray[Any]:
        if not self.checkpoint.exists():
            return at_first
        try:
            with safe_open(self.checkpoint, "numpy") as file:
                stored: NDArray[Any] = file.get_tensor(name)
        except SafetensorError as error:
            raise damaged(self.checkpoint, error) from None
        if stored.shape[-1:] != at_first.shape[-1:] or stored.ndim != at_first.ndim:
            raise damaged(self.checkpoint, f"its {name} has the wrong shape")
        return stored
