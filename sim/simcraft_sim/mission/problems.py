"""What may be wrong with a mission."""

from typing import Literal, NamedTuple

from simcraft_sim.errors import MissionError

Kind = Literal["invalid", "unsupported", "approximated"]
"""Malmo refuses it; Malmo runs it and the simulator does not; or both run it, with a difference."""


class Problem(NamedTuple):
    line: int
    """Zero for the file as a whole."""
    element: str
    kind: Kind
    message: str

    def __str__(self) -> str:
        return f"line {self.line}: " * bool(self.line) + "invalid XML: " * (self.kind == "invalid") + self.message


class ProblemError(MissionError):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.problem = problem


class UnluckyError(MissionError):
    """A decorator fails in Malmo with this seed, and might not with another."""
