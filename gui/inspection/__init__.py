"""The selection that all views of a search share, and those views."""
