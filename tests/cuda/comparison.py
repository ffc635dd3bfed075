"""Plays the same seeds on the CPU and on another device, through every kernel."""

import numpy as np
from gymnasium.vector import AutoresetMode

from simcraft.batch import Batch
from simcraft.tasks import make_task

FIELDS = ("observations", "final_observations", "rewards", "terminated", "truncated", "success", "seeds")


def assert_plays_as_the_cpu(device, worlds, steps, **options):
    task = make_task("fire-maze", **options)
    host, other = (Batch(task, worlds, autoreset=AutoresetMode.SAME_STEP, device=where) for where in (None, device))
    host.reset(0)
    other.reset(0)
    endings = 0
    for actions in np.random.default_rng(0).integers(4, size=(steps, worlds)).astype(float):
        for batch in (host, other):
            batch.device.write(batch.actions, actions)
            batch.step()
        for name in FIELDS:
            np.testing.assert_array_equal(device.get(getattr(other, name)), getattr(host, name), name)
        np.testing.assert_array_equal(other.backend.worlds["window"], host.backend.worlds["window"])
        endings += host.terminated.sum()
    other.check()
    assert endings
