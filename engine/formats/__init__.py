"""Clients' files: each format reads into units, and writes their translations into a copy of itself."""
