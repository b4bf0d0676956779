"""Colours, text size and icons. Views read `appearance()` when they draw and redraw when it changes."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib import resources

from PySide6.QtCore import QByteArray, QObject, QSize, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from beamscope.gui.widgets.fonts import with_faces

SMALLEST_ZOOM, LARGEST_ZOOM = 0.7, 2.5


@dataclass(frozen=True)
class Colours:
    """Blue, orange and teal stay apart for colour-blind readers. Shape or text repeats their meaning."""

    window: str
    surface: str
    border: str
    text: str
    muted: str
    accent: str
    on_accent: str
    selected: str
    doubt: str
    finished: str
    alert: str

    def tint(self, colour: str, strength: float) -> QColor:
        """A colour thinned with the surface's: 0 is the surface, 1 the colour itself."""
        base, full = QColor(self.surface), QColor(colour)
        return QColor.fromRgbF(
            base.redF() + (full.redF() - base.redF()) * strength,
            base.greenF() + (full.greenF() - base.greenF()) * strength,
            base.blueF() + (full.blueF() - base.blueF()) * strength,
        )


LIGHT = Colours(
    window="#eef1f5", surface="#ffffff", border="#d5dae2", text="#1a2230", muted="#5f6b7d", accent="#1d5fd1",
    on_accent="#ffffff", selected="#8a3fc7", doubt="#f0a000", finished="#00806a", alert="#c8401a",
)  # fmt: skip
DARK = Colours(
    window="#15181e", surface="#1f242c", border="#39414e", text="#e7ebf1", muted="#9aa6b7", accent="#6aa5ff",
    on_accent="#0b1526", selected="#d0a0ff", doubt="#f0a828", finished="#3fcfae", alert="#ff8a66",
)  # fmt: skip

_STYLE = """
QMainWindow::separator {{ background: {window}; width: 6px; height: 6px; }}
QMenuBar, QStatusBar, QToolBar {{ background: {window}; border: none; }}
QStatusBar::item {{ border: none; }}
QToolBar {{ spacing: 6px; padding: 1px 6px; }}
QToolButton {{ border: 1px solid transparent; border-radius: 5px; padding: 3px; }}
QToolButton:hover {{ background: {hover}; }}
QToolButton:checked, QToolButton:pressed {{ background: {pressed}; }}
QToolButton:focus {{ border-color: {accent}; }}
QToolButton#workspace {{ padding: 1px 10px; }}
QToolButton#workspace:checked {{ background: {accent}; color: {on_accent}; }}
QCheckBox::indicator:unchecked, QAbstractItemView::indicator:unchecked {{ border: 1px solid {muted};
    border-radius: 2px; background: {surface}; }}
QTabBar::tab {{ border: none; border-bottom: 2px solid transparent; padding: 5px 10px; color: {muted}; }}
QTabBar::tab:selected {{ border-color: {accent}; color: {text}; }}
QTabBar::tab:focus {{ background: {pressed}; }}
QTabBar#panels::tab {{ padding: 3px 7px 2px; margin-right: 4px; font-weight: 600; }}
QTabBar#panels::tab:hover {{ color: {text}; }}
QMainWindow > QTabBar::tab {{ height: 0; margin: 0; padding: 0; border: none; }}
QFrame#heading QToolButton, QFrame[pane="true"] > QToolButton {{ padding: 1px 3px; }}
QTableView::item:selected {{ background: {pressed}; color: {text}; }}
QToolButton::menu-indicator {{ image: none; }}
QPushButton#primary {{ background: {accent}; color: {on_accent}; border: 2px solid {accent};
    border-radius: 5px; padding: 3px 12px; font-weight: 600; }}
QPushButton#primary:focus {{ border-color: {text}; }}
QPushButton#primary:disabled {{ background: {border}; border-color: {border}; color: {muted}; }}
QFrame#card {{ background: {surface}; border: 1px solid {border}; border-radius: 7px; }}
QFrame#popup {{ background: {surface}; border: 2px solid {accent}; border-radius: 7px; }}
QFrame#popup QAbstractScrollArea, QFrame#card QAbstractScrollArea {{ border: none; }}
QFrame#heading {{ background: {surface}; border: 1px solid {border}; border-bottom: none;
    border-top-left-radius: 7px; border-top-right-radius: 7px; }}
QFrame#body {{ background: {surface}; border: 1px solid {border}; border-top: none;
    border-bottom-left-radius: 7px; border-bottom-right-radius: 7px; }}
QFrame#notice {{ background: {pressed}; border-radius: 6px; }}
QFrame#problem {{ background: {problem}; border: 1px solid {alert}; border-radius: 6px; }}
QFrame#problem[outermost="true"], QFrame#notice[outermost="true"] {{ margin: 4px 8px; }}
QFileDialog QToolButton {{ background: {behind_black}; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QTreeView::item {{ padding: 3px 2px; }}
QTreeView::item:selected {{ background: {pressed}; color: {text}; }}
QLabel#title {{ font-weight: 600; }}
QLabel#notable {{ color: {accent}; }}
QLabel#muted {{ color: {muted}; }}
QHeaderView::section {{ background: {surface}; color: {muted}; border: none;
    border-bottom: 1px solid {border}; padding: 3px 5px; }}
QScrollBar {{ background: transparent; border: none; }}
QScrollBar:vertical {{ width: 9px; }}
QScrollBar:horizontal {{ height: 9px; }}
QScrollBar::handle {{ background: {border}; border-radius: 3px; margin: 1px;
    min-width: 7px; min-height: 7px; }}
QScrollBar::handle:vertical {{ min-height: 28px; }}
QScrollBar::handle:horizontal {{ min-width: 28px; }}
QScrollBar::handle:hover {{ background: {muted}; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page, QAbstractScrollArea::corner {{
    background: {surface}; border: none; }}
QToolTip {{ background: {surface}; color: {text}; border: 1px solid {border}; padding: 4px; }}
"""


class Appearance(QObject):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.colours = LIGHT
        self.scheme = "system"
        self.zoom = 1.0
        self._faces: list[str] = []
        self._points = max(QApplication.font().pointSizeF(), 10.0)
        QApplication.setStyle("Fusion")
        QGuiApplication.styleHints().colorSchemeChanged.connect(lambda: self.apply(self.scheme, self.zoom))

    def apply(self, scheme: str, zoom: float) -> None:
        """The scheme is system, light or dark."""
        self.scheme, self.zoom = scheme, round(min(max(zoom, SMALLEST_ZOOM), LARGEST_ZOOM), 2)
        system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        colours = self.colours = (
            DARK if scheme == "dark" or (scheme == "system" and system_is_dark) else LIGHT
        )
        font = with_faces(QApplication.font(), self._faces)
        font.setPointSizeF(self._points * self.zoom)
        QApplication.setFont(font)
        QApplication.setPalette(_palette(colours))
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.setStyleSheet(
            _STYLE.format(
                **vars(colours),
                behind_black=LIGHT.window,  # Qt's own icons do not follow the theme.
                hover=colours.tint(colours.muted, 0.2).name(),
                pressed=colours.tint(colours.accent, 0.16).name(),
                problem=colours.tint(colours.alert, 0.12).name(),
            )
        )
        self.changed.emit()

    def prefer_faces(self, faces: list[str]) -> None:
        """For characters that the usual font lacks. An empty list changes nothing."""
        if faces and faces != self._faces:
            self._faces = faces
            self.apply(self.scheme, self.zoom)

    @property
    def icon_size(self) -> QSize:
        return QSize(round(18 * self.zoom), round(18 * self.zoom))


@cache
def appearance() -> Appearance:
    return Appearance()


def icon(name: str, colour: str | None = None) -> QIcon:
    colours = appearance().colours
    result = QIcon(_stroked(name, colour or colours.text))
    result.addPixmap(_stroked(name, colours.tint(colours.muted, 0.5).name()), QIcon.Mode.Disabled)
    return result


def application_icon() -> QIcon:
    return QIcon(
        _rendered(resources.files("beamscope.resources").joinpath("beamscope.svg").read_bytes(), 256)
    )


@cache
def _stroked(name: str, colour: str) -> QPixmap:
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><path d="{_icon_paths()[name]}" '
        f'fill="none" stroke="{colour}" stroke-width="1.9" stroke-linecap="round" stroke-linejoin="round"/>'
        "</svg>"
    )
    return _rendered(svg.encode(), 72)


@cache
def _icon_paths() -> dict[str, str]:
    return tomllib.loads(resources.files("beamscope.resources").joinpath("icons.toml").read_text("utf-8"))


def _rendered(svg: bytes, size: int) -> QPixmap:
    pixmap = QPixmap(size, size)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(QByteArray(svg)).render(painter)
    return pixmap


def _palette(colours: Colours) -> QPalette:
    palette = QPalette(QColor(colours.surface), QColor(colours.window))
    role = QPalette.ColorRole
    for colour, roles in (
        (colours.text, (role.Text, role.WindowText, role.ButtonText, role.ToolTipText)),
        (colours.surface, (role.Base, role.AlternateBase, role.Button, role.ToolTipBase)),
        (colours.accent, (role.Highlight, role.Accent, role.Link)),
        (colours.on_accent, (role.HighlightedText,)),
        (colours.muted, (role.PlaceholderText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, colours.tint(colours.muted, 0.6))
    return palette
