"""Editing the words in which a model is asked to translate."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPlainTextEdit, QWidget

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.text.template import check_template
from beamscope.gui.widgets.layouts import vbox
from beamscope.gui.widgets.naming import described
from beamscope.gui.widgets.text import plain_label

_HELP = "{text} stands for each sentence, and {source} and {target} for the languages' English names."


class TemplateDialog(QDialog):
    edited = Signal(object)  # The template, or None for the model's own.

    def __init__(self, template: str | None, default: str, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Prompt template")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._default = default
        self.editor = described(QPlainTextEdit(template or default, tabChangesFocus=True), "Prompt template")
        self.advice = plain_label(_HELP, "muted", wrap=True)
        kinds = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel | kinds.RestoreDefaults)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        buttons.button(kinds.RestoreDefaults).clicked.connect(lambda: self.editor.setPlainText(default))
        self.editor.textChanged.connect(lambda: self.advice.setText(_HELP))
        vbox(self.editor, self.advice, buttons, on=self)
        self.resize(self.fontMetrics().height() * 34, self.fontMetrics().height() * 12)

    def accept(self) -> None:
        template = self.editor.toPlainText()
        try:
            check_template(template)
        except BeamscopeError as error:
            self.advice.setText(str(error))
            return
        self.edited.emit(None if template == self._default else template)
        super().accept()
