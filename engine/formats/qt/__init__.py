"""Qt Linguist's translation files."""
