"""One segment's source, output, flags, verdict and references, above the other systems' outputs."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QScrollArea, QWidget

from beamscope.engine.analysis.differences import differences
from beamscope.engine.evaluation.sheet import Sheet
from beamscope.gui.evaluate.detail_text import WordText
from beamscope.gui.widgets.layouts import vbox
from beamscope.gui.widgets.text import plain_label, tooltip

_LONGEST_COMPARED = 5000  # Characters. Comparing takes quadratic time.


def _is_too_long(output: str, references: list[str]) -> bool:
    return max(map(len, [output, *references[:1]])) > _LONGEST_COMPARED


class Texts(QScrollArea):
    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.source, self.output = WordText("Source"), WordText("Output")
        self.flags, self.verdict = plain_label(wrap=True), plain_label(style="muted", wrap=True)
        for label in (self.flags, self.verdict):
            label.setIndent(3)
        self.rows: list[tuple[QLabel, WordText]] = []  # References, then other systems.
        self._shown: object = None
        page = QWidget()
        self._grid = QGridLayout(page)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(1)
        self._grid.setColumnStretch(1, 1)
        self._names = {self.source: self._add(0, self.source), self.output: self._add(1, self.output)}
        self._grid.addLayout(vbox(self.flags, self.verdict, margins=0, spacing=1), 2, 1)
        self._names[self.output].setToolTip(
            tooltip("Bold words differ from the first reference; ‸ marks a gap.")
        )
        self.setWidget(page)
        for each in (page, self.viewport()):
            each.setAutoFillBackground(False)
        for text in self._names:
            text.selectionChanged.connect(self._follow)
        self.point_at(self.output)

    def point_at(self, active: WordText) -> None:
        for text, name in self._names.items():
            name.setText(text.accessibleName() + (" ▸" if text is active else ""))

    def show_segment(self, sheet: Sheet, system: int, segment: int) -> None:
        """Showing the same output again keeps the selection."""
        outputs, language = sheet.systems[system], sheet.target_language
        text, references = outputs.texts[segment], sheet.references_of(segment)
        if (shown := (sheet, system, segment, text)) != self._shown:
            self._shown = shown
            self.source.show_text(sheet.sources[segment], sheet.source_language)
            self.output.show_text(text or "", language)
            self.output.setPlaceholderText(
                "No output yet, so nothing to label." if text is None else "(empty)"
            )
            self.verticalScrollBar().setValue(0)
        is_compared = text and references and not _is_too_long(text, references)
        self.output.show_differences(differences(text or "", references[0]) if is_compared else [])
        self.show_remarks(sheet, system, segment)
        others = [
            (f"Reference {number}" if len(references) > 1 else "Reference", each)
            for number, each in enumerate(references, 1)
        ]
        alike: dict[str, list[str]] = {}  # Systems that agree share a row.
        for other in sheet.systems.values():
            if other is not outputs and (own := other.texts[segment]) is not None:
                alike.setdefault(own, []).append(other.system.name)
        others += [(", ".join(names), own) for own, names in alike.items()]
        self._show_others(others, language)

    def show_remarks(self, sheet: Sheet, system: int, segment: int) -> None:
        outputs = sheet.systems[system]
        lines = [f"⚠ {flag.message}" for flag in outputs.flags.get(segment, ())]
        if _is_too_long(outputs.texts[segment] or "", sheet.references_of(segment)):
            lines.append(f"Differences are not marked in texts of over {_LONGEST_COMPARED:,} characters.")
        for label, text in (
            (self.flags, "\n".join(lines)),
            (self.verdict, sheet.about_verdict(system, segment)),
        ):
            label.setText(text)
            label.setVisible(bool(text))

    def scroll_page(self, pages: int) -> None:
        bar = self.verticalScrollBar()
        bar.setValue(bar.value() + pages * bar.pageStep() * 3 // 4)

    def _show_others(self, others: list[tuple[str, str]], language: str) -> None:
        while len(self.rows) < len(others):
            text = WordText("")
            text.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            text.setPlaceholderText("(empty)")
            self.rows.append((self._add(3 + len(self.rows), text), text))
        width = self.fontMetrics().height() * 6
        for index, (label, text) in enumerate(self.rows):
            for widget in (label, text):
                widget.setVisible(index < len(others))
            if index < len(others):
                name, content = others[index]
                label.setText(label.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, width))
                label.setToolTip(tooltip(name))
                text.setAccessibleName(name)
                text.show_text(content, language)
        self._grid.setColumnMinimumWidth(0, width)

    def _add(self, row: int, text: WordText) -> QLabel:
        name = plain_label(style="muted" if row > 1 else "title")
        name.setContentsMargins(0, 3, 0, 0)
        self._grid.addWidget(name, row, 0, Qt.AlignmentFlag.AlignTop)
        self._grid.addWidget(text, row, 1, Qt.AlignmentFlag.AlignTop)
        self._grid.setRowStretch(row, 0)
        self._grid.setRowStretch(row + 1, int(row > 1))
        self._grid.setRowStretch(3, int(row <= 1))
        return name

    def _follow(self) -> None:
        text = self.sender()
        if isinstance(text, WordText) and text.span:
            point = text.pos() + text.cursorRect().center()
            self.ensureVisible(point.x(), point.y(), 0, self.fontMetrics().height())
