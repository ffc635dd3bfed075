"""The fire maze, after Vivere."""
