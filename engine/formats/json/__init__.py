"""JSON resource files."""
