"""Choosing a model and a strategy to run over a test set."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QPushButton,
    QWidget,
)

from beamscope.engine.decoding import STRATEGIES, Decoding
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.evaluation.records import Run
from beamscope.engine.evaluation.sheet import Sheet
from beamscope.engine.registry.catalogue import catalogue
from beamscope.engine.registry.default import default_model
from beamscope.gui.models.default import DefaultModel
from beamscope.gui.models.library import Library, short_name
from beamscope.gui.models.picker import ModelPicker
from beamscope.gui.session.decoding_form import DecodingForm
from beamscope.gui.session.plan import Setup
from beamscope.gui.widgets.naming import styled
from beamscope.gui.widgets.text import plain_label

Defaults = Callable[[str], Mapping[str, float]]
"""A model's own decoding options, as far as they are known."""


class RunDialog(QDialog):
    """It starts from Explore's settings. If it has to download the default model, it stays open meanwhile."""

    chosen = Signal(str, object)  # A name, and a Run.

    def __init__(
        self,
        sheet: Sheet,
        setup: Setup,
        library: Library,
        defaults: Defaults,
        parent: QWidget,
        *,
        checked: str = "",
    ) -> None:
        """With `checked`, a system's name, only a model is asked for."""
        super().__init__(parent)
        self.setWindowTitle(f"Check {checked} with a model" if checked else "Run a model")
        self._sheet, self._setup, self._library, self._defaults = sheet, setup, library, defaults
        self.model, self.strategy = ModelPicker("Model"), QComboBox()
        for name, strategy in STRATEGIES.items():
            self.strategy.addItem(strategy.label, name)
        self.strategy.setAccessibleName("Strategy")
        self.form = DecodingForm(self)
        self.form.setWindowFlags(Qt.WindowType.Widget)
        self.fast = QCheckBox("Rounded weights: quicker, and often worded differently")
        self.fast.setChecked(setup.precision == "fast")
        self.name, self.advice = QLineEdit(), plain_label(style="muted", wrap=True)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.run = styled(QPushButton("Check" if checked else "Run", default=True), "primary")
        self.buttons.addButton(self.run, QDialogButtonBox.ButtonRole.AcceptRole)
        rows = QFormLayout(self)
        rows.setSizeConstraint(QFormLayout.SizeConstraint.SetFixedSize)
        for label, widget in (
            ("&Model", self.model),
            ("&Strategy", self.strategy),
            ("", self.form),
            ("", self.fast),
            ("&Name", self.name),
        ):
            rows.addRow(label, widget)
            rows.setRowVisible(widget, not checked or widget in (self.model, self.fast))
        rows.addRow(self.advice)
        rows.addRow(self.buttons)
        self.name.setAccessibleName("Name")
        stops = self.model, self.strategy, *self.form.findChildren(QWidget), self.fast, self.name, self.run
        for before, after in pairwise(
            each for each in stops if each.focusPolicy() & Qt.FocusPolicy.TabFocus and not each.focusProxy()
        ):
            self.setTabOrder(before, after)
        self.model.setFocus()
        self._is_checking = bool(checked)
        self.model.chosen.connect(self._use_model)
        self.strategy.activated.connect(
            lambda: self._change(decoding=replace(self._setup.decoding, strategy=self.strategy.currentData()))
        )
        self.form.changed.connect(lambda decoding: self._change(decoding=decoding))
        self.name.textChanged.connect(self._check)
        self.fast.toggled.connect(lambda: self._change())
        library.changed.connect(self._change)
        self.buttons.accepted.connect(self._go)
        self.buttons.rejected.connect(self.reject)
        self.accepted.connect(lambda: self.chosen.emit(self.name.text().strip(), self._run()))
        self._pair = sheet.source_language, sheet.target_language
        self._default = DefaultModel(library, self)
        self._default.fetching.connect(lambda name: self._change(model=name))
        self._default.ready.connect(self._downloaded)
        self._default.failed.connect(self._download_failed)
        self._default.cancelled.connect(self._check)
        self.rejected.connect(self._default.cancel)
        coverage = library.coverage(setup.model)
        lacks_pair = coverage is not None and not coverage.covers(*self._pair)
        default = default_model(library.inventory, *self._pair)
        self._change(model=default if default and (lacks_pair or setup.awaits_default) else setup.model)

    def _use_model(self, name: str) -> None:
        self._default.withdraw()
        self._change(model=name, template=None)

    def _needs_download(self) -> bool:
        inventory, model = self._library.inventory, self._setup.model
        return model == default_model(inventory, *self._pair) and not inventory.has(model)

    def _go(self) -> None:
        if self._needs_download():
            self._default.request(*self._pair)
            self._check()
        else:
            self.accept()

    def _downloaded(self, model: str) -> None:
        self._change(model=model)
        if self.run.isEnabled():
            self.accept()

    def _download_failed(self, message: str) -> None:
        self._change(model=next(iter(self._default.failures), self._setup.model))
        self.advice.setText(message)

    def _run(self) -> Run:
        setup = self._setup
        options = {
            name: getattr(setup.decoding, name) for name in STRATEGIES[setup.decoding.strategy].options
        }
        decoding = Decoding() if self._is_checking else Decoding(strategy=setup.decoding.strategy, **options)
        return Run(
            setup.model, decoding, setup.device, "fast" if self.fast.isChecked() else "exact", setup.template
        )

    def _change(self, **changes: Any) -> None:
        setup = self._setup = replace(self._setup, **changes)
        self.model.show_models(setup.model, self._library.inventory)
        self.strategy.setCurrentIndex(self.strategy.findData(setup.decoding.strategy))
        self.form.show_decoding(setup.decoding, self._defaults(setup.model))
        if not self.name.isModified():
            decoding = self._run().decoding
            option = STRATEGIES[decoding.strategy].options[0]
            main = getattr(decoding, option) or self._defaults(setup.model).get(option)
            detail = f" {main:g}" if main and decoding.strategy != "greedy" else ""
            fast = " fast" if self.fast.isChecked() else ""
            self.name.setText(f"{short_name(setup.model)} {decoding.strategy}{detail}{fast}")
        self._check()

    def _check(self) -> None:
        sheet, setup, name, fault = self._sheet, self._setup, self.name.text().strip(), ""
        if not self._is_checking and name in ("", *(each.system.name for each in sheet.systems.values())):
            fault = "Give this system a name that no other has."
        try:
            if (coverage := self._library.coverage(setup.model)) and not setup.template:
                coverage.match(setup.model, sheet.source_language, sheet.target_language)
        except BeamscopeError as error:
            fault = str(error)
        advice = f"{len(sheet.sources):,} segments. The run can be stopped and resumed at any time."
        if not self._is_checking and not self._defaults(setup.model):
            advice += (
                "\nA setting that you leave takes the model’s own default, which may not be the one shown."
            )
        if self._default.pair:
            advice = f"Downloading {setup.model}. The run begins when that is done."
        elif self._needs_download():
            advice = f"{catalogue()[setup.model].describe()} will be downloaded first.\n{advice}"
        self.advice.setText(fault or advice)
        self.run.setEnabled(not fault and not self._default.pair)
