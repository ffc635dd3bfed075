"""Go on training a run in the game, score it there before and after, and write a new run."""

import copy
import dataclasses
import json
import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simcraft.cli.console import interval, levels_heading, output, print_scores, working
from simcraft.cli.flags import add_malmo, malmo_of, malmo_words
from simcraft.cli.learning import (
    GAME_STEPS,
    add_learning,
    check_plan,
    folder_of,
    inheriting,
    planned,
    resumable,
    resumed,
    train_with_progress,
)
from simcraft.cli.transfer import run_with_progress
from simcraft.games import STAND_IN_NOTE, Malmo
from simcraft.learn import ranks
from simcraft.learn.runs import Run, RunFolder
from simcraft.learn.settings import FINE_TUNING_SETTINGS
from simcraft.profiles import as_profile
from simcraft_sim.errors import InputError

if TYPE_CHECKING:
    from simcraft.learn.network import Network
    from simcraft.learn.training import Training
    from simcraft.transfer.measuring import Transfer


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("source", metavar="RUN", type=Path, help="the pretrained run, which is left as it is")
    parser.add_argument("--episodes", type=int, help="levels to score on, before and after (default: 100)")
    parser.add_argument(
        "--profile", metavar="FILE", help="from `calibrate`, for the game's colours, in place of the run's"
    )
    add_learning(parser, f"{GAME_STEPS:,}", "RUN-tuned", FINE_TUNING_SETTINGS)
    add_malmo(parser, required=True)


def run(given: Namespace) -> dict[str, Any]:
    from simcraft.arrays import device_for

    malmo, parent = malmo_of(given), RunFolder(given.source)
    assert malmo
    if ranks.COUNT > 1:
        raise InputError("fine-tuning is one process, whatever the number of games; run it without torchrun")
    with working("Starting"):
        from simcraft.learn.training import Training
        from simcraft.players import players_at
        from simcraft.transfer.measuring import check_episodes

        check_episodes(given.episodes)
        device = device_for(given.device, simulating=False)
        beside = given.source if given.source.name not in ("", "..") else given.source.resolve()
        folder = folder_of(given, beside.with_name(f"{beside.name}-tuned"))
        plan = _resumed(given, folder) if given.resume else _planned(given, parent)
        check_plan(plan, device)
    words = ["simcraft", "finetune", str(given.source), "--resume", "--out", str(folder.path), *malmo_words(given)]
    words += ["--episodes", str(given.episodes)] if given.episodes else []
    with players_at(malmo, plan.make_task()) as players:
        if not given.resume:
            folder.create(plan)
        with resumable(shlex.join(words)):
            training = Training(plan, folder, device, players)
            assert training.learner.anchor
            before = _score(training, training.learner.anchor, "before", malmo, given.episodes, players.game)
            players.game = before.pairs[0].played_in
            train_with_progress(training)
            after = _score(
                training, training.learner.network, f"after-{training.steps}", malmo, len(before.pairs), players.game
            )
    return _compare(training, before, after) | {"device": device}


def _planned(given: Namespace, parent: RunFolder) -> Run:
    from simcraft.learn.sizing import default_settings

    stored = parent.read()
    algo = stored.algo if stored.algo in FINE_TUNING_SETTINGS else "ppo"
    own = vars(stored.settings) if algo == stored.algo else default_settings(stored.make_task(), "cpu")
    settings = own | inheriting(given, parent, algo) | FINE_TUNING_SETTINGS[algo]
    if algo != stored.algo:  # evolution leaves no critic to lean on
        settings["gae_lambda"] = own["gae_lambda"]
    fields = {"task": stored.task, "options": _options(given, stored), "parent": str(parent.path)}
    return planned(
        given,
        algo,
        settings,
        {"steps": GAME_STEPS},
        **fields,
        played_in="unknown",
        evaluation_seed=stored.evaluation_seed,
    )


def _resumed(given: Namespace, folder: RunFolder) -> Run:
    stored = folder.read()
    if not stored.is_fine_tuned:
        raise InputError(f"{folder.path} was not made by finetune; give the tuned run as --out")
    return resumed(given, folder, stored, profile=_options(given, stored) == stored.options)


def _options(given: Namespace, stored: Run) -> dict[str, Any]:
    """As a run's file holds them."""
    if not given.profile:
        return stored.options
    return stored.options | {"profile": json.loads(json.dumps(dataclasses.asdict(as_profile(given.profile))))}


def _score(
    training: "Training", network: "Network", name: str, malmo: Malmo, episodes: int | None, game: str
) -> "Transfer":
    """A transfer in the run's folder, which goes on from wherever it stopped."""
    from simcraft.learn.policy import Policy
    from simcraft.transfer.measuring import Transfer

    policy, path = Policy(copy.deepcopy(network).cpu()), training.folder.path / name
    transfer = Transfer(
        policy, training.run.make_task(), malmo, path, episodes, training.run.evaluation_seed, resume=path.exists()
    )
    transfer.game = transfer.game or game
    run_with_progress(transfer, f"Scoring {name.partition('-')[0]}")
    return transfer


def _compare(training: "Training", before: "Transfer", after: "Transfer") -> dict[str, Any]:
    from simcraft.evaluation import summary
    from simcraft.transfer.ledger import scores_of
    from simcraft.transfer.statistics import differences, is_better

    first, second = scores_of(before.pairs, "game"), scores_of(after.pairs, "game")
    scores, difference = {"before": summary(first), "after": summary(second)}, differences(first, second)
    with working("Drawing"):
        result = training.conclude(scores)
    result["dropped"] += len(before.ledger.drops) + len(after.ledger.drops)
    verdict = {"difference": difference, "better": is_better(difference), "report": str(after.ledger.report)}
    return result | scores | verdict | {"parent": training.run.parent}


def show(result: dict[str, Any]) -> None:
    output.print(f"Tuned for {result['seconds']:.0f} s and {result['steps']:,} steps on {result['device']}.")
    heading = f"{levels_heading(result['after']['episodes'], result)}, in the {result['played_in']}"
    print_scores(heading, {name: result[name] for name in ("before", "after")})
    lines = [
        f"Difference: {interval(result['difference'])}.",
        "The tuned policy is better."
        if result["better"]
        else f"The tuned policy is no better, as far as these levels can tell; keep {result['parent']}.",
        *([f"Dropped: {result['dropped']} episodes"] if result["dropped"] else []),
        f"Run:    {result['run']}\nReport: {result['report']}",
    ]
    output.print("\n".join(lines + [STAND_IN_NOTE] * result["stand_in"]))
