import sys
from pathlib import Path

import pytest
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow, QWidget

from beamscope.gui import inspection as package
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.inspection.panels import Panels
from beamscope.gui.widgets.refresher import Refresher

NEW_PANEL = """
from PySide6.QtWidgets import QLabel
from beamscope.gui.inspection.panel import DockSpec, Panel

class StepCount(QLabel, Panel):
    DOCK = DockSpec("steps", "Steps", row=0, column=2, width=0.25)

    def __init__(self, inspection):
        super().__init__()
        self._inspection = inspection

    def refresh(self):
        self.setText(f"{self._inspection.steps} steps")
"""


@pytest.fixture
def build(qtbot):
    hosts = []

    def build():
        qtbot.addWidget(host := QMainWindow())
        hosts.append(host)
        host.setCentralWidget(QWidget())
        panels = Panels(host, Inspection(host), Refresher(host), QAction(host))
        host.resize(1500, 940)
        host.show()
        panels.balance()
        qtbot.wait(1)
        return panels

    return build


def rows(panels):
    """The docks' names as they stand on the screen."""
    docks = sorted(panels.docks, key=lambda dock: dock.x())
    tops = sorted({dock.y() for dock in docks if dock.is_in_front})
    return [[dock.objectName() for dock in docks if dock.y() == top and dock.is_in_front] for top in tops]


def test_a_hidden_panel_comes_back_by_going_to_it(app):
    app.source.setFocus()
    app.menu("View", "Hide the current panel")
    assert [each.isVisible() for each in app.panels.docks[:2]] == [False, True]
    app.menu("View", "Go to", "Search")
    assert app.panels.docks[0].is_in_front


def test_the_panels_keep_the_names_and_places_that_layouts_and_lessons_store(build):
    assert rows(build()) == [["tree", "hypotheses"], ["next-token", "attention"]]


def test_a_new_panel_is_one_class_and_joins_a_layout_saved_without_it(build, qtbot, tmp_path, monkeypatch):
    saved = build().save()
    (tmp_path / "step_count.py").write_text(NEW_PANEL, "utf-8")
    monkeypatch.setattr(package, "__path__", [*package.__path__, str(tmp_path)])
    panels = build()
    del sys.modules[f"{package.__name__}.step_count"], package.step_count

    assert rows(panels)[0] == ["tree", "hypotheses", "steps"]
    dock = panels.docks[2]
    assert dock.width() == pytest.approx(1500 * 0.25 / 1.25, abs=10)
    qtbot.waitUntil(lambda: dock.content.text() == "0 steps")
    assert panels.restore(saved)
    qtbot.wait(1)
    assert dock.isVisible()
    assert not any(dock.geometry().intersects(each.geometry()) for each in panels.docks if each is not dock)


@pytest.mark.parametrize("of_release", [False, True])
def test_a_new_tab_joins_a_stored_layout_behind_its_fellows(build, qtbot, tmp_path, monkeypatch, of_release):
    release = Path(__file__).parents[2] / "fixtures" / "v1-layout.hex"
    saved = bytes.fromhex(release.read_text()) if of_release else build().save()
    (tmp_path / "step_tab.py").write_text(
        NEW_PANEL.replace("row=0, column=2", "row=1, column=1, tab=9"), "utf-8"
    )
    monkeypatch.setattr(package, "__path__", [*package.__path__, str(tmp_path)])
    panels = build()
    del sys.modules[f"{package.__name__}.step_tab"], package.step_tab

    assert panels.restore(saved)
    qtbot.wait(5)
    bottom = ["next-token", "confidence", "attention"] if of_release else ["next-token", "attention"]
    assert rows(panels) == [["tree", "hypotheses"], bottom]
    tabs = next(dock.tabs for dock in panels.docks if dock.objectName() == "attention")
    assert tabs.tabText(tabs.count() - 1) == "Steps"
    tabs.setCurrentIndex(tabs.count() - 1)
    qtbot.waitUntil(lambda: rows(panels)[1] == [*bottom[:-1], "steps"])
