import weakref

import pytest
from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication, QMessageBox
from shiboken6 import isValid

from beamscope.engine.findings import DEFAULT_METHOD
from beamscope.engine.worker import starting
from beamscope.gui.session.plan import Setup
from beamscope.gui.session.steers import Steers
from beamscope.gui.shell.window import Window
from beamscope.gui.widgets.theme import appearance
from tests import leaks
from tests.gui.driver import Driver


def close(window):
    """Without waiting for an answer about what a test left unsaved."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(QMessageBox, "question", lambda *_: QMessageBox.StandardButton.Discard)
        window.close()


def delete_discarded():
    """Qt carries out `deleteLater` only within an event loop."""
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def root(part):
    while (parent := QObject.parent(part)) is not None:
        part = parent
    return part


@pytest.fixture
def earlier_windows(qapp):
    """Those on show before the test. They, and their timers and engines, are a wider fixture's to end."""
    return [each for each in qapp.topLevelWidgets() if each.isVisible()]


@pytest.fixture(autouse=True)
def no_leaked_timer(request, earlier_windows):
    """A single shot stops by itself, so only those that repeat count."""

    def find():
        running = [each for each in timers if isValid(each) and each.isActive() and not each.isSingleShot()]
        return [(each.parent(), each.interval()) for each in running if root(each) not in earlier_windows]

    timers = weakref.WeakSet()
    with pytest.MonkeyPatch.context() as patch:
        leaks.record_instances(patch, QTimer, timers.add)
        yield
    delete_discarded()
    leaks.check(request, "timer", find)


@pytest.fixture(autouse=True)
def no_leaked_window(request, qapp, earlier_windows):
    def find():
        shown = [each for each in qapp.topLevelWidgets() if each.isVisible() and each not in earlier_windows]
        return [each for each in shown if each.windowType() != Qt.WindowType.ToolTip]

    yield
    leaks.check(request, "window", find)


@pytest.fixture(scope="session", autouse=True)
def fork_server(borrow):
    """It keeps the hub settings that it starts with, so it starts before any test changes them."""
    starting.warm_up()


@pytest.fixture(scope="session")
def shared_window(qapp, t5, tmp_path_factory):
    """Starting an engine takes seconds, so most tests share one."""
    window = Window(tmp_path_factory.mktemp("settings") / "settings.json")
    window.resize(1500, 940)
    window.show()
    yield window
    close(window)


@pytest.fixture
def app(shared_window, qtbot):
    explore = shared_window.explore
    explore.as_you_type.setChecked(True)
    explore.session.steers = Steers()
    explore.steering.put_away()
    explore.source.editor.clear()
    explore.configure(Setup(device="cpu"))
    explore.inspection.choose_head(None, None)
    explore.inspection.set_subwords(False)
    explore.inspection.set_raw(False)
    explore.panels.search.show_as("map")
    explore.inspection.set_method(DEFAULT_METHOD)
    explore.show_panel("attention")
    shared_window.alert.say("")
    if (appearance().scheme, appearance().zoom) != ("light", 1.0):
        appearance().apply("light", 1.0)
    driver = Driver(shared_window, qtbot)
    driver.settle()
    return driver


@pytest.fixture
def launch(qtbot, t5, tmp_path):
    """Opens windows of their own, which share a settings file."""
    windows = []

    def open_window(file=None):
        windows.append(Window(tmp_path / "settings.json", file))
        windows[-1].show()
        windows[-1].explore.refresher.flush()  # As the event loop does after the first paint.
        return Driver(windows[-1], qtbot)

    yield open_window
    for window in windows:
        close(window)
        window.deleteLater()
