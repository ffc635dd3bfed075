"""The learning curve: its points, as TensorBoard events and as a picture."""

import contextlib
import io
import itertools
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from simcraft.files import replace_file


class Point(NamedTuple):
    """The time and steps so far, and the means of the episodes that ended since the last point."""

    seconds: float
    steps: float
    success_rate: float
    mean_return: float
    mean_steps: float
    stages_left: float = 0
    """Above 0, the episodes were of an easier task, or were led by the expert."""


@contextlib.contextmanager
def events_in(folder: Path) -> Iterator[Callable[[Point], None]]:
    from tensorboard.compat.proto.event_pb2 import Event
    from tensorboard.compat.proto.summary_pb2 import Summary
    from tensorboard.summary.writer.event_file_writer import EventFileWriter

    def write(point: Point) -> None:
        values = [Summary.Value(tag=f"train/{name}", simple_value=value) for name, value in point._asdict().items()]
        events.add_event(Event(wall_time=time.time(), step=int(point.steps), summary=Summary(value=values)))

    with contextlib.closing(EventFileWriter(str(folder))) as events:
        yield write


def plot(points: Sequence[Point], title: str, path: Path) -> None:
    """Earlier stages are dotted."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 3.2), layout="constrained")
    figure.suptitle(title)
    for axes, name in zip(figure.subplots(1, 3), Point._fields[2:5], strict=True):
        for left, stage in itertools.groupby(points, lambda point: point.stages_left):
            seconds, values = zip(*((point.seconds, getattr(point, name)) for point in stage), strict=True)
            axes.plot(seconds, values, ".:" if left else "-", color="grey" if left else "C0")
        axes.set(xlabel="seconds of training", ylabel=name.replace("_", " "))
        axes.grid(alpha=0.3)
    figure.savefig(picture := io.BytesIO(), format="png")
    replace_file(path, picture.getvalue())
