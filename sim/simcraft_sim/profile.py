"""What the simulator must assume about the game: Malmo's lag, and the constants that no recording confirms."""

import dataclasses
import re
from dataclasses import dataclass, field
from typing import Any

from simcraft_sim.errors import InputError

FORMAT = 1
LONGEST_DELAY = 200

Ticks = int | tuple[int, int]
Amount = float | tuple[float, float]
"""A value, or a range from which each episode draws its own."""


def _within(low: float, high: float, default: Any) -> Any:
    return field(default=default, metadata={"limits": (low, high)})


def ends_of(value: Any) -> tuple[Any, Any]:
    return value if isinstance(value, tuple) else (value, value)


@dataclass(frozen=True)
class Profile:
    """The defaults are fitted to recordings of the game, or else taken from descriptions of it."""

    format: int = FORMAT
    stand_in: bool = False
    """Whether it was measured on the stand-in, and so says nothing of Minecraft."""

    command_delay: Ticks = _within(0, LONGEST_DELAY, 1)
    """Ticks from an observation until the commands that answer it run."""
    slow_commands: Amount = _within(0, 0.99, 0.08)
    """The share of steps whose commands wait one tick more."""
    late_stats: bool = True
    """Whether stats and grids are the server's, from the tick before."""
    repeats: Amount = _within(0, 0.99, 0.09)
    """The share of observations that repeat the last one's stats. The next fresh one skips a tick."""
    turn_jitter: Amount = _within(0, 0.99, 0.28)
    """Turning follows the wall clock, on which a tick falls up to this share of a tick early or late."""
    turn_drift: Amount = _within(0, 0.99, 0.04)
    """The most that an episode's clock runs fast or slow."""

    fire_spread: Amount = _within(0.1, 30, 1.0)
    """How many times as often as usual fire spreads, burns and ages."""
    fire_damage: Amount = _within(0, 20, 1.0)
    """The life that a tick in fire costs."""

    colours: dict[str, tuple[str, ...]] = field(default_factory=dict, hash=False)
    """What the game's colour map shows for each texture, as six hexadecimal digits, the commonest first."""

    def __post_init__(self) -> None:
        for name, (low, high) in LIMITS.items():
            first, last = ends_of(value := getattr(self, name))
            if not low <= first <= last <= high:
                raise InputError(f"{name} must lie from {low} to {high}, a range with its low end first, not {value}")
        for name, colours in self.colours.items():
            if not all(re.fullmatch("[0-9a-fA-F]{6}", colour) for colour in colours):
                raise InputError(f"each colour of {name} must be six hexadecimal digits, not {list(colours)}")

    @property
    def shortest_move(self) -> int:
        """The fewest ticks in which a discrete move can show."""
        return int(1 + ends_of(self.command_delay)[0] + self.late_stats)

    @property
    def usual_delay(self) -> int:
        """Of commands, for a scripted agent to allow for."""
        return round(float(sum(ends_of(self.command_delay)) / 2))

    def without_lag(self) -> "Profile":
        return dataclasses.replace(
            self, command_delay=0, slow_commands=0.0, late_stats=False, repeats=0.0, turn_jitter=0.0, turn_drift=0.0
        )


LIMITS = {each.name: each.metadata["limits"] for each in dataclasses.fields(Profile) if each.metadata}
TIMINGS = {"malmo": Profile(), "ideal": Profile().without_lag()}
