"""Choosing a project's model, and starting it on the document."""

from functools import partial

from PySide6.QtCore import QObject

from beamscope.engine.document.workbench import Workbench
from beamscope.engine.registry.default import default_model
from beamscope.engine.registry.info import STARTER_MODEL
from beamscope.engine.text.counting import counted
from beamscope.gui.context import Context
from beamscope.gui.document.editing import Editing
from beamscope.gui.models.default import DefaultModel
from beamscope.gui.models.picker import ModelPicker
from beamscope.gui.tasks.files import wait_for
from beamscope.gui.widgets.actions import Action
from beamscope.gui.widgets.banner import Remedies


class PretranslationControls(QObject):
    def __init__(self, editing: Editing, context: Context) -> None:
        super().__init__(editing)
        self._editing, self._drafter, self._context = editing, editing.drafter, context
        self.toggle = Action(self, "&Pre-translate", self._toggle, keys="Ctrl+R")
        self.again = Action(self, "Pre-translate aga&in", self._again)
        self.matches = Action(self, "Fill in &matches only", self._fill_matches)
        self.picker = ModelPicker("Model")
        self.picker.chosen.connect(self.use_model)
        self.picker.more_wanted.connect(self._manage_models)
        self._default = DefaultModel(context.library, self)
        self._default.fetching.connect(self._show_model)
        self._default.ready.connect(self._draft)
        self._default.failed.connect(self._default_failed)
        self._waiting: Workbench | None = None  # The project that asked for the default model.
        context.library.changed.connect(self.show_models)
        self._drafter.changed.connect(self._relabel)
        self._drafter.completed.connect(self._completed)
        self._drafter.failed.connect(self._failed)

    def show_models(self) -> None:
        """The project's own model, or else the default for its languages, or else Explore's."""
        bench = self._editing.bench
        if bench is not self._waiting:
            self._default.withdraw()
        if bench:
            explored = self._context.session.setup.model
            if (known := self._context.library.inventory.get(explored)) and known.is_taught:
                explored = STARTER_MODEL  # It may have learnt from another client.
            failed = self._default.failures if self._default.pair else ()
            default = default_model(self._context.library.inventory, *bench.pair, failed)
            self._show_model(bench.project.fact("model") or default or explored)

    def offer(self) -> Remedies:
        """To start again, if the model has written anything that the translator has not touched."""
        rows = self._editing.bench.rows if self._editing.bench else []
        return {"Pre-translate again": self._again} if any(row.is_raw for row in rows) else {}

    def _show_model(self, name: str) -> None:
        self._drafter.model = self._context.session.setup.choice(name)
        self.picker.show_models(name, self._context.library.inventory)

    def _toggle(self) -> None:
        self._drafter.stop() if self._drafter.is_running else self._start()

    def _start(self) -> None:
        self._editing.announce()
        self.show_models()
        bench = self._waiting = self._editing.bench
        if bench and self._needs_download(bench):
            self._default.request(*bench.pair)
        else:
            self._draft()
        self._editing.table.setFocus()

    def _needs_download(self, bench: Workbench) -> bool:
        """Whether the project takes the default model, and that is not known to be installed."""
        inventory = self._context.library.inventory
        default = default_model(inventory, *bench.pair)
        return not bench.project.fact("model") and default is not None and not inventory.has(default)

    def _draft(self) -> None:
        if self._editing.bench is self._waiting:
            self.show_models()
            if self._recall(has_model=True):
                self._editing.run(lambda _: self._drafter.start())

    def _recall(self, *, has_model: bool) -> bool:
        """Fill in what the memories give, unless the translator cancels that."""

        def change(bench: Workbench) -> None:
            for work in (bench.fill_from_memory, partial(bench.find_close_matches, has_model=has_model)):
                wait_for(self._editing.table, "Searching the memories…", work)

        is_done = self._editing.run(change)
        self._editing.table.restyle()  # There may now be a column of matches.
        return is_done

    def _fill_matches(self) -> None:
        self._drafter.stop()
        if self._recall(has_model=False) and (bench := self._editing.bench):
            exact = sum(row.origin == "memory" and row.match == 100 for row in bench.rows)
            close = sum(row.is_close for row in bench.rows)
            filled = f"Matches fill {counted(exact + close, 'segment')}: {exact:,} exact, {close:,} close."
            self._editing.announce(
                filled, "Each close match has a flag that says what differs." if close else ""
            )

    def _default_failed(self, message: str) -> None:
        bench = self._editing.bench
        if bench and (bench.memory or bench.confirmed()):
            self._fill_matches()
        self._editing.complain(message, remedies={"Retry": self._start, "Models…": self._manage_models})

    def _again(self) -> None:
        self._drafter.stop()
        if self._editing.run_in_thread("Clearing the drafts…", Workbench.discard_raw):
            self._start()

    def _failed(self, message: str) -> None:
        remedies = self._drafter.link.remedies(lambda: self._editing.run(lambda _: self._drafter.resume()))
        rows = self._editing.bench.rows if self._editing.bench else []
        has_matches = any(row.state == "new" and row.match for row in rows)
        matches = {"Fill in the close matches": self._fill_matches} if has_matches else {}
        self._editing.complain(message, remedies={**remedies, **matches, "Models…": self._manage_models})

    def _relabel(self) -> None:
        self.toggle.setText("Sto&p pre-translating" if self._drafter.is_running else "&Pre-translate")

    def _completed(self) -> None:
        """A translator who has begun is not disturbed."""

        editing, bench = self._editing, self._editing.bench
        if bench is None:
            return

        def count(state: str) -> int:
            return sum(row.state == state for row in bench.rows)

        refused, confirmed, view = count("new"), count("confirmed"), editing.view
        if refused:
            editing.announce(
                f"The model left {counted(refused, 'segment')} untranslated, with a flag that says why.",
                remedies={"Show the flagged": partial(editing.choose_view, "flagged")},
                holds=lambda: count("new") == refused,
            )
        elif not bench.earlier and view == "order":
            editing.announce(
                "Pre-translation is done.",
                remedies={"Review the riskiest first": partial(editing.choose_view, "risk")},
                holds=lambda: (editing.view, count("confirmed")) == (view, confirmed),
            )

    def use_model(self, name: str) -> None:
        self._default.withdraw()
        self._drafter.stop()
        self._editing.run(lambda bench: bench.project.set_fact("model", name))
        self.show_models()
        if remedies := self.offer():
            self._editing.announce("Segments that are translated already keep their text.", remedies=remedies)

    def _manage_models(self) -> None:
        if bench := self._editing.bench:
            self._context.manage_models(bench.pair)
