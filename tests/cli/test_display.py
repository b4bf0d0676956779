import sys

import pytest

from beamscope.cli import display

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux lacks Qt's libraries")


@pytest.fixture(autouse=True)
def x11(monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.delenv("DISPLAY", raising=False)


def test_a_missing_library_gives_the_command_that_installs_it(beamscope, monkeypatch):
    monkeypatch.setattr(display, "_loads", lambda name: name != "libxcb-cursor.so.0")
    monkeypatch.setattr(display.shutil, "which", lambda name: name == "apt-get")
    result = beamscope()
    assert result.code == 1
    assert result.err.endswith("Run: sudo apt-get install libxcb-cursor0\n")


def test_a_missing_display_is_named(beamscope, monkeypatch):
    monkeypatch.setattr(display, "_loads", lambda name: True)
    assert "no display" in beamscope().err
