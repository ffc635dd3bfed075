"""The learner for each stage of a run, with its worlds or its games."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

import numba

from simcraft.envs import VectorEnv
from simcraft.learn import ranks
from simcraft.learn.course import Stage
from simcraft.learn.dqn import DQN, GameDQN
from simcraft.learn.evolution import Evolution
from simcraft.learn.game_ppo import GamePPO
from simcraft.learn.games import Games
from simcraft.learn.imitation import FromEpisodes, FromExpert
from simcraft.learn.learner import Learner
from simcraft.learn.network import Network
from simcraft.learn.ppo import PPO
from simcraft.learn.runs import Run
from simcraft.learn.settings import PPOSettings
from simcraft.learn.sizing import default_settings

IN_THE_SIMULATOR: dict[str, Callable[..., Learner[Any]]] = {"ppo": PPO, "dqn": DQN, "evolve": Evolution}
IN_A_GAME: dict[str, Callable[..., Learner[Any]]] = {"ppo": GamePPO, "dqn": GameDQN}
EASY_BATCHES = 4  # easy episodes end soon, so PPO finds as many endings in a batch this many times smaller


def in_simulator(run: Run, stage: Stage, network: Network, device: str) -> Learner[Any]:
    if isinstance(settings := run.settings, PPOSettings) and stage.options:
        smaller: Any = {name: -(-getattr(settings, name) // EASY_BATCHES) for name in ("worlds", "minibatch")}
        settings = dataclasses.replace(settings, **smaller)
    envs = _worlds(run, settings.worlds, device, **stage.options)
    return IN_THE_SIMULATOR[run.algo](envs, network.to(device), settings)


def in_games(run: Run, games: Games, network: Network, anchor: Network | None) -> Learner[Any]:
    return IN_A_GAME[run.algo](games, network, run.settings, anchor)


def imitating(run: Run, network: Network, device: str, episodes: Sequence[Any] | None) -> Learner[Any]:
    """Without episodes, it learns from the expert. Whatever learner follows, this one has PPO's settings."""
    own, usual = vars(run.settings), default_settings(run.make_task(), "cpu")
    if run.algo == "ppo" and run.played_in == "simulator" and device == "cpu":
        usual = own
    elif run.played_in == "simulator":
        usual["worlds"] = min(usual["worlds"], own["worlds"])
    usual = usual | {name: own[name] for name in own.keys() & {"discount", "reward_scale"}}
    settings = dataclasses.replace(PPOSettings(**usual), barrier_weight=0, novelty_weight=0)
    if episodes is None:
        return FromExpert(_worlds(run, settings.worlds, "cpu"), network.cpu(), settings)
    # Stored rewards may be of other options, and would then swamp the actions in the loss.
    return FromEpisodes(episodes, network.to(device), dataclasses.replace(settings, value_weight=0))


def _worlds(run: Run, count: int, device: str, **changes: Any) -> VectorEnv:
    where = {"device": device if device.startswith("cuda") else "cpu"}
    threads = max(numba.config.NUMBA_NUM_THREADS // ranks.LOCAL_COUNT, 1)
    options = run.options | changes | where
    return VectorEnv(run.task, count, autoreset_mode="SameStep", threads=threads, copy=False, flat=True, **options)
