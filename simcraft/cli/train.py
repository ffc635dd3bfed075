"""Train a policy, evaluate it, and write a run folder."""

import contextlib
import dataclasses
import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simcraft.cli.console import levels_heading, output, print_scores, working
from simcraft.cli.flags import add_malmo, add_options, malmo_of, malmo_words, stored_name, task_of
from simcraft.cli.learning import (
    GAME_STEPS,
    add_learning,
    check_plan,
    folder_of,
    planned,
    resumable,
    resumed,
    train_with_progress,
)
from simcraft.games import STAND_IN_NOTE
from simcraft.learn.runs import Run, RunFolder
from simcraft.learn.settings import GAME_SETTINGS
from simcraft.tasks import MISSION, is_task_file
from simcraft_sim.errors import InputError

if TYPE_CHECKING:
    from simcraft.learn.training import Training
    from simcraft.tasks.task import Task

SCORED, SCORED_WITH_PICTURES = 1000, 200


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "task", nargs="+", help="a task's name, a Python file, or any number of mission files or folders"
    )
    add_options(parser)
    parser.add_argument("--algo", choices=["ppo"], default="ppo")
    add_learning(parser, f"the task's seconds, or with --malmo {GAME_STEPS:,}", "runs/TASK", {})
    add_malmo(parser, required=False)


def run(given: Namespace) -> dict[str, Any]:
    from simcraft.arrays import device_for

    with contextlib.ExitStack() as stack:
        with working("Starting"):
            name, task = _named(given)  # a typing error is then reported before PyTorch has loaded
            malmo = malmo_of(given)
            device = device_for(_device(given, name), simulating=not malmo)
            folder = folder_of(given, Path("runs", Path(given.task[0]).resolve().stem))
            plan = _resumed(given, name, folder) if given.resume else _planned(given, name, task, device)
            check_plan(plan, device)
            players = None
            if malmo:
                from simcraft.players import players_at

                players = stack.enter_context(players_at(malmo, plan.make_task()))
            if not given.resume:
                folder.create(plan)
        words = ["simcraft", "train", *given.task, "--resume", "--out", str(folder.path), *malmo_words(given)]
        stack.enter_context(resumable(shlex.join(words)))
        with working("Starting"):
            from simcraft.learn.training import Training

            training = Training(plan, folder, device, players)
        train_with_progress(training)
        with working("Evaluating"):
            return _evaluate(training) | {"device": device}


def _named(given: Namespace, base: dict[str, Any] | None = None) -> "tuple[str, Task[Any]]":
    name, *others = dict.fromkeys(map(stored_name, given.task))
    if others or (len(given.task) > 1 and name != MISSION):
        raise InputError("only mission files can be trained on together; give one task")
    files = {"xml": given.task} if name == MISSION and given.task != [MISSION] else {}
    return name, task_of(name, given, (base or {}) | files)


def _device(given: Namespace, name: str) -> str:
    """A user's own rules need not compile for CUDA, and a mission's take minutes to."""
    return "cpu" if given.device == "auto" and (name == MISSION or is_task_file(name)) else str(given.device)


def _planned(given: Namespace, name: str, task: "Task[Any]", device: str) -> Run:
    from simcraft.learn.sizing import default_settings

    settings = {**task.learner_settings, **GAME_SETTINGS} if given.malmo else default_settings(task, device)
    budget = {"steps": GAME_STEPS} if given.malmo else {"seconds": task.training_seconds}
    fields = {"task": name, "options": dataclasses.asdict(task.options), "algo": given.algo}
    plan = planned(given, settings, budget, **fields, played_in="unknown" if given.malmo else "simulator")
    if plan.settings.anchor_weight or plan.settings.exploration:
        raise InputError("--anchor-weight and --exploration are for `simcraft finetune`; leave them out")
    if plan.settings.novelty_weight and given.malmo:
        raise InputError("--novelty-weight is for the simulator; leave it out")
    if plan.settings.window > 1 and not given.malmo:
        raise InputError("--window is for learning in a game; add --malmo, or use --epochs")
    if given.encoder not in (None, "auto") and not task.channels:
        raise InputError("--encoder is for pictures; add -o observation=pixels")
    return plan


def _resumed(given: Namespace, name: str, folder: RunFolder) -> Run:
    stored = folder.read()
    return resumed(
        given,
        folder,
        stored,
        task=name == stored.task,
        options=name != stored.task or _named(given, stored.options)[1].options == stored.make_task().options,
        back_end=bool(given.malmo) == (stored.played_in != "simulator"),
        command=stored.parent is None,
    )


def _evaluate(training: "Training") -> dict[str, Any]:
    from simcraft.evaluation import Agent, evaluate, evaluate_training_levels

    task, policy = training.run.make_task(), training.folder.policy()
    episodes = SCORED_WITH_PICTURES if task.channels else SCORED
    agents: dict[str, Agent] = {
        "trained": policy,
        **{name: name for name in (*task.planners.keys() & {"expert"}, "random")},
    }
    scores = {name: evaluate(task, agent, episodes) for name, agent in agents.items()}
    if task.options.levels:
        scores["training_levels"] = evaluate_training_levels(task, policy, episodes)
    return training.conclude(scores) | scores.pop("trained") | scores


def show(result: dict[str, Any]) -> None:
    where = "" if result["played_in"] == "simulator" else f" in the {result['played_in']}"
    output.print(f"Trained{where} for {result['seconds']:.1f} s and {result['steps']:,} steps on {result['device']}.")
    rows = {"trained": result} | {name: result[name] for name in ("expert", "random") if name in result}
    print_scores(levels_heading(result["episodes"], result) + ", simulated" * bool(where), rows)
    if "training_levels" in result:
        print_scores("its training levels", {"trained": result["training_levels"]})
    output.print(f"Run:   {result['run']}\nCurve: {result['curve']}\nGIF:   {result['gif']}")
    if result["stand_in"]:
        output.print(STAND_IN_NOTE)
