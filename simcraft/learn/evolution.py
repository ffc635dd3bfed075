"""Evolution: a population of small networks, all scored in one batch, and bred by crossover and mutation."""

import threading
from typing import Any

import torch
from torch import Tensor, nn

from simcraft.learn.checkpoints import named
from simcraft.learn.learner import Learner
from simcraft.learn.network import Network
from simcraft.learn.rollout import Rollout
from simcraft.learn.settings import EvolveSettings

LEAST_MUTATION = 0.2  # of the first


class Evolution(Learner[EvolveSettings]):
    """Each member has some of the worlds. The run's policy is the mean of the last generation's parents.

    All members play the same levels, until every world has finished an episode.
    """

    source: Rollout

    def __init__(self, envs: Any, network: Network, settings: EvolveSettings) -> None:
        super().__init__(network, settings)
        self.source = Rollout(envs, network, settings.horizon)
        self._layers: list[Any] = [*network.hidden, network.head]
        self.genes = [_genes_of(layer).repeat(settings.population, 1, 1) for layer in self._layers]
        """For each layer, shaped (members, units, inputs + 1): a unit's weights, and then its bias."""
        self._scores = torch.zeros_like(self.source.ended)

    def start(self, seed: int) -> None:
        self.random.manual_seed(seed)
        if all((genes == genes[0]).all() for genes in self.genes):
            self._mutate(1.0)
        self._deal()

    def iterate(self, remaining: float, stop: threading.Event | None = None) -> Tensor:
        rollout = self.source
        for step in rollout:
            rollout.take(step, self.actions(rollout.observations[step]))
        self._scores += rollout.ended
        if not self._scores[0].all():  # so far, the shorter episodes would outweigh the longer
            return torch.zeros(4, device=self.device)
        totals = self._scores.sum(1)
        self.breed(ranking_of(self._scores.unflatten(1, (self.settings.population, -1))), remaining)
        self._deal()
        return totals

    @torch.no_grad()
    def actions(self, observations: Tensor) -> Tensor:
        """As each world's member would choose if it were the network."""
        network = self.network
        features = network.inputs(observations).unflatten(0, (self.settings.population, -1))
        for genes in self.genes:
            features = features if genes is self.genes[0] else network.activation(features)
            features = torch.baddbmm(genes[:, None, :, -1], features, genes[..., :-1].mT)
        outputs: Tensor = features.flatten(0, 1)[:, :-1]
        return outputs.clamp(-1, 1) if network.action_space.shape else outputs.max(1).indices

    @torch.no_grad()
    def breed(self, ranking: Tensor, remaining: float) -> None:
        """A child takes each unit whole from one of its parents. The fittest member lives on unchanged."""
        settings, count = self.settings, self.settings.population
        parents = ranking[: max(round(settings.parents * count), 1)]
        mothers, fathers = parents[(self._draw(torch.rand, 2, count) * len(parents)).long()]
        fathers = fathers.where(self._draw(torch.rand, count) < settings.crossover, mothers)
        mothers[0] = fathers[0] = parents[0]
        for layer, genes in zip(self._layers, self.genes, strict=True):
            mean = genes[parents].mean(0)
            layer.weight.copy_(mean[:, :-1])
            layer.bias.copy_(mean[:, -1])
            genes.copy_(genes[mothers].where(self._draw(torch.rand, *genes.shape[:2], 1) < 0.5, genes[fathers]))
        self._mutate(max(remaining, LEAST_MUTATION))

    def _mutate(self, share: float) -> None:
        for genes in self.genes:
            genes[1:] += self._draw(torch.randn, *genes[1:].shape) * (self.settings.mutation * share)

    def _deal(self) -> None:
        first = int(torch.randint(1 << 62, (), generator=self.random, device=self.random.device))
        levels = self.source.envs.num_envs // self.settings.population
        self.source.start(list(range(first, first + levels)) * self.settings.population)
        self._scores.zero_()

    def _draw(self, numbers: Any, *shape: int) -> Tensor:
        drawn: Tensor = numbers(shape, generator=self.random, device=self.random.device)
        return drawn.to(self.device)

    def state(self) -> dict[str, Tensor]:
        return super().state() | named("genes", {str(depth): genes for depth, genes in enumerate(self.genes)})

    def scratch(self) -> dict[str, Tensor]:
        return {"scores": self._scores}


def ranking_of(scores: Tensor) -> Tensor:
    """The members, fittest first, from their worlds' totals: by success, and then by reward for each step.

    By return alone, members would put off a win to go on collecting the small rewards that lead to it.
    """
    episodes, successes, returns, steps = scores
    by_reward: Tensor = (returns / steps).mean(1).argsort(descending=True)
    return by_reward[(successes / episodes).mean(1)[by_reward].argsort(descending=True, stable=True)]


def _genes_of(layer: nn.Linear) -> Tensor:
    return torch.cat([layer.weight, layer.bias[:, None]], 1).detach()
