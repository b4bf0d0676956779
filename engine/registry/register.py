"""The models that the user added, with their languages, in a versioned JSON file."""

import os
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs

from beamscope.engine.registry.info import Coverage
from beamscope.engine.storage.locking import updating
from beamscope.engine.storage.versioned import read_stored, write_stored

VERSION = 1


@dataclass(frozen=True)
class Added:
    family: str
    coverage: Coverage


@dataclass
class _Register:
    version: int = VERSION
    models: dict[str, Added] = field(default_factory=dict)


def config_folder() -> Path:
    return Path(os.environ.get("BEAMSCOPE_CONFIG") or platformdirs.user_config_path("beamscope", False))


def read_register() -> dict[str, Added]:
    path = config_folder() / "models.json"
    register = read_stored(path, _Register, VERSION, "the list of added models", "Mend or delete it.")
    return register.models if register else {}


def register_model(name: str, model: Added | None) -> None:
    """None takes it off the list. What other processes have added meanwhile stays."""
    with updating(path := config_folder() / "models.json"):
        models = {each: added for each, added in (read_register() | {name: model}).items() if added}
        write_stored(path, _Register(models=models))
