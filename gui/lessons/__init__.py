"""Lessons, and presenting on a full screen."""
