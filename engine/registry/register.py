"""The models that the user added, with their languages, in a versioned JSON file."""

import os
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs

from beamscope.engine.registry.info import Coverage
from beamscope.engine.storage.locking import updating
from beamscope.engine.storage.versioned import JsonFormat


@dataclass(frozen=True)
class Added:
    family: str
    coverage: Coverage


@dataclass
class _Register:
    models: dict[str, Added] = field(default_factory=dict)


_FORMAT = JsonFormat(_Register, "list of added models", "Mend or delete it.")


def config_folder() -> Path:
    return Path(os.environ.get("BEAMSCOPE_CONFIG") or platformdirs.user_config_path("beamscope", False))


def read_register() -> dict[str, Added]:
    register = _FORMAT.read(config_folder() / "models.json")
    return register.models if register else {}


def register_model(name: str, model: Added | None) -> None:
    """None takes it off the list. What other processes have added meanwhile stays."""
    with updating(path := config_folder() / "models.json"):
        models = {each: added for each, added in (read_register() | {name: model}).items() if added}
        _FORMAT.write(path, _Register(models=models))
