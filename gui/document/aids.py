"""Beside the table: a segment's place, flags, glossary terms and matches."""

from collections.abc import Iterator
from html import escape

import regex
from PySide6.QtCore import QTimer, QUrl, Signal
from PySide6.QtWidgets import QFrame, QTextBrowser
from rapidfuzz.distance import Indel

from beamscope.engine.document.memory import Match, Memory, Pair, fitted
from beamscope.engine.document.rows import Row
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.text.tagged import plain
from beamscope.engine.text.words import SPACED_LETTER
from beamscope.gui.widgets.layouts import vbox
from beamscope.gui.widgets.naming import described
from beamscope.gui.widgets.theme import appearance

_PAUSE_MS = 200  # Longer than the gap between the repeats of a held key.
_MOST_MATCHES = 4
_CONTEXT = 300  # Characters of a neighbour.
_TOKEN = regex.compile(rf"{SPACED_LETTER}+|\X")


class AidsPanel(QFrame):
    target_wanted = Signal(str)
    insert_wanted = Signal(str)
    comment_wanted = Signal()
    dismissal_wanted = Signal(object)  # A flag.

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.page = described(QTextBrowser(openLinks=False), "Flags, terms and matches for this segment")
        self.page.setToolTip("")
        self.page.setAcceptDrops(False)
        self.page.anchorClicked.connect(self._follow)
        vbox(self.page, on=self, margins=(6, 4, 4, 4))
        self.matches: list[tuple[Match, str]] | None = None  # With their origins, once looked up.
        self._neighbours: list[Row] = []
        self._bench: Workbench | None = None
        self._row: Row | None = None
        self._subject: tuple[object, ...] = ()
        self._terms: list[str] = []
        self._confirmed: tuple[list[Pair], Memory] = [], Memory([])
        self._timer = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._timer.timeout.connect(self._look_up)
        appearance().changed.connect(self._draw)
        self._draw()

    def show_row(self, bench: Workbench | None, row: Row | None, *, with_neighbours: bool = False) -> None:
        """Neighbours are for when the table does not show them."""
        at = bench.index(row.key) if bench and row else 0
        neighbours = bench.rows[max(at - 1, 0) : at + 2] if bench and row and with_neighbours else []
        subject = (bench, bench.glossary, bench.memory, row.key, row.source) if bench and row else ()
        if (subject, row, neighbours) == (self._subject, self._row, self._neighbours):
            return
        self._bench, self._row, self._neighbours = bench, row, neighbours
        if subject != self._subject:
            self._subject, self.matches = subject, None
            self._timer.start()
            self.page.verticalScrollBar().setValue(0)
        self._draw()

    def use_best(self) -> bool:
        """Whether there was one."""
        if self.matches is None:
            self._look_up()
        row, best = self._row, self.matches[0][0] if self.matches else None
        if row and row.previous and not (best and best.score == 100):
            self.target_wanted.emit(fitted(row.previous, row.source))
        elif best:
            self.target_wanted.emit(best.target)
        return bool(best or (row and row.previous))

    def _look_up(self) -> None:
        self._timer.stop()
        bench, row = self._bench, self._row
        if bench is None or row is None:
            self._confirmed = [], Memory([])
            return
        if (pairs := bench.confirmed()) != self._confirmed[0]:
            self._confirmed = pairs, Memory(pairs)
        own = self._confirmed[1].fuzzy(row.source, _MOST_MATCHES + 1)
        if row.state == "confirmed":  # It is no match for itself.
            own = [
                m
                for m in own
                if (plain(m.source), plain(m.target)) != (plain(row.source), plain(row.target or "").strip())
            ]
        found = [(match, "this project") for match in own]
        found += [(match, "memory") for match in bench.memory.fuzzy(row.source, _MOST_MATCHES)]
        if row.previous:  # It is shown above the matches.
            found = [each for each in found if plain(each[0].source) != plain(row.previous.source)]
        different: dict[str, tuple[Match, str]] = {}
        for match, origin in sorted(found, key=lambda each: -each[0].score):
            different.setdefault(match.target, (match, origin))
        self.matches = list(different.values())[:_MOST_MATCHES]
        self._draw()

    def _follow(self, link: QUrl) -> None:
        index = int(link.path())
        if link.scheme() == "term":
            self.insert_wanted.emit(self._terms[index])
        elif link.scheme() == "comment":
            self.comment_wanted.emit()
        elif link.scheme() == "previous" and self._row and self._row.previous:
            self.target_wanted.emit(fitted(self._row.previous, self._row.source))
        elif link.scheme() == "flag" and self._row:
            self.dismissal_wanted.emit(self._row.flags[index])
        elif self.matches:
            self.target_wanted.emit(self.matches[index][0].target)

    def _draw(self) -> None:
        bench, row, colours = self._bench, self._row, appearance().colours
        self.page.document().setDefaultStyleSheet(
            f"""p {{ margin: 0 0 5px 0; white-space: pre-wrap; }}
            .heading {{ margin-top: 11px; font-weight: 600; }}
            .muted {{ color: {colours.muted}; }}
            .hint {{ margin-top: 11px; color: {colours.muted}; }}
            .alert {{ color: {colours.alert}; }}
            .source {{ margin-bottom: 2px; color: {colours.muted}; }}
            .score {{ margin: 5px 0 2px 0; }}
            a {{ color: {colours.accent}; }}
            s {{ color: {colours.alert}; }}
            u {{ color: {colours.text}; background-color: {colours.tint(colours.finished, 0.2).name()}; }}"""
        )
        parts = [_line("Choose a segment to see its flags, terms and matches.", "muted")]
        if bench and row:
            parts = [
                *_standing(bench, row),
                *_change(row),
                *_comment(row),
                *self._glossary(bench, row),
                *self._memory(row),
            ]
            parts += [*_context(row, self._neighbours), *_lacking(bench)]
        place = self.page.verticalScrollBar().value()
        self.page.setHtml("".join(parts))
        self.page.verticalScrollBar().setValue(place)

    def _glossary(self, bench: Workbench, row: Row) -> Iterator[str]:
        entries = dict.fromkeys(hit.entry for hit in bench.glossary.find(bench.wording(row)))
        self._terms = []
        if entries:
            yield _line("Terms", "heading")
        for entry in entries:
            links = [
                f'<a href="term:{index}" title="Insert at the caret">{escape(term)}</a>'
                for index, term in enumerate(entry.targets, len(self._terms))
            ]
            self._terms += entry.targets
            links += [f"not <s>{escape(term)}</s>" for term in entry.forbidden]
            note = f'<br><span class="muted">{escape(entry.note)}</span>' if entry.note else ""
            yield f"<p>{escape(entry.source)} → {', '.join(links)}{note}</p>"

    def _memory(self, row: Row) -> Iterator[str]:
        if not self.matches:
            return
        yield _line("Matches", "heading")
        source = plain(row.source)
        for index, (match, origin) in enumerate(self.matches):
            old = plain(match.source).strip()
            remark = ", with other tags" if match.score < 100 and old == source.strip() else ""
            yield (
                f'<p class="score"><b>{match.score}%</b> <span class="muted">from {origin}{remark} · </span>'
                f'<a href="match:{index}" title="Replace the translation with this one">Use</a></p>'
                f'<p class="source">{_redline(old, source)}</p>{_line(plain(match.target))}'
            )
        if any(plain(match.source).strip() != source.strip() for match, _ in self.matches):
            yield '<p class="muted"><small><s>Only in the match</s>  <u>Only in this segment</u></small></p>'


def _standing(bench: Workbench, row: Row) -> Iterator[str]:
    unit, repeats = bench.unit(row), len(bench.repeats(row))
    yield f"<p><b>Segment {bench.index(row.key) + 1:,}</b></p>"
    facts = (
        bench.files[row.file].name if len(bench.files) > 1 else "",
        unit.place,
        "The client's file marks it as not to be translated." if unit.is_locked else "",
        f"It occurs {repeats + 1:,} times in this {'project' if bench.is_tree else 'document'}."
        if repeats
        else "",
    )
    yield from (_line(fact, "muted") for fact in facts if fact)
    if row.flags:
        yield _line("Flags", "heading")
    for index, flag in enumerate(row.flags):
        kind = escape(flag.kind.replace("-", " ").capitalize())
        yield (
            f'<p><b class="alert">{kind}.</b> {escape(flag.message)} '
            f'<a href="flag:{index}" title="Stop counting this flag. Undo brings it back">Dismiss</a></p>'
        )


def _change(row: Row) -> Iterator[str]:
    if row.previous:
        yield _line("Changed by the client", "heading")
        yield f'<p class="source">{_redline(plain(row.previous.source), plain(row.source))}</p>'
        yield (
            f"<p>{escape(plain(row.previous.target))} "
            '<a href="previous:0" title="Start from the translation of the earlier version">Use</a></p>'
        )


def _comment(row: Row) -> Iterator[str]:
    if row.comment:
        yield _line("Comment", "heading")
        yield f'<p>{escape(row.comment)} <a href="comment:0">Edit</a></p>'


def _context(row: Row, neighbours: list[Row]) -> Iterator[str]:
    for other in neighbours:
        if other.key != row.key and other.file == row.file:
            yield _line("Before it" if other.key < row.key else "After it", "heading")
            texts = plain(other.source), plain(other.target or "")
            source, target = (f"{text[:_CONTEXT]}…" if len(text) > _CONTEXT else text for text in texts)
            yield _line(source, "source") + (_line(target) if target else "")


def _lacking(bench: Workbench) -> Iterator[str]:
    held = {"a glossary (TBX, CSV or TSV)": bench.glossary, "a memory (TMX)": bench.memory}
    if lacking := " or ".join(name for name, entries in held.items() if not entries):
        yield _line(f"To use {lacking}, drop it here.", "hint")


def _line(text: str, style: str = "") -> str:
    return f'<p class="{style}">{escape(text)}</p>'


def _redline(old: str, new: str) -> str:
    """The changes from one text to another, word by word."""
    before, after, parts = _TOKEN.findall(old), _TOKEN.findall(new), []
    for change in Indel.opcodes(before, after):
        gone = escape("".join(before[change.src_start : change.src_end]))
        come = escape("".join(after[change.dest_start : change.dest_end]))
        parts.append({"equal": gone, "delete": f"<s>{gone}</s>", "insert": f"<u>{come}</u>"}[change.tag])
    return regex.sub(r"(<u>[^<]*</u>)(<s>[^<]*</s>)", r"\2\1", "".join(parts)).replace("</s><u>", "</s> <u>")
