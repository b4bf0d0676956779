"""Pinned runs side by side, and sweeps of one option."""
