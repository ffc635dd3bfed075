"""Start-up time, and memory."""

import statistics
import sys
import tempfile
import time
from collections.abc import Iterator

from benchmarks.processes import output_of
from simcraft.tasks import CATALOGUE

FIRST_STEP = """
import sys, gymnasium, simcraft
env = gymnasium.make(sys.argv[1])
env.reset(seed=0)
env.step(0)
import time; print(time.time())
"""

# Traced bytes count all that is reserved, whether or not the system has had to back it yet.
BYTES_A_WORLD = """
import sys, tracemalloc, gymnasium, simcraft
gymnasium.make_vec(sys.argv[1], 1)
tracemalloc.start()
envs = gymnasium.make_vec(sys.argv[1], 4096)
envs.reset(seed=0)
print(tracemalloc.get_traced_memory()[0] / envs.num_envs)
"""


def _first_step(gym_id: str, cache: str) -> float:
    start = time.time()
    return float(output_of(sys.executable, "-c", FIRST_STEP, gym_id, NUMBA_CACHE_DIR=cache)) - start


def footprint() -> Iterator[str]:
    for name, (gym_id, _) in CATALOGUE.items():
        with tempfile.TemporaryDirectory() as cache:
            first, *later = (_first_step(gym_id, cache) for _ in range(6))
        yield f"{name}: process start to first step: {first:.1f} s at first, then {statistics.median(later):.2f} s"
        size = float(output_of(sys.executable, "-c", BYTES_A_WORLD, gym_id))
        yield f"{name}: memory for each of 4,096 worlds, with its task and environment: {size:,.0f} B"
