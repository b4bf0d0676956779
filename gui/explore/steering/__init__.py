"""Steering a search: alternatives, corrections, terms, and "why not this?"."""
