import copy
import importlib.util
import json
import os
import subprocess
import sys
import types
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from torch.nn.utils import parameters_to_vector

from simcraft import InputError
from simcraft.arrays import CudaArrays
from simcraft.batch import Batch
from simcraft.cli import main
from simcraft.envs import VectorEnv
from simcraft.learn import ppo
from simcraft.learn.runs import Run
from simcraft.learn.settings import PPOSettings
from simcraft.tasks import make_task
from tests.cuda.comparison import CASES, assert_plays_as_the_cpu, task_of
from tests.shared import ROOT

pytestmark = pytest.mark.skipif(
    not importlib.util.find_spec("numba_cuda") and not os.environ.get("CI"), reason="numba-cuda is not installed"
)
needs_a_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


@pytest.fixture
def emulated(monkeypatch):
    from numba.cuda import dispatcher

    from tests.cuda.emulated import HOPPER, Emulated

    monkeypatch.setattr(dispatcher, "get_current_device", lambda: types.SimpleNamespace(compute_capability=HOPPER))
    return Emulated()


@pytest.mark.parametrize("options", CASES.values(), ids=CASES)
def test_the_cuda_pipelines_code_plays_as_the_cpus(emulated, options):
    worlds, steps = (8, 45) if task_of(**options).channels else (64, 200)
    assert_plays_as_the_cpu(emulated, worlds, steps, **options)


def test_every_kernel_compiles_to_ptx_and_to_machine_code(emulated):
    from simcraft_sim.compiled.ptx import machine_code
    from tests.cuda.emulated import HOPPER

    for case in ("7x7", "gauntlet", "moving", "forest", "quarry"):
        Batch(task_of(**CASES[case]), 1, device=emulated)
    names = {"act", "act_continuously", "step", "judge", "deal", "reset", "begin", "write_on"}
    names |= {"aim", "glance", "march", "find_range", "shade", "observe_pixels"}
    assert {name for name, *_ in emulated.bound} == names
    for _, grid, kinds in emulated.bound:
        assert machine_code(grid, kinds, HOPPER).startswith(b"\x7fELF")


@pytest.mark.usefixtures("facing")
def test_continuous_actions_are_sent_and_nan_is_raised_at_the_next_check(emulated):
    batch = Batch(make_task("facing"), 3, device=emulated)
    batch.reset(0)
    batch.actions[:] = [[0.25, 0.5], [0, np.nan], [-4, -0.5]]
    batch.step()
    assert batch.commands["lines"]["value"][::2].tolist() == [[0.25, 1], [-1, 0]]
    assert batch.observations[:, 1] == pytest.approx([1 / 12, 0, 1 / 12])
    with pytest.raises(InputError, match=r"world 1 .* NaN"):
        batch.check()


def test_a_small_batch_in_numbas_cuda_simulator_plays_as_the_cpu():
    env = os.environ | {"NUMBA_ENABLE_CUDASIM": "1"}
    subprocess.run([sys.executable, "-m", "tests.cuda.simulated"], cwd=ROOT, env=env, check=True)


@needs_a_gpu
@pytest.mark.parametrize("options", CASES.values(), ids=CASES)
def test_a_gpu_plays_as_the_cpu(options):
    worlds, steps = (131, 60) if task_of(**options).channels else (515, 200)
    assert_plays_as_the_cpu(CudaArrays("cuda").device, worlds, steps, **options)


@needs_a_gpu
def test_a_gpu_trains(tmp_path, capsys):
    assert (
        main(["train", "fire-maze", "--device", "cuda", "--steps", "50000000", "--out", str(tmp_path), "--json"]) == 0
    )
    assert json.loads(capsys.readouterr().out)["success_rate"] > 0.95


@needs_a_gpu
def test_a_gpu_steps_on_any_stream_and_thread_and_in_a_graph():
    ours, host = (VectorEnv("fire-maze", 70, device=name) for name in ("cuda", "cpu"))
    ours.reset(seed=0)
    host.reset(seed=0)
    actions, graph = torch.randint(4, (70,), device="cuda"), torch.cuda.CUDAGraph()
    with ThreadPoolExecutor() as pool:
        pool.submit(ours.step, actions).result()
    with torch.cuda.graph(graph):
        observations = ours.step(actions)[0]
    host.step(actions.cpu())
    for _ in range(20):
        actions.random_(4)
        graph.replay()
        np.testing.assert_array_equal(observations.cpu(), host.step(actions.cpu())[0])
    ours.step(actions.index_fill(0, torch.tensor(66, device="cuda"), 4))
    with pytest.raises(InputError, match="world 66"):
        ours.synchronize()


@needs_a_gpu
@pytest.mark.parametrize(("case", "memory"), [("7x7", 0), ("moving", 0), ("forest", 8), ("quarry", 0)])
def test_a_gpus_graph_learns_what_its_iterations_would(monkeypatch, case, memory):
    options = {"name": "fire-maze", **CASES[case]}
    name, settings = options.pop("name"), PPOSettings(worlds=64, minibatch=256, memory=memory, learning_rate=1e-3)
    run = Run(task=name, options=options, settings=settings, seed=0, steps=1, versions={})
    network = run.make_network().cuda()

    def change():
        envs = VectorEnv(name, 64, autoreset_mode="SameStep", device="cuda", copy=False, flat=True, **options)
        learner = ppo.PPO(envs, copy.deepcopy(network), settings)
        learner.start(5)
        for remaining in (1.0, 0.3, 0.1):
            learner.iterate(remaining)
        return parameters_to_vector(learner.network.parameters()) - parameters_to_vector(network.parameters())

    graphed = change()
    monkeypatch.setattr(ppo, "Graph", lambda work, _: work)
    assert (graphed - change()).norm() < 0.2 * graphed.norm()


@needs_a_gpu
def test_a_gpu_fine_tunes(tmp_path, capsys):
    assert main(["train", "fire-maze", "--device", "cpu", "--steps", "500000", "--out", str(tmp_path / "run")]) == 0
    capsys.readouterr()
    flags = "--malmo stand-in:2 --device cuda --steps 1000 --episodes 20 --json"
    assert main(["finetune", str(tmp_path / "run"), *flags.split()]) == 0
    assert json.loads(capsys.readouterr().out)["after"]["success_rate"] > 0.7
