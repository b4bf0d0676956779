"""Metrics: the page for a test set, and the window for one sentence."""
