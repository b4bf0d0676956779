"""What the Help menu opens."""

import html

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase, QKeySequence, QTextCursor
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QDialogButtonBox,
    QMenu,
    QMenuBar,
    QMessageBox,
    QPlainTextEdit,
    QTextBrowser,
    QWidget,
)

from beamscope.gui.tasks.log import log_path, read_log
from beamscope.gui.widgets.layouts import vbox
from beamscope.gui.widgets.naming import described
from beamscope.gui.widgets.text import plain_label

PANEL_KEYS = {
    "Arrow keys": "Move among tokens, hypotheses or heads",
    "+ and −": "Zoom the tree or the attention",
    "0": "Return the tree to its automatic zoom",
}


class _Reader(QDialog):
    def __init__(self, parent: QWidget, title: str, *contents: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        self.buttons.rejected.connect(self.reject)
        vbox(*contents, self.buttons, on=self)
        self.resize(parent.size() * 0.85)
        self.show()


def show_shortcuts(bar: QMenuBar, further: dict[str, str]) -> None:
    """List the shortcuts of the workspace on show, menu by menu, in three columns."""
    menus = [
        menu for action in bar.actions() if action.isVisible() and isinstance(menu := action.menu(), QMenu)
    ]
    groups = {menu.title(): keys for menu in menus if (keys := _keys(menu))}
    if further:
        groups["In a panel"] = further
    columns, total, placed = ["", "", ""], sum(len(keys) + 2 for keys in groups.values()), 0
    for title, keys in groups.items():
        rows = (
            f"<tr><td><b>{_plain(key)}</b>&nbsp;&nbsp;</td><td>{_plain(text)}</td></tr>"
            for key, text in keys.items()
        )
        heading = f'<tr><td colspan="2"><h3><br>{_plain(title)}</h3></td></tr>'
        columns[3 * (placed + len(keys) // 2) // total] += heading + "".join(rows)
        placed += len(keys) + 2
    cells = "".join(f'<td width="33%"><table cellspacing="3">{column}</table></td>' for column in columns)
    page = described(QTextBrowser(), "Keyboard shortcuts")
    page.setHtml(f'<table width="100%" cellspacing="6"><tr>{cells}</tr></table>')
    _Reader(bar.window(), "Keyboard shortcuts", page)


def show_log(window: QWidget) -> None:
    path, text = log_path(), read_log()
    page = described(QPlainTextEdit(text, readOnly=True), "Log")
    page.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
    where = plain_label(
        f"{path}\nIt holds none of your text, and names none of your files.", "muted", wrap=True
    )
    where.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    copy = _Reader(window, "Log", page, where).buttons.addButton(
        "&Copy", QDialogButtonBox.ButtonRole.ActionRole
    )
    copy.clicked.connect(lambda: QApplication.clipboard().setText(text))
    page.moveCursor(QTextCursor.MoveOperation.End)


def show_about(window: QWidget) -> None:
    from importlib import metadata  # Kept out of the first paint.

    QMessageBox.about(
        window,
        "About Beamscope",
        f"<h3>Beamscope {metadata.version('beamscope')}</h3><p>A translator that shows its work.</p>"
        "<p>Models run on this computer. The network is used only to download them.</p>",
    )


def _keys(menu: QMenu) -> dict[str, str]:
    keys: dict[str, str] = {}
    for action in menu.actions():
        if action.isVisible() and isinstance(inner := action.menu(), QMenu):
            keys |= _keys(inner)
        elif action.isVisible() and not action.shortcut().isEmpty():
            keys[action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)] = action.text()
    return keys


def _plain(label: str) -> str:
    return html.escape(label.replace("&", "").rstrip("…"))
