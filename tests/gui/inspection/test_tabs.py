from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow, QWidget

from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.inspection.panels import Panels
from beamscope.gui.widgets.refresher import Refresher
from beamscope.gui.widgets.theme import appearance


@pytest.fixture
def panels(qtbot):
    appearance().apply("light", 1.0)
    qtbot.addWidget(host := QMainWindow())
    host.setCentralWidget(QWidget())
    made = Panels(host, Inspection(host), Refresher(host), QAction(host))
    host.resize(1280, 720)
    host.show()
    made.balance()
    qtbot.wait(5)
    yield made
    host.close()


def named(panels, name):
    return next(dock for dock in panels.docks if dock.objectName() == name)


def in_front(panels):
    return [dock.objectName() for dock in panels.docks if dock.is_in_front]


def titles(dock):
    return [dock.tabs.tabText(index) for index in range(dock.tabs.count())]


def click_tab(qtbot, dock, title):
    place = dock.tabs.tabRect(titles(dock).index(title)).center()
    qtbot.mouseClick(dock.tabs, Qt.MouseButton.LeftButton, pos=place)
    qtbot.wait(5)


def test_tabs_take_turns_in_one_place_and_cost_no_height(panels, qtbot):
    alignment, beside = named(panels, "attention"), named(panels, "next-token")
    place = alignment.geometry()
    assert (place.top(), place.height()) == (beside.y(), beside.height())
    assert titles(alignment)[0] == "Alignment"
    assert not beside.tabs.isVisible()
    click_tab(qtbot, alignment, "Confidence")
    assert in_front(panels) == ["tree", "hypotheses", "next-token", "confidence"]
    assert named(panels, "confidence").geometry() == place


def test_only_the_tab_in_front_is_refreshed(panels, qtbot, monkeypatch):
    calls = []
    for name in ("attention", "confidence"):
        monkeypatch.setattr(named(panels, name).content, "refresh", lambda name=name: calls.append(name))
    panels.refresh()
    qtbot.waitUntil(lambda: panels._refresher.idle)
    assert calls == ["attention"]
    click_tab(qtbot, named(panels, "attention"), "Confidence")
    qtbot.waitUntil(lambda: calls == ["attention", "confidence"])


def test_an_enlarged_panel_offers_all_others_and_the_last_stays_in_front(panels, qtbot):
    tree = named(panels, "tree")
    tree.enlarge.trigger()
    qtbot.wait(5)
    assert titles(tree) == [dock.windowTitle() for dock in panels.docks]
    click_tab(qtbot, tree, "Confidence")
    assert in_front(panels) == ["confidence"]
    panels.enlarged.enlarge.trigger()
    qtbot.wait(5)
    assert in_front(panels) == ["tree", "hypotheses", "next-token", "confidence"]
    assert not tree.tabs.isVisible()


@pytest.mark.parametrize("take_out", [lambda dock: dock.setFloating(True), lambda dock: dock.hide()])
def test_a_panel_that_is_taken_out_leaves_the_tabs_until_a_reset(panels, qtbot, take_out):
    alignment = named(panels, "attention")
    take_out(named(panels, "confidence"))
    qtbot.waitUntil(lambda: "Confidence" not in titles(alignment))
    panels.reset()
    qtbot.waitUntil(lambda: "Confidence" in titles(alignment))
    assert in_front(panels) == ["tree", "hypotheses", "next-token", "attention"]


def test_the_keyboard_brings_forward_the_panel_that_it_enters(panels, qtbot):
    confidence = named(panels, "confidence")
    confidence.window().activateWindow()
    qtbot.waitUntil(confidence.isActiveWindow)
    confidence.content.setFocus()
    qtbot.waitUntil(lambda: confidence.is_in_front)


def test_a_layout_of_the_release_restores_with_newer_panels_as_tabs(panels, qtbot):
    assert panels.restore(
        bytes.fromhex((Path(__file__).parents[2] / "fixtures" / "v1-layout.hex").read_text())
    )
    qtbot.wait(5)
    assert in_front(panels) == ["tree", "hypotheses", "next-token", "attention", "confidence"]
    offered = {title for dock in panels.docks if dock.is_in_front for title in titles(dock)}
    assert offered == {dock.windowTitle() for dock in panels.docks}
