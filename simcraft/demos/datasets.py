"""Writing Minari datasets, and finding them.

Minari appends to one HDF5 file, which a kill in mid-write can ruin. Here episodes lie in files that never change, and
Minari's file only links to them. Every file is replaced atomically, and `metadata.json` last.
"""

import dataclasses
import importlib.util
import io
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from gymnasium.envs.registration import EnvSpec
from pydantic import Field

from simcraft.checked import checked
from simcraft.demos.episodes import Demonstration, in_space
from simcraft.demos.setting import Setting
from simcraft.files import damaged, read_json, replace_file, unused_path, write_json
from simcraft.rows import unpacked
from simcraft.tasks import MISSION, NAMED, is_mission_file, is_task_file
from simcraft.tasks.task import Task
from simcraft_sim.errors import InputError

FORMAT = 1
PLAYS = Path("plays")
METADATA, MAIN_FILE = "metadata.json", "main_data.hdf5"
ENTRY_POINT = "simcraft.envs:Env"
SMALLEST_COMPRESSED = 1 << 14  # bytes; below this, the index of a compressed array costs more than it saves

Maker = Literal["person", "script", "policy"]


@dataclass(frozen=True, kw_only=True)
class Label:
    """What a dataset's metadata holds under `simcraft`."""

    format: int = FORMAT
    by: Maker
    agent: str
    """Which script or policy."""
    setting: Setting

    @property
    def maker(self) -> str:
        return f"{self.by} ({self.agent})" if self.agent else self.by


@dataclass(frozen=True)
class _Totals:
    total_episodes: Annotated[int, Field(ge=0)]
    total_steps: Annotated[int, Field(ge=0)]


def check_extra() -> None:
    if not all(map(importlib.util.find_spec, ("minari", "h5py"))):
        raise InputError('datasets need Minari and h5py; run pip install ".[demos]" in the SimCraft folder')


def minari_root() -> Path:
    """Minari's own function for this also makes the folder."""
    return Path(os.environ.get("MINARI_DATASETS_PATH", Path.home() / ".minari" / "datasets"))


def data_folder(path: Path) -> Path | None:
    """From a dataset's folder, or from its `data`."""
    return next((folder for folder in (path / "data", path) if (folder / METADATA).is_file()), None)


def read_metadata(data: Path) -> tuple[dict[str, Any], Label | None]:
    """Others' datasets have no label."""
    path = data / METADATA
    metadata = read_json(path, FORMAT, default_format=FORMAT)
    stored = metadata.get("simcraft")
    if isinstance(stored, dict) and isinstance(stored.get("format"), int) and stored["format"] > FORMAT:
        raise InputError(f"{path} has format {stored['format']}, from a newer SimCraft; upgrade to open it")
    try:
        metadata |= vars(checked(_Totals, {key: metadata.get(key) for key in _Totals.__match_args__}, "field"))
        return metadata, checked(Label, stored, "field") if isinstance(stored, dict) else None
    except InputError as error:
        raise damaged(path, error) from None


def usual_path(task_name: str, task: Task[Any]) -> Path:
    """The dataset in `plays` of a person at this task with these options, or else a free name for one."""
    return persons_dataset(task) or unused_path(PLAYS / short_name(task_name, task))


def short_name(task_name: str, task: Task[Any]) -> str:
    return Path(task_name).stem if is_mission_file(task_name) or is_task_file(task_name) else task.name


def persons_dataset(task: Task[Any]) -> Path | None:
    for path in sorted(PLAYS.glob(f"*/data/{METADATA}")):
        try:
            _, label = read_metadata(path.parent)
        except InputError:
            continue
        if label and label.by == "person" and not label.setting.difference(task):
            return path.parents[1]
    return None


class Recorder:
    """Makes a dataset with its first episode, or adds to one of the same task, options and maker.

    What it would refuse, it refuses at once, before anything has been played.
    """

    def __init__(self, path: Path | str, task_name: str, task: Task[Any], by: Maker, agent: str = "") -> None:
        check_extra()
        self.path, self._task_name, self._task = Path(path), task_name, task
        self._label = checked(Label, {"by": by, "agent": agent, "setting": Setting.of(task)}, "field")
        self._data = data_folder(self.path) or self.path / "data"
        self.count: int = self._metadata()["total_episodes"]
        """The episodes that the dataset holds."""
        nearest = next(folder for folder in (self._data, *self._data.parents) if folder.exists())
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            raise InputError(f"cannot write a dataset in {nearest}; choose another folder")

    def add(self, demonstration: Demonstration) -> None:
        self.extend([demonstration])

    def extend(self, demonstrations: Sequence[Demonstration]) -> None:
        from filelock import FileLock

        self._data.mkdir(parents=True, exist_ok=True)
        with FileLock(self._data / ".lock"):
            if not (metadata := self._metadata())["total_episodes"]:
                write_json(self._data / METADATA, metadata, indent=None)  # so that what a kill leaves is a dataset
            self._store(demonstrations, metadata["total_episodes"])
            metadata["total_episodes"] += len(demonstrations)
            metadata["total_steps"] += sum(len(each.rewards) for each in demonstrations)
            metadata["dataset_size"] = round(sum(file.stat().st_size for file in self._data.glob("*.hdf5")) / 1e6, 1)
            write_json(self._data / METADATA, metadata, indent=None)
        self.count = metadata["total_episodes"]

    def _store(self, demonstrations: Sequence[Demonstration], first: int) -> None:
        import h5py

        part, main = self._data / f"episodes_{first}.hdf5", self._data / MAIN_FILE
        packed, links = io.BytesIO(), io.BytesIO(main.read_bytes() if first else b"")
        with h5py.File(packed, "w") as episodes, h5py.File(links, "r+" if first else "w") as index:
            for number in range(first, len(index)):  # linked just before a kill, and never counted
                del index[f"episode_{number}"]
            for number, demonstration in enumerate(demonstrations, first):
                self._write(episodes.create_group(f"episode_{number}"), number, demonstration)
                index[f"episode_{number}"] = h5py.ExternalLink(part.name, f"episode_{number}")
        replace_file(part, packed.getvalue())
        replace_file(main, links.getvalue())

    def _write(self, group: Any, number: int, episode: Demonstration) -> None:
        observations = unpacked(self._task.observation_space, np.asarray(episode.observations))
        parts = observations.items() if isinstance(observations, dict) else [("", observations)]
        last = np.arange(len(episode.rewards)) == len(episode.rewards) - 1
        arrays = {
            **{f"observations/{name}".rstrip("/"): part for name, part in parts},
            "actions": in_space(self._task, np.asarray(episode.actions)),
            "rewards": np.asarray(episode.rewards, np.float32),
            "terminations": last & (not episode.timeout),
            "truncations": last & bool(episode.timeout),
        }
        for name, array in arrays.items():
            packing = {"compression": 1, "chunks": array.shape} if array.nbytes >= SMALLEST_COMPRESSED else {}
            group.create_dataset(name, data=array, **packing)
        group.attrs.update(
            {"id": number, "total_steps": len(last), "by": self._label.by, "success": bool(episode.success)}
            | {f"figures/{name}": value for name, value in episode.figures.items()}
            | ({} if episode.seed is None else {"seed": np.uint64(episode.seed)})
        )

    def _metadata(self) -> dict[str, Any]:
        if not (self._data / METADATA).exists():
            if any(file.is_file() and not file.name.startswith(".") for file in (self.path, *self.path.rglob("*"))):
                raise InputError(f"{self.path} already exists, and is no dataset; choose another folder")
            return self._new_metadata()
        metadata, label = read_metadata(self._data)
        if label is None:
            cause = "SimCraft did not make it"
        elif label.maker != self._label.maker:
            cause = f"its episodes are by a {label.maker}, not by a {self._label.maker}"
        elif metadata["total_episodes"] and not (self._data / MAIN_FILE).is_file():
            cause = f"its {MAIN_FILE} is missing"
        else:
            cause = label.setting.difference(self._task)
        if cause:
            raise InputError(f"cannot add to the dataset {self.path}: {cause}; choose another folder")
        return metadata

    def _new_metadata(self) -> dict[str, Any]:
        import minari
        from minari.serialization import serialize_space

        task, label = self._task, self._label
        name = MISSION if is_mission_file(self._task_name) else self._task_name
        spec = EnvSpec(
            NAMED[name].gym_id if name in NAMED else "simcraft/OwnTask-v0",
            ENTRY_POINT,
            kwargs={"task": str(Path(name).resolve()) if is_task_file(name) else name, **label.setting.options},
            order_enforce=False,
            disable_env_checker=True,
        )
        return {
            "dataset_id": _id_for(self.path.resolve()),
            "minari_version": minari.__version__,
            "data_format": "hdf5",
            "jpeg_encoding": False,
            "total_episodes": 0,
            "total_steps": 0,
            "observation_space": serialize_space(task.observation_space),
            "action_space": serialize_space(task.action_space),
            "env_spec": spec.to_json(),
            "algorithm_name": label.maker,
            "description": f"Episodes of SimCraft's {task.name}, played in the simulator by a {label.maker}.",
            "simcraft": dataclasses.asdict(label),
        }


def _id_for(path: Path) -> str:
    """Minari lists only a dataset whose id is its place under the root, and every id must end in a version."""
    root = minari_root().resolve()
    name = re.sub(r"[^-\w/]", "_", path.relative_to(root).as_posix() if path.is_relative_to(root) else path.name)
    return name if re.search(r".-v\d+$", name) else f"{name}-v0"
