"""Where the simulator parts from the game, when it is given the game's commands for steps as long as the game's.

They are replayed in many worlds. The first has the episode's seed, and the rest show what chance can do: a difference
that some of them reach is chance, and one that none reaches is a wrong rule.
"""

import dataclasses
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from simcraft.players import Played
from simcraft.tasks.task import Task
from simcraft_bridge.lag import LagCounts
from simcraft_sim.backend import CAUGHT, DIED, OBTAINED, QUIT, QUOTA, REACHED, TIME_UP, TOUCHED, Commands, command_table
from simcraft_sim.blocks import AIR, BY_KIND, FIRE, FRAGILE, FUEL, TRAITS
from simcraft_sim.compiled.records import Table
from simcraft_sim.entity_kinds import ANIMALS, GHAST
from simcraft_sim.mission.elements import Mission, Producer
from simcraft_sim.mission.level import Level
from simcraft_sim.profile import LONGEST_DELAY, ends_of
from simcraft_sim.simulator import Simulator

WORLDS = 512
FEWEST_PEERS = 16  # worlds that must have had the same luck as the game's player, for its senses to be judged
TOLERANCES = {"x": 1e-3, "y": 1e-3, "z": 1e-3, "yaw": 0.1, "pitch": 0.1, "life": 1e-3}
POSE = TOLERANCES.keys() - {"life"}
GHASTS = "ghasts alive"  # a return hangs on a single tick, which no replay can place, so this is never a rule
ANIMAL_LEEWAY = 0.5  # blocks
SLACK_TICKS = 3  # the game's two clocks drift, so its endings and payments may fall this much off
ENDINGS = {
    **{DIED: "died", TOUCHED: "touched", QUIT: "quit", TIME_UP: "time up"},
    **{QUOTA: "quota", REACHED: "reached", CAUGHT: "caught", OBTAINED: "obtained"},
}
_FIRE_CAN_CHANGE = (TRAITS & (FUEL | FRAGILE) != 0) | (np.arange(256) == AIR)


@dataclass(frozen=True)
class Parting:
    step: int
    field: str
    game: str
    simulator: str
    cause: Literal["chance", "rule"]


@dataclass(frozen=True)
class Comparison:
    first: Parting | None
    first_by_rule: Parting | None
    changed_blocks: tuple[float, float, float]
    """In grids that stay put, by the last observation: the game's count, and the simulator's mean and variance."""


class Replayer:
    def __init__(self, task: Task[Any]) -> None:
        self._profile, lengths = task.profile, command_table(task.actions).lengths
        mission, *variants = map(_without_frames, (task.mission, *task.variants))
        self._simulator = simulator = Simulator(
            mission,
            WORLDS,
            profile=dataclasses.replace(task.profile, command_delay=(0, LONGEST_DELAY)),
            wait_for_moves=False,
            commands_a_step=lengths["lines"],
            head_start=task.head_start,
            variants=variants,
            capacity=task.capacity,
        )
        self._level: Table = Table(Level, 1, **task.blank_levels(1).lengths)
        self._seeds, self._commands = np.zeros(WORLDS, np.uint64), Table(Commands, WORLDS, **lengths)
        self._reset = simulator.resetter(self._level, np.zeros(WORLDS, np.int32), self._seeds)
        self._step = simulator.stepper(self._commands, np.ones(WORLDS, bool))
        grids = simulator.handlers[0]["grids"]
        self._fixed_cells = grids["absolute"].repeat(grids["width"] * grids["height"] * grids["depth"])

    def compare(self, level: NDArray[np.uint8], seed: int, game: Played, lag: LagCounts) -> Comparison:
        """`level` is a row of a table's memory."""
        self._level.memory[0] = level
        self._handlers = self._simulator.handlers[int(self._level["handlers"][0])]
        self._assume(lag)
        partings: list[Parting] = []
        worlds, peers = self._simulator.senses[:], np.ones(WORLDS, bool)
        paid, game_paid, changed = np.zeros(WORLDS), 0.0, (0.0, 0.0, 0.0)
        for step, senses in self._replay(seed, game):
            paid, game_paid = paid + worlds["reward"], game_paid + senses["reward"]
            if (senses["ending"] | worlds["ending"][0]) & TIME_UP:
                break
            if not senses["ending"]:  # an ending brings no observation
                cells = self._cells_around(senses)
                peers &= (worlds["grid"][:, cells] == senses["grid"][cells]).all(1)
                if not worlds["ending"].any():
                    first, fixed = game.senses["grid"][0], self._fixed_cells
                    counts = ((worlds["grid"] != first) & fixed).sum(1)
                    changed = int(((senses["grid"] != first) & fixed).sum()), counts.mean(), counts.var()
            judged = bool(peers.sum() >= FEWEST_PEERS)
            leeway = 1e-4 + SLACK_TICKS * abs(senses["reward"]) / max(senses["ticks"], 4 * SLACK_TICKS)
            partings += self._blocks(step, senses["grid"], worlds["grid"]) if not senses["ending"] else []
            for field, value, values, tolerance in _numbers(senses, worlds):
                partings += _parting(step, field, value, values, tolerance, judged and field != GHASTS)
            if senses["ending"] != worlds["ending"][0]:
                cause = _cause(judged and senses["ending"] not in worlds["ending"])
                partings.append(Parting(step, "ending", _words(senses["ending"]), _words(worlds["ending"][0]), cause))
            partings += _parting(step, "return", game_paid, paid, leeway, judged)
            # The policy steered by the game's luck, so a world with other luck falls ever further behind it.
            peers &= (worlds["ending"] == 0) & (_items_carried(worlds) == _items_carried(senses))
            peers &= _has_its_animals(senses, worlds)
        by_rule = (parting for parting in partings if parting.cause == "rule")
        return Comparison(next(iter(partings), None), next(by_rule, None), changed)

    def _assume(self, lag: LagCounts) -> None:
        """The profile's lag, unless the game's was plainly another. That is measured apart, and is no wrong rule."""
        low, high = delays = ends_of(self._profile.command_delay)
        if not all(low <= delay <= high + 1 for delay in lag.delays):
            delays = min(*lag.delays, LONGEST_DELAY), min(max(lag.delays), LONGEST_DELAY)
        self._handlers["ranges"]["command_delay"] = delays
        self._handlers["late_stats"] = self._profile.late_stats and 0 not in lag.lateness

    def _replay(self, seed: int, game: Played) -> Iterator[tuple[int, Any]]:
        self._seeds[:] = np.random.default_rng(seed).integers(1 << 63, size=WORLDS)
        self._seeds[0] = seed
        self._reset(0, WORLDS)
        yield 0, game.senses[0]
        for step, (commands, senses) in enumerate(zip(game.commands, game.senses[1:], strict=True), 1):
            self._commands.memory[:] = commands
            self._handlers["pace"] = (max(senses["ticks"], 1) + SLACK_TICKS * bool(senses["ending"]),) * 2
            self._step(0, WORLDS)
            self._simulator.check()
            yield step, senses

    def _cells_around(self, senses: Any) -> list[int]:
        """Where the grids hold the player's own two cells."""
        cells, start = [], 0
        feet = [math.floor(senses[axis]) for axis in "xyz"]
        for *corner, width, height, depth, absolute in self._handlers["grids"].tolist():
            x, y, z = (at * absolute - low for at, low in zip(feet, corner, strict=True))
            if 0 <= x < width and 0 <= z < depth:
                cells += [start + (up * depth + z) * width + x for up in (y, y + 1) if 0 <= up < height]
            start += width * height * depth
        return cells

    def _blocks(self, step: int, grid: NDArray[np.uint8], grids: NDArray[np.uint8]) -> list[Parting]:
        """Fire can do more than a few hundred worlds show, so whatever it could have done is chance."""
        ours = grids[0]
        if not len(differing := np.flatnonzero(grid != ours)):
            return []
        burnt = (
            _FIRE_CAN_CHANGE[ours] & _FIRE_CAN_CHANGE[grid] & (np.isin(ours, (AIR, FIRE)) | np.isin(grid, (AIR, FIRE)))
        )
        by_chance = (grids == grid).any(0) | (burnt & (grids == FIRE).any())
        cell = differing[np.argmin(by_chance[differing])]
        names = (BY_KIND[kind].name if kind in BY_KIND else "an unknown block" for kind in (grid[cell], ours[cell]))
        return [Parting(step, f"grid[{cell}]", next(names), next(names), _cause(not by_chance[cell]))]


def _without_frames(mission: Mission) -> Mission:
    """They are not compared, so none is drawn."""
    handlers = tuple(handler for handler in mission.handlers if not isinstance(handler, Producer))
    return dataclasses.replace(mission, handlers=handlers)


def _numbers(senses: Any, worlds: Any) -> Iterator[tuple[str, float, NDArray[Any], float]]:
    if senses["ending"]:
        return
    for field, tolerance in TOLERANCES.items():
        value, values = float(senses[field]), worlds[field]
        yield field, value, value + (values - value + 180) % 360 - 180 if field == "yaw" else values, tolerance
    for field, count in (("items carried", _items_carried), (GHASTS, _ghasts_alive)):
        yield field, float(count(senses)), count(worlds), 0


def _items_carried(senses: Any) -> Any:
    return senses["inventory"]["count"].sum(-1, dtype=int)


def _alive(senses: Any, kinds: tuple[int, ...]) -> Any:
    entities = senses["entities"]
    listed = np.arange(entities.shape[-1]) < np.expand_dims(senses["entity_count"], -1)
    return listed & np.isin(entities["kind"], kinds) & (entities["life"] > 0)


def _ghasts_alive(senses: Any) -> Any:
    return _alive(senses, (GHAST,)).sum(-1)


def _has_its_animals(senses: Any, worlds: Any) -> Any:
    """Which worlds have an animal wherever the game has one."""
    ours, theirs = worlds["entities"][..., None], senses["entities"][_alive(senses, ANIMALS)]
    near = np.hypot(ours["x"] - theirs["x"], ours["z"] - theirs["z"]) <= ANIMAL_LEEWAY
    return (near & _alive(worlds, ANIMALS)[..., None]).any(1).all(1)


def _parting(
    step: int, field: str, value: float, values: NDArray[Any], tolerance: float, judged: bool
) -> list[Parting]:
    if abs(value - values[0]) <= tolerance:
        return []
    # Over many steps, jitter alone would carry a pose just outside what a few hundred worlds show.
    margin = tolerance + (np.ptp(values) / 2 if field in POSE else 0)
    within_reach = values.min() - margin <= value <= values.max() + margin
    return [Parting(step, field, f"{value:.7g}", f"{values[0]:.7g}", _cause(judged and not within_reach))]


def _cause(by_rule: bool) -> Literal["chance", "rule"]:
    return "rule" if by_rule else "chance"


def _words(ending: int) -> str:
    return ", ".join(word for flag, word in ENDINGS.items() if ending & flag) or "running"
