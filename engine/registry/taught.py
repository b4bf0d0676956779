"""The record in a taught model's folder: its base, and how it did. It holds none of the text it learnt."""

from pathlib import Path

from msgspec import Struct

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.storage.versioned import JsonFormat

RECORD_FILE = "taught.json"
CONFIG_FILE, WEIGHTS_FILE = "adapter_config.json", "adapter_model.safetensors"  # peft's names.
SIGNIFICANT = 0.05


class Scores(Struct, frozen=True):
    chrf: float
    bleu: float


class Comparison(Struct, frozen=True):
    """A model before and after teaching, on pairs that it did not learn from."""

    held_out: int
    before: Scores
    after: Scores
    p_values: Scores  # Of the paired bootstrap test.

    @property
    def improved(self) -> bool:
        """Whether chrF rose by more than chance explains."""
        return self.after.chrf > self.before.chrf and self.p_values.chrf < SIGNIFICANT


class Taught(Struct, frozen=True):
    base: str  # A hub id, or an absolute folder.
    base_digest: str  # Of its weights.
    directions: tuple[tuple[str, str], ...]
    pairs: int  # That it learns from.
    settings_digest: str  # A run is resumed only with the same.
    template: str | None = None
    comparison: Comparison | None = None  # None until the teaching has ended.

    def warnings(self, name: str) -> tuple[str, ...]:
        notes = []
        if self.comparison and not self.comparison.improved:
            notes.append(f"{name} did not translate its held-out pairs clearly better after teaching.")
        if self.template:
            notes.append(f"{name} was taught with the template “{self.template}”.")
        return tuple(notes)


_FORMAT = JsonFormat(Taught, "record of a taught model")


def read_taught(folder: Path) -> Taught | None:
    """None for any other folder."""
    return _FORMAT.read(folder / RECORD_FILE)


def write_taught(folder: Path, taught: Taught) -> None:
    _FORMAT.write(folder / RECORD_FILE, taught)


def locate_base(name: str, taught: Taught) -> Path:
    """The folder of the model that `name` was taught from. It is never downloaded unasked."""
    from beamscope.engine.registry import hub  # Slow to import, and the window needs only the record's types.

    folder = hub.installed(taught.base)
    if folder and not hub.missing_part(folder):
        return folder
    if Path(taught.base).is_absolute():
        remedy = f"Put it back, or write its new place as the base in {RECORD_FILE}."
    else:
        remedy = f"Get it under Translate > Models, or with 'beamscope models download {taught.base}'."
    raise BeamscopeError(f"{name} was taught from {taught.base}, which is missing. {remedy}")


def require_adapter(name: str, folder: Path, taught: Taught) -> None:
    if (folder / WEIGHTS_FILE).is_file():
        return
    if taught.comparison:
        raise BeamscopeError(f"{name} is not a complete model: it has no {WEIGHTS_FILE}.")
    raise BeamscopeError(f"The teaching of {name} has not finished. Resume it first.")


def checkpoint_folder(name: str, folder: Path) -> Path:
    """Where a model's full weights are: in its own folder, or for a taught model in its base's."""
    taught = read_taught(folder)
    return locate_base(name, taught) if taught else folder


def is_complete(folder: Path) -> bool:
    """Whether a model has all its files, and a taught one its base too."""
    try:
        if taught := read_taught(folder):
            require_adapter(folder.name, folder, taught)
            folder = locate_base(folder.name, taught)
    except BeamscopeError:  # Loading it gives the cause.
        return False

    from beamscope.engine.registry import hub

    return hub.missing_part(folder) is None
