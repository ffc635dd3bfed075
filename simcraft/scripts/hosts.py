"""The `AgentHost` that a script gets. It is the bridge's, whatever games the script names."""

import contextlib
import sys
import weakref
from typing import Any

from simcraft.cli.console import working
from simcraft.scripts.ending import stop
from simcraft.scripts.games import NETWORK, Game, free_game
from simcraft.scripts.pace import PACE
from simcraft.scripts.settings import settings
from simcraft.scripts.timekeeping import count_as_script
from simcraft_bridge.host import AgentHost, ClientInfo, ClientPool, MissionRecordSpec, MissionSpec, WorldState

STARTING_SECONDS = 0.5  # long enough for a mission that was told to quit to be over


class _ScriptHost(AgentHost):
    _farewell: Any = None

    def startMission(
        self,
        mission: MissionSpec,
        pool: ClientPool | MissionRecordSpec,
        record: MissionRecordSpec | None = None,
        role: int = 0,
        experiment: str = "",
    ) -> None:
        if isinstance(pool, MissionRecordSpec):
            record = pool
            pool = ClientPool([ClientInfo()])
        self._start(mission, pool, record, role, experiment)
        if self._farewell:
            self._farewell.detach()
        # As in Malmo, a host that is dropped leaves its mission, and writes its recording.
        self._farewell = weakref.finalize(self, self._mailbox.close)

    def _start(self, mission: MissionSpec, pool: ClientPool, *rest: Any) -> None:
        super().startMission(mission, pool, *rest)


class RemoteHost(_ScriptHost):
    """Plays in the games of `--malmo`."""

    def _start(self, mission: MissionSpec, pool: ClientPool, *rest: Any) -> None:
        super()._start(mission, ClientPool([ClientInfo(*address) for address in settings().games]), *rest)

    def killClient(self, client: ClientInfo) -> bool:
        """Which of those games the script means is not known, unless it names one or there is only one."""
        games = [ClientInfo(*address) for address in settings().games]
        meant = [game for game in games if game.address == client.address or len(games) == 1]
        return bool(meant) and super().killClient(meant[0])


class SimulatedHost(_ScriptHost):
    _has_played = False

    def __init__(self) -> None:
        super().__init__(network=NETWORK)
        count_as_script(sys._getframe(1).f_globals.get("__name__", ""))
        self._game: Game | None = None

    def _start(self, mission: MissionSpec, pool: ClientPool, *rest: Any) -> None:
        if (agents := mission.getNumberOfAgents()) > 1:
            stop(f"cannot play the script's mission: it has {agents} agents, and a second one is not simulated", 2)
        PACE.play()
        PACE.sleep(STARTING_SECONDS)
        with PACE.lock, contextlib.nullcontext() if self._has_played else working("Starting"):
            SimulatedHost._has_played = True
            if pool.clients and not self._mailbox.state.is_mission_running:
                self._game = free_game(pool.clients, self._game)
                pool = ClientPool([ClientInfo(*self._game.address)])
            super()._start(mission, pool, *rest)

    def killClient(self, client: ClientInfo) -> bool:
        """There is no program to end, and a new mission finds a game all the same."""
        return True

    def getWorldState(self) -> WorldState:
        PACE.poll()
        return self._mailbox.take()

    def peekWorldState(self) -> WorldState:
        PACE.poll()
        return self._mailbox.peek()
