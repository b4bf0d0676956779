"""A lesson's page on BLEU."""

from msgspec.structs import replace
from PySide6.QtWidgets import QLineEdit, QWidget

from beamscope.engine import languages
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.evaluation.bleu import explain_bleu
from beamscope.engine.evaluation.measures import Settings
from beamscope.engine.lessonfile import BleuPage, Page
from beamscope.gui.export.figure import Caption, quoted
from beamscope.gui.lessons.exhibit import Exhibit
from beamscope.gui.metrics.bleu_view import BleuView
from beamscope.gui.widgets.card import card
from beamscope.gui.widgets.layouts import vbox
from beamscope.gui.widgets.naming import described


class BleuExhibit(Exhibit):
    """The output can be edited, and the score follows."""

    AGAIN = "Restore the output"

    def __init__(self) -> None:
        super().__init__()
        self._page: BleuPage | None = None
        self.output = described(QLineEdit(), "Output", "Edit it, and the score follows.")
        self.view = BleuView()
        self.setFocusProxy(self.view)
        self.output.textEdited.connect(self._score)
        vbox(card(self.view, "Output", self.output, fill=True), on=self, margins=(8, 0, 8, 8))

    def display(self, page: Page, *, again: bool = False) -> None:
        assert isinstance(page, BleuPage)
        self._page = page
        self.output.setText(page.output)
        self._score()

    def figure(self) -> tuple[Caption, list[QWidget]]:
        assert self._page is not None
        references = (quoted("Reference", text) for text in self._page.references)
        return Caption("BLEU explained", [quoted("Output", self.output.text()), *references]), [self.view]

    def as_shown(self, page: Page) -> Page:
        return replace(page, output=self.output.text())

    def _score(self) -> None:
        assert self._page is not None
        try:
            language = languages.resolve(self._page.language)
            found = explain_bleu(self.output.text(), self._page.references, Settings(language))
        except BeamscopeError as error:
            self.view.display(None, str(error))
        else:
            self.view.display(found, right_to_left=languages.is_right_to_left(language))
