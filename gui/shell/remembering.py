"""Between the window and its preferences: picking up where the user left off, and noting where that is."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from beamscope.gui.explore.workspace import Explore
from beamscope.gui.session.choices import Choices
from beamscope.gui.session.steers import Steers
from beamscope.gui.shell.preferences import Preferences
from beamscope.gui.widgets.theme import appearance

if TYPE_CHECKING:
    from beamscope.gui.shell.window import Window


def pick_up(window: "Window", preferences: Preferences, file: Path | None) -> None:
    """For a window that has just been shown. A given file comes before the last project."""
    explore = window.explore
    if preferences.text is None:
        explore.show_example()
    else:
        explore.source.editor.setPlainText(preferences.text)
        explore.session.text = preferences.text  # For a lesson to go back to.
        explore.session.unsplit = preferences.text if preferences.unsplit else None
        explore.session.steers = Steers(preferences.steers)
        explore.session.choices = Choices(preferences.pivot_edits)
    if not explore.panels.restore(preferences.layout):
        explore.panels.balance()
    explore.panels.set_shown(preferences.inspect)
    explore.layout_watch.start()
    # Qt saves other bytes than it restored, which must not count as a change that the user made.
    preferences.geometry, preferences.layout = bytes(window.saveGeometry().data()), explore.panels.save()
    if file:
        window.open_file(file)
    elif preferences.workspace in window.workspaces.switches:
        window.workspaces.go_to(preferences.workspace)
        for path in window.recent.of(preferences.workspace)[:1]:
            window.open_file(path)
    if explore.session.recording is None and window.lessons.player.lesson is None:
        explore.translate.trigger()
    explore.refresher.flush()


def own_work(explore: Explore) -> Preferences | None:
    """The text in Explore with its setup and corrections, and defaults for the rest. None for a recording."""
    explore.steering.completion.commit()
    session, text = explore.session, explore.source.editor.text
    if session.recording is not None and explore.source.is_current:
        return None
    return Preferences(
        setup=session.setup,
        text=text,
        unsplit=text == session.unsplit,
        steers=session.steers.within(text),
        pivot_edits=session.choices.edits_within(text),
    )


def with_work(preferences: Preferences, work: Preferences) -> Preferences:
    """`preferences`, with the text, setup and corrections of `work`."""
    return replace(
        preferences,
        setup=work.setup,
        text=work.text,
        unsplit=work.unsplit,
        steers=work.steers,
        pivot_edits=work.pivot_edits,
    )


def as_left(window: "Window", earlier: Preferences) -> Preferences:
    """Without whatever a recording, a lesson or a presentation has put on show."""
    explore = window.explore
    now = replace(
        own_work(explore) or earlier,
        as_you_type=explore.as_you_type.isChecked(),
        inspect=explore.inspect.isChecked(),
        subwords=explore.subwords.isChecked(),
        scheme=appearance().scheme,
        zoom=appearance().zoom,
        geometry=bytes(window.saveGeometry().data()),
        layout=explore.layout_watch.layout(),
        workspace=window.workspaces.name,
        recent=window.recent.entries,
    )
    if desk := window.lessons.player.desk:
        now = desk.remembered(now, earlier)
    if own := window.stage.own:
        now = replace(now, layout=own.layout, inspect=own.inspect)
    return window.presentation.remembered(now)
