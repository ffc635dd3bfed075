"""The learning curve: its points, as TensorBoard events and as a picture."""

import io
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.event_file_writer import EventFileWriter

from simcraft.files import replace_file


class Point(NamedTuple):
    """The time and steps so far, and the means of the episodes that ended since the last point."""

    seconds: float
    steps: float
    success_rate: float
    mean_return: float
    mean_steps: float


def write_event(events: EventFileWriter, point: Point) -> None:
    values = [Summary.Value(tag=f"train/{name}", simple_value=value) for name, value in point._asdict().items()]
    events.add_event(Event(wall_time=time.time(), step=int(point.steps), summary=Summary(value=values)))


def plot(points: Sequence[Point], title: str, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 3.2), layout="constrained")
    figure.suptitle(title)
    for axes, name in zip(figure.subplots(1, 3), Point._fields[2:], strict=True):
        axes.plot([point.seconds for point in points], [getattr(point, name) for point in points])
        axes.set(xlabel="seconds of training", ylabel=name.replace("_", " "))
        axes.grid(alpha=0.3)
    figure.savefig(picture := io.BytesIO(), format="png")
    replace_file(path, picture.getvalue())
