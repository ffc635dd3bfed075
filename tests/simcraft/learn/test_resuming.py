import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import time

import psutil
import pytest
import torch
from safetensors.torch import load_file

from simcraft.learn import rollout, training
from simcraft.learn.runs import Run, RunFolder
from simcraft.learn.settings import SETTINGS
from simcraft.learn.training import Training

needs_signals = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGKILL")
SMALL = {"worlds": 16, "horizon": 8, "width": 8}
SIGHT = {"resolution": (8, 4), "seconds": 8}
CASES = {
    "ppo": ("fire-maze", {}, "ppo", {"memory": 4, "novelty_weight": 0.1}, {}),
    "continuous": ("ghast-tennis", {"actions": "continuous", "seconds": 6}, "ppo", {}, {}),
    "in parts": ("lava-corridor", {}, "ppo", {}, {}),
    "dqn": ("fire-maze", {}, "dqn", {"replay": 1000, "minibatch": 96, "target_period": 5}, {}),
    "evolve": ("fire-maze", {}, "evolve", {"population": 4}, {}),
    "curriculum": ("fire-maze", {"size": 10}, "dqn", {"minibatch": 96}, {"curriculum": True}),
    "expert": ("wood-harvest", SIGHT, "ppo", {}, {"demos": ("expert",), "imitation": 0.5}),
}


class KilledError(Exception):
    pass


def trained(path, case, lifetime=None):
    """Each life saves after every iteration, and is cut short just before it has saved so many."""
    task, options, algo, settings, fields = CASES[case]
    settings = SETTINGS[algo](**SMALL, **settings)
    run = Run(task=task, options=options, algo=algo, settings=settings, seed=3, steps=3072, versions={}, **fields)
    (folder := RunFolder(path)).create(run)

    class Mortal(Training):
        saves = 0

        def _save(self):
            self.saves += 1
            if self.saves == lifetime:
                raise KilledError
            super()._save()

    for lives in range(1, 25):
        with contextlib.suppress(KilledError):
            Mortal(folder.read(), folder).train()
            return folder.weights.read_bytes(), lives
    raise AssertionError("it never got to the end")


@pytest.mark.parametrize("case", CASES)
def test_a_run_that_is_killed_again_and_again_ends_like_one_that_was_not(tmp_path, monkeypatch, case):
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(rollout, "LONGEST_TRAIL", 100 if case != "in parts" else 500)  # so that it wraps
    (whole, _), (pieced, lives) = trained(tmp_path / "whole", case), trained(tmp_path / "pieced", case, 8)
    assert lives > 3
    assert pieced == whole
    assert not any(name.startswith("rank") for name in load_file(tmp_path / "pieced/checkpoint.safetensors"))


def test_an_episode_that_outlasts_the_trail_starts_again(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(rollout, "LONGEST_TRAIL", 8)
    assert trained(tmp_path / "pieced", "ppo", 8)[0] != trained(tmp_path / "whole", "ppo")[0]


@pytest.fixture
def command(tmp_path):
    """`simcraft train` with a checkpoint at every point, alone or as ranks that meet on loopback."""
    script = tmp_path / "hasty.py"
    script.write_text(
        "import sys\nfrom simcraft.cli import main\nfrom simcraft.learn import training\n"
        "training.CHECKPOINT_SECONDS = 0\nsys.exit(main())\n"
    )
    started = []

    def start(run, ranks, *flags):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            meeting = "--master-addr", "127.0.0.1", "--master-port", probe.getsockname()[1]
        launcher = ["-m", "torch.distributed.run", "--nproc-per-node", ranks, *meeting] * (ranks > 1)
        words = "train", "fire-maze", "--device", "cpu", "--worlds", 256, "--steps", 400_000, "--out", run, "--json"
        variables = os.environ | {"GLOO_SOCKET_IFNAME": socket.if_nameindex()[0][1]}
        words = map(str, [sys.executable, *launcher, script, *words, *flags])
        started.append(psutil.Popen(list(words), env=variables, stdout=subprocess.PIPE, stderr=subprocess.PIPE))
        return started[-1]

    yield start
    for process in started:
        if process.poll() is None:
            process.terminate()


def finished(process):
    output, errors = process.communicate(timeout=200)
    assert process.returncode == 0, errors.decode()
    return json.loads(output)


@needs_signals
@pytest.mark.parametrize("ranks", [1, 2])
def test_a_killed_process_stops_its_job_which_resumes_to_the_same_weights(tmp_path, command, ranks):
    whole, folder = finished(command(tmp_path / "whole", ranks)), RunFolder(tmp_path / "pieced")
    job = command(folder.path, ranks)
    while not folder.spent()[1] and job.poll() is None:
        time.sleep(0.02)
    (job.children()[-1] if ranks > 1 else job).send_signal(signal.SIGKILL)
    job.communicate(timeout=100)
    assert job.returncode != 0
    assert 0 < folder.spent()[1] < 400_000
    if ranks > 1:
        stored = load_file(folder.checkpoint)
        assert not torch.isin(stored["rank0.seeds"], stored["rank1.seeds"]).any()
    pieced = finished(command(folder.path, ranks, "--resume"))
    assert pieced["fingerprints"] == whole["fingerprints"] == [folder.policy().fingerprint] * ranks
    assert pieced["success_rate"] > pieced["random"]["success_rate"] + 0.2
    assert (folder.read().ranks, len(list(tmp_path.glob("*/run.json")))) == (ranks, 2)
    assert load_file(folder.checkpoint)["adam.count.0"] == pieced["steps"] / (2048 * ranks)
