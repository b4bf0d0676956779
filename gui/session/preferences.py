"""What the window remembers between launches, in a versioned JSON file that all windows share."""

from dataclasses import dataclass, field, fields, is_dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.registry.register import config_folder
from beamscope.engine.storage.locking import updating
from beamscope.engine.storage.versioned import DamagedFileError, JsonFormat
from beamscope.gui.session.plan import Setup
from beamscope.gui.session.steers import Steer

_RECENT_KEPT = 10
# Settings that make sense only together. A window that changes one of a group writes them all.
_GROUPS = (
    {"text", "unsplit", "steers", "pivot_edits"},
    {"model", "awaits_default", "source", "target", "task", "template", "via", "via_model"},
)

_Entries = list[tuple[str, str]]  # Recent projects: a workspace and a path, newest first.


@dataclass
class Preferences:
    setup: Setup = field(default_factory=Setup)
    text: str | None = None  # None until something is typed, which is when the example is shown.
    unsplit: bool = False  # Whether the text is one segment, however many sentences it has.
    # Each of these begins with a sentence of the text, and the language that it is translated into.
    steers: list[tuple[str, str, Steer]] = field(default_factory=list)
    pivot_edits: list[tuple[str, str | None, str]] = field(default_factory=list)
    as_you_type: bool = True
    inspect: bool = True
    subwords: bool = False
    scheme: str = "system"
    zoom: float = 1.0
    geometry: bytes = b""
    layout: bytes = b""
    workspace: str = "Explore"
    recent: _Entries = field(default_factory=list)


_FORMAT = JsonFormat(Preferences, "settings file")


def settings_path() -> Path:
    return config_folder() / "settings.json"


def load_preferences(path: Path) -> tuple[Preferences, str]:
    """The preferences, and a message for the user if the defaults stand in for them.

    A damaged file is set aside. One that cannot be opened, or that a newer Beamscope wrote, is left alone.
    """
    try:
        return _FORMAT.read(path) or Preferences(), ""
    except DamagedFileError as error:
        return Preferences(), f"{error} {_set_aside(path)}"
    except BeamscopeError as error:
        return Preferences(), f"{error} The defaults are in use."


def save_preferences(path: Path, preferences: Preferences, since: Preferences | None = None) -> None:
    """Write the settings that differ from `since`, by default from the defaults, and keep the file's others.

    Another window may have changed those. A file that cannot be read is an error, and is not replaced.
    """
    since = since or Preferences()
    with updating(path):
        stored = _FORMAT.read(path)
        if stored:
            recent = merge_recent(stored.recent, since.recent, preferences.recent)
            preferences = replace(_merged(stored, since, preferences), recent=recent)
        if preferences != stored:
            _FORMAT.write(path, preferences)


def merge_recent(stored: _Entries, before: _Entries, now: _Entries) -> _Entries:
    """`stored`, headed by the projects that a window opened while its list went from `before` to `now`."""
    heads = (now[:length] for length in range(len(now)))
    opened = next((head for head in heads if headed_by(head, before) == now), now)
    return headed_by(opened, stored)


def headed_by(newest: _Entries, entries: _Entries) -> _Entries:
    """`newest`, then the other entries, without repeats and cut to the length that is kept."""
    paths = {path for _, path in newest}
    return [*newest, *(entry for entry in entries if entry[1] not in paths)][:_RECENT_KEPT]


def _merged(stored: Any, before: Any, now: Any) -> Any:
    """`stored`, with what changed from `before` to `now`. Dataclasses are merged field by field."""
    if not is_dataclass(now):
        return now
    changed = {each.name for each in fields(now) if getattr(now, each.name) != getattr(before, each.name)}
    changed = changed.union(*(group for group in _GROUPS if group & changed))
    values = {name: _merged(*(getattr(each, name) for each in (stored, before, now))) for name in changed}
    return replace(stored, **values)


def _set_aside(path: Path) -> str:
    """Rename a damaged file, beside any earlier ones, and say what became of it."""
    names = (path.with_suffix(f".unreadable{f'-{n}' if n > 1 else ''}.json") for n in count(1))
    try:
        with updating(path):
            kept = path.rename(next(name for name in names if not name.exists()))
    except BeamscopeError:
        return "The defaults are in use."
    return f"They were kept as {kept}."
