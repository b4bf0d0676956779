"""The page that probes for gender bias."""
