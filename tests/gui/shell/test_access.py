"""Every page and window can be used without a mouse, and named by a screen reader."""

import re
from collections import Counter
from itertools import pairwise

import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QAccessible, QAction, QKeySequence
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QLabel,
    QPlainTextEdit,
    QTextEdit,
    QWidget,
)

from beamscope.engine.evaluation.project import Project
from beamscope.engine.evaluation.records import Corpus
from beamscope.gui.lessons.courses import lesson_path
from beamscope.gui.widgets import actions as action_module


def tab_stops(window):
    stops, widget = [], window.nextInFocusChain()
    while widget is not window:
        takes_tab = widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy()
        is_shown = widget.window() is window and not widget.visibleRegion().isEmpty()
        if takes_tab and is_shown and widget.isEnabled():
            stops.append(widget)
        widget = widget.nextInFocusChain()
    return stops


def name(widget):
    return QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)


def goes_back(before, after):
    """Reading order goes right or down, except that a pane's text comes before the buttons above it."""
    if isinstance(before, QTextEdit) and after.parent() is before.parent():
        return False
    a, b = (QRect(w.mapTo(w.window(), QPoint()), w.size()) for w in (before, after))
    is_right, is_below = b.left() >= a.right() - 2, b.top() >= a.bottom() - 2
    return not (is_right or is_below or a.intersects(b))


def holds_tab(widget):
    if isinstance(widget, QTextEdit | QPlainTextEdit):
        return not (widget.isReadOnly() or widget.tabChangesFocus())
    return isinstance(widget, QAbstractItemView) and widget.tabKeyNavigation()


def twice(items):
    return [item for item, count in Counter(items).items() if count > 1]


def letters(labels):
    return [found[1].lower() for label in labels if (found := re.search("&(.)", label.replace("&&", "")))]


def menu_faults(holder, keys):
    actions = [action for action in holder.actions() if action.isVisible()]
    for letter in twice(letters(action.text() for action in actions)):
        yield f"{[a.text() for a in actions if f'&{letter}' in a.text().lower()]} share a letter"
    for action in actions:
        keys += {key.toString() for key in action.shortcuts()}
        if action.menu():
            yield from menu_faults(action.menu(), keys)


def faults(window):
    QApplication.processEvents()
    stops = tab_stops(window)
    assert stops
    found = [
        f"a {type(w).__name__} in a {type(w.parent()).__name__} has no name" for w in stops if not name(w)
    ]
    found += [f"{name(widget)} keeps Tab to itself" for widget in stops if holds_tab(widget)]
    back = [
        f"Tab goes back from {name(a)} to {name(b)}"
        for a, b in pairwise(stops + stops[:1])
        if goes_back(a, b)
    ]
    found += back * (len(back) > 1)  # The stops form a ring, which has to return to the top once.
    labels = [
        widget.text()
        for widget in window.findChildren(QWidget)
        if widget.isVisible()
        and widget.window() is window
        and (isinstance(widget, QAbstractButton) or (isinstance(widget, QLabel) and widget.buddy()))
    ]
    if hasattr(window, "menuBar"):
        found += menu_faults(window.menuBar(), keys := [])
        found += [f"{key} has two meanings" for key in twice(keys)]
        labels += [action.text() for action in window.menuBar().actions() if action.isVisible()]
    return found + [f"Alt+{letter} has two meanings" for letter in twice(letters(labels))]


def faults_of_what_opens(app, *path):
    app.menu(*path)
    (opened,) = (w for w in QApplication.topLevelWidgets() if w.isVisible() and w is not app.window)
    found = faults(opened)
    opened.close()
    return [f"{path[-1]}: {fault}" for fault in found]


@pytest.fixture
def window(app):
    app.translate("Good morning. The ferry is late.")
    yield app.window
    app.window.workspaces.go_to("Explore")


def test_explore(app, window):
    found = faults(window)
    app.explore.steering.toggle.trigger()
    app.explore.change(back=True)
    app.settle()
    assert found + faults(window) == []


def test_the_windows_beside_explore(app, window):
    comparer = window.comparer
    compare = (comparer.compare, comparer.sweep, window.sentence_metrics.action, window.reranking.action)
    paths = [
        *(("Compare", action.text().replace("&", "").rstrip("…")) for action in compare),
        ("Compare", "What if"),
        ("Compare", "IBM Model 1"),
        ("Compare", "BART's noise"),
        *(("Translate", item) for item in ("Models", "Prompt template", "Strategy settings")),
        ("Lessons", "Edit the lesson"),
        ("Help", "Keyboard shortcuts"),
        ("Help", "Show the log"),
    ]
    assert [fault for path in paths for fault in faults_of_what_opens(app, *path)] == []


def test_each_panel_and_a_passage_through_a_pivot(app, window):
    found = []
    for dock in app.panels.docks:
        app.panels.enlarge(dock)
        found += [f"{dock.windowTitle()}: {fault}" for fault in faults(window)]
    app.panels.reset()
    window.lessons.open(lesson_path("pivot-errors"))
    app.settle()
    found += faults(window)
    window.lessons.player.leave()
    assert found == []


def test_each_kind_of_page_of_a_lesson_also_when_presenting(app, window):
    found = []
    for is_presented in (False, True):
        if is_presented:
            window.presentation.enter()
        for name in ("temperature", "bottleneck", "barts-noise", "ibm-model-1", "noisy-channel", "bleu"):
            window.lessons.open(lesson_path(name))
            app.explore.refresher.flush()
            found += [f"{name}: {fault}" for fault in faults(window)]
    window.presentation.leave()
    window.lessons.player.leave()
    assert found == []


def test_the_keyboard_reaches_every_button_of_explore_and_the_lab(window):
    for workspace in ("Explore", "Lab"):
        window.workspaces.go_to(workspace)
        QApplication.processEvents()
        buttons = window.workspaces.page(workspace).findChildren(QAbstractButton)
        shown = {each for each in buttons if each.isEnabled() and not each.visibleRegion().isEmpty()}
        assert shown
        assert [name(each) for each in shown - set(tab_stops(window))] == []


def test_document(app, window, tmp_path):
    window.workspaces.go_to("Document")
    desk, found = window.projects.document, faults(window)
    (path := tmp_path / "letter.txt").write_text("Good morning. The ferry is late.")
    window.open_file(path)
    found += faults(desk.dialog)
    app.click(desk.dialog.start)
    desk.find_bar.bring_up()
    found += faults(window) + faults_of_what_opens(app, "Document", "Counts for a quote")
    desk.find_bar.put_away()
    assert found == []


def test_evaluate(app, window, tmp_path):
    corpus = Corpus(["Yes.", "No."], [["Ja.", "Nein."]], {"theirs": ["Ja.", "Doch."]})
    Project.create(path := tmp_path / "set.beamproject", corpus, "en", "de").close()
    window.open_file(path)
    tabs, found = window.projects.evaluate.tabs, []
    for page in range(tabs.count()):
        tabs.setCurrentIndex(page)
        found += [f"{tabs.tabText(page)}: {fault}" for fault in faults(window)]
    for item in ("Run a model", "New test set"):
        found += faults_of_what_opens(app, "Evaluate", item)
    assert found == []


# From Apple's "Mac keyboard shortcuts", in Qt's names: Ctrl is Command, and Meta is Control.
TAKEN_BY_MACOS = """
    Ctrl+Space Ctrl+Alt+Space Ctrl+Meta+Space Meta+Space Meta+Alt+Space Ctrl+H Ctrl+Alt+H Ctrl+M Ctrl+Alt+M
    Ctrl+Tab Ctrl+Shift+Tab Ctrl+` Ctrl+Q Ctrl+Shift+Q Ctrl+Meta+Q Ctrl+Alt+Esc Ctrl+Alt+D Ctrl+Meta+D
    Ctrl+Meta+F Ctrl+Shift+3 Ctrl+Shift+4 Ctrl+Shift+5 Ctrl+? Ctrl+Shift+/ Ctrl+F5 Ctrl+Alt+8 F11
    Meta+Up Meta+Down Meta+Left Meta+Right
"""


def commands_in_every_workspace(window):
    """The keys of each command, by its name, after checking that no key has two meanings."""
    for name in window.workspaces.switches:
        window.workspaces.go_to(name)
        list(menu_faults(window.menuBar(), keys := []))
        assert twice(keys) == []
    found = {}
    for action in window.findChildren(QAction):
        if keys := {key.toString() for key in action.shortcuts()}:
            found.setdefault(action.text().replace("&", ""), []).append(keys)
    return found


def test_no_command_depends_on_a_key_that_macos_takes(window, launch, monkeypatch):
    taken = {QKeySequence(key).toString() for key in TAKEN_BY_MACOS.split()}

    def unreachable(commands):
        return {name: keys for name, each in commands.items() for keys in each if keys <= taken}

    if not action_module.IS_MACOS:
        assert unreachable(commands_in_every_workspace(window)) == {
            "Alternatives for this word": {"Ctrl+Space"},
            "Use the best match": {"Ctrl+H"},
            "Models…": {"Ctrl+M"},
            "Present on the full screen": {"F11"},
            "Quit": {"Ctrl+Q"},
        }
    monkeypatch.setattr(action_module, "IS_MACOS", True)
    mac = launch().window
    assert unreachable(commands_in_every_workspace(mac)) == {
        "Quit": {"Ctrl+Q"}
    }  # Which is its meaning there.
    hints = " ".join(action.toolTip() for action in mac.findChildren(QAction))
    assert "F11" not in hints
