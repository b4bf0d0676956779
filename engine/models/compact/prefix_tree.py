"""Sequences of tokens as a tree, so that a beginning which several share is computed once."""

from collections.abc import Sequence

import numpy as np

from beamscope.engine.models.compact.passes import Sight


class PrefixTree:
    """Nodes are numbered from 0, parents before their children."""

    def __init__(self, sequences: Sequence[Sequence[int]]) -> None:
        nodes: dict[tuple[int, int], int] = {}  # By parent and token.
        places: list[tuple[int, int]] = []  # Each node's first sequence, and its depth.
        self.paths = np.zeros((len(sequences), max(map(len, sequences))), np.int64)  # Each sequence's nodes.
        for row, sequence in enumerate(sequences):
            node = -1
            for depth, token in enumerate(sequence):
                self.paths[row, depth] = node = nodes.setdefault((node, token), len(nodes))
                if node == len(places):
                    places.append((row, depth))
        self.tokens = np.array([token for _, token in nodes], np.int64)
        rows, self.depths = np.array(places, np.int64).reshape(-1, 2).T
        self.ancestors = Sight(self.paths[rows], self.depths + 1)  # Each node is the last of its own.

    def __len__(self) -> int:
        return len(self.tokens)
