"""Users' own missions: how fast they load and step, and how soon the cliff is learnt."""

import json
import sys
import tempfile
import time
from collections.abc import Iterator

from benchmarks import peers
from benchmarks.learning import SEEDS
from benchmarks.processes import SHARED, output_of, simcraft
from benchmarks.speed import bench, beside_xland
from simcraft_sim.mission import elements as xml
from simcraft_sim.mission.level import levels_of
from simcraft_sim.mission.reader import parse_mission
from simcraft_sim.mission.writer import mission_xml

FOLDER = SHARED / "missions"
CLIFF = FOLDER / "marlo/CliffWalking.xml"
OTHERS = "marlo/MazeRunner", "marlo/Obstacles", "marlo/Eating", "community/zombie_maze_land", "community/pixel_jump"

# Prints how many functions Numba compiles for a mission, and the seconds until its first step.
START = """
import json, sys, time
start = time.perf_counter()
import gymnasium, simcraft
from numba.core import event
with event.install_recorder("numba:compile") as compiles:
    env = gymnasium.make("simcraft/Mission-v0", xml=sys.argv[1])
    env.reset()
    env.step(0)
print(json.dumps([len(compiles.buffer) // 2, time.perf_counter() - start]))
"""


def missions() -> Iterator[str]:
    peers.install("xland")
    single, lines = beside_xland(CLIFF, "--worlds", 64, 1024, 4096, "--threads", 1)
    yield from (f"Cliff walk: {line}" for line in (*lines, f"gym.make: {single['steps_per_second']:,.0f}"))
    for name in OTHERS:
        _, row = bench(FOLDER / f"{name}.xml", "--worlds", 64, "--threads", 1, cores=1)
        yield f"{name}, one core, 64 worlds: {row['steps_per_second']:,.0f}"
    for seconds in (3, 10):
        for seed in SEEDS:
            with tempfile.TemporaryDirectory() as run:
                budget = "--seconds", seconds, "--seed", seed
                score = simcraft("train", CLIFF, *budget, "--device", "cpu", "--out", run, cores=2)
            yield f"Cliff walk after {seconds} s, seed {seed}: {score['success_rate']:.1%}, {score['mean_steps']} steps"
    yield from _starts()
    yield from _loading()


def _starts() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as cache:
        for path in (CLIFF, CLIFF, *(FOLDER / f"{name}.xml" for name in OTHERS)):
            compiled, seconds = json.loads(output_of(sys.executable, "-c", START, path, NUMBA_CACHE_DIR=cache))
            yield f"{path.stem}: first step after {seconds:.1f} s and {compiled} compiles"


def _loading() -> Iterator[str]:
    for count in (1000, 10_000, 100_000):
        draws = tuple(xml.DrawBlock(index % 300, 4, index // 300, type="stone") for index in range(count))
        text = mission_xml(xml.Mission(world=xml.FlatWorldGenerator(), decorators=(xml.DrawingDecorator(draws),)))
        start = time.perf_counter()
        levels_of([parse_mission(text)])
        yield f"Reading {count:,} blocks: {1e6 * (time.perf_counter() - start) / count:.1f} microseconds each"
