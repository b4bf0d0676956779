"""Checks before delivery. None needs a model."""
