"""What a kind of page shows in place of Explore."""

from PySide6.QtWidgets import QWidget

from beamscope.engine.lessonfile import Page
from beamscope.gui.export.figure import Caption


class Exhibit(QWidget):
    """Made when its kind of page is first shown, and shut down when the lesson is left."""

    AGAIN: str  # The name of the button that displays the page again.

    def display(self, page: Page, *, again: bool = False) -> None:
        """With `again`, whatever the page computes is computed anew."""
        raise NotImplementedError

    def figure(self) -> tuple[Caption, list[QWidget]]:
        """What an export of the page holds."""
        raise NotImplementedError

    def as_shown(self, page: Page) -> Page:
        """The page, with what the user has changed since it was displayed."""
        return page

    def shut_down(self) -> None:
        """End its processes."""
