"""Talking back to the search: alternatives, typing, terms, and "why not this?"."""
