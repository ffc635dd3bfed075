"""Score a run, or a scripted agent, on unseen levels."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from simcraft.cli.console import output, print_scores, working
from simcraft.cli.flags import add_player, player_of
from simcraft.files import missions_in


def add_arguments(parser: ArgumentParser) -> None:
    add_player(parser)
    parser.add_argument("--episodes", type=int, help="default: 1,000, or 100 for each of --missions")
    parser.add_argument(
        "--missions", type=Path, nargs="+", metavar="FILE", help="play these files' levels, or folders'"
    )


def run(given: Namespace) -> dict[str, Any]:
    with working("Playing"):
        from simcraft.evaluation import evaluate, evaluate_missions

        task, agent = player_of(given)
        counts = {"seed": given.seed} | ({} if given.episodes is None else {"episodes": given.episodes})
        if not given.missions:
            return evaluate(task, agent, **counts)
        paths = [file for path in given.missions for file in missions_in(path)]
        return evaluate_missions(task, agent, paths, **counts)


def show(result: dict[str, Any]) -> None:
    print_scores("levels", {file["path"]: file for file in result.get("files", ())} | {"all": result})
    output.print(f"{result['episodes']:,} episodes.")
