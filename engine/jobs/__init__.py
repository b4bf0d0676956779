"""A translator's job on one document: its segments, glossary, memory and project file."""
