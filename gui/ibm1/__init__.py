"""The IBM Model 1 window."""
