"""Episodes as a GIF, or in a window."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

from PIL import Image

from simcraft.batch import Batch
from simcraft.evaluation import Agent, first_seed, play
from simcraft.files import replace_file
from simcraft.tasks.task import Task
from simcraft.views import Picture, agents_view, side_by_side
from simcraft_sim.compiled.records import Table
from simcraft_sim.errors import InputError

View = Literal["map", "agent", "both"]
MOST_FRAMES, MOST_BYTES = 1200, 700 << 20
HELD_FRAMES = 3  # an episode's last frame stays this much longer


def film(
    task: Task[Any],
    agent: Agent,
    episodes: int = 1,
    seed: int = 0,
    level: Table | None = None,
    view: View | None = None,
) -> list[Picture]:
    """The episodes that an evaluation with this seed starts with. Where they are long, frames skip steps.

    By default, the agent's view is beside the map if the agent has pixels.
    """
    view = view or ("both" if task.channels else "map")
    batch, frames, stride = Batch(task.watched(), 1, levels=level, whole_levels=view != "map"), list[Picture](), 1
    panels: list[Callable[[], Picture]] = [] if view == "agent" else [lambda: batch.render("rgb_array")[0]]
    panels += [] if view == "map" else [agents_view(batch)]
    for episode in range(episodes):
        for step, _ in enumerate(play(batch, agent, first_seed(seed) + episode)):
            over = batch.terminated[0] or batch.truncated[0]
            if over or step % stride == 0:
                frames += [side_by_side([panel() for panel in panels])] * (1 + HELD_FRAMES * over)
            if len(frames) > MOST_FRAMES or len(frames) * frames[0].nbytes > MOST_BYTES:
                frames, stride = frames[::2], 2 * stride
    return frames


def save_gif(frames: list[Picture], path: Path, frame_ms: int) -> None:
    first, *rest = map(Image.fromarray, frames)
    first.save(gif := io.BytesIO(), "GIF", save_all=True, append_images=rest, duration=frame_ms, loop=0)
    replace_file(path, gif.getvalue())


def show(frames: list[Picture], title: str, frame_ms: int) -> None:
    """Loop the frames in a window until it is closed."""
    from matplotlib import animation, pyplot

    figure = pyplot.figure(title, figsize=(5 * frames[0].shape[1] / frames[0].shape[0], 5))
    if figure.canvas.required_interactive_framework is None:
        raise InputError("no window can be opened here; give --out FILE.gif")
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    image = axes.imshow(frames[0], interpolation="nearest")

    def draw(frame: Picture) -> list[Any]:
        image.set_data(frame)
        return [image]

    _playing = animation.FuncAnimation(figure, draw, frames, interval=frame_ms)  # it stops when it is collected
    pyplot.show()
