"""Probe missions that measure a game beside the simulator, and the profile that fits what they find."""
