"""Run by test_cuda.py in Numba's CUDA simulator, which must be chosen before Numba loads.

The simulator runs the grid of threads and the device's memory. It cannot interpret rules, which reach into records
by address, so each of its threads calls the rule's CPU build.
"""

import gymnasium as gym
import numba.cuda
import numpy as np
import pytest
import torch

from simcraft import InputError, arrays
from simcraft.learn.network import Network
from simcraft.learn.ppo import PPO
from simcraft.learn.settings import PPOSettings
from simcraft_sim.compiled import cuda, records
from simcraft_sim.compiled.cpu import Cpu
from tests.cuda.comparison import CASES, assert_plays_as_the_cpu


def unwrapped(array):
    return getattr(array, "_ary", array)


class Simulated(cuda.Cuda):
    def headers(self, memory, dtype):
        return records.headers(unwrapped(memory), dtype)

    def bind(self, kernel, *given, crewed=False, rows=None):
        one = Cpu().bind(kernel, *map(unwrapped, given), crewed=crewed)

        def thread(index, member, *_):
            if not crewed or member == cuda.CREW - 1:  # the CPU's build does a whole crew's work
                one(index, index + 1)

        return super().bind(thread, *given, crewed=crewed)

    def _load(self, grid, arrays, shared):
        return lambda blocks, start, stop: numba.cuda.jit(grid.thread)[blocks, cuda.BLOCK](arrays, start, stop)


assert_plays_as_the_cpu(Simulated(), cuda.BLOCK + 3, 12)
assert_plays_as_the_cpu(Simulated(), 3, 6, **CASES["forest"] | {"seconds": 1})

# The environment's tensor path, with the simulator's memory standing in for the GPU's.
cuda.Cuda = Simulated
arrays.check_device = str
arrays.CudaArrays.view = lambda self, array: torch.as_tensor(unwrapped(array))

ours, host = (
    gym.make_vec("simcraft/FireMaze-v0", 5, autoreset_mode="SameStep", device=name) for name in ("cuda:0", "cpu")
)
np.testing.assert_array_equal(ours.reset(seed=0)[0], host.reset(seed=0)[0])
with pytest.MonkeyPatch.context() as patch:
    patch.setattr(Simulated, "get", lambda *_: pytest.fail("a step crossed to the host"))
    for actions in torch.randint(4, (10, 5)):
        for tensor, array in zip(ours.step(actions)[:4], host.step(actions.numpy())[:4], strict=True):
            assert torch.equal(tensor, torch.from_numpy(array))
    mask = torch.tensor([True, False, True, False, False])
    np.testing.assert_array_equal(*(envs.reset(options={"reset_mask": mask})[0] for envs in (ours, host)))
    ours.step(torch.tensor([0, 0, 9, 0, 0]))
with pytest.raises(InputError, match="world 2"):
    ours.synchronize()

ppo = PPO(ours, Network(ours.single_observation_space, ours.single_action_space, 8, 1), PPOSettings(horizon=3))
ppo.start(0)
assert ppo.iterate(1.0).isfinite().all()
