"""Seeded mutations of real files, given to each reader under a cap on memory and time."""
