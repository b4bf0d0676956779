"""The Evidence panel: the method, and a rival to set the selected word against."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QComboBox, QWidget

from beamscope.engine.analysis.attribution import METHODS, token_rival
from beamscope.engine.analysis.narration import percent
from beamscope.engine.findings import Rival
from beamscope.engine.text.spelling import word_label
from beamscope.gui.inspection.evidence_view import EvidenceView
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.inspection.panel import DockSpec, Panel
from beamscope.gui.widgets.naming import described

_ABOUT_RIVAL = "Choose one of the model's other tokens, or type a word or phrase and press Enter."


class EvidencePanel(EvidenceView, Panel):
    DOCK = DockSpec("evidence", "Evidence", row=1, column=1, width=0.79, tab=3)

    def __init__(self, inspection: Inspection) -> None:
        super().__init__(inspection)
        self.method = described(QComboBox(), "Method of attribution")
        self.method.addItems(list(METHODS.values()))
        self.method.activated.connect(lambda index: inspection.set_method(list(METHODS)[index]))
        self.rival = described(QComboBox(editable=True), "Rival word", _ABOUT_RIVAL)
        self.rival.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.rival.setMinimumContentsLength(14)
        self.rival.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.rival.setCompleter(None)  # type: ignore[arg-type]
        typed = self.rival.lineEdit()
        assert typed is not None
        self.typed = typed
        typed.setPlaceholderText("Why not…")
        typed.setClearButtonEnabled(True)
        typed.returnPressed.connect(self._take_typed)
        typed.textEdited.connect(lambda text: None if text else inspection.set_rival(None))
        self.rival.activated.connect(lambda index: inspection.set_rival(list(self._offered.values())[index]))
        self.controls: list[QWidget] = [self.rival, self.method]
        self._offered: dict[str, Rival] = {}
        self._shown: object = None

    def refresh(self) -> None:
        inspection = self._inspection
        self.method.setCurrentIndex(list(METHODS).index(inspection.method))
        if (shown := (id(inspection.trace), inspection.focus, inspection.rival)) != self._shown:
            self._shown = shown
            self._offer_rivals()
        super().refresh()

    def _take_typed(self) -> None:
        text = self.typed.text().strip()
        self._inspection.set_rival(self._offered.get(text, text or None))

    def _offer_rivals(self) -> None:
        """The Next token panel's candidates."""
        branch, focus, rival = self._inspection.branch, self._inspection.focus, self._inspection.rival
        self._offered = {}
        if branch and focus and (expansion := branch.trace.expansion(focus.parent)):
            before = [node.piece for node in branch.nodes[: focus.depth - 1]]
            for each in expansion.candidates:
                if each.piece != focus.piece:
                    label = f"{word_label(each.piece, before)}  {percent(each.log_prob)}"
                    self._offered[label] = token_rival(branch, focus.depth - 1, each.piece.id)
        chosen = next((label for label, each in self._offered.items() if each == rival), "")
        with QSignalBlocker(self.rival):
            self.rival.clear()
            self.rival.addItems(list(self._offered))
            self.rival.setCurrentIndex(-1)
            self.rival.setEditText(rival if isinstance(rival, str) else chosen)
