"""The errors that users see."""

from enum import IntEnum


class InputError(ValueError):
    """Something the caller gave cannot be used. The message names the cause and the fix."""


class MissionError(InputError):
    """A mission is malformed, or asks for something that is not simulated."""


class RunError(RuntimeError):
    """Good input, but the work cannot go on."""


class Fault(IntEnum):
    """What compiled code leaves in a world in place of raising. Zero is no fault."""

    CHUNKS_FULL = 1
    UPDATES_FULL = 2
    DISTURBED_FULL = 3
    ENTITIES_FULL = 4
    TOUCHED_FULL = 5
    UNSIMULATED_COMMAND = 6
    BAD_COMMAND = 7
    BAD_LEVEL = 8
    NOT_RESET = 9
    PLAIN_WORLD = 10
    STOCKS_FULL = 11


_MISUSES = {
    Fault.UNSIMULATED_COMMAND: "was sent a `use` that is not simulated, such as of a bow, a potion or a minecart",
    Fault.PLAIN_WORLD: "has no rules for something that it met; raise Capacity.entities, and set Capacity.full",
    Fault.BAD_COMMAND: "was sent an unknown verb, or an argument that is not a number",
    Fault.BAD_LEVEL: "was to start a level past the end of the table",
    Fault.NOT_RESET: "was stepped before it was reset",
}


class WorldFaultError(RunError):
    """A world cannot go on as the game would."""

    def __init__(self, world: "int | WorldFaultError", fault: Fault = Fault.NOT_RESET) -> None:
        """Gymnasium raises a worker's error again by calling its class on it."""
        super().__init__(*world.args if isinstance(world, WorldFaultError) else (world, fault))
        self.world, self.fault = self.args

    def __str__(self) -> str:
        if self.fault in _MISUSES:
            return f"world {self.world} {_MISUSES[self.fault]}"
        buffer = self.fault.name.removesuffix("_FULL").lower()
        return f"world {self.world} has filled its `{buffer}` buffer; raise Capacity.{buffer}"
