"""Start-up time, and memory."""

import statistics
import sys
import tempfile
import time
from collections.abc import Iterator

from benchmarks.processes import output_of

FIRST_STEP = """
import gymnasium, simcraft
env = gymnasium.make("simcraft/FireMaze-v0")
env.reset(seed=0)
env.step(0)
import time; print(time.time())
"""

# Traced bytes count all that is reserved, whether or not the system has had to back it yet.
BYTES_A_WORLD = """
import tracemalloc, gymnasium, simcraft
gymnasium.make_vec("simcraft/FireMaze-v0", 1)
tracemalloc.start()
envs = gymnasium.make_vec("simcraft/FireMaze-v0", 65536)
envs.reset(seed=0)
print(tracemalloc.get_traced_memory()[0] / envs.num_envs)
"""


def footprint() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as cache:

        def first_step() -> float:
            start = time.time()
            return float(output_of(sys.executable, "-c", FIRST_STEP, NUMBA_CACHE_DIR=cache)) - start

        yield f"Process start to first step, first ever: {first_step():.1f} s"
        yield f"Process start to first step, later: {statistics.median(first_step() for _ in range(5)):.2f} s"
    size = float(output_of(sys.executable, "-c", BYTES_A_WORLD))
    yield f"Memory for each 7x7 world, with its task and environment: {size:,.0f} B"
