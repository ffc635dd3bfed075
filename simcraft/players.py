"""Whole episodes, one at a time in the simulator or in each of several games at once."""

import contextlib
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.lib.recfunctions import repack_fields
from numpy.typing import NDArray

from simcraft.arrays import shaped
from simcraft.batch import Batch
from simcraft.game_batch import GameBatch
from simcraft.games import Malmo, connect
from simcraft.tasks.task import Task
from simcraft_bridge.client import Client, ClientLostError
from simcraft_bridge.pool import play_all
from simcraft_sim.errors import InputError
from simcraft_sim.mission.video import Lens

Result = TypeVar("Result")


class Played(NamedTuple):
    """`observations` and `senses` start with the reset's, so they have one row more."""

    observations: NDArray[Any]
    senses: NDArray[np.void]
    """Without their frames."""
    actions: NDArray[Any]
    """As the policy gave them, before any clipping."""
    commands: NDArray[np.uint8]
    """What they sent, as the rows of a table's memory."""
    rewards: NDArray[np.float32]
    success: bool
    timeout: bool
    """Both are true of an episode that was to last until its time was up."""
    figures: dict[str, float]


def play_episode(batch: Batch, policy: Callable[[NDArray[Any]], Any], seed: int) -> Played:
    """In a batch of one world. The policy takes one row, and gives one action."""
    batch.reset([seed])
    senses, space = batch.backend.senses[:1], batch.task.action_space
    senses = senses[[name for name in senses.dtype.names if name not in Lens().lengths]]
    packed = repack_fields(senses.dtype)
    actions, commands, rewards = list[Any](), [], []
    observations, sensed = [batch.observations[0].copy()], [senses.astype(packed).tobytes()]
    while not (batch.terminated[0] or batch.truncated[0]) or not actions:
        action = policy(observations[-1].copy())
        try:
            if space.shape:
                batch.actions[0] = shaped(action, space.shape)
            else:
                batch.actions[0] = action.item() if hasattr(action, "item") else action
        except (TypeError, ValueError, RuntimeError, OverflowError):
            raise InputError(
                f"a policy must give one action in {space} for one observation, not {action!r:.60}"
            ) from None
        batch.step()
        observations.append(batch.observations[0].copy())
        sensed.append(senses.astype(packed).tobytes())
        actions.append(batch.actions[0].copy())
        commands.append(batch.commands.memory[0].copy())
        rewards.append(batch.rewards[0])
    history = (
        np.array(observations),
        np.frombuffer(b"".join(sensed), packed),
        np.array(actions, space.dtype),
        np.array(commands),
        np.array(rewards),
    )
    figures = {name: values.item() for name, values in batch.figures().items()}
    return Played(*history, bool(batch.success[0]), bool(batch.truncated[0]), figures)


class Players:
    """A batch of one for each client, so that no game ever waits for another, or for the caller."""

    def __init__(self, task: Task[Any], clients: Sequence[Client], ms_per_tick: int) -> None:
        self.clients = clients
        self.game = ""
        """What all episodes are played in. Work that goes on from earlier sets it to the start of that name."""
        self._batches = {client: GameBatch(task, [client], ms_per_tick, raises=True) for client in clients}
        for client in clients:
            client.check_game = self._check_game

    def _check_game(self, game: str) -> None:
        if not game.startswith(self.game):
            raise InputError(f"earlier episodes were played in {self.game}, and cannot be mixed with these in {game}")
        self.game = game

    def play(
        self, seeds: Iterable[int], play: Callable[[GameBatch, int], Result], stop: threading.Event
    ) -> Generator[Result | ClientLostError, None, None]:
        """Calls `play` for each seed, on the thread of the client that is free. A dropped seed is played again."""

        def play_and_finish(client: Client, seed: int) -> Result:
            result = play(self._batches[client], seed)
            client.finish()
            return result

        return play_all(self.clients, seeds, play_and_finish, stop)


@contextlib.contextmanager
def players_at(malmo: Malmo, task: Task[Any]) -> Iterator[Players]:
    with contextlib.ExitStack() as stack:
        clients = [stack.enter_context(contextlib.closing(client)) for client in connect(malmo, task.options.timing)]
        yield Players(task, clients, malmo.ms_per_tick)
