"""Training a Lab model: its data, its loop, and what can be watched meanwhile."""
