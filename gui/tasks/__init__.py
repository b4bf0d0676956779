"""The way to background work."""
