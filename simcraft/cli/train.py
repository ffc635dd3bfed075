"""Train a policy, evaluate it, and write a run folder."""

import dataclasses
import importlib.metadata
import itertools
import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from simcraft.checked import checked
from simcraft.cli.console import errors, output, print_scores, working
from simcraft.cli.flags import add_options, task_of
from simcraft.learn.runs import Run, RunFolder
from simcraft.learn.settings import CUDA_SETTINGS, PPOSettings
from simcraft_sim.errors import InputError

if TYPE_CHECKING:
    from simcraft.learn.curve import Point
    from simcraft.learn.training import Training

LIBRARIES = ("simcraft-rl", "torch", "numba", "numpy", "gymnasium")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("task")
    add_options(parser)
    parser.add_argument("--algo", choices=["ppo"], default="ppo")
    parser.add_argument("--device", default="auto", help="auto (default), cpu or cuda")
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--seconds", type=float, help="train for this long in all (default: the task's)")
    budget.add_argument("--steps", type=int, help="train for this many steps in all")
    parser.add_argument("--seed", type=int, help="default: 0")
    parser.add_argument("--out", type=Path, metavar="RUN", help="default: runs/TASK, then runs/TASK-2 and so on")
    parser.add_argument("--resume", action="store_true", help="go on with --out, or with the task's latest run")
    learner = parser.add_argument_group("PPO's settings", "A task may change these defaults; run.json has those used.")
    for field in dataclasses.fields(PPOSettings):
        about = f"{field.metadata['help']} (default: {field.default})"
        learner.add_argument(f"--{field.name.replace('_', '-')}", metavar="X", help=about)


def run(given: Namespace) -> dict[str, Any]:
    from simcraft.arrays import best_device, check_device

    with working("Starting"):
        task_of(given.task, given)  # a typing error is then reported before PyTorch has loaded
        device = best_device() if given.device == "auto" else check_device(given.device)
        folder = RunFolder(given.out or _default_folder(given.task, given.resume))
        planned = _resumed(given, folder) if given.resume else _planned(given, device)
        if not given.resume:
            folder.create(planned)
    try:
        return _train(planned, folder, device)
    except KeyboardInterrupt:
        command = shlex.join(["simcraft", "train", given.task, "--resume", "--out", str(folder.path)])
        raise KeyboardInterrupt(f"go on with: {command}") from None


def _default_folder(task: str, existing: bool) -> Path:
    paths = (Path("runs", task if number == 1 else f"{task}-{number}") for number in itertools.count(1))
    if not existing:
        return next(path for path in paths if not path.exists())
    runs = [path for pattern in (task, f"{task}-[0-9]*") for path in Path("runs").glob(f"{pattern}/run.json")]
    return max(runs, key=lambda path: path.stat().st_mtime).parent if runs else next(paths)


def _given_settings(given: Namespace) -> dict[str, Any]:
    values = {field.name: getattr(given, field.name) for field in dataclasses.fields(PPOSettings)}
    return {name: value for name, value in values.items() if value is not None}


def _planned(given: Namespace, device: str) -> Run:
    task = task_of(given.task, given)
    settings = {**task.learner_settings, **({} if device == "cpu" else CUDA_SETTINGS), **_given_settings(given)}
    learner = checked(PPOSettings, settings, "setting")
    task.capacity.check_room(learner.worlds)
    fields = {
        "task": given.task,
        "options": dataclasses.asdict(task.options),
        "algo": given.algo,
        "settings": learner,
        "seed": given.seed or 0,
        "seconds": task.training_seconds if given.seconds is given.steps is None else given.seconds,
        "steps": given.steps,
        "versions": {library: importlib.metadata.version(library) for library in LIBRARIES},
    }
    return checked(Run, fields, "setting")


def _resumed(given: Namespace, folder: RunFolder) -> Run:
    stored = folder.read()
    settings = checked(PPOSettings, dataclasses.asdict(stored.settings) | _given_settings(given), "setting")
    same = {
        "task": given.task == stored.task,
        "options": task_of(stored.task, given, stored.options).options == stored.make_task().options,
        "settings": settings == stored.settings,
        "seed": given.seed in (None, stored.seed),
    }
    if differing := [name for name, equal in same.items() if not equal]:
        raise InputError(
            f"--resume cannot change the {differing[0]} of {folder.path}; leave that out, or start a new run"
        )
    if given.seconds is given.steps is None:
        return stored
    return checked(Run, vars(stored) | {"seconds": given.seconds, "steps": given.steps}, "setting")


def _train(planned: Run, folder: RunFolder, device: str) -> dict[str, Any]:
    with working("Starting"):
        from simcraft.learn.training import Training

        training = Training(planned, folder, device)
    if training.done >= 1 and planned != folder.read():
        spent = f"{training.seconds:.1f} s and {training.steps:,} steps"
        raise InputError(f"{folder.path} has already had {spent}; --seconds and --steps are totals, so give more")
    folder.write(dataclasses.replace(planned, scores={}))
    _train_with_progress(training)

    with working("Evaluating"):
        from simcraft import viewer
        from simcraft.evaluation import evaluate, evaluate_training_levels
        from simcraft.learn.curve import plot

        task, policy = planned.make_task(), folder.policy()
        scores = {"trained": evaluate(task, policy)} | {agent: evaluate(task, agent) for agent in ("expert", "random")}
        if task.options.levels:
            scores["training_levels"] = evaluate_training_levels(task, policy)
        folder.write(dataclasses.replace(planned, scores=scores))
        plot(training.curve, f"{task.name}: episodes during training", folder.curve)
        viewer.save_gif(viewer.film(task, policy, episodes=3), folder.gif)
    files = {"run": str(folder.path), "curve": str(folder.curve), "gif": str(folder.gif)}
    spending = {"device": device, "seconds": training.seconds, "steps": training.steps}
    return files | spending | scores.pop("trained") | scores


def _train_with_progress(training: "Training") -> None:
    columns = BarColumn(20), TaskProgressColumn(), TextColumn("{task.description}")
    with Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal) as progress:
        line, tenths = progress.add_task("", total=1), int(10 * training.done)

        def report(point: "Point") -> None:
            nonlocal tenths
            text = f"{point.seconds:.0f} s, {point.steps / 1e6:.2f} M steps, success {point.success_rate:.1%}"
            progress.update(line, completed=training.done, description=text)
            if not errors.is_terminal and int(10 * training.done) > tenths:  # a log gets a line for each tenth
                tenths = int(10 * training.done)
                errors.print(text)

        training.train(report)


def show(result: dict[str, Any]) -> None:
    output.print(f"Trained for {result['seconds']:.1f} s and {result['steps']:,} steps on {result['device']}.")
    rows = {"trained": result, "expert": result["expert"], "random": result["random"]}
    print_scores(f"{result['episodes']:,} unseen levels", rows)
    if "training_levels" in result:
        print_scores("its training levels", {"trained": result["training_levels"]})
    output.print(f"Run:   {result['run']}\nCurve: {result['curve']}\nGIF:   {result['gif']}")
