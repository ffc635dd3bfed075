"""Talking to Project Malmo. The package holds its place in the layout and has no client yet."""
