import types

import numpy as np
import pytest
import torch

from simcraft.envs import VectorEnv
from simcraft.learn.evolution import Evolution, ranking_of
from simcraft.learn.network import Network
from simcraft.learn.policy import Policy
from simcraft.learn.runs import Run
from simcraft.learn.settings import EvolveSettings
from tests.simcraft.learn.toys import SPACE, Fates


def numbered(**settings):
    """Every gene of member N is N."""
    network = Network(SPACE, types.SimpleNamespace(n=2, dtype=int, shape=()), 16, 1)
    evolution = Evolution(Fates(), network, EvolveSettings(worlds=64, population=64, parents=2 / 64, **settings))
    evolution.random.manual_seed(0)
    for genes in evolution.genes:
        genes[:] = torch.arange(64.0)[:, None, None]
    return evolution, torch.tensor([9, 5, 0, 1])


@pytest.mark.parametrize(("crossover", "mixed"), [(0, 0), (1, 0.5)])
def test_a_child_takes_whole_units_from_the_fittest(crossover, mixed):
    evolution, ranking = numbered(crossover=crossover, mutation=1e-9)
    evolution.breed(ranking, 1.0)
    hidden = evolution.genes[0]
    assert hidden.unique().tolist() == [5, 9]
    assert (hidden[0] == 9).all()
    assert hidden[..., 0].equal(hidden[..., 1])
    # Two parents are the same one half of the time.
    assert (hidden.flatten(1).std(1) > 0).float().mean() == pytest.approx(mixed, abs=0.15)
    assert all((weights == 7).all() for weights in evolution.network.parameters())


@pytest.mark.parametrize(("remaining", "deviation"), [(1, 0.1), (0.5, 0.05), (0, 0.02)])
def test_mutation_falls_with_the_budget_and_spares_the_fittest(remaining, deviation):
    evolution, ranking = numbered(mutation=0.1)
    evolution.breed(ranking, remaining)
    noise = evolution.genes[0] - evolution.genes[0].round()
    assert not noise[0].any()
    assert noise[1:].std().item() == pytest.approx(deviation, rel=0.1)


@pytest.mark.parametrize(
    ("task", "options"),
    [("fire-maze", {}), ("ghast-tennis", {"actions": "continuous"}), ("wood-harvest", {"resolution": (8, 4)})],
)
def test_members_play_the_same_levels_each_as_its_own_network_would(task, options):
    settings = EvolveSettings(worlds=24, population=3, layers=2, mutation=1)
    run = Run(task=task, options=options, algo="evolve", settings=settings, seed=0, steps=1, versions={})
    envs, network = VectorEnv(task, 24, autoreset_mode="SameStep", flat=True, **options), run.make_network()
    evolution = Evolution(envs, network, settings)
    evolution.start(0)
    seeds, rows = envs.batch.seeds.reshape(3, 8), evolution.source.observations[-1]
    assert (seeds == seeds[0]).all()
    assert len(set(seeds[0])) == 8
    chosen = evolution.actions(rows)
    for member, (seen, actions) in enumerate(zip(rows.split(8), chosen.split(8), strict=True)):
        for layer, genes in zip([*network.hidden, network.head], evolution.genes, strict=True):
            layer.weight.data, layer.bias.data = genes[member, :, :-1], genes[member, :, -1]
        torch.testing.assert_close(Policy(network)(seen), actions, atol=1e-3, rtol=0)


def test_members_rank_by_success_and_then_by_reward_for_each_step():
    members = [[2, 1, 90, 10], [1, 1, 8, 100], [4, 4, 4, 20], [1, 0, 99, 1]]  # episodes, successes, returns, steps
    assert ranking_of(torch.tensor(members).T[..., None].float()).tolist() == [2, 1, 0, 3]


def test_a_generation_lasts_until_every_world_has_finished(monkeypatch):
    class Staggered(Fates):
        """World N ends every N + 1 steps, and each step pays N + 1."""

        def reset(self, seed):
            self.steps = 0
            return super().reset(seed)

        def step(self, actions):
            self.steps += 1
            observations, rewards, *_, info = super().step(actions)
            return observations, rewards.cumsum(), self.steps % np.arange(1, 4) == 0, np.zeros(3, bool), info

    bred, network = [], numbered()[0].network
    monkeypatch.setattr(Evolution, "breed", lambda _, ranking, remaining: bred.append(ranking.tolist()))
    evolution = Evolution(Staggered(), network, EvolveSettings(worlds=3, population=3, horizon=2))
    evolution.start(0)
    assert [evolution.iterate(1.0)[0].item() for _ in range(4)] == [0, 4 + 2 + 1] * 2
    assert bred == [[2, 1, 0]] * 2


def test_evolution_learns_the_maze_in_3_000_000_steps_and_ppo_fine_tunes_it(tmp_path, result):
    flags = "--algo", "evolve", "--worlds", 1024, "--steps", 3_000_000, "--out", tmp_path / "run"
    trained = result("train", "fire-maze", *flags)
    assert trained["success_rate"] > trained["random"]["success_rate"] + 0.15
    tuned = result("finetune", tmp_path / "run", "--malmo", "stand-in", "--steps", 50, "--episodes", 2)
    assert (tuned["algo"], tuned["stand_in"]) == ("ppo", True)
