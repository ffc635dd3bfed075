import argparse

from benchmarks.bridge import bridge, finetune, sight_transfers, task_transfers, transfer
from benchmarks.footprint import footprint
from benchmarks.gpu import cuda_speeds, cuda_training
from benchmarks.learners import curriculum, demonstrations, dqn, evolution, learners, ranks
from benchmarks.learning import corridors, ghasts, goals, harvests, inferno, mazes, mobs
from benchmarks.libraries import libraries
from benchmarks.missions import missions
from benchmarks.processes import SHARED
from benchmarks.scripts import scripts
from benchmarks.speed import camera, other_peers, speed, task_speeds

PARTS = {
    "speed": speed,
    "task-speeds": task_speeds,
    "camera": camera,
    "other-peers": other_peers,
    "footprint": footprint,
    "mazes": mazes,
    "inferno": inferno,
    "corridors": corridors,
    "ghasts": ghasts,
    "harvests": harvests,
    "goals": goals,
    "mobs": mobs,
    "learners": learners,
    "dqn": dqn,
    "evolution": evolution,
    "demonstrations": demonstrations,
    "curriculum": curriculum,
    "ranks": ranks,
    "libraries": libraries,
    "missions": missions,
    "scripts": scripts,
    "bridge": bridge,
    "transfer": transfer,
    "task-transfers": task_transfers,
    "sight-transfers": sight_transfers,
    "finetune": finetune,
}
ON_A_GPU = {"cuda-speeds": cuda_speeds, "cuda-training": cuda_training}

parser = argparse.ArgumentParser("python -m benchmarks", description="Measure SimCraft, beside its peers.")
parser.add_argument(
    "--only",
    nargs="+",
    choices=PARTS | ON_A_GPU,
    default=PARTS,
    help="default: all that need no GPU, in about three and a half hours",
)
parts = parser.parse_args().only
if (
    set(parts) & {"speed", "task-speeds", "camera", "other-peers", "mazes", "libraries", "missions"}
    and not SHARED.is_dir()
):
    parser.error(f"the peers' scripts and the authors' mazes are not at {SHARED}; set SIMCRAFT_SHARED")
for part in parts:
    for line in (PARTS | ON_A_GPU)[part]():
        print(line, flush=True)
