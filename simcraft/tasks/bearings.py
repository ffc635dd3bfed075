"""What the tasks' observations share: numbers from -1 to 1, as the player sees them."""

from simcraft_sim.compiled.kernels import inline_rule


@inline_rule
def clamped(value: float) -> float:
    return min(max(value, -1.0), 1.0)


@inline_rule
def right_and_ahead(heading_x: float, heading_z: float, dx: float, dz: float) -> tuple[float, float]:
    """How far a level vector goes each way, for a player who faces along this unit vector."""
    return dz * heading_x - dx * heading_z, dx * heading_x + dz * heading_z
