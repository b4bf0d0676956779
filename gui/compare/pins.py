"""The runs that the user has pinned. The first is the baseline."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.registry import TRACE
from beamscope.engine.trace import Trace, TraceEntry, write_entries
from beamscope.gui.tasks.files import wait_for
from beamscope.gui.widgets.choosing import file_to_save

MOST_PINS = 32  # Each holds its whole search, which for a large model is about 30 MB.


class Pins(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.runs: list[Trace] = []
        self._unsaved: list[Trace] = []  # The pins that no file holds.

    @property
    def has_unsaved(self) -> bool:
        return bool(self._unsaved)

    def find(self, trace: Trace) -> int | None:
        """The index of this search among the pins, or None."""
        return next((index for index, run in enumerate(self.runs) if _same(run, trace)), None)

    def add(self, *traces: Trace) -> None:
        """Pin all of the traces, or none if one is refused. One that is pinned already keeps its place."""
        runs = list(self.runs)
        for trace in traces:
            if trace.finished is None:
                raise BeamscopeError("A search that has not finished has no output to compare.")
            if not any(_same(run, trace) for run in runs):
                runs.append(trace)
            if len(runs) > MOST_PINS:
                raise BeamscopeError(f"At most {MOST_PINS} runs can be pinned at once. Remove some first.")
        self._unsaved += runs[len(self.runs) :]
        self._become(runs)

    def remove(self, index: int) -> None:
        self._become([*self.runs[:index], *self.runs[index + 1 :]])

    def put_first(self, index: int) -> None:
        self._become([self.runs[index], *self.runs[:index], *self.runs[index + 1 :]])

    def save(self, path: Path, host: QWidget) -> None:
        """Each run is a segment of its own, so Explore opens the file too."""
        last = len(self.runs) - 1
        entries = [TraceEntry(run, i, after="\n" if i < last else "") for i, run in enumerate(self.runs)]
        wait_for(host, f"Saving {path.name}…", lambda: write_entries(path, entries))
        self._unsaved = []

    def load(self, path: Path, host: QWidget) -> None:
        unsaved = list(self._unsaved)
        self.add(*wait_for(host, f"Opening {path.name}…", lambda: Trace.load_all(path)))
        self._unsaved = unsaved

    def _become(self, runs: Sequence[Trace]) -> None:
        self.runs = list(runs)
        self._unsaved = [run for run in self._unsaved if self.find(run) is not None]
        self.changed.emit()


def ask_where_to_save(parent: QWidget) -> Path | None:
    return file_to_save(parent, "Save the pinned runs", TRACE.filter, Path(f"runs{TRACE.suffix}"))


def _same(a: Trace, b: Trace) -> bool:
    first, second = ((t.source, t.started.source_language, t.started.target_language) for t in (a, b))
    return first == second and a.signature == b.signature
