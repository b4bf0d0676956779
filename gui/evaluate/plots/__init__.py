"""The plots beside the table of outputs."""
