"""The learners' settings, apart from the learners so that flags can be listed without loading PyTorch."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field

from simcraft.checked import Share, option

MAX_ROLLOUT = 1 << 25

Count = Annotated[int, Field(ge=1, le=1 << 24)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Weight = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Worlds = Annotated[int, Field(ge=1, le=1 << 22)]
Width = Annotated[int, Field(ge=1, le=8192)]
Layers = Annotated[int, Field(ge=1, le=16)]
Encoder = Literal["auto", "dense", "conv", "nature"]
Algo = Literal["ppo", "dqn", "evolve"]


@dataclass(frozen=True)
class Settings:
    """What every learner has. A subclass may give one of these another default."""

    worlds: Worlds = option(2048, "worlds stepped together")
    horizon: Count = option(8, "steps of each world in a rollout")
    width: Width = option(128, "units in each hidden layer")
    layers: Layers = option(2, "hidden layers")
    encoder: Encoder = option("auto", "how pictures are read: dense, conv, nature, or auto for one of the first two")

    def __post_init__(self) -> None:
        if self.worlds * self.horizon > MAX_ROLLOUT:
            raise ValueError(f"worlds times horizon must be at most {MAX_ROLLOUT:,}")


@dataclass(frozen=True)
class GradientSettings(Settings):
    minibatch: Count = option(2048, "steps in each gradient step")
    learning_rate: Positive = option(5e-3, "Adam's first step size, which falls to zero over the budget")
    max_grad_norm: Positive = option(1.0, "gradients are scaled down to this norm")
    discount: Share = option(0.95, "gamma")
    reward_scale: Positive = option(1.0, "rewards are multiplied by this for learning")


@dataclass(frozen=True)
class PPOSettings(GradientSettings):
    epochs: Count = option(1, "passes over each rollout")
    memory: Annotated[int, Field(ge=0, le=4096)] = option(0, "units of a GRU that remembers the episode; 0 is none")
    gae_lambda: Share = option(0.8, "lambda of generalised advantage estimation")
    clip: Positive = option(0.2, "how far a probability's ratio may move from 1")
    value_weight: Weight = option(1.0, "weight of the value's error in the loss")
    entropy_weight: Weight = option(0.03, "first weight of the entropy bonus, which falls with the step size")
    barrier_weight: Weight = option(0.0, "first weight of a penalty that keeps every action a little likely")
    novelty_weight: Weight = option(0.0, "in the simulator, first weight of a bonus for seldom visited cells")
    window: Count = option(1, "in a game, how many of the last rollouts each update learns from")
    anchor_weight: Weight = option(0.0, "in fine-tuning, the penalty for leaving the pretrained policy")
    exploration: Annotated[float, Field(ge=0, lt=1)] = option(
        0.0, "in fine-tuning, the share of steps that at first do not take the likeliest action, or one near it"
    )


@dataclass(frozen=True)
class DQNSettings(GradientSettings):
    worlds: Worlds = 512
    minibatch: Count = 1024
    learning_rate: Positive = 2e-3
    replay: Annotated[int, Field(ge=1, le=1 << 30)] = option(1 << 17, "steps in the replay that all worlds share")
    reuse: Annotated[Positive, Field(le=1024)] = option(2.0, "how many times a step is learnt from, on average")
    n_step: Count = option(3, "rewards that a target sums before it bootstraps; fewer near the end of a rollout")
    target_period: Count = option(32, "gradient steps between copies to the target network")
    epsilon: Share = option(0.4, "the first world's chance of a random action")
    epsilon_spread: Weight = option(5.0, "the last world's is epsilon to the power of 1 + this")
    epsilon_steps: Annotated[int, Field(ge=0)] = option(0, "steps over which those chances fall from 1")
    dueling: bool = option(True, "an action's worth is the state's value plus its advantage")
    momentum: Annotated[float, Field(ge=0, lt=1)] = option(0.9, "Adam's beta 1; with 0 it is RMSProp")
    annealing: bool = option(True, "whether the step size falls")


@dataclass(frozen=True)
class EvolveSettings(Settings):
    horizon: Count = 16
    width: Width = 32
    layers: Layers = 1
    encoder: Literal["dense"] = "dense"
    population: Annotated[int, Field(ge=2, le=1 << 20)] = option(128, "networks, among which the worlds are shared")
    parents: Share = option(0.125, "the share of the fittest that breed")
    mutation: Positive = option(0.1, "the first deviation of the noise on a child's weights, which then falls")
    crossover: Share = option(1.0, "the share of children with two parents")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.worlds % self.population:
            raise ValueError(f"worlds, now {self.worlds}, must be a multiple of the population of {self.population}")


SETTINGS: Mapping[str, type[Settings]] = {"ppo": PPOSettings, "dqn": DQNSettings, "evolve": EvolveSettings}

SLOWER = {"dqn": 60, "evolve": 180}
"""The least default budget, in seconds, of the learners that need longer than PPO."""

# A GPU needs large batches to hide the cost of its launches.
CUDA_SETTINGS = {"worlds": 65536, "minibatch": 32768}

# A game's steps are few and slow, so each is learnt from many times. Its rollout is whole episodes, from all clients.
GAME_SETTINGS: Mapping[str, Mapping[str, Any]] = {
    "ppo": {
        **{"worlds": 1, "horizon": 256, "minibatch": 256, "window": 12, "epochs": 3},
        **{"clip": 0.6, "value_weight": 3.0, "learning_rate": 2e-3, "entropy_weight": 0.01},
        **{"barrier_weight": 0.0, "novelty_weight": 0.0},
    },
    "dqn": {"worlds": 1, "horizon": 64, "minibatch": 128, "reuse": 32, "learning_rate": 1e-3, "epsilon_spread": 2},
}

# A pretrained critic is less noisy than the returns of a few episodes, so the advantages lean on it.
FINE_TUNING_SETTINGS = {
    "ppo": {**GAME_SETTINGS["ppo"], "gae_lambda": 0.1, "anchor_weight": 0.05, "exploration": 0.25},
    "dqn": {**GAME_SETTINGS["dqn"], "learning_rate": 3e-4, "epsilon_steps": 0},
}


class SetUp(NamedTuple):
    """A published learner's settings, with the options of its task."""

    settings: Mapping[str, Any]
    options: Mapping[str, Any] = {}
    steps: int | None = None


DQN_PRESETS = {
    "marlo": SetUp({"width": 256, "layers": 3, "replay": 50_000, "dueling": False}),
    "vivere": SetUp(
        {
            **{"worlds": 1, "horizon": 1, "encoder": "nature", "width": 512, "layers": 1, "dueling": False},
            **{"minibatch": 32, "reuse": 32, "n_step": 1, "discount": 0.99, "replay": 500_000, "target_period": 1000},
            **{"learning_rate": 2.5e-4, "momentum": 0, "annealing": False, "reward_scale": 1},
            **{"epsilon": 0.1, "epsilon_spread": 0, "epsilon_steps": 50_000},
        },
        {"inputs": "published", "rewards": "published", "levels": 1000},
        steps=197_000,
    ),
}
