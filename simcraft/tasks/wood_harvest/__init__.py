"""Harvest wood by sight, after Surviv.ai."""
