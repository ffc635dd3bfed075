"""A transfer as one HTML page that loads nothing and runs nothing."""

import base64
import io
from pathlib import Path
from typing import Any

import jinja2
from PIL import Image

from simcraft.batch import Batch
from simcraft.files import replace_file
from simcraft.games import STAND_IN_NOTE
from simcraft.tasks.task import Task
from simcraft.transfer.ledger import Pair

PAGES = jinja2.Environment(
    loader=jinja2.PackageLoader("simcraft.transfer", ""),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def write_report(path: Path, result: dict[str, Any], pairs: list[Pair], task: Task[Any]) -> None:
    batch = Batch(task.watched(), 1)
    levels = [(pair, _map_of(batch, pair.seed)) for pair in sorted(pairs, key=_most_telling_first)]
    page = PAGES.get_template("report.html").render(
        result,
        levels=levels,
        summary=task.mission.summary,
        figures=task.figures,
        map_key=task.map_key,
        assumed=task.profile,
        stand_in_note=STAND_IN_NOTE,
    )
    replace_file(path, page.encode(errors="replace"))


def _most_telling_first(pair: Pair) -> tuple[bool, bool, int]:
    return pair.simulator.outcome == pair.game.outcome, not pair.comparison.first_by_rule, pair.episode


def _map_of(batch: Batch, seed: int) -> dict[str, Any]:
    batch.reset(seed)
    colours, (x, z) = batch.map()
    Image.fromarray(colours).save(png := io.BytesIO(), "PNG")
    depth, width, _ = colours.shape
    return {"png": base64.b64encode(png.getvalue()).decode(), "x": x, "z": z, "width": width, "depth": depth}
