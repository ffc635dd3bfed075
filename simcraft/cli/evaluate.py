"""Score a run, or a scripted agent, on unseen levels."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from simcraft.cli.console import errors, output, print_scores, working
from simcraft.cli.flags import add_player, player_of
from simcraft.files import missions_in
from simcraft_sim.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    add_player(parser)
    parser.add_argument("--episodes", type=int, help="default: 1,000, or 100 for each of --missions")
    levels = parser.add_mutually_exclusive_group()
    levels.add_argument(
        "--missions", type=Path, nargs="+", metavar="FILE", help="play these files' levels, or folders'"
    )
    about = "also show this dataset's score, and the agent's on its levels (default: a person's, from plays/)"
    levels.add_argument("--beside", metavar="DATASET", help=about)


def run(given: Namespace) -> dict[str, Any]:
    with working("Playing"):
        from simcraft.evaluation import evaluate, evaluate_missions

        task, agent = player_of(given)
        counts = {"seed": given.seed} | ({} if given.episodes is None else {"episodes": given.episodes})
        if not given.missions:
            beside = _beside(given.beside, task, agent)
            return evaluate(task, agent, **counts) | beside
        paths = [file for path in given.missions for file in missions_in(path)]
        return evaluate_missions(task, agent, paths, **counts)


def _beside(source: str | None, task: Any, agent: Any) -> dict[str, Any]:
    from simcraft.demos.beside import beside
    from simcraft.demos.datasets import persons_dataset

    if source:
        return {"beside": beside(source, task, agent)}
    try:
        return {"beside": beside(path, task, agent)} if (path := persons_dataset(task)) else {}
    except InputError as error:  # nobody asked for it, so it must not cost them the agent's score
        errors.print(f"The person's score is not shown: {error}.")
        return {}


def show(result: dict[str, Any]) -> None:
    rows = {file["path"]: file for file in result.get("files", ())} | {"all": result}
    if beside := result.get("beside"):
        rows |= {beside["maker"]: beside["scores"], "agent, on those": beside["agent"]}
    print_scores("levels", rows)
    output.print(f"{result['episodes']:,} episodes.")
    if beside:
        output.print(f"The last two rows are of the {beside['scores']['episodes']:,} levels of {beside['dataset']}.")
