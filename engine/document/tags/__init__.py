"""Hiding a segment's tags from the model, and placing them in its translation."""
