"""Languages, model and strategy."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QPushButton, QSizePolicy, QToolBar, QWidget

from beamscope.engine.decoding import OPTIONS, STRATEGIES
from beamscope.engine.registry.catalogue import catalogue_languages
from beamscope.engine.registry.info import ModelInfo
from beamscope.engine.registry.installed import InstalledModels
from beamscope.gui.models.picker import ModelPicker
from beamscope.gui.session.decoding_form import DecodingForm, OptionBox
from beamscope.gui.session.plan import Setup
from beamscope.gui.widgets.actions import Action, ActionButton
from beamscope.gui.widgets.language_picker import LanguagePicker
from beamscope.gui.widgets.naming import described, styled
from beamscope.gui.widgets.text import plain_label

_MAIN_OPTION = {
    "beam": "beams",
    "sample": "temperature",
    "top-k": "top_k",
    "nucleus": "top_p",
    "diverse": "beams",
    "mbr": "samples",
    "exact": "budget",
}


_MODES = {
    "Direct": "Translate with one model",
    "Pivot": "Translate through a third language",
    "As typed": "Give the model the text as its whole prompt, to summarise or fill gaps",
}


class Toolbar(QToolBar):
    changed = Signal(object)  # The Setup that the user now asks for.
    languages_changed = Signal(object)  # The same, where its models may have to follow.

    def __init__(self, setup: Setup, swap: Action, translate: Action, stop: Action) -> None:
        super().__init__("Translation", movable=False)
        self.setObjectName("toolbar")
        self._setup, self._inventory = setup, InstalledModels()
        self.mode = described(QComboBox(), "Task")
        for index, (name, meaning) in enumerate(_MODES.items()):
            self.mode.addItem(name)
            self.mode.setItemData(index, meaning, Qt.ItemDataRole.ToolTipRole)
        self.mode.activated.connect(self._choose_mode)
        self.source, self.target = LanguagePicker("Source language"), LanguagePicker("Target language")
        self.via = LanguagePicker("Pivot language")
        for name, picker in (("source", self.source), ("via", self.via), ("target", self.target)):
            picker.chosen.connect(lambda code, name=name: self._change_languages(**{name: code}))
        self.model, self.via_model = ModelPicker("Model"), ModelPicker("Model of the second leg")
        self.strategy = described(QComboBox(), "Strategy")
        for name, strategy in STRATEGIES.items():
            self.strategy.addItem(strategy.label, name)
        self.strategy.activated.connect(
            lambda: self._change(decoding=replace(self._setup.decoding, strategy=self.strategy.currentData()))
        )
        self.form = DecodingForm(self)
        self.form.changed.connect(lambda decoding: self._change(decoding=decoding))
        self._option_label, self.option = plain_label(style="muted"), OptionBox()
        self.option.edited.connect(self.form.set_option)
        self.settings = Action(
            self, "Strategy &settings…", self._open_form, keys="Ctrl+,", picture="settings"
        )
        self._settings_button = ActionButton(self.settings)
        self.translate = described(
            styled(QPushButton("Translate"), "primary"), "Translate", translate.toolTip()
        )
        self.translate.clicked.connect(translate.trigger)

        spacer = QWidget()
        spacer.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(self.mode)
        self._language_slots = [
            self.addWidget(widget) for widget in (self.source, ActionButton(swap), self.target)
        ]
        self.addWidget(_gap())
        self.addWidget(self.model)
        self.addWidget(_gap())
        self.addWidget(self.strategy)
        self._option_slots = [self.addWidget(self._option_label), self.addWidget(self.option)]
        self.addWidget(self._settings_button)
        self._extras = [self.addWidget(_gap()), self.addWidget(self.translate)]
        self._stop, self._stop_slot = stop, self.addWidget(ActionButton(stop))
        self._extras.append(self.addWidget(spacer))
        stop.enabledChanged.connect(self._offer_stop)

    def add_switches(self, *actions: Action) -> None:
        self._extras += [self.addWidget(ActionButton(action, labelled=True)) for action in actions]

    def set_presenting(self, presenting: bool) -> None:
        """Large text leaves room for the settings only. The commands are in the menus too."""
        for slot in self._extras:
            slot.setVisible(not presenting)
        self._offer_stop()

    def show_setup(self, setup: Setup, info: ModelInfo | None, inventory: InstalledModels) -> None:
        self._setup, self._inventory = setup, inventory
        translates = setup.task == "translate"
        self.mode.setCurrentIndex(int(setup.via is not None) if translates else 2)
        self.translate.setText("Translate" if translates else "Run")
        for slot in self._language_slots:
            slot.setVisible(translates)
        coverages = [each.coverage for each in inventory.models if each.complete and each.coverage]
        sources = {code for each in coverages for code in each.sources or ()}
        targets = {code for each in coverages for code in each.targets or ()}
        # The long list waits for the first survey, which keeps it out of the window's first paint.
        others = catalogue_languages() if inventory.models or info else frozenset()
        for picker, ready, code in (
            (self.source, sources, setup.source),
            (self.target, targets, setup.target),
            (self.via, sources & targets, setup.via),
        ):
            if code:
                picker.offer(ready, others | {code})
                picker.show_language(code)
        self.model.show_models(setup.model, inventory)
        self.via_model.show_models(setup.via_model or setup.model, inventory)

        decoding, defaults = setup.decoding, info.defaults if info else {}
        self.strategy.setCurrentIndex(self.strategy.findData(decoding.strategy))
        self.strategy.setToolTip(STRATEGIES[decoding.strategy].help)
        self.form.show_decoding(decoding, defaults)
        if main := _MAIN_OPTION.get(decoding.strategy):
            self._option_label.setText(OPTIONS[main].label)
            self.option.show_option(main, decoding, defaults)
        for slot in self._option_slots:
            slot.setVisible(main is not None)

    def _offer_stop(self) -> None:
        self._stop_slot.setVisible(self._stop.isEnabled() and self._extras[0].isVisible())

    def _change(self, **changes: Any) -> None:
        self.changed.emit(replace(self._setup, **changes))

    def _change_languages(self, **changes: Any) -> None:
        self.languages_changed.emit(replace(self._setup, **changes))

    def _choose_mode(self, index: int) -> None:
        setup, via = self._setup, None
        if index == 1:
            usual = (code for code in ("en", "fr", "de") if code not in (setup.source, setup.target))
            via = setup.via or (self._inventory.pivot(setup.source, setup.target) or (next(usual),))[0]
        self._change_languages(task="prompt" if index == 2 else "translate", via=via)

    def _open_form(self) -> None:
        self.form.open_below(self._settings_button)


def _gap() -> QWidget:
    gap = QWidget()
    gap.setFixedWidth(6)
    return gap
