"""Labelling errors."""
