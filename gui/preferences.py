"""What the window remembers between launches, in a versioned JSON file."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from beamscope.engine.documents.atomic import replacing
from beamscope.engine.errors import BeamscopeError, first_line
from beamscope.engine.library.register import config_folder
from beamscope.gui.explore.plan import Setup

VERSION = 1


@dataclass
class Preferences:
    version: int = VERSION
    setup: Setup = field(default_factory=Setup)
    text: str | None = None  # None until something is typed, which is when the example is shown.
    as_you_type: bool = True
    inspect: bool = True
    subwords: bool = False
    scheme: str = "system"
    zoom: float = 1.0
    geometry: bytes = b""
    layout: bytes = b""
    workspace: str = "Explore"
    recent: list[tuple[str, str]] = field(default_factory=list)  # A workspace and a project, newest first.


def settings_path() -> Path:
    return config_folder() / "settings.json"


def load_preferences(path: Path) -> tuple[Preferences, str]:
    """The preferences, and a message for the user if the file had to be set aside."""
    try:
        preferences = msgspec.json.decode(path.read_bytes(), type=Preferences)
        if preferences.version > VERSION:
            raise ValueError("a newer Beamscope wrote them")
    except FileNotFoundError:
        return Preferences(), ""
    except OSError as error:
        return (
            Preferences(),
            f"Cannot read the settings in {path}: {error.strerror}. The defaults are in use.",
        )
    except (ValueError, BeamscopeError) as error:
        kept = path.with_suffix(".unreadable.json")
        with suppress(OSError):
            path.replace(kept)
        return (
            Preferences(),
            f"The settings could not be read ({first_line(error)}). They were kept as {kept}.",
        )
    return preferences, ""


def save_preferences(path: Path, preferences: Preferences) -> None:
    with suppress(OSError):  # Writing the file reports the cause.
        path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(msgspec.json.format(msgspec.json.encode(preferences)))
