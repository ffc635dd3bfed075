"""Reading a Minari dataset, whoever made it. Nothing that a dataset names is imported or run."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from simcraft.batch import Batch
from simcraft.demos.datasets import ENTRY_POINT, METADATA, Label, check_extra, data_folder, minari_root, read_metadata
from simcraft.demos.episodes import Demonstration, in_space, note, outcomes
from simcraft.demos.setting import Setting, space_misfit
from simcraft.files import damaged
from simcraft.rows import in_parts, parts_of
from simcraft.tasks import NAMED, make_task
from simcraft.tasks.task import Task
from simcraft_sim.errors import InputError

UNKNOWN = "unknown"
_DAMAGE = OSError, KeyError, ValueError, TypeError, AssertionError, IndexError, AttributeError, NotImplementedError


class Dataset(NamedTuple):
    episodes: list[Demonstration]
    by: str
    maker: str
    """With the script's or the policy's name."""
    setting: Setting | None
    unjudged: int
    """How many episodes have no known outcome, and count as no success."""


def find_dataset(source: str | Path) -> Path | None:
    """The `data` folder, from a path or else from the id of a dataset that Minari keeps on this machine."""
    return data_folder(Path(source) if Path(source).exists() else minari_root() / source)


def read_dataset(source: str | Path, task: Task[Any]) -> Dataset:
    """Refused unless its observations and actions are the task's."""
    if not (data := find_dataset(source)):
        raise InputError(f"there is no dataset {source}, as a folder or as an id under {minari_root()}")
    check_extra()
    metadata, label = read_metadata(data)
    if not metadata["total_episodes"]:
        raise InputError(f"the dataset {source} holds no episodes")
    if not {"observation_space", "action_space"} <= metadata.keys():  # Minari would run its entry point to find them
        raise InputError(f"the dataset {source} does not state its spaces; add them to {data / METADATA}")

    played = None if label else _task_in(metadata, source)
    setting = Setting.of(played) if played else label.setting if label else None
    try:
        storage, numbers = _storage(data, source, setting, task), range(metadata["total_episodes"])
        abouts = list(storage.get_episode_metadata(numbers))
        episodes = [_demonstration(*each, task) for each in zip(storage.get_episodes(numbers), abouts, strict=True)]
    except InputError:
        raise
    except ImportError as error:
        raise InputError(f"cannot read the dataset {source}: {error}") from None
    except _DAMAGE as error:
        raise damaged(data, f"{type(error).__name__}: {error}") from None

    unjudged = [number for number, about in enumerate(abouts) if "success" not in about]
    unjudged = unjudged and _judge(episodes, unjudged, played or task)
    by, maker = _maker(label, [about.get("by") for about in abouts], source)
    return Dataset(episodes, by, maker, setting, len(unjudged))


def _task_in(metadata: dict[str, Any], source: str | Path) -> Task[Any] | None:
    """From the environment's keywords, if they name a task of ours."""
    try:
        spec = json.loads(metadata.get("env_spec") or "{}")
        entry_point, options = spec.get("entry_point", ENTRY_POINT), dict(spec.get("kwargs", {}))
    except _DAMAGE as error:
        raise damaged(Path(source), f"its env_spec cannot be read: {error}") from None
    if entry_point != ENTRY_POINT:
        raise InputError(f"the dataset {source} is of {spec.get('id')}, which is no environment of SimCraft's")
    if spec.get("additional_wrappers"):
        note("%s was made through wrappers, which may have changed what its observations and actions mean.", source)
    name, cause = str(options.pop("task", "")), "it names no built-in task"
    if name in NAMED:
        try:
            return make_task(name, **{key: options[key] for key in options.keys() - {"render_mode", "malmo"}})
        except InputError as error:
            cause = str(error)
    note("Only the spaces of %s can be checked, and not its commands: %s.", source, cause)
    return None


def _storage(data: Path, source: str | Path, setting: Setting | None, task: Task[Any]) -> Any:
    from minari.dataset.minari_storage import MinariStorage, is_image_space

    storage = MinariStorage.read(data)
    spaces = space_misfit(storage.observation_space, storage.action_space, task)
    if cause := (setting and setting.misfit(task)) or spaces:
        raise InputError(f"the dataset {source} does not fit {task.name}: {cause}")
    if storage.jpeg_encoding and any(map(is_image_space, parts_of(task.observation_space).values())):
        note("The pictures of %s were stored as JPEG, so they are not quite what was seen.", source)
    return storage


def _demonstration(episode: dict[str, Any], about: dict[str, Any], task: Task[Any]) -> Demonstration:
    space, steps = task.observation_space, len(episode["rewards"])
    parts = in_parts(space, episode["observations"])
    rows = [
        np.asarray(parts[name], part.dtype).reshape(steps + 1, part.low.size) for name, part in parts_of(space).items()
    ]
    actions = np.asarray(episode["actions"]).reshape(steps, *task.action_space.shape or ())
    rewards = np.asarray(episode["rewards"], np.float32).reshape(steps)
    if not all(np.isfinite(array).all() for array in (*rows, actions, rewards) if array.dtype.kind == "f"):
        raise ValueError(f"episode {episode['id']} holds numbers that are not finite")
    if not (task.continuous or np.isin(actions, range(len(task.actions))).all()):
        raise ValueError(f"episode {episode['id']} holds an action outside {task.action_space}")
    figures = {name: float(value) for name, value in about.get("figures", {}).items()}
    seed = about.get("seed")
    return Demonstration(
        np.concatenate(rows, 1),
        in_space(task, actions),
        rewards,
        bool(about.get("success")),
        not episode["terminations"][-1],
        figures,
        None if seed is None else int(seed),
    )


def _judge(episodes: list[Demonstration], numbers: list[int], task: Task[Any]) -> list[int]:
    """Minari stores no outcomes, but a seed and the actions give the episode again. Returns those that did not."""
    batch, unjudged = Batch(task, 1), []
    for number in numbers:
        if _plays_again(batch, episodes[number]):
            ((success, _, figures),) = outcomes(batch)
            episodes[number] = episodes[number]._replace(success=success, figures=figures)
        else:
            unjudged.append(number)
    return unjudged


def _plays_again(batch: Batch, episode: Demonstration) -> bool:
    batch.reset([episode.seed or 0])
    for action, reward in zip(episode.actions, episode.rewards, strict=True):
        batch.actions[0] = action
        batch.step()
        if batch.rewards[0] != reward:
            return False
    return episode.seed is not None and batch.terminated[0] != episode.timeout


def _maker(label: Label | None, makers: list[Any], source: str | Path) -> tuple[str, str]:
    """Minari's own tools can add episodes to a dataset of ours, and those do not say who made them."""
    if label and (others := len(makers) - makers.count(label.by)):
        note("%s of the %s episodes of %s are not by its %s.", others, len(makers), source, label.maker)
        return UNKNOWN, UNKNOWN
    return (label.by, label.maker) if label else (UNKNOWN, UNKNOWN)
