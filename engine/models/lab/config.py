"""What a Lab model's config.json says. It needs no torch."""

from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct

MODEL_TYPE = "beamscope-lab"
Architecture: TypeAlias = Literal["recurrent", "attention", "stacked", "transformer"]
TITLES: dict[Architecture, str] = {
    "recurrent": "One vector",
    "attention": "Additive attention",
    "stacked": "Stacked, with residuals",
    "transformer": "Transformer",
}
# The first entries of every Lab vocabulary. The padding also starts the decoder.
PAD, END, UNKNOWN, MASK = range(4)
CONTROLS = ("<pad>", "</s>", "<unk>", "<mask>")
POSITIONS = 256  # The most tokens on either side.

_Size: TypeAlias = Annotated[int, Meta(ge=1, le=4096)]


class Shape(Struct, frozen=True):
    embedding: _Size
    hidden: _Size  # In the Transformer, the width of the feed-forward blocks.
    layers: Annotated[int, Meta(ge=1, le=24)] = 1
    heads: _Size = 1
    dropout: Annotated[float, Meta(ge=0, lt=1)] = 0.0


class LabConfig(Struct, frozen=True):
    architecture: Architecture
    shape: Shape
    vocab_size: Annotated[int, Meta(ge=len(CONTROLS), le=1_000_000)]
    sources: tuple[str, ...]  # The languages that it has read, and those that it has written.
    targets: tuple[str, ...]
    tags_target: bool = False  # Whether a token before the source names the target language.
    reverse_source: bool = False


def target_tag(language: str) -> str:
    return f"<2{language}>"
