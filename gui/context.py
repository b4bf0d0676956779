"""What the main window gives to its features, so that they need not know it or each other."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from beamscope.engine.trace import TraceEntry
from beamscope.engine.worker.messages import Task
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.models.library import Library
from beamscope.gui.session.session import Session


@dataclass(frozen=True)
class Context:
    parent: QWidget  # For a feature's dialogs, side windows and actions.

    library: Library
    manage_models: Callable[[tuple[str, str] | None], None]  # For a language pair, or else for Explore's.

    session: Session  # Explore's text and searches. Its `setup` holds the user's settings.
    inspection: Inspection  # What is selected in Explore.
    show_in_explore: Callable[[Task, str], None]  # Runs a search there, and scores a reference if given one.
    # Shows there the evidence for the word at a position of a translation. The callback gets its summary.
    explain_word: Callable[[Task, str, int, Callable[[str], object] | None], None]
    show_recording: Callable[[str, list[TraceEntry]], None]  # Shows finished searches there, under a name.

    alert: Callable[[str], None]  # Shows a failure above every workspace. An empty message clears it.
    notify: Callable[[str], None]  # Shows a message in the status bar for a few seconds.

    open_file: Callable[[Path], None]  # In whichever workspace the file belongs to.
    open_action: QAction  # File > Open, which asks for the file.
