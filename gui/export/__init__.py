"""Saving views as SVG, PDF and PNG."""
