"""Malmo's recordings as demonstrations. The task observes and scores them as it would the game."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from simcraft.batch import Batch
from simcraft.demos.episodes import Demonstration, in_space, note, outcomes
from simcraft.demos.setting import Setting, space_misfit
from simcraft.demos.steps import Translator
from simcraft.files import read_json
from simcraft.tasks import CATALOGUE, make_task
from simcraft.tasks.task import Task
from simcraft.transfer.ledger import FORMAT
from simcraft_bridge.observations import MINECRAFT
from simcraft_bridge.playback import Playback
from simcraft_bridge.recording import FILES, Recording, read_recording
from simcraft_bridge.wire import WireError
from simcraft_sim.errors import InputError


def recordings_in(path: Path) -> list[Path]:
    """Archives and unpacked folders, but not the hidden copies that notebooks and macOS leave."""
    if not path.is_dir():
        return [path]
    files = (file for file in path.rglob("*") if not any(part[0] == "." for part in file.relative_to(path).parts))
    found = set()
    for file in files:
        if file.name.removesuffix(".gz") in FILES:
            found.add(file.parent)
        elif file.name.lower().endswith((".tgz", ".tar.gz")):
            found.add(file)
    return sorted(found)


def read_recordings(source: Path, task: Task[Any]) -> list[Demonstration]:
    """Those that the task cannot use are named, and if that is all of them, refused."""
    if not (paths := recordings_in(source)):
        raise InputError(f"{source} holds neither a Minari dataset nor Malmo's recordings")
    readers, episodes, losses = dict[Path | None, _Reader](), [], Counter[str]()
    refused: dict[str, list[Path]] = {}
    for path in paths:
        if (plan := _plan_of(path)) not in readers:
            readers[plan] = _Reader(_task_of_transfer(plan, task) if plan else task)
        try:
            episode, lost = readers[plan].read(read_recording(path))
        except (ValueError, WireError) as error:
            refused.setdefault(str(error), []).append(path)
        else:
            episodes.append(episode)
            losses += lost

    causes = [f"{first}{f' and {len(rest)} more' * bool(rest)}: {why}" for why, (first, *rest) in refused.items()]
    if not episodes:
        raise InputError(f"{task.name} cannot use the recording {causes[0]}")
    for cause in causes:
        note("Left out the recording %s.", cause)
    for loss, count in losses.items():
        note("In %s, %s %s.", source, f"{count:,}", loss)
    return episodes


def _plan_of(recording: Path) -> Path | None:
    """That of the transfer in whose folder it lies."""
    folder = recording.resolve().parent
    return plan if folder.name == "recordings" and (plan := folder.with_name("plan.json")).is_file() else None


def _task_of_transfer(plan: Path, task: Task[Any]) -> Task[Any]:
    """Another size has other grids, so its recordings are observed at that size, if that gives what the task takes."""
    stored = read_json(plan, FORMAT)
    if stored.get("task") != task.name or task.name not in CATALOGUE or not isinstance(stored.get("options"), dict):
        return task
    played = make_task(task.name, **stored["options"])
    misfit = Setting.of(played).misfit(task) or space_misfit(played.observation_space, played.action_space, task)
    return task if misfit else played


class _Reader:
    def __init__(self, task: Task[Any]) -> None:
        self._playback = Playback(
            task.mission, head_start=task.head_start, variants=task.variants, entities=task.capacity.entities
        )
        self._batch, self._translator = Batch(task, 1, backend=self._playback), Translator(task)
        self._pays = any(type(handler).__name__.startswith("RewardFor") for handler in task.mission.handlers)

    def read(self, recording: Recording) -> tuple[Demonstration, Counter[str]]:
        """With what was lost on the way."""
        batch, playback = self._batch, self._playback
        playback.load(recording)
        playback.steps, actions = self._translator.translate(recording, playback.start)
        if not actions:
            raise InputError("it is too short for one step")
        batch.reset([playback.seed or 0])
        observations, rewards = [batch.observations[0].copy()], []
        for action in actions:
            batch.actions[0] = action
            batch.step()
            observations.append(batch.observations[0].copy())
            rewards.append(batch.rewards[0])
            if over := batch.terminated[0] or batch.truncated[0]:
                break
        if not np.isfinite(rewards).all():
            raise InputError("its rewards are not all finite")
        losses = {
            "steps came after the task's episode had ended, and were left out": len(actions) - len(rewards),
            "recordings do not say how they ended, and count as timed out": int(not over),
            "recordings hold no rewards": int(self._pays and not (recording.rewards or recording.steps)),
            "recordings are of SimCraft's stand-in, not of Minecraft": int(playback.episode.game != MINECRAFT),
        }
        history = np.array(observations), in_space(batch.task, np.array(actions[: len(rewards)])), np.array(rewards)
        return Demonstration(*history, *outcomes(batch)[0], playback.seed), self._translator.losses + Counter(losses)
