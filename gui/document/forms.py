"""Small dialogs: a segment's comment, a new term, a project's client, and a list of notes."""

from collections.abc import Sequence

from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from beamscope.engine.document.clients import client_names, tidy_name
from beamscope.gui.tasks.files import wait_for
from beamscope.gui.widgets.naming import styled
from beamscope.gui.widgets.text import plain_label


class Form(QDialog):
    """Labelled fields, a remark, and a main button that says `verb`. It is deleted when it closes."""

    def __init__(
        self, parent: QWidget, title: str, fields: dict[str, QWidget], remark: str, verb: str
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(self.fontMetrics().height() * 26)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.agree = styled(buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole), "primary")
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        rows = QFormLayout(self)
        for label, field in fields.items():
            rows.addRow(label, field)
        rows.addRow(plain_label(remark, "muted", wrap=True))
        rows.addRow(buttons)
        self.finished.connect(self.deleteLater)


class CommentForm(Form):
    def __init__(self, parent: QWidget, comment: str) -> None:
        self.text = QPlainTextEdit(comment, tabChangesFocus=True)
        self.text.setFixedHeight(self.text.fontMetrics().height() * 6)
        self.text.moveCursor(self.text.textCursor().MoveOperation.End)
        remark = "It stays in the project, and does not go into the translated file."
        super().__init__(parent, "Comment on this segment", {"&Comment": self.text}, remark, "Save")
        self.agree.setShortcut("Ctrl+Return")


class TermForm(Form):
    def __init__(self, parent: QWidget, source: str, target: str, client: str) -> None:
        self.source, self.target, self.note = QLineEdit(source), QLineEdit(target), QLineEdit()
        fields: dict[str, QWidget] = {"&Term": self.source, "T&ranslation": self.target, "&Note": self.note}
        remark = f"It goes into the glossary of {client or 'this project'}. Give both in their basic forms."
        super().__init__(parent, "Add a term", fields, remark, "Add")
        for field in (self.source, self.target):
            field.textChanged.connect(self._enable)
        self._enable()
        (self.target if source else self.source).setFocus()

    def _enable(self) -> None:
        self.agree.setEnabled(bool(self.source.text().strip() and self.target.text().strip()))


class ClientPicker(QComboBox):
    """The known clients, or a new name. None is chosen unasked."""

    def __init__(self, host: QWidget, name: str = "") -> None:
        super().__init__(editable=True)
        self.setCompleter(None)  # type: ignore[arg-type]  # It would turn a new "Acme" into "Acme Labs".
        self.addItems(wait_for(host, "Listing the clients…", client_names, can_cancel=False))
        self.setCurrentIndex(-1)
        self.setEditText(name)
        if field := self.lineEdit():
            field.setPlaceholderText(
                "None. Choose one, or type a name" if self.count() else "None, or a name"
            )
        self.setAccessibleName("Client")
        self.setToolTip("A client's memory, glossary and own words are kept for its next job")

    @property
    def name(self) -> str:
        return tidy_name(self.currentText())


class ClientForm(Form):
    def __init__(self, parent: QWidget, name: str) -> None:
        self.picker = ClientPicker(parent, name)
        remark = (
            "Confirmed segments, glossaries, memories and own words are kept under this name for later jobs."
        )
        if name:
            remark += (
                f" Another name takes this project's segments from {name}, and clears the unedited drafts."
            )
        super().__init__(parent, "This project's client", {"&Client": self.picker}, remark, "Use")


class NotesDialog(QDialog):
    """More notes than a banner has room for."""

    def __init__(self, parent: QWidget, notes: Sequence[str]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Notes")
        self.text = QPlainTextEdit("\n\n".join(notes), readOnly=True)
        self.text.setAccessibleName("Notes")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        rows = QFormLayout(self)
        rows.addRow(self.text)
        rows.addRow(buttons)
        self.resize(self.fontMetrics().height() * 38, self.fontMetrics().height() * 22)
        self.finished.connect(self.deleteLater)
