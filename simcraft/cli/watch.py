"""Show a run, or a scripted agent, at play: in a window or as a GIF."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from simcraft.cli.console import output, working
from simcraft.cli.flags import add_player, player_of
from simcraft_sim.errors import InputError

MAX_EPISODES = 50


def add_arguments(parser: ArgumentParser) -> None:
    add_player(parser)
    parser.add_argument("--episodes", type=int, default=3, help="default: 3")
    parser.add_argument("--mission", type=Path, metavar="FILE", help="play this file's level")
    parser.add_argument("--view", choices=["map", "agent", "both"], default="both", help="default: both")
    parser.add_argument("--out", type=Path, metavar="FILE.gif", help="write a GIF in place of opening a window")


def run(given: Namespace) -> dict[str, Any]:
    if not 1 <= given.episodes <= MAX_EPISODES:
        raise InputError(f"--episodes must be from 1 to {MAX_EPISODES}, not {given.episodes}")
    if given.out and given.out.suffix.lower() != ".gif":
        raise InputError(f"{given.out} would hold a GIF; end its name in .gif")
    with working("Playing"):
        from simcraft import viewer
        from simcraft.evaluation import level_in

        task, agent = player_of(given)
        task, level = level_in(given.mission, task) if given.mission else (task, None)
        frames = viewer.film(task, agent, given.episodes, given.seed, level, given.view)
    if given.out:
        viewer.save_gif(frames, given.out, task.frame_ms)
    else:
        viewer.show(frames, f"SimCraft: {task.name}", task.frame_ms)
    return {"gif": given.out and str(given.out), "episodes": given.episodes}


def show(result: dict[str, Any]) -> None:
    if result["gif"]:
        output.print(f"Wrote {result['gif']}")
