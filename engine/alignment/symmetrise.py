"""Joining the links of two one-way alignments."""

from collections.abc import Set

Link = tuple[int, int]  # A source word's index, and a target word's.

_NEIGHBOURS = ((-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1))


def grow_diag_final(forward: Set[Link], backward: Set[Link]) -> set[Link]:
    """Koehn's heuristic: start from the links that both have, and add others that reach an unlinked word.

    Neighbours of links already taken go first. The final step tries the rest, `forward` before `backward`.
    """
    union = forward | backward
    links = set(forward & backward)
    sources, targets = {i for i, _ in links}, {j for _, j in links}

    def offer(i: int, j: int) -> None:
        if (i, j) in union and (i not in sources or j not in targets):
            links.add((i, j))
            sources.add(i)
            targets.add(j)

    size = 0
    while size < len(links):
        size = len(links)
        for i, j in sorted(union):
            if (i, j) in links:
                for down, across in _NEIGHBOURS:
                    offer(i + down, j + across)
    for i, j in (*sorted(forward), *sorted(backward)):
        offer(i, j)
    return links
