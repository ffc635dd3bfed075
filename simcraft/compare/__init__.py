"""Runs and transfers side by side, over seeds and learners. Nothing here loads PyTorch or runs a task."""
