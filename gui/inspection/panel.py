"""What a view needs in order to be one of Explore's panels, and how the panels are found."""

import importlib
import inspect
import pkgutil
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from PySide6.QtWidgets import QWidget

from beamscope.gui import inspection


@dataclass(frozen=True)
class DockSpec:
    """A panel's names, and its place in the default layout."""

    name: str  # Saved layouts and lessons store it, so it must never change.
    title: str
    row: int  # From the top.
    column: int  # From the left.
    width: float  # Relative to the other panels of its row. Of tabs, the first one's counts.
    tab: int = 0  # Panels with the same row and column are tabs in this order, the first in front.


class Panel:
    """A mixin for a widget whose constructor takes an `Inspection`.

    Every subclass in this package gets a dock, with an export button and its items in the View menu.
    """

    DOCK: ClassVar[DockSpec]
    controls: Sequence[QWidget] = ()  # Shown in the dock's heading.

    def prepare(self) -> bool:
        """Do a slice of the next refresh's work ahead, and say whether there was any left."""
        return False

    def refresh(self) -> None:
        """Redraw from the inspection. Called when that has changed and the panel is in front."""
        raise NotImplementedError


def panel_classes() -> list[Any]:
    """The subclasses of `Panel` in this package's modules, row by row from the top left."""
    names = (each.name for each in pkgutil.iter_modules(inspection.__path__, f"{inspection.__name__}."))
    found = {
        member
        for name in names
        for _, member in inspect.getmembers(importlib.import_module(name), inspect.isclass)
        if issubclass(member, Panel) and member is not Panel
    }
    return sorted(
        found, key=lambda panel: (panel.DOCK.row, panel.DOCK.column, panel.DOCK.tab, panel.DOCK.name)
    )
