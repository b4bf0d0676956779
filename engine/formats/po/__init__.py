"""Gettext's PO and POT files."""
