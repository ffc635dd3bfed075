"""What commands print: results on standard output, and progress on standard error."""

import contextlib
import functools
import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.table import Table

# Without markup, so that brackets in a user's paths stay text.
output = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
errors = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


class Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        errors.print(record.getMessage())


def print_table(columns: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False)
    for column in table.columns:
        column.overflow = "fold"
    for row in rows:
        table.add_row(*row)
    output.print(table)


def print_scores(heading: str, scores: Mapping[str, Mapping[str, Any]]) -> None:
    forms = {
        "success_rate": ".1%",
        "death_rate": ".1%",
        "timeout_rate": ".1%",
        "mean_return": ".3f",
        "mean_steps": ".1f",
    }
    first = next(iter(scores.values()))
    own = [key for key in first if key.startswith("mean_") and key not in forms]
    figures = {key: ".2f" for key in own if all(key in score for score in scores.values())}
    forms |= figures
    rows = ([name, *(format(score[key], form) for key, form in forms.items())] for name, score in scores.items())
    names = (key.removeprefix("mean_").replace("_", " ") for key in figures)
    print_table([heading, "success", "failed", "timed out", "return", "steps", *names], rows)


def levels_heading(count: int, result: Mapping[str, Any]) -> str:
    return f"{count:,} {'unseen levels' if result['unseen'] else 'episodes of its own levels'}"


def interval(difference: Mapping[str, Any]) -> str:
    mean, low, high = (100 * difference["success_rate"][key] for key in ("mean", "low", "high"))
    parts = [f"success {mean:+.1f} points (95%: {low:+.1f} to {high:+.1f})"]
    for key, score in difference.items():
        if key != "success_rate":
            ends = "" if score["low"] is None else f" ({score['low']:+.3f} to {score['high']:+.3f})"
            share = "" if score["share"] is None else f" or {score['share']:+.1%}"
            parts.append(f"{key.removeprefix('mean_').replace('_', ' ')} {score['mean']:+.3f}{ends}{share}")
    return ", ".join(parts)


@contextlib.contextmanager
def progress_bar(done: float = 0.0) -> Iterator[Callable[[float, str], None]]:
    """Gives the function that takes the share done, and a text. A log gets a line for each tenth."""
    columns = BarColumn(20), TaskProgressColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal) as progress:
        line, tenths = progress.add_task("", total=1), int(10 * done)

        def report(done: float, text: str) -> None:
            nonlocal tenths
            progress.update(line, completed=done, description=text)
            if not errors.is_terminal and int(10 * done) > tenths:
                tenths = int(10 * done)
                errors.print(text)

        yield report


@functools.cache
def _announce_compiling() -> None:
    errors.print("Compiling. This happens once; later starts load the result from disk.")


@contextlib.contextmanager
def working(doing: str) -> Iterator[None]:
    """A spinner that names each rule as Numba compiles it."""
    from numba.core import event

    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    progress = Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal)
    line = progress.add_task(doing)

    class Compiling(event.Listener):  # type: ignore[misc]
        def on_start(self, compiling: Any) -> None:
            _announce_compiling()
            progress.update(line, description=f"Compiling {compiling.data['dispatcher'].__name__.strip('_')}")

        def on_end(self, compiling: Any) -> None:
            if compiling.data["dispatcher"].targetoptions.get("nogil"):
                progress.update(line, description=doing)

    with progress, event.install_listener("numba:compile", Compiling()):
        yield
