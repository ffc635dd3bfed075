"""Learners, and the runs that they leave. The only part that always needs PyTorch."""
