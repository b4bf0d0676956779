"""Putting together a lesson of one's own."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import msgspec
from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtWidgets import (
    QDialog,
    QLineEdit,
    QListWidget,
    QPlainTextEdit,
    QPushButton,
    QWidget,
)

from beamscope.engine import lessonfile
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.registry import LESSON
from beamscope.engine.lessonfile import Lesson, Page, WhatIfPage
from beamscope.engine.trace import Trace, TraceEntry
from beamscope.gui.lessons.player import Player
from beamscope.gui.tasks.files import wait_for
from beamscope.gui.widgets.banner import Banner
from beamscope.gui.widgets.choosing import file_to_save
from beamscope.gui.widgets.layouts import STRETCH, hbox, vbox
from beamscope.gui.widgets.naming import described, styled
from beamscope.gui.widgets.side_window import bring_to_front, fit_to_screen
from beamscope.gui.widgets.text import plain_label
from beamscope.gui.widgets.unsaved import settled


class LessonEditor(QDialog):
    """Closing it keeps the lesson, so that more pages can be added."""

    def __init__(self, player: Player, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("My lesson[*]")
        self._player = player
        self.lesson = self._saved = Lesson()
        self.path: Path | None = None
        self.problem = Banner(problem=True)
        self.title = described(QLineEdit(placeholderText="The lesson's title"), "Title")
        self.pages = described(QListWidget(), "Pages")
        self.pages.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.caption = described(QPlainTextEdit(tabChangesFocus=True), "Caption")
        self.add = _button("&Add the current view", self.add_page)
        self.up = _button("Move &up", lambda: self._move(-1))
        self.down = _button("Move &down", lambda: self._move(1))
        self.remove = _button("&Remove", self._remove)
        self.play = _button("S&how this page", lambda: player.start(self.lesson, self.pages.currentRow()))
        self.new = _button("&New", lambda: self.edit(Lesson()))
        self.save = styled(_button("&Save…", self.ask_to_save), "primary")
        self._lay_out()
        self.title.textEdited.connect(lambda title: self._change(replace(self.lesson, title=title)))
        self.caption.textChanged.connect(self._reword)
        self.pages.currentRowChanged.connect(self._show_page)
        self._change(self.lesson)

    def bring_up(self) -> None:
        bring_to_front(self)

    def edit(self, lesson: Lesson, path: Path | None = None, row: int = 0) -> None:
        """Edit another lesson in place of this one."""
        if lesson is self.lesson or self.may_discard():
            if lesson is not self.lesson:
                self._saved, self.path = lesson, path
            self.title.setText(lesson.title)
            self._change(lesson, row)
            self.bring_up()

    def add_page(self) -> None:
        """Add the view on show as a page, after the chosen one."""
        self.bring_up()
        try:
            page, entries = self._player.as_shown()
        except BeamscopeError as error:
            self.problem.say(str(error))
            return
        self._insert(page, entries)

    def add_what_if(self, runs: list[Trace]) -> None:
        """Add a page with a run that has every head, and one that has heads off."""
        self.bring_up()
        self._insert(WhatIfPage(), [TraceEntry(runs[0], 0, after="\n"), TraceEntry(runs[1], 1)])

    def _insert(self, page: Page, entries: list[TraceEntry]) -> None:
        row = self.pages.currentRow() + 1
        self._change(self.lesson.with_page(page, entries, row), row)
        self.caption.setFocus()

    def save_to(self, path: Path) -> bool:
        lesson = replace(self.lesson, title=self.lesson.title or path.stem)
        try:
            wait_for(self, f"Saving {path.name}…", lambda: lessonfile.write(path, lesson))
        except BeamscopeError as error:
            self.problem.say(str(error))
            self.bring_up()
            return False
        self._saved, self.path = lesson, path
        self.title.setText(lesson.title)
        self._change(lesson)
        return True

    def ask_to_save(self) -> bool:
        path = file_to_save(
            self, "Save the lesson", LESSON.filter, self.path or Path(f"lesson{LESSON.suffix}")
        )
        return path is not None and self.save_to(path)

    def may_discard(self) -> bool:
        """Whether the lesson may be dropped. The user is asked if it has unsaved changes."""
        return not self.isWindowModified() or settled(
            self if self.isVisible() else self.parentWidget(),
            "Save your lesson?",
            "Your lesson has changes that are not saved.",
            self.ask_to_save,
        )

    def _change(self, lesson: Lesson, row: int | None = None) -> None:
        row = self.pages.currentRow() if row is None else row
        self._player.follow(self.lesson, lesson, row)
        self.lesson, saved = lesson, self._saved
        self.problem.say("")
        self.setWindowModified(
            bool(lesson.pages) and (lesson.title, lesson.pages) != (saved.title, saved.pages)
        )
        with QSignalBlocker(self.pages):
            self.pages.clear()
            self.pages.addItems([f"{n}.  {self._summary(page)}" for n, page in enumerate(lesson.pages, 1)])
            self.pages.setCurrentRow(min(row, len(lesson.pages) - 1))
        self._show_page()

    def _summary(self, page: Page) -> str:
        sources = (entry.trace.source for entry in self.lesson.entries(page))
        return " ".join((page.caption or f"No caption yet: {next(sources, '')}").split())

    def _show_page(self) -> None:
        row, pages = self.pages.currentRow(), self.lesson.pages
        for widget in (self.caption, self.remove, self.play, self.save, self.new):
            widget.setEnabled(row >= 0)
        self.up.setEnabled(row > 0)
        self.down.setEnabled(0 <= row < len(pages) - 1)
        self.caption.setPlaceholderText(
            "The caption: what should the audience notice?"
            if pages
            else "Set up a view in the main window, then add it as the first page."
        )
        if (caption := pages[row].caption if row >= 0 else "") != self.caption.toPlainText():
            with QSignalBlocker(self.caption):
                self.caption.setPlainText(caption)

    def _reword(self) -> None:
        row, pages = self.pages.currentRow(), list(self.lesson.pages)
        pages[row] = msgspec.structs.replace(pages[row], caption=self.caption.toPlainText())
        self._change(self.lesson.with_pages(pages))

    def _move(self, by: int) -> None:
        row, pages = self.pages.currentRow(), list(self.lesson.pages)
        pages.insert(row + by, pages.pop(row))
        self._change(self.lesson.with_pages(pages), row + by)

    def _remove(self) -> None:
        row, pages = self.pages.currentRow(), self.lesson.pages
        self._change(self.lesson.with_pages(pages[:row] + pages[row + 1 :]))

    def _lay_out(self) -> None:
        buttons = vbox(self.add, self.play, self.up, self.down, self.remove, STRETCH)
        vbox(
            self.problem,
            self.title,
            (hbox((self.pages, 1), buttons), 3),
            plain_label("Caption", "title"),
            (self.caption, 2),
            hbox(self.new, STRETCH, _button("&Close", self.close), self.save),
            on=self,
        )
        fit_to_screen(self, QSize(620, 440))


def _button(text: str, run: Callable[[], object]) -> QPushButton:
    button = QPushButton(text, autoDefault=False)
    button.clicked.connect(lambda: run())
    return button
