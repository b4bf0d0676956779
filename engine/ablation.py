"""Naming the attention heads that a search switches off.

A name is `KIND`, `KIND:LAYER` or `KIND:LAYER.HEAD`, and counts from 1 as the window does. `cross:3` is all of
the third layer's cross-attention. A head that is off adds nothing to its layer's output.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from itertools import groupby
from typing import NamedTuple, TypeAlias

from beamscope.engine.errors import BeamscopeError

KINDS = {"encoder": "encoder self-attention", "decoder": "decoder self-attention", "cross": "cross-attention"}
_NAME = re.compile(rf"({'|'.join(KINDS)})(?::([1-9][0-9]{{0,3}})(?:\.([1-9][0-9]{{0,3}}))?)?")

Shapes: TypeAlias = Mapping[str, tuple[int, int]]
"""The numbers of layers and of heads, for each kind of attention that a model has."""


class Head(NamedTuple):
    kind: str
    layer: int  # From 0, as is `number`.
    number: int


class _Name(NamedTuple):
    kind: str
    numbers: tuple[int, ...]  # From 1: none, the layer, or the layer and the head.

    def __str__(self) -> str:
        return f"{self.kind}:{'.'.join(map(str, self.numbers))}" if self.numbers else self.kind


def name_of(kind: str, *indices: int) -> str:
    """The name of a kind, a layer or a head, from indices that count from 0."""
    return str(_Name(kind, tuple(index + 1 for index in indices)))


def normalised(names: str | Iterable[str]) -> tuple[str, ...]:
    """The names in order, without those that another includes. A malformed one is refused."""
    listed = names if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    parsed = set(map(_parse, listed))
    kept = (
        name
        for name in parsed
        if not any(_Name(name.kind, name.numbers[:length]) in parsed for length in range(len(name.numbers)))
    )
    return tuple(map(str, sorted(kept, key=lambda name: (list(KINDS).index(name.kind), name.numbers))))


def is_off(names: Collection[str], head: Head) -> bool:
    including = name_of(head.kind), name_of(head.kind, head.layer), name_of(*head)
    return any(name in names for name in including)


def all_heads(shapes: Shapes) -> list[Head]:
    return [
        Head(kind, layer, number)
        for kind, (layers, heads) in shapes.items()
        for layer in range(layers)
        for number in range(heads)
    ]


def named_heads(names: Collection[str], shapes: Shapes) -> frozenset[Head]:
    return frozenset(head for head in all_heads(shapes) if is_off(names, head))


def shortest_names(heads: Collection[Head], shapes: Shapes) -> tuple[str, ...]:
    """The inverse of `named_heads`. A layer or a kind whose heads are all there is named as a whole."""
    on = [head for head in all_heads(shapes) if head not in heads]
    partly_on = {name for head in on for name in (name_of(head.kind), name_of(head.kind, head.layer))}
    names = {name for h in heads for name in (name_of(h.kind), name_of(h.kind, h.layer), name_of(*h))}
    return normalised(names - partly_on)


def require_heads(names: Iterable[str], shapes: Shapes, model: str) -> None:
    """Refuse a name of something that the model does not have."""
    if not shapes:
        raise BeamscopeError(f"{model} has no attention heads that Beamscope can switch off.")
    for name in map(_parse, names):
        if name.kind not in shapes:
            raise BeamscopeError(
                f"{model} has no {KINDS[name.kind]} to switch off. Choose {' or '.join(shapes)} heads."
            )
        layers, heads = shapes[name.kind]
        if any(number > most for number, most in zip(name.numbers, (layers, heads), strict=False)):
            raise BeamscopeError(
                f"{model} has no {name}. Its {KINDS[name.kind]} has layers 1 to {layers}, "
                f"and heads 1 to {heads}."
            )


def describe(names: Iterable[str]) -> str:
    """Normalised names in words, as in "cross-attention layer 3 (whole), layer 4 heads 1+2"."""
    parts = []
    for kind, of_kind in groupby(map(_parse, names), lambda name: name.kind):
        layers = []
        for layer, of_layer in groupby((name.numbers for name in of_kind), lambda numbers: numbers[:1]):
            heads = [str(numbers[1]) for numbers in of_layer if len(numbers) > 1]
            if heads:
                layers.append(f"layer {layer[0]} head{'s' if len(heads) > 1 else ''} {'+'.join(heads)}")
            else:
                layers.append(f"layer {layer[0]} (whole)" if layer else "in every layer")
        parts.append(f"{KINDS[kind]} {', '.join(layers)}")
    return "; ".join(parts)


def _parse(name: object) -> _Name:
    if not (found := isinstance(name, str) and _NAME.fullmatch(name)):
        raise BeamscopeError(
            "heads_off takes encoder, decoder or cross, then perhaps a layer and a head counted from 1, "
            f"as in cross:3 or encoder:2.5, not {name!r}."
        )
    return _Name(found[1], tuple(int(number) for number in found.groups()[1:] if number))
