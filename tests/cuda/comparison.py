"""Plays the same seeds on the CPU and on another device, through every kernel."""

import numpy as np
from gymnasium.vector import AutoresetMode

from simcraft.batch import Batch
from simcraft.tasks import make_task

FIELDS = ("observations", "final_observations", "rewards", "terminated", "truncated", "success", "seeds")


CASES = {
    "7x7": {},
    "inferno": {"preset": "inferno", "rewards": "published"},
    "gauntlet": {"name": "lava-corridor", "preset": "gauntlet", "length": 40},
    "smooth": {"name": "lava-corridor", "preset": "smooth", "length": 20},
    "doubles": {"name": "ghast-tennis", "preset": "doubles", "seconds": 8},
    "moving": {"name": "ghast-tennis", "preset": "moving", "seconds": 8, "actions": "continuous"},
    "hall": {"name": "find-the-goal", "preset": "hall"},
    "pen": {"name": "catch-the-mob"},
    "forest": {"name": "wood-harvest", "preset": "forest", "seconds": 8, "resolution": (36, 16)},
    "quarry": {"name": "wood-harvest", "preset": "quarry", "seconds": 8, "camera": "rgbd", "viewpoint": 1},
}
TOLERANCE = 1e-4
"""For one step from equal states, where sines and logarithms may differ in their last digits."""
STRAY_BYTES = 0.005
"""The share of a frame that may differ by more than 1, since a GPU marches rays where the CPU paints faces."""


def task_of(name="fire-maze", **options):
    return make_task(name, **options)


def restore(batch, like):
    """But for the camera's scenes, which come last and differ between devices."""
    snapshot = like.snapshot()
    batch.restore(snapshot[:-1] + batch.snapshot()[-1:] if batch.task.channels else snapshot)


def assert_plays_as_the_cpu(device, worlds, steps, **options):
    """Some actions are the expert's, so that episodes get somewhere."""
    task, random = task_of(**options), np.random.default_rng(0)
    host, other = (Batch(task, worlds, autoreset=AutoresetMode.SAME_STEP, device=where) for where in (None, device))
    host.reset(0)
    other.reset(0)
    endings, expert, exact = 0, host.planner("expert"), "\n" not in task.actions[0]
    for actions in task.random_actions(random, steps, worlds).astype(float):
        guided = random.random(worlds) < np.linspace(0, 1, worlds)
        actions[guided] = expert(None)[guided]
        if not exact:
            restore(other, host)
        for batch in (host, other):
            batch.device.write(batch.actions, actions)
            batch.step()
        for field in FIELDS:
            theirs, ours = device.get(getattr(other, field)), getattr(host, field)
            if task.channels and ours.dtype == np.uint8:
                assert (abs(theirs - ours.astype(int)) > 1).mean() <= STRAY_BYTES, field
            elif exact or ours.dtype.kind != "f":
                np.testing.assert_array_equal(theirs, ours, field)
            else:
                np.testing.assert_allclose(theirs, ours, atol=TOLERANCE, err_msg=field)
        np.testing.assert_array_equal(other.backend.worlds["window"], host.backend.worlds["window"])
        endings += (host.terminated | host.truncated).sum()
    other.check()
    assert endings
