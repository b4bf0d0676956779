"""Beamscope's Python API. The names in `__all__` are public, with the members that docs/python.md names."""

from typing import TYPE_CHECKING

from beamscope.engine.decoding import Decoding
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.events import Finished, Started, Step
from beamscope.engine.quality.score import Score
from beamscope.engine.trace import Trace

if TYPE_CHECKING:
    from beamscope.engine.document.delivery import export_project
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
    "export_project",
]


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> object:
    # Translator needs torch, which takes seconds to import and which replaying a Trace does not need.
    if name == "Translator":
        from beamscope.engine.translator import Translator

        return Translator
    if name == "export_project":
        from beamscope.engine.document.delivery import export_project

        return export_project
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
