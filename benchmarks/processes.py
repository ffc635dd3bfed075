"""Each measurement runs in a process of its own, one at a time."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
SHARED = Path(os.environ.get("SIMCRAFT_SHARED", ROOT.parent / "shared")).resolve()


def output_of(*command: object, cores: int | None = None, **variables: str) -> str:
    """With `cores`, the process is held to that many, which needs Linux."""
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"} if str(command[0]) != sys.executable else dict(os.environ)
    words = list(map(str, command))
    if cores:
        env |= {"OMP_NUM_THREADS": str(cores)}
        words = ["taskset", "-c", ",".join(map(str, sorted(os.sched_getaffinity(0))[-cores:])), *words]
    done = subprocess.run(words, cwd=ROOT, env=env | variables, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(f"{' '.join(words)} failed:\n{done.stderr[-2000:]}")
    return done.stdout


def simcraft(*arguments: object, cores: int | None = None) -> Any:
    return json.loads(output_of(sys.executable, "-m", "simcraft", *arguments, "--json", cores=cores))
