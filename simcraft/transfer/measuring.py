"""Plays each level in the game and in the simulator, and sums the pairs up."""

import contextlib
import dataclasses
import json
import logging
import math
import threading
from collections import Counter
from collections.abc import Callable
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

from simcraft.batch import Batch
from simcraft.evaluation import actor_of, first_seed, summary
from simcraft.files import unused_path, write_json
from simcraft.game_batch import GameBatch
from simcraft.games import Malmo, addresses_in, as_malmo
from simcraft.interrupts import deferred_interrupt
from simcraft.players import Played, Players, play_episode, players_at
from simcraft.rows import unpacked
from simcraft.tasks import make_task
from simcraft.tasks.task import Task
from simcraft.transfer.ledger import FORMAT, SIDES, Ledger, Pair, Side, scores_of
from simcraft.transfer.parting import Replayer
from simcraft.transfer.report import write_report
from simcraft.transfer.statistics import differences
from simcraft_bridge.client import ClientLostError
from simcraft_bridge.lag import count_lag, lag_figures
from simcraft_bridge.wire import WireError
from simcraft_sim.errors import InputError

EPISODES, MAX_EPISODES = 100, 100_000
SUSPICIOUS_DEVIATIONS = 4

Policy = Callable[[Any], Any]


def measure_transfer(
    policy: Policy,
    task: str | Task[Any],
    *,
    malmo: Any,
    episodes: int | None = None,
    seed: int = 0,
    out: str | PathLike[str] | None = None,
    resume: bool = False,
    **options: Any,
) -> dict[str, Any]:
    """Play `simcraft eval`'s levels in the simulator and in the game, and write a report to the folder `out`.

    The policy is called with one observation at a time, never by two threads at once. Other keywords are the task's
    `preset` and options.
    """
    if not callable(policy):
        raise InputError("the policy must be a callable from an observation to an action; see simcraft.load")
    if isinstance(task, Task) and options:
        raise InputError("a task that is already made takes no options")
    task = task if isinstance(task, Task) else make_task(task, **options)
    if resume and out is None:
        raise InputError("resume needs the folder to go on with; give out")
    path = unused_path(Path("transfer")) if out is None else Path(out)
    return Transfer(policy, task, as_malmo(malmo), path, episodes, seed, resume).run()


def check_episodes(episodes: int | None) -> int | None:
    if not (episodes is None or (isinstance(episodes, Integral) and 1 <= episodes <= MAX_EPISODES)):
        raise InputError(f"the number of episodes must be from 1 to {MAX_EPISODES:,}, not {episodes!r}")
    return episodes and int(episodes)


class Transfer:
    def __init__(
        self,
        policy: Policy,
        task: Task[Any],
        malmo: Malmo,
        path: Path,
        episodes: int | None,
        seed: int,
        resume: bool,
        max_gap: float | None = None,
        gap_in: str = "success",
    ) -> None:
        self.task, self.malmo, self._policy, self._first = task, malmo, policy, first_seed(seed)
        if gap_in not in (scores := ("success", "return", *task.figures)):
            raise InputError(f"{task.name} has no score {gap_in!r}; choose from {', '.join(scores)}")
        self._max_gap, self._gap_in = max_gap, gap_in
        stand_in_profile = malmo.stand_in_profile and dataclasses.asdict(malmo.stand_in_profile)
        plan: dict[str, Any] = {
            "task": task.name,
            "options": dataclasses.asdict(task.options),
            "policy": getattr(policy, "fingerprint", None),
            "seed": int(seed),
        }
        plan |= {"ms_per_tick": malmo.ms_per_tick, "stand_in_profile": stand_in_profile}
        self.plan = json.loads(json.dumps(plan))
        self.ledger = Ledger(path, self.plan, resume)
        self.episodes = check_episodes(episodes) or self.ledger.episodes or EPISODES
        self.game = next((pair.played_in for pair in self.ledger.pairs.values()), "")
        self._asking, self._simulating = threading.Lock(), threading.Lock()
        self._simulator, self._replayer = Batch(task, 1, whole_levels=True), Replayer(task)

    @property
    def pairs(self) -> list[Pair]:
        return self.ledger.first(self.episodes)

    def run(self, on_episode: Callable[[int], None] = lambda _: None) -> dict[str, Any]:
        """Ctrl-C abandons the episodes under way and keeps the rest."""
        missing = [self._first + number for number in range(self.episodes) if number not in self.ledger.pairs]
        given = {f"{host}:{port}" for host, port in addresses_in(self.malmo)}
        if earlier := sorted({pair.client for pair in self.pairs} - given):
            logging.getLogger("simcraft").warning("Keeping the episodes that were played at %s.", ", ".join(earlier))
        if not missing:
            self.ledger.open(self.episodes)
        else:
            play_episode(self._simulator, self._actor(), missing[0])  # a bad policy should fail before a mission
            with players_at(self.malmo, self.task) as players:
                self.ledger.open(self.episodes)
                players.game = self.game
                for client in players.clients:
                    client.records = True
                self._play_all(players, missing, on_episode)
        result = self._result()
        write_json(self.ledger.result, result)
        write_report(self.ledger.report, result, self.pairs, self.task)
        return result

    def _play_all(self, players: Players, seeds: list[int], on_episode: Callable[[int], None]) -> None:
        with deferred_interrupt() as stop, contextlib.closing(players.play(seeds, self._play, stop)) as results:
            for result in results:
                if isinstance(result, ClientLostError):
                    self.ledger.drop(str(result))
                on_episode(len(self.pairs))

    def _actor(self) -> Policy:
        """For one episode's rows."""
        with self._asking:
            actor = actor_of(self._policy)

        def ask(row: Any) -> Any:
            with self._asking:
                return actor(unpacked(self.task.observation_space, row))

        return ask

    def _play(self, batch: GameBatch, seed: int) -> None:
        (client,) = batch.games.clients
        game, episode = play_episode(batch, self._actor(), seed), client.episode
        assert episode
        assert episode.recording
        quit_code = episode.ended.quit_code if episode.ended else ""  # before our own `quit` can give one
        client.finish()
        try:
            lag = count_lag(episode.recording)
        except WireError as error:
            raise client.lose(error) from None
        with self._simulating:
            simulated = play_episode(self._simulator, self._actor(), seed)
            comparison = self._replayer.compare(self._simulator.levels.memory[self._simulator.level], seed, game, lag)
        pair = Pair(
            episode=seed - self._first,
            seed=seed,
            client=str(client.address),
            played_in=episode.game,
            quit_code=quit_code,
            simulator=_side(simulated),
            game=_side(game),
            comparison=comparison,
            lag=lag,
        )
        self.ledger.add(pair, episode.recording)

    def _result(self) -> dict[str, Any]:
        pairs = self.pairs
        simulator, game = (scores_of(pairs, side) for side in SIDES)
        difference = differences(simulator, game)
        # Success may fall by so many points, and another score by that share of itself.
        scale = 1 if self._gap_in == "success" else abs(simulator[self._gap_in].mean())
        fall = simulator[self._gap_in].mean() - game[self._gap_in].mean()
        passed = bool(fall <= (self._max_gap or 0) * scale + 1e-12)
        check = {"max_gap": self._max_gap, "gap_in": self._gap_in, "passed": passed}
        return {
            "format": FORMAT,
            **self.plan,
            "stand_in": any(pair.stand_in for pair in pairs),
            "unseen": self.task.has_unseen_levels,
            "clients": sorted({pair.client for pair in pairs}),
            "simulator": summary(simulator),
            "game": summary(game),
            "difference": difference,
            **({} if self._max_gap is None else check),
            "dropped": len(self.ledger.drops),
            "drops": self.ledger.drops,
            "lag": lag_figures(pair.lag for pair in pairs),
            "partings": _partings(pairs),
            "out": str(self.ledger.path),
            "report": str(self.ledger.report),
        }


def _side(played: Played) -> Side:
    outcome: Any = "success" if played.success else "timeout" if played.timeout else "death"
    path = [(round(x, 3), round(z, 3)) for x, z in played.senses[["x", "z"]].tolist()]
    totals = sum(played.rewards.tolist()), len(played.actions), int(played.senses["ticks"].sum())
    actions = played.actions if played.actions.ndim == 1 else played.actions.clip(-1, 1)
    return Side(outcome, *totals, path, actions.tolist(), played.figures)


def _partings(pairs: list[Pair]) -> dict[str, Any]:
    comparisons = [pair.comparison for pair in pairs]
    by_rule = [(pair.episode, parting) for pair in pairs if (parting := pair.comparison.first_by_rule)]
    in_game, expected, variance = map(math.fsum, zip(*(each.changed_blocks for each in comparisons), strict=True))
    never = sum(each.first is None for each in comparisons)
    return {
        "never": never,
        "by_chance": len(pairs) - never - len(by_rule),
        "by_rule": len(by_rule),
        "rule_fields": dict(Counter(parting.field.split("[")[0] for _, parting in by_rule).most_common()),
        "first_by_rule": next(({"episode": number, **vars(parting)} for number, parting in by_rule), None),
        # Chance at the wrong rate shows in no single episode.
        "changed_blocks": {
            "game": in_game,
            "simulator": expected,
            "agrees": abs(in_game - expected) <= SUSPICIOUS_DEVIATIONS * math.sqrt(variance) + 1,
        },
    }
