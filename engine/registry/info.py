"""What a front end knows about a model, without torch."""

from collections.abc import Callable
from dataclasses import dataclass, field

from beamscope.engine import languages
from beamscope.engine.errors import BeamscopeError

STARTER_MODEL = "google-t5/t5-small"  # For lessons and the Python API, and where a better default is refused.
DEVICES = ("auto", "cpu", "cuda", "mps")
PRECISIONS = ("exact", "fast")
LAB_FAMILY = "Lab"  # How the family of a model that Beamscope trained begins.
TAUGHT_FAMILY = "Taught"  # How that of a model with an adapter begins.
LOCAL_REVISION = "local"  # The revision of a folder that is not a download.

Progress = Callable[[int, int], None]
"""Told how much is done and how much there is: bytes of a download, or sentences of a calibration."""


@dataclass(frozen=True)
class Coverage:
    """The languages that a model translates: any source into any other target. None stands for any."""

    sources: frozenset[str] | None
    targets: frozenset[str] | None

    @property
    def is_open(self) -> bool:
        """Whether it accepts languages that it may never have been taught."""
        return self.sources is None or self.targets is None

    def covers(self, source: str, target: str) -> bool:
        return source != target and None not in (_find(source, self.sources), _find(target, self.targets))

    def match(self, model: str, source: str, target: str) -> tuple[str, str]:
        """The model's own codes for a pair."""
        if source == target:
            raise BeamscopeError(
                f"Source and target are both {languages.name(source)}. Choose another target."
            )
        if self.targets == frozenset():
            raise BeamscopeError(
                f'{model} is not a translation model. Use the task "prompt", or give a template.'
            )
        known_source, known_target = _find(source, self.sources), _find(target, self.targets)
        if known_source is None or known_target is None:
            raise BeamscopeError(
                f"{model} does not translate {languages.name(source)} to {languages.name(target)}. "
                f"It translates {self.describe()}."
            )
        return known_source, known_target

    def describe(self, most: int = 12) -> str:
        sources, targets = (
            "any language" if side is None else languages.listing(side, most)
            for side in (self.sources, self.targets)
        )
        if self.targets == frozenset():
            return "none"
        if self.sources == self.targets:
            return "any pair" if self.is_open else f"between {sources}"
        return f"{sources} to {targets}"


ANY_PAIR = Coverage(None, None)
NO_PAIR = Coverage(frozenset(), frozenset())


def _find(code: str, side: frozenset[str] | None) -> str | None:
    return code if side is None else languages.closest(code, side)


@dataclass(frozen=True)
class ModelIdentity:
    """Equal only for the same weights. `identity.identify` makes one."""

    checkpoint: str  # A hub id or a folder, as the user named it. For a taught model, its base.
    revision: str  # The hub's commit, or LOCAL_REVISION.
    adapter: str | None  # A taught model's folder, as the user named it.
    fingerprint: str  # Changes when the checkpoint's or the adapter's weights do.


@dataclass(frozen=True)
class ModelInfo:
    identity: ModelIdentity
    family: str
    device: str
    precision: str  # The one that runs, which a note explains if it is not the one asked for.
    coverage: Coverage
    defaults: dict[str, float] = field(default_factory=dict)  # By the names of Decoding's options.
    notes: tuple[str, ...] = ()  # What the user should be warned of.
    template: str | None = None  # Its own wording of the request; None if it takes none.
    fallbacks: tuple[str, ...] = ()  # The notes on why a quicker device, precision or decoder is not used.

    @property
    def name(self) -> str:
        return self.identity.adapter or self.identity.checkpoint

    @property
    def revision(self) -> str:
        return self.identity.revision

    def coverage_with(self, template: str | None) -> Coverage:
        """With their own template, users decide what the model is asked."""
        return ANY_PAIR if template and self.template is not None else self.coverage
