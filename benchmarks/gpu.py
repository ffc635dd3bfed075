"""Steps a second on a GPU, and what `simcraft train` learns there with its defaults."""

import tempfile
from collections.abc import Iterator

from benchmarks.processes import simcraft

TASKS = {
    "fire-maze": (),
    "lava-corridor": (),
    "ghast-tennis": (),
    "wood-harvest": ("-o", "resolution=64x64"),
}
BUDGETS = (("fire-maze", 1), ("fire-maze", 5), ("lava-corridor", 5), ("ghast-tennis", 5), ("wood-harvest", 30))


def cuda_speeds() -> Iterator[str]:
    for task, options in TASKS.items():
        for row in simcraft("bench", task, *options, "--device", "cuda")["results"]:
            yield f"{task}, {row['worlds']:,} worlds: {row['steps_per_second']:,.0f}"


def cuda_training() -> Iterator[str]:
    for task, seconds in BUDGETS:
        with tempfile.TemporaryDirectory() as run:
            result = simcraft("train", task, *TASKS[task], "--device", "cuda", "--seconds", seconds, "--out", run)
        scores = (f"{name} {value:.4g}" for name, value in result.items() if name.startswith(("success", "mean")))
        yield f"{task} for {seconds} s: {result['steps'] / result['seconds']:,.0f} steps a second, {', '.join(scores)}"
