"""Demonstrations: whole episodes to learn from or to compare with, from datasets and from Malmo's recordings."""
