"""The Document workspace."""
