"""Write a level as Malmo mission XML."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from simcraft.cli.console import output, working
from simcraft.cli.flags import add_options, task_of
from simcraft.files import replace_file


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("task")
    parser.add_argument("--seed", type=int, default=0, help="the level that env.reset(seed=N) plays (default: 0)")
    parser.add_argument("--out", type=Path, metavar="FILE", help="default: standard output")
    add_options(parser)


def run(given: Namespace) -> dict[str, Any]:
    with working("Drawing the level"):
        from simcraft.batch import Batch
        from simcraft_sim.mission.level import with_level
        from simcraft_sim.mission.writer import mission_xml

        batch = Batch(task_of(given.task, given), 1, whole_levels=True)
        batch.reset(given.seed)
        level = batch.levels[batch.level]
        xml = mission_xml(with_level((batch.task.variants or [batch.task.mission])[level["handlers"]], level))
    if given.out:
        replace_file(given.out, xml.encode())
    return {"path": given.out and str(given.out), "xml": xml}


def show(result: dict[str, Any]) -> None:
    output.print(f"Wrote {result['path']}" if result["path"] else result["xml"].rstrip())
