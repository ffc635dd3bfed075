"""The learner's settings, apart from the learner so that flags can be listed without loading PyTorch."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from simcraft.checked import Share, option

MAX_ROLLOUT = 1 << 25

Count = Annotated[int, Field(ge=1, le=1 << 24)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Weight = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Encoder = Literal["auto", "dense", "conv"]


@dataclass(frozen=True)
class PPOSettings:
    worlds: Annotated[int, Field(ge=1, le=1 << 22)] = option(2048, "worlds stepped together")
    horizon: Count = option(8, "steps of each world between updates")
    epochs: Count = option(1, "passes over each rollout")
    minibatch: Count = option(2048, "steps in each gradient step")
    width: Annotated[int, Field(ge=1, le=8192)] = option(128, "units in each hidden layer")
    layers: Annotated[int, Field(ge=1, le=16)] = option(2, "hidden layers")
    encoder: Encoder = option("auto", "how pictures are read: dense, conv, or auto, which is dense for small ones")
    memory: Annotated[int, Field(ge=0, le=4096)] = option(0, "units of a GRU that remembers the episode; 0 is none")
    learning_rate: Positive = option(5e-3, "Adam's first step size, which falls to zero over the budget")
    discount: Share = option(0.95, "gamma")
    gae_lambda: Share = option(0.8, "lambda of generalised advantage estimation")
    clip: Positive = option(0.2, "how far a probability's ratio may move from 1")
    value_weight: Weight = option(1.0, "weight of the value's error in the loss")
    entropy_weight: Weight = option(0.03, "first weight of the entropy bonus, which falls with the step size")
    barrier_weight: Weight = option(0.0, "first weight of a penalty that keeps every action a little likely")
    novelty_weight: Weight = option(0.0, "in the simulator, first weight of a bonus for seldom visited cells")
    max_grad_norm: Positive = option(1.0, "gradients are scaled down to this norm")
    reward_scale: Positive = option(1.0, "rewards are multiplied by this for learning")
    window: Count = option(1, "in a game, how many of the last rollouts each update learns from")
    anchor_weight: Weight = option(0.0, "in fine-tuning, the penalty for leaving the pretrained policy")
    exploration: Annotated[float, Field(ge=0, lt=1)] = option(
        0.0, "in fine-tuning, the share of steps that at first do not take the likeliest action, or one near it"
    )

    def __post_init__(self) -> None:
        if self.worlds * self.horizon > MAX_ROLLOUT:
            raise ValueError(f"worlds times horizon must be at most {MAX_ROLLOUT:,}")


# Fine-tuning cannot change these.
NETWORK_SETTINGS = ("width", "layers", "encoder", "memory")

# A GPU needs large batches to hide the cost of its launches.
CUDA_SETTINGS = {"worlds": 65536, "minibatch": 32768}

# A game's steps are few and slow, so each is learnt from many times. Its rollout is whole episodes, from all clients.
GAME_SETTINGS = {
    **{"worlds": 1, "horizon": 256, "minibatch": 256, "window": 12, "epochs": 3},
    **{"clip": 0.6, "value_weight": 3.0, "learning_rate": 2e-3, "entropy_weight": 0.01},
    **{"barrier_weight": 0.0, "novelty_weight": 0.0},
}
# A pretrained critic is less noisy than the returns of a few episodes, so the advantages lean on it.
FINE_TUNING_SETTINGS = GAME_SETTINGS | {"gae_lambda": 0.1, "anchor_weight": 0.05, "exploration": 0.25}
