import faulthandler
import logging
import sys

import pytest
from PySide6.QtCore import QTimer, qInstallMessageHandler, qWarning
from PySide6.QtWidgets import QPlainTextEdit, QTextBrowser

from beamscope.engine.worker.messages import ModelChoice
from beamscope.engine.worker.requests import Calibrate
from beamscope.gui.tasks.engine_link import EngineLink
from beamscope.gui.tasks.log import Log, log_path


@pytest.fixture
def log(app, config, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(faulthandler, "enable", lambda file: file.close())
    log, logger = Log(), logging.getLogger("beamscope")
    log.complained.connect(app.window.alert.say)
    yield log
    qInstallMessageHandler(None)
    while logger.handlers:
        logger.handlers.pop().close()


def read(app, item, kind):
    app.menu("Help", item)
    page = next(
        each for each in app.window.findChildren(kind) if each.window() is not app.window and each.isVisible()
    )
    text = page.toPlainText()
    page.window().close()
    return text


def test_failures_of_every_kind_reach_the_log_that_help_shows(app, log):
    log.start()
    qWarning("<b>a warning</b>")
    QTimer.singleShot(0, lambda: 1 / 0)
    app.wait(app.window.alert.isVisible)
    assert "ZeroDivisionError" in app.window.alert.label.text()
    link = EngineLink(app.window)
    link.run(Calibrate(ModelChoice("never loaded")), pytest.fail, lambda failure: None)
    app.wait(lambda: not link.busy)
    link.shut_down()
    shown = read(app, "Show the log", QPlainTextEdit)
    assert log_path().read_text().startswith(shown)
    for expected in ("Started: beamscope", "Qt: QtWarningMsg", "lambda: 1 / 0", "for Calibrate: KeyError"):
        assert expected in shown


def test_a_large_log_is_set_aside_and_an_unwritable_one_is_named(app, log):
    log_path().parent.mkdir()
    log_path().write_text("old\n" * 300_000)
    log.start()
    assert len(log_path().read_text().splitlines()) == 1
    assert log_path().with_suffix(".old.log").stat().st_size == 1_200_000
    log_path().unlink()
    log_path().mkdir()
    log.start()
    assert "Cannot write the log" in app.window.alert.label.text()


def test_the_shortcuts_are_those_of_the_workspace_on_show(app):
    assert "Swap languages" in read(app, "Keyboard shortcuts", QTextBrowser)
    app.menu("View", "Document")
    shown = read(app, "Keyboard shortcuts", QTextBrowser)
    app.menu("View", "Explore")
    assert ("Swap languages" in shown, "Pre-translate" in shown) == (False, True)
