"""Train a policy, evaluate it, and write a run folder."""

import contextlib
import shlex
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simcraft.cli.console import levels_heading, output, print_scores, working
from simcraft.cli.flags import add_malmo, add_options, malmo_of, malmo_words
from simcraft.cli.learning import GAME_STEPS, add_learning, check_plan, folder_of, resumable, train_with_progress
from simcraft.cli.planning import device_of, named_task, new_run, resumed_run, with_demonstrations
from simcraft.games import STAND_IN_NOTE
from simcraft.learn import ranks
from simcraft.learn.runs import Run, RunFolder
from simcraft.learn.settings import SETTINGS

if TYPE_CHECKING:
    from simcraft.learn.training import Training

SCORED, SCORED_WITH_PICTURES = 1000, 200


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "task", nargs="+", help="a task's name, a Python file, or any number of mission files or folders"
    )
    add_options(parser)
    parser.add_argument("--algo", choices=SETTINGS, help="default: ppo; dqn has the presets marlo and vivere")
    parser.add_argument("--from", dest="parent", type=Path, metavar="RUN", help="start from this run's weights")
    parser.add_argument(
        "--curriculum", action="store_true", help="start with easier versions of the task, and move on by succeeding"
    )
    parser.add_argument(
        "--demos",
        nargs="+",
        action="extend",
        metavar="DATASET",
        help="first imitate these: Minari datasets, Malmo recordings, or the word expert",
    )
    parser.add_argument(
        "--imitation",
        type=float,
        metavar="SHARE",
        help=f"the most of the budget that this takes (default: {Run.imitation})",
    )
    add_learning(
        parser, f"the task's seconds, or with --malmo {GAME_STEPS:,}", "runs/TASK", {algo: {} for algo in SETTINGS}
    )
    add_malmo(parser, required=False)


def run(given: Namespace) -> dict[str, Any]:
    with contextlib.ExitStack() as stack:
        with working("Starting"):
            name, task = named_task(given)  # a typing error is then reported before PyTorch has loaded
            malmo = malmo_of(given)
            folder = folder_of(given, Path("runs", Path(given.task[0]).resolve().stem))
            device = device_of(given, name, folder)
            stack.enter_context(ranks.joined(device))
            folder, plan = ranks.leaders(
                lambda: (
                    folder,
                    resumed_run(given, name, folder) if given.resume else new_run(given, name, task, device),
                )
            )
            check_plan(plan, device)
            plan, demonstrations = (plan, []) if given.resume else with_demonstrations(plan)
            players = None
            if malmo:
                from simcraft.players import players_at

                players = stack.enter_context(players_at(malmo, plan.make_task()))
            if ranks.LEADS and not given.resume:
                folder.create(plan)
        stack.enter_context(resumable(_resuming(given, folder)))
        with working("Starting"):
            from simcraft.learn.training import Training

            training = Training(plan, folder, device, players, demonstrations)
        train_with_progress(training)
        if not ranks.LEADS:
            sys.exit()
        with working("Evaluating"):
            return _evaluate(training) | {"device": device}


def _resuming(given: Namespace, folder: RunFolder) -> str:
    command = "torchrun ... -m simcraft" if ranks.COUNT > 1 else "simcraft"
    return f"{command} {shlex.join(['train', *given.task, '--resume', '--out', str(folder.path), *malmo_words(given)])}"


def _evaluate(training: "Training") -> dict[str, Any]:
    from simcraft.evaluation import Agent, evaluate, evaluate_training_levels

    task, policy = training.run.make_task(), training.folder.policy()
    episodes = SCORED_WITH_PICTURES if task.channels else SCORED
    agents: dict[str, Agent] = {
        "trained": policy,
        **{name: name for name in (*task.planners.keys() & {"expert"}, "random")},
    }
    scores = {name: evaluate(task, agent, episodes, training.run.evaluation_seed) for name, agent in agents.items()}
    if task.options.levels:
        scores["training_levels"] = evaluate_training_levels(task, policy, episodes)
    return training.conclude(scores) | scores.pop("trained") | scores


def show(result: dict[str, Any]) -> None:
    where = "" if result["played_in"] == "simulator" else f" in the {result['played_in']}"
    where += f" on {count} ranks" if (count := len(result["fingerprints"])) > 1 else ""
    output.print(f"Trained{where} for {result['seconds']:.1f} s and {result['steps']:,} steps on {result['device']}.")
    rows = {"trained": result} | {name: result[name] for name in ("expert", "random") if name in result}
    print_scores(
        levels_heading(result["episodes"], result) + ", simulated" * (result["played_in"] != "simulator"), rows
    )
    if "training_levels" in result:
        print_scores("its training levels", {"trained": result["training_levels"]})
    output.print(f"Run:   {result['run']}\nCurve: {result['curve']}\nGIF:   {result['gif']}")
    if result["stand_in"]:
        output.print(STAND_IN_NOTE)
