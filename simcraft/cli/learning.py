"""What `train` and `finetune` share: their flags, planning a run or resuming one, and showing its progress."""

import contextlib
import dataclasses
import importlib.metadata
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simcraft.checked import checked
from simcraft.cli.console import progress_bar
from simcraft.cli.flags import flag_of
from simcraft.files import latest_path, unused_path
from simcraft.learn import ranks
from simcraft.learn.runs import Run, RunFolder
from simcraft.learn.settings import SETTINGS
from simcraft_sim.errors import InputError, RunError, WorldFaultError

if TYPE_CHECKING:
    from simcraft.learn.curve import Point
    from simcraft.learn.training import Training

LIBRARIES = ("simcraft-rl", "torch", "numba", "numpy", "gymnasium")
GAME_STEPS = 5000


def add_learning(
    parser: ArgumentParser, default_budget: str, default_out: str, defaults: Mapping[str, Mapping[str, Any]]
) -> None:
    """`defaults` has the learners that the command offers, with any changes to their own."""
    parser.add_argument("--device", default="auto", help="auto (default), cpu, cuda or mps")
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--seconds", type=float, help="train for this long in all")
    budget.add_argument("--steps", type=int, help=f"train for this many steps in all (default: {default_budget})")
    parser.add_argument("--seed", type=int, help="default: 0")
    parser.add_argument(
        "--out", type=Path, metavar="RUN", help=f"default: {default_out}, then {default_out}-2 and so on"
    )
    parser.add_argument("--resume", action="store_true", help="go on with --out, or with the latest such run")
    about = "A task or a run may change these defaults; run.json has those used."
    group = parser.add_argument_group("the learners' settings", about)
    fields = [(algo, field) for algo in defaults for field in dataclasses.fields(SETTINGS[algo])]
    for name in dict.fromkeys(field.name for _, field in fields):
        alike = {algo: field for algo, field in fields if field.name == name}
        values = ", ".join(f"{algo}: {defaults[algo].get(name, field.default)}" for algo, field in alike.items())
        meaning = next(field.metadata["help"] for field in alike.values() if field.metadata)
        group.add_argument(flag_of(name), metavar="X", help=f"{meaning} ({values})")


def given_settings(given: Namespace, algo: str) -> dict[str, Any]:
    names = {other: [field.name for field in dataclasses.fields(kind)] for other, kind in SETTINGS.items()}
    for other, theirs in names.items():
        for name in theirs:
            if name not in names[algo] and getattr(given, name, None) is not None:
                raise InputError(f"{flag_of(name)} is a setting of {other}, and this run's learner is {algo}")
    return {name: value for name in names[algo] if (value := getattr(given, name)) is not None}


def folder_of(given: Namespace, default: Path) -> RunFolder:
    return RunFolder(given.out or (latest_path(default, "run.json") if given.resume else unused_path(default)))


def planned(given: Namespace, algo: str, settings: Mapping[str, Any], budget: Mapping[str, Any], **fields: Any) -> Run:
    """A new run, with the command line's settings and budget over these."""
    return checked(
        Run,
        {
            **fields,
            **(budget if given.seconds is given.steps is None else {"seconds": given.seconds, "steps": given.steps}),
            "algo": algo,
            "settings": checked(SETTINGS[algo], {**settings, **given_settings(given, algo)}, "setting"),
            "seed": given.seed or 0,
            "versions": {library: importlib.metadata.version(library) for library in LIBRARIES},
        },
        "setting",
    )


def resumed(given: Namespace, folder: RunFolder, stored: Run, **same: bool) -> Run:
    """The stored run with the command line's budget. `same` says which other parts of it the command line keeps."""
    settings = checked(type(stored.settings), vars(stored.settings) | given_settings(given, stored.algo), "setting")
    same |= {"settings": settings == stored.settings, "seed": given.seed in (None, stored.seed)}
    if differing := [name for name, equal in same.items() if not equal]:
        name = differing[0].replace("_", " ")
        raise InputError(f"--resume cannot change the {name} of {folder.path}; leave that out, or start a new run")
    if given.seconds is given.steps is None:
        return stored
    return checked(Run, vars(stored) | {"seconds": given.seconds, "steps": given.steps}, "setting")


def inheriting(given: Namespace, parent: RunFolder, algo: str) -> dict[str, Any]:
    """The settings that make a network like the parent's, which the command line must leave alone."""
    from simcraft.learn.inheriting import network_settings

    settings, kind = network_settings(parent), SETTINGS[algo]
    if algo == "ppo":
        settings.setdefault("memory", 0)
    elif "memory" in settings:
        raise InputError(f"{parent.path} has a memory, which only ppo can learn with")
    if algo == "evolve" and settings.get("encoder", "dense") != "dense":
        raise InputError(f"{parent.path} has convolutions, which evolve cannot breed")
    for name, value in given_settings(given, algo).items():
        if name in settings and getattr(checked(kind, {name: value}, "setting"), name) != settings[name]:
            raise InputError(
                f"a run keeps the network of {parent.path}, whose {name} is {settings[name]}; leave out {flag_of(name)}"
            )
    return settings


def check_plan(plan: Run, device: str) -> None:
    """Refuse what is too large, before any folder is made."""
    from simcraft.learn.sizing import check_room

    task = plan.make_task()
    check_room(task, plan.settings, device)
    if task.channels:
        plan.make_network()  # whose encoder may refuse the picture


@contextlib.contextmanager
def resumable(command: str) -> Iterator[None]:
    try:
        yield
    except WorldFaultError:  # it would only happen again
        raise
    except (KeyboardInterrupt, RunError) as error:
        error.add_note(f"go on with: {command}")
        raise


def train_with_progress(training: "Training") -> None:
    if training.done >= 1 and training.run != ranks.leaders(training.folder.read):
        spent = f"{training.seconds:.1f} s and {training.steps:,} steps"
        raise InputError(
            f"{training.folder.path} has already had {spent}; --seconds and --steps are totals, so give more"
        )
    if not ranks.LEADS:
        training.train()
        return
    with progress_bar(training.done) as report:

        def on_point(point: "Point") -> None:
            steps = f"{point.steps / 1e6:.2f} M" if point.steps >= 1e5 else f"{point.steps:,.0f}"
            scores = f"success {point.success_rate:.1%}, return {point.mean_return:.2f}"
            if point.stages_left:
                stages = len(training.course.stages)
                scores += f", in stage {stages - point.stages_left:.0f} of {stages}"
            report(training.done, f"{point.seconds:.0f} s, {steps} steps, {scores}")

        training.train(on_point)
