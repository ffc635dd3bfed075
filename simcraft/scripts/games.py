"""The games that answer a script in its own process: one at each address that it names, and more as they fill up."""

import multiprocessing
import random
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NoReturn

from simcraft.profiles import as_profile
from simcraft.scripts import gif
from simcraft.scripts.ending import stop
from simcraft.scripts.pace import PACE
from simcraft.scripts.settings import settings
from simcraft_bridge.host import ClientInfo
from simcraft_bridge.network import LOOPBACK, LockStep
from simcraft_bridge.stand_in.mod import USUAL_TICK, StandIn
from simcraft_bridge.stand_in.world import World
from simcraft_bridge.wire import Address
from simcraft_sim.errors import InputError
from simcraft_sim.profile import Profile

NETWORK = LockStep(PACE.clock, hands_over=True)


class Game(StandIn):
    """What it cannot play stops the script, which would otherwise try again or play on."""

    def __init__(self, number: int) -> None:
        self._number = number
        super().__init__(NETWORK, Address(LOOPBACK, number), as_profile(settings().profile))

    @property
    def is_free(self) -> bool:
        return self._playing is None

    def _new_world(self, profile: Profile) -> World:
        return World(profile, gif.keep if settings().gif else None)

    def _new_seed(self) -> int:
        key = settings().seed, multiprocessing.current_process().name, self._number, self.missions
        return random.Random(repr(key)).getrandbits(63)

    def _interval(self) -> int:
        return round((PACE.clock.now() - self._ended_at) / USUAL_TICK)

    def _refuse(self, error: Exception) -> NoReturn:
        cause = re.sub(r"\bline \d+: ", "", str(error))  # the lines are not those that the script wrote
        stop(f"cannot play the script's mission: {cause}", 2 if isinstance(error, InputError) else 1)

    def _give_up(self, error: Exception) -> NoReturn:
        self._refuse(error)


_games_at: defaultdict[Address, list[Game]] = defaultdict(list)


def free_game(clients: Sequence[ClientInfo], last: Game | None) -> Game:
    """An agent goes back to its `last` game if it can, and so finds its own world again."""
    free = [game for client in clients for game in _games_at[client.address] if game.is_free]
    if free:
        return last if last and last in free else free[0]
    emptiest = min((_games_at[client.address] for client in clients), key=len)
    emptiest.append(Game(1 + sum(map(len, _games_at.values()))))
    return emptiest[-1]
