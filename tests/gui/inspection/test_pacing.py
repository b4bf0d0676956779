from PySide6.QtCore import QObject

from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.widgets.refresher import Refresher


def test_a_burst_of_steps_is_announced_once(qtbot):
    owner, changes = QObject(), []
    inspection = Inspection(owner)
    inspection.changed.connect(lambda: changes.append(True))
    for _ in range(50):
        inspection.note_step()
    assert not changes
    qtbot.waitUntil(lambda: bool(changes))
    qtbot.wait(30)
    assert len(changes) == 1


def test_while_a_search_grows_the_map_is_redrawn_most_and_no_panel_starves(qapp):
    owner, drawn = QObject(), []
    refresher = Refresher(owner)

    def panel(name):
        def refresh():
            drawn.append(name)
            if len(drawn) < 12:
                refresher.request(*panels)

        return refresh

    panels = [panel(name) for name in "mabc"]
    refresher.favoured = panels[:1]
    refresher.request(*panels)
    refresher.flush()
    assert "".join(drawn[:12]) == "mambmcmambmc"
