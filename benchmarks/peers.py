"""Runs the peers' own benchmark scripts, each in a virtual environment that is made on first use."""

import re
import sys
from pathlib import Path
from typing import NamedTuple

from benchmarks.processes import ROOT, SHARED, output_of

ENVIRONMENTS = ROOT / ".peers"
TORCH = "torch==2.13.0"
INSTALLS = {
    "jax": ["craftax xminigrid"],
    "grid": [TORCH, "stable-baselines3 minigrid envpool vizdoom psutil"],
    "mbag": ["mbag-gensyn==0.0.7"],
    "puffer": [
        f"{TORCH} numpy<2 setuptools wheel",
        "gymnasium psutil nvidia-ml-py rich rich-argparse pyro-ppl",
        "--no-deps --no-build-isolation --no-binary pufferlib-core pufferlib-core",
    ],
}
SCRIPTS = {
    "xland": ("jax", "bench_xminigrid.py 64 1024 4096"),
    "minigrid": ("grid", "bench_minigrid.py"),
    "puffer": ("puffer", "train_puffer.py"),
    "envpool": ("grid", "bench_envpool.py"),
    "craftax": ("jax", "bench_craftax.py Symbolic pooled 64"),
    "mbag": ("mbag", "bench_mbag.py"),
    "vizdoom": ("grid", "bench_vizdoom.py"),
    "sb3": ("grid", "train_sb3.py"),
}
LINE = re.compile(r"^(.+?) +batch +(\d+) .*? ([\d,]+) /wall-s", re.MULTILINE)


class Rate(NamedTuple):
    label: str
    batch: int
    steps_a_second: float


def install(peer: str) -> None:
    name = SCRIPTS[peer][0]
    folder = ENVIRONMENTS / name
    if not (folder / "ready").exists():
        print(f"Installing the {name} peers in {folder}", file=sys.stderr)
        output_of(sys.executable, "-m", "venv", "--clear", folder)
        for packages in INSTALLS[name]:
            output_of(folder / "bin/python", "-m", "pip", "install", *packages.split(), PUFFERLIB_DISABLE_CUDA="1")
        (folder / "ready").touch()


def python_of(peer: str) -> Path:
    return ENVIRONMENTS / SCRIPTS[peer][0] / "bin/python"


def measure(peer: str) -> list[Rate]:
    script, *arguments = SCRIPTS[peer][1].split()
    return rates_in(output_of(python_of(peer), SHARED / "peers" / script, *arguments, cores=1))


def rates_in(printed: str) -> list[Rate]:
    return [Rate(label, int(batch), float(rate.replace(",", ""))) for label, batch, rate in LINE.findall(printed)]
