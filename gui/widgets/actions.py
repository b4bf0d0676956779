"""Actions and buttons whose icons follow the theme."""

import sys
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QPushButton, QToolButton

from beamscope.gui.widgets.theme import appearance, icon

IS_MACOS = sys.platform == "darwin"
# There Qt's Ctrl is the Command key, and the system keeps these keys for itself.
_ON_MACOS = {
    "Ctrl+Space": "Ctrl+D",  # Spotlight.
    "Ctrl+H": "Ctrl+Shift+H",  # Hide the application.
    "Ctrl+M": "Ctrl+Shift+O",  # Minimise the window.
    "F11": "Ctrl+Shift+F",  # Show the desktop.
}


def platform_keys(keys: str) -> QKeySequence:
    """The keys that stand for `keys`, such as "Ctrl+Space", on this platform."""
    return QKeySequence(_ON_MACOS.get(keys, keys) if IS_MACOS else keys)


def key_hint(keys: str) -> str:
    """How a text on screen names those keys: "Ctrl+T" is "⌘T" on macOS."""
    return platform_keys(keys).toString(QKeySequence.SequenceFormat.NativeText)


class Action(QAction):
    def __init__(
        self,
        parent: QObject,
        text: str,
        run: Callable[[], object] | None = None,
        *,
        keys: str | QKeySequence.StandardKey | None = None,
        picture: str | None = None,
        checked: bool | None = None,
    ) -> None:
        super().__init__(text, parent)
        self._picture = picture
        if keys is not None:
            self.setShortcuts(
                [platform_keys(keys)] if isinstance(keys, str) else QKeySequence.keyBindings(keys)
            )
        if checked is not None:
            self.setCheckable(True)
            self.setChecked(checked)
        if run is not None:
            self.triggered.connect(lambda: run())
        self.setIconVisibleInMenu(False)
        self.relabel(text, picture)
        appearance().changed.connect(self._paint_icon)

    def relabel(self, text: str, picture: str | None) -> None:
        self._picture = picture
        self.setText(text)
        keys = self.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        self.setToolTip(text.replace("&", "") + (f" ({keys})" if keys else ""))
        self._paint_icon()

    def _paint_icon(self) -> None:
        if self._picture:
            self.setIcon(icon(self._picture))


class ActionButton(QToolButton):
    def __init__(self, action: QAction, *, labelled: bool = False) -> None:
        super().__init__()
        self.setDefaultAction(action)
        self._name_after_action()
        action.changed.connect(self._name_after_action)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        if labelled:
            self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._resize_icon()
        appearance().changed.connect(self._resize_icon)

    def _name_after_action(self) -> None:
        self.setAccessibleName(self.defaultAction().text().replace("&", ""))

    def _resize_icon(self) -> None:
        self.setIconSize(appearance().icon_size)


def add_items(menu: QMenu, *items: QAction | None) -> None:
    """None is a separator."""
    for item in items:
        menu.addSeparator() if item is None else menu.addAction(item)


def menu_button(text: str, menu: QMenu) -> QPushButton:
    button = QPushButton(text)
    button.setMenu(menu)
    return button


def add_choices(
    menu: QMenu, choices: dict[str, str], current: Callable[[], str], choose: Callable[[str], object]
) -> None:
    """Exclusive menu items, from values and their labels."""
    group = QActionGroup(menu)
    actions = {
        value: Action(group, label, partial(choose, value), checked=False) for value, label in choices.items()
    }
    for action in actions.values():
        group.addAction(action)
        menu.addAction(action)

    def tick() -> None:
        for value, action in actions.items():
            action.setChecked(value == current())

    menu.aboutToShow.connect(tick)
