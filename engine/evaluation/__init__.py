"""Test sets: their project file, metrics, labels and probes."""
