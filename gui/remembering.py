"""Between the window and its preferences: picking up where the user left off, and noting where that is."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from beamscope.gui.preferences import Preferences
from beamscope.gui.theme import appearance

if TYPE_CHECKING:
    from beamscope.gui.window import Window


def pick_up(window: "Window", preferences: Preferences, file: Path | None) -> None:
    """For a window that has just been shown. A given file comes before the last project."""
    explore = window.explore
    if preferences.text is None:
        explore.show_example()
    else:
        explore.source.editor.setPlainText(preferences.text)
        explore.session.text = preferences.text  # For a lesson to go back to.
    if not explore.panels.restore(preferences.layout):
        explore.panels.balance()
    explore.panels.set_shown(preferences.inspect)
    if file:
        window.open_file(file)
    elif preferences.workspace in window.workspaces.switches:
        window.workspaces.go_to(preferences.workspace)
        for path in window.recent.of(preferences.workspace)[:1]:
            window.open_file(path)
    if explore.session.recording is None and window.lessons.player.lesson is None:
        explore.translate.trigger()
    explore.refresher.flush()


def as_left(window: "Window", earlier_text: str | None) -> Preferences:
    """Without whatever a recording, a lesson or a presentation has put on show."""
    explore = window.explore
    is_own_text = explore.session.recording is None or not explore.source.is_current
    now = Preferences(
        setup=explore.session.setup,
        text=explore.source.editor.text if is_own_text else earlier_text,
        as_you_type=explore.as_you_type.isChecked(),
        inspect=explore.inspect.isChecked(),
        subwords=explore.subwords.isChecked(),
        scheme=appearance().scheme,
        zoom=appearance().zoom,
        geometry=bytes(window.saveGeometry().data()),
        layout=explore.panels.save(),
        workspace=window.workspaces.name,
        recent=window.recent.entries,
    )
    if desk := window.lessons.player.desk:
        now = desk.remembered(now, earlier_text)
    if own := window.stage.own:
        now = replace(now, layout=own.layout, inspect=own.inspect)
    return window.presentation.remembered(now)
