"""The text being explored, its settings, and the searches that it needs."""
