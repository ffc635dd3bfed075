"""The same levels in the simulator and in the game, and a report on how they differ."""
