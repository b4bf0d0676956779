"""The two banners above the table, and how long a message stays in them."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from beamscope.gui.document.editing import Editing
from beamscope.gui.document.forms import NotesDialog
from beamscope.gui.widgets.banner import Banner, Remedies

_BANNER_LENGTH = 320  # Characters, after which the other sentences are a click away.


class Messages(QObject):
    """A message goes with the translator's next command, unless it has a condition of its own."""

    def __init__(self, host: QWidget, editing: Editing) -> None:
        super().__init__(host)
        self._host = host
        self.alert, self.notice = Banner(problem=True), Banner(problem=False)
        self._holds: Callable[[], object] | None = None
        editing.announced.connect(self._announce)
        editing.complained.connect(lambda sentences, remedies: self._say(self.alert, sentences, remedies))
        editing.commanded.connect(self._withdraw)
        editing.changed.connect(self._check)

    def _announce(
        self, sentences: Sequence[str], remedies: Remedies, holds: Callable[[], object] | None
    ) -> None:
        self._holds = holds
        self._say(self.notice, sentences, remedies)

    def _withdraw(self) -> None:
        self.alert.say("")
        if self._holds is None:
            self.notice.say("")

    def _check(self) -> None:
        if self._holds and not self._holds():
            self._announce([], {}, None)

    def _say(self, banner: Banner, sentences: Sequence[str], remedies: Remedies) -> None:
        shown = 1
        while shown < len(sentences) and len(" ".join(sentences[: shown + 1])) <= _BANNER_LENGTH:
            shown += 1
        if shown < len(sentences):
            more = f"{len(sentences) - shown:,} more…"
            remedies = {more: lambda: NotesDialog(self._host, sentences).open(), **remedies}
        banner.say(message := " ".join(sentences[:shown]), remedies)
        banner.setVisible(bool(message))  # Even if the same words were dismissed before.
