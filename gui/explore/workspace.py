"""The Explore workspace: its parts, and how they are wired together."""

from dataclasses import replace
from functools import cached_property
from importlib import resources
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMainWindow, QSplitter, QWidget

from beamscope.engine.decoding import STRATEGIES
from beamscope.engine.trace import TraceEntry, read_entries
from beamscope.engine.tracefile import Role
from beamscope.engine.worker.messages import Task
from beamscope.gui.explore.editor_fit import EditorFit
from beamscope.gui.explore.interpreter import Interpreter
from beamscope.gui.explore.overview import Overview
from beamscope.gui.explore.pivot_pane import PivotPane
from beamscope.gui.explore.remedies import notice_banner, problem_banner
from beamscope.gui.explore.source_pane import SourcePane
from beamscope.gui.explore.steering.bar import SteerBar
from beamscope.gui.explore.template_dialog import TemplateDialog
from beamscope.gui.explore.toolbar import Toolbar
from beamscope.gui.explore.translation_pane import TranslationPane
from beamscope.gui.explore.why_this_word import WhyThisWord
from beamscope.gui.inspection.inspection import Inspection
from beamscope.gui.inspection.layout_watch import LayoutWatch
from beamscope.gui.inspection.panels import Panels
from beamscope.gui.models.library import Library
from beamscope.gui.session.plan import Setup
from beamscope.gui.session.preferences import Preferences
from beamscope.gui.session.route import with_model, with_suitable_models, with_suitable_task
from beamscope.gui.session.session import Session
from beamscope.gui.session.steers import Steer
from beamscope.gui.widgets.actions import Action
from beamscope.gui.widgets.banner import Banner
from beamscope.gui.widgets.fonts import fallback_faces
from beamscope.gui.widgets.layouts import vbox
from beamscope.gui.widgets.refresher import Refresher
from beamscope.gui.widgets.theme import appearance

if TYPE_CHECKING:
    from beamscope.gui.models.manager import ModelManager


class Explore(QMainWindow):
    def __init__(self, preferences: Preferences, library: Library, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowFlags(Qt.WindowType.Widget)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setContentsMargins(8, 0, 8, 0)
        self.session = session = Session(preferences.setup, library, self)
        self.inspection = inspection = Inspection(self)
        inspection.subwords = preferences.subwords
        self.refresher = Refresher(self)
        self._interpreter = Interpreter(session, inspection.questions)
        self._shown_setup: object = None
        self._make_actions(preferences)
        self.toolbar = Toolbar(session.setup, self.swap, self.translate, self.stop)
        self.addToolBar(self.toolbar)
        self.notice, self.problem = Banner(problem=False), Banner(problem=True)
        self.source = SourcePane(session, inspection)
        self.pivot = PivotPane(session, inspection)
        self.pivot.add_beside_title(self.toolbar.via)
        self.translation, self.direct, self.back = (
            TranslationPane(role, session, inspection) for role in (Role.TRANSLATION, Role.DIRECT, Role.BACK)
        )
        self._panes = self.source, self.pivot, self.translation, self.direct, self.back
        self.translation.add_beside_title(self.toolbar.via_model)
        self.translation.add_button(self.back_translate)
        self._managed_role = Role.TRANSLATION
        self.steering = SteerBar(self, self.translation, session, inspection)
        self.toolbar.add_switches(self.steering.toggle, self.inspect)
        self.overview = Overview()
        self.overview.chosen.connect(self._inspect_sentence)
        self.setCentralWidget(self._make_editors())
        self.panels = Panels(self, inspection, self.refresher, self.steering.onward)
        self.why_this_word = WhyThisWord(
            inspection, self.steering.why_not, lambda: self.show_panel("evidence")
        )
        self.steering.to_evidence.clicked.connect(self.why_this_word.go_to_loss)
        self.steering.suggestions.popup.add_action(self.why_this_word.action)
        self.panels.search.map.token_actions.append(self.why_this_word.action)
        self.refresher.favoured = self._refresh_editors, self.panels.refresh_of(self.panels.search)
        self.layout_watch = LayoutWatch(self, self.panels)
        self.editor_fit = EditorFit(self, [pane.editor for pane in self._panes], self.panels, session)

        self.toolbar.changed.connect(self.configure)
        self.source.paused.connect(self._typed)
        self.toolbar.languages_changed.connect(
            lambda setup: self.configure(with_suitable_models(setup, library))
        )
        self.toolbar.model.chosen.connect(lambda name: self.use_model(Role.FIRST_LEG, name))
        self.toolbar.model.more_wanted.connect(lambda: self.manage_models(Role.FIRST_LEG))
        self.toolbar.via_model.chosen.connect(lambda name: self.use_model(Role.TRANSLATION, name))
        self.toolbar.via_model.more_wanted.connect(lambda: self.manage_models(Role.TRANSLATION))
        for pane in (self.translation, self.direct, self.back):
            pane.flags.retry.clicked.connect(self._block_repeats)
        inspection.picked.connect(session.pick)
        self.translation.resized.connect(lambda: self.refresher.request(self._refresh_editors))
        self.panels.arranged.connect(lambda: self.refresher.request(self._refresh_editors))
        session.changed.connect(self._session_changed)
        session.advanced.connect(inspection.note_step)
        inspection.changed.connect(self._refresh)
        appearance().changed.connect(self._refresh)
        self._show_setup()

    def configure(self, setup: Setup) -> None:
        self.session.setup = setup
        self.session.translate(self.source.editor.text)

    def change(self, **changes: Any) -> None:
        if "model" in changes:
            changes["awaits_default"] = False
        self.configure(replace(self.session.setup, **changes))

    def change_languages(self, **changes: Any) -> None:
        self.configure(with_suitable_models(replace(self.session.setup, **changes), self.session.library))

    def use_model(self, role: Role, model: str) -> None:
        self.configure(with_suitable_task(with_model(self.session.setup, role, model), self.session.library))

    def get_model(self, role: Role, model: str) -> None:
        self.session.setup = with_model(self.session.setup, role, model)
        self.session.download(model)

    @cached_property
    def manager(self) -> "ModelManager":
        from beamscope.gui.models.manager import ModelManager  # Kept out of the first paint.

        manager = ModelManager(self.session.library, self)
        manager.chosen.connect(lambda name: self.use_model(self._managed_role, name))
        return manager

    def manage_models(self, role: Role = Role.FIRST_LEG, pair: tuple[str, str] | None = None) -> None:
        """Open the model manager for a language pair, by default that of `role`."""
        self._managed_role = role
        leg = self.session.legs.get(role) or self.session.legs[Role.TRANSLATION]
        self.manager.open_for(*(pair or (leg.source, leg.target)))

    def show_recording(self, name: str, entries: list[TraceEntry], *, preload: bool = True) -> None:
        """Show finished searches without running the model. Undo brings back the text that they replace."""
        self.session.show_recording(name, entries, preload=preload)
        self.source.editor.replace_text(self.session.text)

    def show_example(self) -> None:
        with resources.as_file(resources.files("beamscope.resources") / "example.beamtrace") as path:
            self.session.show_example(read_entries(path))
        self.source.editor.replace_text(self.session.text)

    def show_task(self, task: Task, reference: str = "") -> None:
        """Run another workspace's search with its text as one segment, and score `reference` beside it."""
        session, model = self.session, task.model
        decoding = Steer().applied(task.decoding, "")
        session.setup = replace(
            session.setup,
            model=model.name,
            awaits_default=False,
            device=model.device,
            precision=model.precision,
            source=task.source,
            target=task.target,
            decoding=replace(decoding, seed=1) if decoding.seed is None else decoding,
            task=task.name,
            template=task.template,
            via=None,
            via_model=None,
        )
        self.steering.put_away()
        self.source.editor.replace_text(task.text)
        session.unsplit = self.source.editor.text
        session.similar = {(session.unsplit.strip(), task.target): task.similar}
        session.translate(session.unsplit, 0)
        steer, own = Steer.of(task.decoding, model.name), session.steer()
        if own.corrections:  # From an earlier visit to this sentence.
            steer = replace(own, require=steer.require, ban=steer.ban)
        session.set_steer(steer)
        if reference:
            self.steering.ask_about(reference)

    def show_panel(self, name: str) -> None:
        if not self.inspect.isChecked():
            self.inspect.trigger()
        self.panels.bring_forward(next(dock for dock in self.panels.docks if dock.objectName() == name))

    def set_presenting(self, presenting: bool) -> None:
        self.panels.set_presenting(presenting)
        for pane in self._panes:
            pane.is_presented = presenting
        self._refresh()

    def move_in_history(self, by: int) -> None:
        """Undo or redo: of steering, if there is any and the source does not have the keyboard."""
        editor, steers = self.source.editor, self.session.steers
        if (steers.earlier if by < 0 else steers.later) and not editor.hasFocus():
            self.session.move_in_history(by)
        else:
            editor.undo() if by < 0 else editor.redo()

    def _make_actions(self, preferences: Preferences) -> None:
        self.translate = Action(self, "&Translate", self._translate, keys="Ctrl+Return")
        self.stop = Action(self, "St&op", self.session.stop, keys="Escape", picture="stop")
        self.swap = Action(self, "S&wap languages", self._swap, keys="Ctrl+Shift+X", picture="swap")
        self.draw_again = Action(self, "&Draw again", lambda: self.toolbar.form.draw_again(), keys="Ctrl+R")
        self.models = Action(self, "&Models…", self.manage_models, keys="Ctrl+M")
        self.template = Action(self, "&Prompt template…", self._edit_template)
        self.back_translate = Action(
            self,
            "Translate &back",
            lambda: self.change(back=self.back_translate.isChecked()),
            keys="Ctrl+B",
            picture="return",
            checked=False,
        )
        self.as_you_type = Action(
            self, "Translate as you t&ype", self._typed, checked=preferences.as_you_type
        )
        self.join_lines = Action(
            self,
            "&Join wrapped lines",
            lambda: self.change(join_lines=self.join_lines.isChecked()),
            checked=preferences.setup.join_lines,
        )
        self.inspect = Action(
            self,
            "&Inspect",
            lambda: self.panels.set_shown(self.inspect.isChecked()),
            keys="Ctrl+I",
            picture="inspect",
            checked=preferences.inspect,
        )
        self.subwords = Action(
            self,
            "&Subwords",
            lambda: self.inspection.set_subwords(self.subwords.isChecked()),
            keys="Ctrl+T",
            checked=preferences.subwords,
        )

    def _make_editors(self) -> QWidget:
        panes = QSplitter(childrenCollapsible=False, handleWidth=6)
        for pane in self._panes:
            panes.addWidget(pane)
        panes.setSizes([10_000] * panes.count())
        editors = QWidget()
        parts = self.problem, self.notice, (panes, 1), self.overview, self.steering
        vbox(*parts, on=editors, margins=0, spacing=5)
        return editors

    def _inspect_sentence(self, index: int) -> None:
        if index < len(self.session.sentences):  # The overview may not have caught up with a shorter text.
            self.session.inspect(index)

    def _translate(self) -> None:
        editor = self.source.editor
        self.session.translate(editor.text, None if self.source.is_current else editor.caret)

    def _typed(self) -> None:
        if self.as_you_type.isChecked() and not self.source.is_current:
            self._translate()
        self._refresh()

    def _swap(self) -> None:
        """The translation becomes the source only if there is a model for the way back."""
        setup, library, result = self.session.setup, self.session.library, self.translation.result()
        swapped = with_suitable_models(replace(setup, source=setup.target, target=setup.source), library)
        coverage = library.coverage(swapped.model)
        if (
            result
            and self.source.is_current
            and coverage
            and coverage.covers(swapped.source, swapped.via or swapped.target)
        ):
            self.source.editor.replace_text(result)
        self.configure(swapped)

    def _edit_template(self) -> None:
        if (info := self.session.info) and info.template is not None:
            dialog = TemplateDialog(self.session.setup.template, info.template, self)
            dialog.edited.connect(lambda template: self.change(template=template))
            dialog.open()

    def _block_repeats(self) -> None:
        decoding = self.session.setup.decoding
        self.change(decoding=replace(decoding, no_repeat_ngram=max((decoding.no_repeat_ngram or 4) - 1, 1)))

    def _session_changed(self) -> None:
        session = self.session
        self.stop.setEnabled(session.busy)
        self.refresher.set_leisurely(session.busy)
        self.problem.say(*problem_banner(self))
        self.notice.say(*notice_banner(self))
        self._show_setup()
        self._show_trace()

    def _show_setup(self) -> None:
        session = self.session
        setup, info, _ = shown = session.setup, session.info, session.library.inventory
        if shown == self._shown_setup:
            return
        self._shown_setup = shown
        self.toolbar.show_setup(*shown)
        translates = setup.task == "translate"
        self.toolbar.via_model.setVisible(translates and setup.via is not None)
        self.back_translate.setChecked(setup.back)
        self.draw_again.setEnabled("seed" in STRATEGIES[setup.decoding.strategy].options)
        self.template.setEnabled(translates and info is not None and info.template is not None)
        for action in (self.back_translate, self.swap):
            action.setEnabled(translates)
        appearance().prefer_faces(fallback_faces(setup.target, setup.source, setup.via or ""))

    def _show_trace(self) -> None:
        trace = self.session.trace
        self.inspection.show(trace, self.session.choices.picked(trace))

    def _refresh(self) -> None:
        self.refresher.request(self._refresh_editors)
        self.panels.refresh()

    def _refresh_editors(self) -> None:
        for pane in self._panes:
            pane.marks_selection = self.inspect.isChecked() or self.inspection.has_chosen_token
            pane.refresh()
        self.editor_fit.outputs_refreshed()
        passage = self.translation.passage
        self.overview.display(passage.results, passage.flags, self.session.index)
        if not self.source.is_current and not self.as_you_type.isChecked() and self.session.sentences:
            self.translation.remark.setText("Out of date: press Translate")
