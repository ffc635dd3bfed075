import contextlib
import types

import pytest
import torch

from simcraft import InputError, Malmo
from simcraft.arrays import check_device, device_for
from simcraft.learn.runs import Run, RunFolder
from simcraft.learn.settings import CUDA_SETTINGS, PPOSettings
from simcraft.learn.sizing import check_room, default_settings
from simcraft.learn.training import Training
from simcraft.players import players_at
from simcraft.tasks import make_task
from tests.simcraft.learn.elsewhere import DEVICE, PretendedGpu


@pytest.mark.parametrize("in_game", [False, True])
def test_a_learner_apart_from_its_worlds_learns_what_one_beside_them_does(tmp_path, in_game):
    settings = PPOSettings(worlds=4, minibatch=16, width=8, memory=4, encoder="conv", max_grad_norm=0.01)
    options = {"resolution": (8, 8), "seconds": 1}
    run = Run(task="wood-harvest", options=options, settings=settings, seed=0, steps=1 if in_game else 64, versions={})

    def trained(device):
        folder = RunFolder(tmp_path / device)
        folder.create(run)
        with players_at(Malmo("stand-in"), run.make_task()) if in_game else contextlib.nullcontext() as players:
            Training(run, folder, device, players).train()
        return folder.policy().network.state_dict()

    with PretendedGpu():
        apart = trained(DEVICE.type)
    torch.testing.assert_close(apart, trained("cpu"), atol=1e-4, rtol=0)


def test_mps_is_only_for_networks_and_only_when_asked_for(monkeypatch, refusal):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    assert "no Apple GPU" in refusal("train", "fire-maze", "--device", "mps")
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert (device_for("auto"), device_for("mps")) == ("cpu", "mps")
    with pytest.raises(InputError, match="only networks"):
        check_device("mps")


def test_batches_shrink_for_large_pictures_alone(monkeypatch):
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda _: types.SimpleNamespace(total_memory=12 << 30))
    maze, large = make_task("fire-maze"), make_task("wood-harvest", camera="rgb", resolution=(160, 120))
    assert default_settings(maze, "cuda").items() >= CUDA_SETTINGS.items()
    assert default_settings(maze, "cpu") == vars(PPOSettings(**maze.learner_settings))
    assert default_settings(large, "cpu")["minibatch"] * 160 * 120 * 3 * 4 < 32 << 20
    check_room(large, PPOSettings(**default_settings(large, "cuda")), "cuda")
    with pytest.raises(InputError, match="cuda has 12 GB"):
        check_room(large, PPOSettings(worlds=8192, horizon=32), "cuda")  # 15 GB of pictures


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("wood-harvest", "-o", "resolution=1024x1024", "--worlds", 256, "--horizon", 100_000), "lower --worlds"),
        (("wood-harvest", "-o", "resolution=512x512", "--encoder", "dense"), "--encoder conv"),
        (("fire-maze", "--encoder", "conv"), "observation=pixels"),
    ],
)
def test_what_cannot_be_learnt_is_refused_before_a_folder_is_made(tmp_path, refusal, flags, message):
    assert message in refusal("train", *flags, "--device", "cpu", "--out", tmp_path / "run")
    assert not (tmp_path / "run").exists()
