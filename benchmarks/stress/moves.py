"""What the simulated user does."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING, get_args

import psutil
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QTextCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QMenu, QWidget

from beamscope.engine.findings import Method
from benchmarks.stress.scene import SENTENCES, Scene

if TYPE_CHECKING:
    from beamscope.gui.document.workspace import DocumentWorkspace
    from beamscope.gui.evaluate.workspace import Evaluate
    from beamscope.gui.explore.workspace import Explore

_ODD = ["", "   ", "<b>&amp;</b> {text} %s", "你好 🙂 مرحبا", "x" * 200, "Ja.\n\nNein?\tOui !", "3.14"]
_KEYS = [
    Qt.Key[f"Key_{name}"]
    for name in ("Left", "Right", "Up", "Down", "Home", "End", "Tab", "Escape", "Delete", "M", "N", "2", "0")
]
_LEFT_ALONE = ("Quit", "Show the log", "Get ", "Download", "Retry")  # They reach outside the window.


@dataclass(frozen=True)
class Move:
    weight: float
    run: Callable[["User"], object]
    may_erase: bool = False  # Whether it may rightly remove something typed.


class User:
    def __init__(self, scene: Scene, random: Random) -> None:
        self.scene, self.random = scene, random
        self.typed: set[str] = set()  # Words that occur nowhere else, and must not go missing.
        self.detail = ""  # Of the last move, for a report.
        self.kills = self._words = 0

    def type_source(self) -> None:
        editor = self._explore().source.editor
        editor.moveCursor(QTextCursor.MoveOperation.End)
        self._type(editor, is_kept=self.scene.window.lessons.player.lesson is None)

    def paste_source(self) -> None:
        pool = _ODD if self.random.random() < 0.2 else SENTENCES
        self._explore().source.editor.replace_text(
            " ".join(self.random.sample(pool, self.random.randint(1, 3)))
        )

    def translate(self) -> None:
        self._explore().translate.trigger()

    def cancel(self) -> None:
        self._explore().stop.trigger()

    def switch_model(self) -> None:
        self._explore().toolbar.model.chosen.emit(self.random.choice(self.scene.models))

    def switch_strategy(self) -> None:
        self._pick(self._explore().toolbar.strategy)

    def switch_language(self) -> None:
        toolbar = self._explore().toolbar
        toolbar.source.chosen.emit("en")
        toolbar.target.chosen.emit(self.random.choice(["de", "fr", "ro"]))

    def switch_workspace(self) -> None:
        self.random.choice(list(self.scene.window.workspaces.switches.values())).trigger()

    def scrub(self) -> None:
        playback = self._explore().panels.playback
        playback.slider.setValue(self.random.randint(0, playback.slider.maximum()))
        self.random.choice(playback.commands).trigger()

    def look_inside(self) -> None:
        """Ask for a word's evidence, the logit lens, or a head."""
        explore = self._explore()
        explore.show_panel(self.random.choice(["evidence", "evidence", "evidence", "lens", "head"]))
        explore.inspection.set_method(self.random.choices(get_args(Method), [6, 3, 1])[0])
        explore.inspection.move_focus(self.random.randint(-3, 3))
        explore.inspection.set_rival(self.random.choice([None, None, "Haus"]))

    def undo(self) -> None:
        name = self.random.choice(["Undo", "Undo", "Redo"])
        for action in self._menu_items():
            if _plain(action.text()) == name:
                action.trigger()

    def pretranslate(self) -> None:
        pretranslation = self.document().pretranslation
        self.random.choice([pretranslation.toggle, pretranslation.again]).trigger()

    def edit_segment(self) -> None:
        document = self.document()
        document.editing.move_by(self.random.randint(-6, 6))
        if document.editing.row and not document.table.target.isReadOnly():
            document.table.target.moveCursor(QTextCursor.MoveOperation.End)
            self._type(document.table.target)
            if self.random.random() < 0.3:
                document.commands.confirm.trigger()

    def run_test_set(self) -> None:
        evaluate = self._evaluate()
        done, wanted = evaluate.runner.progress
        if done < wanted:
            evaluate.bar.resume.trigger()
        elif evaluate.sheet and len(evaluate.sheet.systems) < 4:
            evaluate.systems.run.trigger()
            evaluate.systems.dialog.run.click()

    def label(self) -> None:
        evaluate = self._evaluate()
        evaluate.tabs.setCurrentIndex(0)
        evaluate.segments.table.move_by(self.random.randint(-6, 6))
        if (note := evaluate.segments.detail.editor.form.note).isVisible():
            note.setFocus()
            note.end(False)
            self._type(note)

    def kill(self) -> None:
        if engines := self.scene.engines():
            self.kills += 1
            with suppress(psutil.NoSuchProcess):
                self.random.choice(engines).kill()

    def reopen(self) -> None:
        """On a full disk, the window may refuse to close, or else say that it forgets Explore's text."""
        text = self.scene.window.explore.source.editor.text
        if self.scene.close():
            if self.scene.is_disk_full and self.scene.last_alert:
                self.typed -= {word for word in self.typed if word in text}
            self.scene.open()

    def choose_any_item(self) -> None:
        action = self.random.choice(list(self._menu_items()))
        self.detail = _plain(action.text())
        action.trigger()

    def click_anywhere(self) -> None:
        """And press a key there."""
        manager = vars(self.scene.window.explore).get("manager")  # It deletes and downloads models.
        windows = [w for w in QApplication.topLevelWidgets() if w.isVisible() and w is not manager]
        window = self.random.choice(sorted(windows, key=QWidget.windowTitle))
        widget = self.random.choice([w for w in window.findChildren(QWidget) if w.isVisible()] or [window])
        self.detail = f"{type(widget).__name__} {widget.accessibleName()!r} in {window.windowTitle()!r}"
        if widget.window() is manager or (
            isinstance(widget, QAbstractButton) and _plain(widget.text()).startswith(_LEFT_ALONE)
        ):
            return
        if isinstance(widget, QComboBox) and not widget.isEditable():
            self._pick(widget)
            return
        point = QPoint(self.random.randint(0, widget.width()), self.random.randint(0, widget.height()))
        QTest.mouseMove(widget, point)
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=point)
        if focused := QApplication.focusWidget():
            QTest.keyClick(focused, self.random.choice(_KEYS))

    def tidy_up(self) -> None:
        """Back from wherever roaming has led, or most later moves would meet a refusal."""
        window = self.scene.window
        for other in QApplication.topLevelWidgets():
            if other is not window and other.isVisible():
                other.close()
        if window.presentation.active:
            window.presentation.toggle.trigger()
        window.lessons.player.leave()
        explore = self._explore()
        explore.as_you_type.setChecked(True)
        explore.show_panel("attention")
        explore.configure(type(explore.session.setup)())

    def _type(self, editor: QWidget, *, is_kept: bool = True) -> None:
        self._words += 1
        word = f"w{self._words}x"
        QTest.keyClicks(editor, f" {word}")
        if is_kept:
            self.typed.add(word)

    def _pick(self, box: QComboBox) -> None:
        if box.count() and box.isEnabled():
            box.setCurrentIndex(self.random.randrange(box.count()))
            self.detail += f" {box.currentText()}"
            box.activated.emit(box.currentIndex())

    def _menu_items(self, holder: QWidget | None = None) -> Iterator[QAction]:
        for action in (holder or self.scene.window.menuBar()).actions():
            if not (action.isVisible() and action.isEnabled()) or action.isSeparator():
                continue
            if isinstance(menu := action.menu(), QMenu):
                menu.aboutToShow.emit()
                yield from self._menu_items(menu)
            elif not _plain(action.text()).startswith(_LEFT_ALONE):
                yield action

    def _explore(self) -> "Explore":
        self.scene.window.workspaces.go_to("Explore")
        return self.scene.window.explore

    def document(self) -> "DocumentWorkspace":
        window = self.scene.window
        window.workspaces.go_to("Document")
        if window.projects.document.bench is None:
            window.open_file(self.scene.document)
        return window.projects.document

    def _evaluate(self) -> "Evaluate":
        window = self.scene.window
        window.workspaces.go_to("Evaluate")
        if window.projects.evaluate.sheet is None:
            window.open_file(self.scene.test_set)
        return window.projects.evaluate


def _plain(label: str) -> str:
    return label.replace("&", "")


EVERYDAY = [
    Move(8, User.type_source),
    Move(8, User.paste_source, may_erase=True),
    Move(4, User.translate),
    Move(5, User.cancel),
    Move(4, User.switch_model),
    Move(4, User.switch_strategy),
    Move(2, User.switch_language),
    Move(6, User.switch_workspace),
    Move(7, User.scrub),
    Move(4, User.look_inside),
    Move(5, User.undo, may_erase=True),
    Move(3, User.pretranslate),
    Move(6, User.edit_segment),
    Move(2, User.run_test_set),
    Move(4, User.label),
    Move(4, User.kill),
]
REOPENING = [Move(1, User.reopen)]
ROAMING = [
    Move(10, User.choose_any_item, may_erase=True),
    Move(16, User.click_anywhere, may_erase=True),
    Move(2, User.tidy_up, may_erase=True),
]
