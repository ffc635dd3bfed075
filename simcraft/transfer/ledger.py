"""A transfer's folder. Each episode is saved as it ends, so that nothing finished is ever played twice."""

import csv
import io
import threading
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from simcraft.checked import checked
from simcraft.evaluation import episode_with
from simcraft.files import claim_folder, damaged, read_json, replace_file, write_json
from simcraft.transfer.parting import Comparison
from simcraft_bridge.lag import LagCounts
from simcraft_bridge.observations import MINECRAFT
from simcraft_bridge.recording import Recording
from simcraft_sim.errors import InputError

FORMAT = 1
SIDES = ("simulator", "game")
SCORES = ("outcome", "total_reward", "steps", "ticks")
COLUMNS = ("episode", "seed", "stand_in", *(f"{side}_{score}" for side in SIDES for score in SCORES))


@dataclass(frozen=True)
class Side:
    outcome: Literal["success", "death", "timeout"]
    total_reward: float
    steps: int
    ticks: int
    path: list[tuple[float, float]]
    """The x and z after each step."""
    actions: list[int] | list[list[float]] = field(default_factory=list)
    figures: dict[str, float] = field(default_factory=dict)
    """Older folders have neither these nor the actions."""


@dataclass(frozen=True, kw_only=True)
class Pair:
    """One level, played on both sides."""

    format: int = FORMAT
    episode: int
    seed: int
    client: str
    played_in: str
    quit_code: str
    simulator: Side
    game: Side
    comparison: Comparison
    lag: LagCounts

    @property
    def stand_in(self) -> bool:
        return self.played_in != MINECRAFT


def scores_of(pairs: list[Pair], side: str) -> NDArray[np.void]:
    sides: list[Side] = [getattr(pair, side) for pair in pairs]
    figures = [name for name in sides[0].figures if all(name in each.figures for each in sides)]

    def row(each: Side) -> tuple[Any, ...]:
        scores = each.outcome == "success", each.outcome == "timeout", each.total_reward, each.steps
        return *scores, *(each.figures[name] for name in figures)

    return np.array(list(map(row, sides)), episode_with(figures))


class Ledger:
    """`plan` is what is being measured. Resuming must not change it, and fills in the rest. `add` is for any thread."""

    def __init__(self, path: Path, plan: dict[str, Any], resume: bool) -> None:
        self.path, self.result, self.report = path, path / "transfer.json", path / "report.html"
        self._description, self._table, self._lock = path / "plan.json", path / "episodes.csv", threading.Lock()
        self.plan, self.pairs = plan, dict[int, Pair]()
        self.drops: list[str] = []
        self.episodes: int | None = None
        if resume:
            self._read()

    def first(self, episodes: int) -> list[Pair]:
        """Those of the first so many levels that have been played, in order."""
        return [self.pairs[number] for number in sorted(self.pairs) if number < episodes]

    def open(self, episodes: int) -> None:
        if self.episodes is None:
            claim_folder(self.path, self._description)
        self.episodes = episodes
        self._write_plan()
        for folder in ("episodes", "recordings"):
            (self.path / folder).mkdir(exist_ok=True)
        replace_file(self._table, _rows([COLUMNS, *(_row(self.pairs[number]) for number in sorted(self.pairs))]))

    def add(self, pair: Pair, recording: Recording) -> None:
        name = f"{pair.episode:05}"
        replace_file(self.path / "recordings" / f"{name}.tgz", recording.archive(name))
        write_json(self.path / "episodes" / f"{name}.json", asdict(pair), indent=None)
        with self._lock, self._table.open("ab") as table:
            table.write(_rows([_row(pair)]))
            self.pairs[pair.episode] = pair

    def drop(self, reason: str) -> None:
        self.drops.append(reason)
        self._write_plan()

    def _write_plan(self) -> None:
        write_json(self._description, {"format": FORMAT, **self.plan, "episodes": self.episodes, "drops": self.drops})

    def _read(self) -> None:
        if not self._description.exists():
            raise InputError(f"{self.path} has no {self._description.name}, so there is no transfer to resume there")
        stored = read_json(self._description, FORMAT)
        if not (isinstance(stored.get("episodes"), int) and isinstance(stored.get("drops"), list)):
            raise damaged(self._description, "it lacks its episodes or drops")
        if differing := [name for name, value in self.plan.items() if stored.get(name) != value]:
            raise InputError(f"--resume cannot change the {differing[0]} of {self.path}; choose another --out")
        self.episodes, self.drops = stored["episodes"], stored["drops"]
        self.plan = {name: value for name, value in stored.items() if name not in ("format", "episodes", "drops")}
        for path in (self.path / "episodes").glob("[0-9]*.json"):
            try:
                pair = checked(Pair, read_json(path, FORMAT), "field")
            except InputError as error:
                raise InputError(f"delete {path} to play its level again, since it cannot be read: {error}") from None
            self.pairs[pair.episode] = pair


def _row(pair: Pair) -> list[Any]:
    scores = (getattr(getattr(pair, side), score) for side in SIDES for score in SCORES)
    return [pair.episode, pair.seed, pair.stand_in, *scores]


def _rows(rows: list[Any]) -> bytes:
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue().encode()
