"""Concordance: how a phrase was translated before. The hits show at once, and their counterparts follow."""

from collections.abc import Iterator
from functools import partial
from html import escape

from PySide6.QtCore import QTimer, QUrl
from PySide6.QtWidgets import QLineEdit, QTextBrowser

from beamscope.engine import languages
from beamscope.engine.document.concordance import Hit, concordance
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.events import Word
from beamscope.engine.text.counting import counted
from beamscope.engine.text.tagged import plain
from beamscope.engine.worker.requests import LinkWords
from beamscope.gui.document.drawer import Drawer
from beamscope.gui.document.editing import Editing
from beamscope.gui.tasks.files import CancelledError, wait_for
from beamscope.gui.widgets.actions import Action
from beamscope.gui.widgets.layouts import hbox, vbox
from beamscope.gui.widgets.naming import described
from beamscope.gui.widgets.text import ElidedLabel, plain_label
from beamscope.gui.widgets.theme import appearance

_REDRAW_MS = 150
_CONTEXT = 60  # Characters on either side of what is marked.
_STATES = {"machine": "to review", "edited": "edited"}


class ConcordancePanel(Drawer):
    def __init__(self, editing: Editing) -> None:
        super().__init__(editing)
        self.hits: list[Hit] = []
        self._total: int | None = None  # None before any search.
        self._request: LinkWords | None = None
        self._whole: set[int] = set()  # The hits that the user has unfolded.
        self.action = Action(self, "&Concordance", self.bring_up, keys="F3")
        for cell in (editing.table.source, editing.table.target):
            cell.commands = [*cell.commands, self.action]
        self.phrase = described(QLineEdit(placeholderText="A phrase in either language"), "Phrase to look up")
        self.phrase.returnPressed.connect(self.search)
        self.outcome = ElidedLabel("muted")
        self.page = described(QTextBrowser(openLinks=False), "Pairs that have the phrase")
        self.page.setToolTip("")
        self.page.setAcceptDrops(False)
        self.page.anchorClicked.connect(self._follow)
        top = hbox(
            plain_label("Concordance", "title"), (self.phrase, 2), (self.outcome, 3), self.close_button
        )
        vbox(top, self.page, on=self, margins=(8, 4, 4, 4), spacing=4)
        self._redraw = QTimer(self, singleShot=True, interval=_REDRAW_MS)
        self._redraw.timeout.connect(self._draw)
        appearance().changed.connect(self._draw)
        editing.drafter.changed.connect(self._describe)

    def bring_up(self) -> None:
        """And look up the selection, if there is one."""
        table = self.editing.table
        cells = sorted((table.source, table.target), key=lambda cell: not cell.hasFocus())
        selected = next((text for cell in cells if (text := " ".join(plain(cell.selected).split()))), "")
        if self.editing.bench and self.editing.save():
            self.pull_out()
            self.phrase.setText(selected or self.phrase.text())
            self.phrase.setFocus()
            self.phrase.selectAll()
            self.search()

    def search(self) -> None:
        if self.bench is None:
            return
        self._stop_linking()
        phrase = self.phrase.text()
        try:
            self.hits, total = wait_for(self, "Searching…", partial(concordance, self.bench, phrase))
        except CancelledError:
            return
        self._total, self._whole = total if phrase.strip() else None, set()
        if self.hits:
            drafter = self.editing.drafter
            self._request = LinkWords(drafter.task(), tuple((hit.source, hit.target) for hit in self.hits))
            drafter.ask(self._request, self._link)
        self._draw()
        self.page.verticalScrollBar().setValue(0)

    def put_away(self) -> None:
        self._stop_linking()
        self.hits, self._total = [], None
        super().put_away()

    @property
    def _is_linking(self) -> bool:
        return self._request is not None and self.editing.drafter.is_asking(self._request)

    def _stop_linking(self) -> None:
        self._redraw.stop()
        if self._is_linking:
            self.editing.drafter.withdraw()

    def _link(self, linked: tuple[int, tuple[Word, ...]]) -> None:
        index, words = linked
        self.hits[index] = self.hits[index].linked(words)
        if not self._redraw.isActive():
            self._redraw.start()

    def _follow(self, link: QUrl) -> None:
        index = int(link.path())
        if link.scheme() == "whole":
            self._whole.add(index)
            self._draw()
        elif key := self.hits[index].key:
            self.editing.show(key)
            self.editing.table.setFocus()

    def _describe(self) -> None:
        if not self._total:
            has_memory = self.bench and self.bench.memory
            nothing = f"Not found in the translated segments{' or the memory' if has_memory else ''}."
            self.outcome.setText("Press Enter to search." if self._total is None else nothing)
            return
        count = counted(self._total, "pair")
        shown = count if self._total == len(self.hits) else f"The first {len(self.hits)} of {count}"
        if self._is_linking:
            self.outcome.setText(f"{shown} · The model is linking their words…")
        elif any(any(hit.counterpart) for hit in self.hits):
            self.outcome.setText(f"{shown} · Underlined: what the model links to the phrase")
        else:
            self.outcome.setText(shown)

    def _draw(self) -> None:
        colours = appearance().colours
        self.page.document().setDefaultStyleSheet(
            f"""td {{ padding: 4px 14px 4px 0; border-bottom: 1px solid {colours.border}; }}
            .muted {{ color: {colours.muted}; }}
            a {{ color: {colours.accent}; }}
            b {{ font-weight: 600; background-color: {colours.tint(colours.accent, 0.2).name()}; }}
            u {{ background-color: {colours.tint(colours.finished, 0.25).name()}; }}"""
        )
        bench, whole = self.bench, self._whole
        rows = (
            [_row(bench, index, hit, index in whole) for index, hit in enumerate(self.hits)] if bench else []
        )
        place = self.page.verticalScrollBar().value()
        self.page.setHtml(f'<table width="100%" style="border-collapse: collapse">{"".join(rows)}</table>')
        self.page.verticalScrollBar().setValue(place)
        self._describe()


def _row(bench: Workbench, index: int, hit: Hit, is_whole: bool) -> str:
    more = "" if is_whole else f'<a href="whole:{index}" title="Show the whole pair">…</a>'
    origin = "Memory"
    if hit.key:
        state = _STATES.get(bench.row(hit.key).state)
        origin = f'<a href="hit:{index}">Segment {bench.index(hit.key) + 1:,}</a>'
        origin += f"<br>{state}" if state else ""
    cells = (
        f'<td width="44%"><p dir="{"rtl" if languages.is_right_to_left(language) else "ltr"}">'
        f"{''.join(_marked(hit, side, more))}</p></td>"
        for side, language in enumerate(bench.pair)
    )
    return f'<tr>{"".join(cells)}<td class="muted">{origin}</td></tr>'


def _marked(hit: Hit, side: int, more: str) -> Iterator[str]:
    """With `more`, which is HTML, in place of the words that are far from any mark."""
    text = (hit.source, hit.target)[side]
    marks = [*((span, "b") for span in hit.found[side]), *((span, "u") for span in hit.counterpart[side])]
    marks.sort()
    position, last = 0, len(text)
    if more and marks:
        position = text.rfind(" ", 0, max(marks[0][0][0] - _CONTEXT, 0)) + 1
        if (space := text.find(" ", marks[-1][0][1] + _CONTEXT)) > 0:
            last = space
    if position:
        yield f"{more} "
    for (start, end), name in marks:
        yield f"{escape(text[position:start])}<{name}>{escape(text[start:end])}</{name}>"
        position = end
    yield escape(text[position:last])
    if last < len(text):
        yield f" {more}"
