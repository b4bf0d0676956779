"""Word links: from calibrated attention heads, and from IBM Model 1."""
