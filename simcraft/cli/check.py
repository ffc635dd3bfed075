"""Say whether mission files run, and what in them is approximated or not simulated."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from simcraft.cli.console import output
from simcraft.files import missions_in


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="mission XML, or a folder to search for it")


def run(given: Namespace) -> dict[str, Any]:
    from simcraft_sim.checking import problems_of

    files = []
    for path in [str(path) for name in given.files for path in missions_in(Path(name))]:
        problems = problems_of(path)
        supported = all(problem.kind == "approximated" for problem in problems)
        files.append({"path": path, "supported": supported, "problems": [each._asdict() for each in problems]})
    return {"files": files}


def show(result: dict[str, Any]) -> None:
    files = result["files"]
    for file in files:
        output.print(f"{file['path']}: {'runs' if file['supported'] else 'does not run'}")
        alike: dict[tuple[str, str], list[dict[str, Any]]] = {}
        for problem in file["problems"]:
            alike.setdefault((problem["kind"], problem["message"]), []).append(problem)
        for (kind, message), (first, *others) in alike.items():
            where = f"line {first['line']}{f' and {len(others):,} more' * bool(others)}, <{first['element']}>: "
            output.print(f"  {where * bool(first['line'])}{kind}: {message}")
    if len(files) > 1:
        output.print(f"{sum(file['supported'] for file in files)} of {len(files)} files run.")


def failed(result: dict[str, Any]) -> bool:
    return not all(file["supported"] for file in result["files"])
