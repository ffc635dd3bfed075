"""Malmo's handlers: commands, observations, rewards, endings, drawing and timing."""
