"""Seeded random use of the real window, while its engines are killed now and then."""
