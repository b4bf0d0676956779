"""Beamscope's Python API. The names in `__all__` are public, with the members that docs/python.md names."""

from importlib import import_module
from typing import TYPE_CHECKING

from beamscope.engine.errors import BeamscopeError

if TYPE_CHECKING:
    from beamscope.engine.decoding import Decoding
    from beamscope.engine.document.delivery import export_project
    from beamscope.engine.document.revision import update_project
    from beamscope.engine.events import Finished, Started, Step
    from beamscope.engine.quality.score import Score
    from beamscope.engine.text.noise import corrupt
    from beamscope.engine.trace import Trace
    from beamscope.engine.training.api import train
    from beamscope.engine.training.teaching.api import teach
    from beamscope.engine.translator import Translator

__all__ = [
    "BeamscopeError",
    "Decoding",
    "Finished",
    "Score",
    "Started",
    "Step",
    "Trace",
    "Translator",
    "corrupt",
    "export_project",
    "teach",
    "train",
    "update_project",
]

# Translator needs torch, which takes seconds to import and which replaying a Trace does not need.
# The rest need numpy, and the command starts the engine's process before it imports even that.
_ON_DEMAND = {
    "Decoding": "decoding",
    "Finished": "events",
    "Score": "quality.score",
    "Started": "events",
    "Step": "events",
    "Trace": "trace",
    "Translator": "translator",
    "corrupt": "text.noise",
    "export_project": "document.delivery",
    "teach": "training.teaching.api",
    "train": "training.api",
    "update_project": "document.revision",
}


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> object:
    if name not in _ON_DEMAND:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_ON_DEMAND[name]}"), name)
