import argparse

from benchmarks.bridge import bridge, finetune, task_transfers, transfer
from benchmarks.footprint import footprint
from benchmarks.learning import corridors, ghasts, inferno, mazes
from benchmarks.processes import SHARED
from benchmarks.speed import other_peers, speed, task_speeds

PARTS = {
    "speed": speed,
    "task-speeds": task_speeds,
    "other-peers": other_peers,
    "footprint": footprint,
    "mazes": mazes,
    "inferno": inferno,
    "corridors": corridors,
    "ghasts": ghasts,
    "bridge": bridge,
    "transfer": transfer,
    "task-transfers": task_transfers,
    "finetune": finetune,
}

parser = argparse.ArgumentParser("python -m benchmarks", description="Measure SimCraft, beside its peers.")
parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="default: all, in about an hour and a half")
parts = parser.parse_args().only
if (
    set(parts) - {"footprint", "corridors", "ghasts", "bridge", "transfer", "task-transfers", "finetune"}
    and not SHARED.is_dir()
):
    parser.error(f"the peers' scripts and the authors' mazes are not at {SHARED}; set SIMCRAFT_SHARED")
for part in parts:
    for line in PARTS[part]():
        print(line, flush=True)
