"""Play a task yourself, with keyboard and mouse, and keep the episodes as demonstrations."""

import contextlib
import importlib.util
import os
import secrets
import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simcraft.cli.console import errors, output, print_scores, working
from simcraft.cli.flags import add_options, task_of
from simcraft.files import unused_path
from simcraft.interrupts import deferred_interrupt
from simcraft_sim.errors import InputError

if TYPE_CHECKING:
    from simcraft.demos.datasets import Maker, Recorder
    from simcraft.tasks.task import Task

MAX_EPISODES, SLOWEST, FASTEST = 100_000, 0.05, 4


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("task", metavar="TASK", help="a task's name, a mission file, or a Python file")
    add_options(parser)
    parser.add_argument("--seed", type=int, help="the first level's; the next add 1 (default: fresh levels)")
    parser.add_argument("--episodes", type=int, default=MAX_EPISODES, help="default: until the window is closed")
    about = "first person, or from above; Tab switches (default: map for moves by the compass, otherwise agent)"
    parser.add_argument("--view", choices=["agent", "map"], help=about)
    parser.add_argument("--speed", type=float, default=1.0, help="0.5 is half the game's pace (default: 1)")
    about = "keep each episode as it ends (default: yes, if the demos extra is installed)"
    parser.add_argument("--save", action=BooleanOptionalAction, help=about)
    parser.add_argument("--out", type=Path, metavar="DATASET", help="made, or added to (default: plays/TASK)")
    about = "who is at the keys (default: person, on a real display and from a terminal)"
    parser.add_argument("--by", choices=["person", "script"], help=about)


def run(given: Namespace) -> dict[str, Any]:
    _check(given)
    os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"  # it would go to standard output
    from simcraft.play.window import display

    with display() as virtual:
        return _play(given, _maker(given.by, virtual))


def _check(given: Namespace) -> None:
    if not 1 <= given.episodes <= MAX_EPISODES:
        raise InputError(f"--episodes must be from 1 to {MAX_EPISODES:,}, not {given.episodes}")
    if not SLOWEST <= given.speed <= FASTEST:
        raise InputError(f"--speed must be from {SLOWEST} to {FASTEST}, not {given.speed:g}")
    if given.out and given.save is False:
        raise InputError("--out saves the episodes, and --no-save does not; leave one out")
    if not importlib.util.find_spec("pygame"):
        raise InputError('playing needs pygame-ce; run pip install ".[play]" in the SimCraft folder')


def _maker(stated: "Maker | None", virtual: bool) -> "Maker":
    """Keys that a program sends to a real window look like any others, but a program seldom has a terminal."""
    if virtual and stated == "person":
        raise InputError("no person can play on SDL's virtual screen; leave out --by, or unset SDL_VIDEODRIVER")
    if stated or virtual or (sys.stdin and sys.stdin.isatty()):
        return stated or ("script" if virtual else "person")
    errors.print("With no terminal, episodes count as a script's. If you are at the keys, add --by person.")
    return "script"


def _play(given: Namespace, by: "Maker") -> dict[str, Any]:
    with working("Starting"):
        import numpy as np

        from simcraft.demos.episodes import Demonstration, scores_of
        from simcraft.evaluation import summary
        from simcraft.play.session import Session
        from simcraft.play.window import Window

        task, seeds = task_of(given.task, given), _seeds(given)
        recorder = _recorder(given, task, by) if _saves(given) else None
        session, scores = Session(task, given.view, given.speed), []

    footnote = f"Episodes are saved in {recorder.path}, as a {by}'s" if recorder else "Episodes are not saved"
    window = Window(f"SimCraft: {task.name}", task.mission.summary, footnote)
    with contextlib.suppress(KeyboardInterrupt), deferred_interrupt() as stop:
        for seed, played in session.episodes(window, seeds, stop):
            if session.scripted and by == "person":
                by, recorder = "script", recorder and _recorder(given, task, "script")
            episode = Demonstration(
                played.observations,
                played.actions,
                played.rewards,
                played.success,
                played.timeout,
                played.figures,
                seed,
            )
            if recorder:
                recorder.add(episode)
            scores.append(scores_of([episode], task))
    saved = str(recorder.path) if recorder and scores else None
    result = summary(np.concatenate(scores)) if scores else {"episodes": 0}
    return result | {"seed": seeds[0], "by": by, "dataset": saved}


def _seeds(given: Namespace) -> range:
    from simcraft.kernels import EVALUATION_SEEDS

    first = secrets.randbits(32) if given.seed is None else given.seed
    if not 0 <= first <= EVALUATION_SEEDS - given.episodes:
        raise InputError(f"--seed must be from 0 to {EVALUATION_SEEDS - given.episodes}, not {first}")
    return range(first, first + given.episodes)


def _saves(given: Namespace) -> bool:
    from simcraft.demos.datasets import check_extra

    if given.save is not None or given.out:
        return given.save is not False
    try:
        check_extra()
    except InputError as error:
        errors.print(f"Episodes will not be saved, since {error}.")
        return False
    return True


def _recorder(given: Namespace, task: "Task[Any]", by: "Maker") -> "Recorder":
    from simcraft.demos.datasets import PLAYS, Recorder, short_name, usual_path

    scripts = PLAYS / f"{short_name(given.task, task)}-script"
    path = given.out or (usual_path(given.task, task) if by == "person" else unused_path(scripts))
    return Recorder(path, given.task, task, by)


def show(result: dict[str, Any]) -> None:
    if not result["episodes"]:
        output.print("No episode was finished.")
        return
    print_scores("played by", {result["by"]: result})
    kept = f"saved in {result['dataset']}" if result["dataset"] else "not saved"
    output.print(f"{result['episodes']:,} {'episode' if result['episodes'] == 1 else 'episodes'}, {kept}.")
