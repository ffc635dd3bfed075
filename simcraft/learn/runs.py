"""A run folder: what was trained, its weights, and where to go on from. Reading one runs no code from it."""

import dataclasses
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field

from simcraft.checked import checked
from simcraft.files import claim_folder, damaged, read_json, replace_file, write_json
from simcraft.learn.settings import Positive, PPOSettings
from simcraft.tasks import is_task_file, make_task
from simcraft.tasks.files import check_trusted
from simcraft_sim.errors import InputError

if TYPE_CHECKING:
    from torch import Tensor

    from simcraft.learn.network import Network
    from simcraft.learn.policy import Policy
    from simcraft.tasks.task import Task

FORMAT = 1


@dataclass(frozen=True, kw_only=True)
class Run:
    """What `run.json` holds. The budget is `seconds` or `steps`, and `scores` is empty until training ends."""

    format: int = FORMAT
    task: str
    options: dict[str, Any]
    algo: Literal["ppo"] = "ppo"
    settings: PPOSettings
    seed: Annotated[int, Field(ge=0)]
    seconds: Positive | None = None
    steps: Annotated[int, Field(ge=1)] | None = None
    parent: str | None = None
    played_in: Literal["simulator", "game", "stand-in", "unknown"] = "simulator"
    """Unknown until a game has played, since only then can it be told from the stand-in."""
    versions: dict[str, str]
    scores: dict[str, dict[str, float]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if (self.seconds is None) == (self.steps is None):
            raise ValueError("the budget must be either seconds or steps")

    def make_task(self) -> "Task[Any]":
        return make_task(self.task, **self.options)

    def make_network(self) -> "Network":
        from simcraft.learn.network import Network

        task, settings = self.make_task(), self.settings
        return Network(
            task.observation_space,
            task.action_space,
            settings.width,
            settings.layers,
            memory=settings.memory,
            encoder=settings.encoder,
            channels=task.channels,
            sights=task.sights,
        )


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

    def read(self) -> Run:
        if not self.description.is_file():
            raise InputError(f"{self.path} is not a run folder: it has no run.json; make one with `simcraft train`")
        stored = read_json(self.description, FORMAT)
        try:
            run = checked(Run, stored, "field")
            if not is_task_file(run.task):
                run.make_task()
        except InputError as error:
            raise damaged(self.description, error) from None
        if is_task_file(run.task):
            check_trusted(Path(run.task), self.path)
        return run

    def policy(self, device: str = "cpu") -> "Policy":
        from simcraft.arrays import check_device
        from simcraft.learn.policy import Policy

        network = self.read().make_network()
        self.load_into(network.state_dict(), self.weights)
        return Policy(network.to(check_device(device, simulating=False)))

    def save(self, tensors: "dict[str, Tensor]", path: Path) -> None:
        from safetensors.torch import save

        replace_file(path, save({name: tensor.cpu() for name, tensor in tensors.items()}))

    def load_into(self, targets: "dict[str, Tensor]", path: Path, *others: str) -> "dict[str, Tensor]":
        """Fill the targets from a file that holds those and the others, and give all that it holds."""
        from safetensors import SafetensorError
        from safetensors.torch import load

        if not path.is_file():
            raise InputError(
                f"{path} is missing; restore it from a copy, or if training was interrupted, go on with --resume"
            )
        try:
            stored = load(path.read_bytes())
        except SafetensorError as error:
            raise damaged(path, error) from None
        if strangers := sorted(stored.keys() - targets.keys() - set(others)):
            raise damaged(path, f"its {strangers[0]} does not fit the network in run.json")
        if absent := sorted(set(others) - stored.keys()):
            raise damaged(path, f"it has no {absent[0]}")
        for name, target in targets.items():
            if name not in stored or stored[name].shape != target.shape:
                raise damaged(path, f"its {name} does not fit the network in run.json")
            if not stored[name].isfinite().all():
                raise damaged(path, f"its {name} is not finite")
            target.copy_(stored[name])
        return stored
