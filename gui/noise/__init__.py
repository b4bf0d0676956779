"""BART's pre-training: a text under each kind of noise, and a model's reconstructions."""
