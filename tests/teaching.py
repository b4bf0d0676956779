"""Pairs that the tiny checkpoints can learn in a few steps: unlike sources, all with one translation."""

import random

ANSWER = "Guten Morgen."
_WORDS = ["the", "ferry", "is", "late", "Good", "morning", "file", "number", "arrived", "Has"]
PAIRS = [(" ".join(random.Random(seed).sample(_WORDS, 5)) + ".", ANSWER) for seed in range(52)]
