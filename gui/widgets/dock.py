"""A movable panel with its controls in its heading."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDockWidget, QFrame, QWidget

from beamscope.gui.widgets.actions import Action, ActionButton
from beamscope.gui.widgets.layouts import STRETCH, hbox, vbox
from beamscope.gui.widgets.naming import styled
from beamscope.gui.widgets.text import plain_label


class Dock(QDockWidget):
    enlarge_requested = Signal()
    export_requested = Signal()

    def __init__(self, name: str, title: str, content: QWidget, controls: Sequence[QWidget] = ()) -> None:
        super().__init__(title)
        self.setObjectName(name)
        self.content = content
        content.setAccessibleName(title)
        self.enlarge = Action(self, "Enlarge this panel", self.enlarge_requested.emit, picture="enlarge")
        self.export = Action(self, f"Export “{title}”…", self.export_requested.emit, picture="export")

        heading = styled(QFrame(), "heading")
        buttons = *controls, ActionButton(self.export), ActionButton(self.enlarge)
        hbox(plain_label(title, "title"), STRETCH, *buttons, on=heading, margins=(10, 3, 4, 0), spacing=4)
        self.setTitleBarWidget(heading)

        body = styled(QFrame(), "body")
        vbox(content, on=body, margins=(4, 1, 4, 4))
        self.setWidget(body)

    def show_enlarged(self, enlarged: bool) -> None:
        self.enlarge.relabel(
            *(("Show all panels", "shrink") if enlarged else ("Enlarge this panel", "enlarge"))
        )
