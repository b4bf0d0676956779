"""Explore's part of the preferences: the user's text, its setup and corrections, and the panels."""

from dataclasses import replace

from beamscope.gui.explore.workspace import Explore
from beamscope.gui.session.choices import Choices
from beamscope.gui.session.preferences import Preferences
from beamscope.gui.session.steers import Steers


def restore(explore: Explore, preferences: Preferences) -> None:
    """Put back the text and the panels. The window must be on show, so that they have their size."""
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


def remembered(explore: Explore, earlier: Preferences) -> Preferences:
    """Explore's state as preferences. While a recording is on show, the text of `earlier` is kept."""
    return replace(
        own_work(explore) or earlier,
        as_you_type=explore.as_you_type.isChecked(),
        inspect=explore.inspect.isChecked(),
        subwords=explore.subwords.isChecked(),
        layout=explore.layout_watch.layout(),
    )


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
