"""Catch the mob: reach a wandering animal in a pen with obstacles."""
