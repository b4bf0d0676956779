"""The menu bar."""

from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu

from beamscope.gui.explore.workspace import Explore
from beamscope.gui.shell.help import PANEL_KEYS, show_about, show_log, show_shortcuts
from beamscope.gui.shell.workspaces import Workspaces
from beamscope.gui.widgets.actions import Action, add_choices, add_items
from beamscope.gui.widgets.dock import Dock
from beamscope.gui.widgets.theme import appearance

_Key = QKeySequence.StandardKey
_DEVICES = {"auto": "Automatic", "cpu": "CPU", "cuda": "NVIDIA GPU (CUDA)", "mps": "Apple GPU (MPS)"}
_PRECISIONS = {"exact": "Exact", "fast": "Fast (rounded weights)"}
_SCHEMES = {"system": "As the system", "light": "Light", "dark": "Dark"}


def add_menus(
    window: QMainWindow,
    workspaces: Workspaces,
    explore: Explore,
    *,
    file: Sequence[QAction],
    compare: Sequence[QAction | None],
    projects: Mapping[str, Sequence[QMenu]],
    lessons: QMenu,
) -> None:
    """`file` and `compare` are the items of those menus. `projects` has each other workspace's menus."""

    def menu(title: str, *items: QAction | None) -> QMenu:
        made = window.menuBar().addMenu(title)
        add_items(made, *items)
        return made

    menu("&File", *file, None, Action(window, "&Quit", window.close, keys="Ctrl+Q"))
    edit = menu(
        "&Edit",
        Action(window, "&Undo", partial(explore.move_in_history, -1), keys=_Key.Undo),
        Action(window, "&Redo", partial(explore.move_in_history, 1), keys=_Key.Redo),
        None,
        explore.translation.copy,
    )
    translate = menu(
        "&Translate",
        *(explore.translate, explore.stop, None, explore.source.previous, explore.source.next, None),
        *(
            explore.swap,
            explore.back_translate,
            None,
            explore.models,
            explore.template,
            explore.toolbar.settings,
        ),
        explore.draw_again,
        *(None, explore.as_you_type, explore.join_lines),
    )
    own = [edit.menuAction()]
    own += [action for action in translate.actions() if action is not explore.models]
    add_choices(
        translate.addMenu("D&evice"),
        _DEVICES,
        lambda: explore.session.setup.device,
        lambda d: explore.change(device=d),
    )
    add_choices(
        translate.addMenu("Prec&ision"),
        _PRECISIONS,
        lambda: explore.session.setup.precision,
        lambda precision: explore.change(precision=precision),
    )
    steering = explore.steering
    steer = menu(
        "&Steer",
        *(
            steering.toggle,
            steering.ask,
            None,
            steering.alternatives,
            explore.why_this_word.action,
            steering.onward,
            None,
        ),
        steering.reset,
    )
    comparing = menu("&Compare", *compare)
    own += [steer.menuAction(), comparing.menuAction()]
    for name, menus in projects.items():
        workspaces.owned[name] += [
            window.menuBar().insertMenu(translate.menuAction(), each) for each in menus
        ]
    window.menuBar().addMenu(lessons)
    view = menu("&View", *workspaces.switches.values(), None)
    shared = len(view.actions())
    _add_panels(view, window, explore)
    workspaces.owned["Explore"] += own + view.actions()[shared:]
    _add_appearance(view, window)
    menu(
        "&Help",
        Action(window, "&Keyboard shortcuts", partial(_show_shortcuts, window, workspaces), keys="F1"),
        Action(window, "Show the &log", partial(show_log, window)),
        Action(window, "&About Beamscope", partial(show_about, window)),
    )


def _add_panels(view: QMenu, window: QMainWindow, explore: Explore) -> None:
    add_items(
        view, explore.inspect, explore.subwords, explore.panels.attention.raw, explore.panels.search.fit, None
    )

    def go_to(dock: Dock) -> None:
        if not explore.inspect.isChecked():
            explore.inspect.trigger()
        explore.panels.bring_forward(dock)
        dock.content.setFocus()

    def current() -> Dock:
        focused, docks = QApplication.focusWidget(), explore.panels.docks
        first = next((dock for dock in docks if dock.is_in_front), docks[0])
        return next((dock for dock in docks if focused and dock.isAncestorOf(focused)), first)

    def enlarge() -> None:
        go_to(dock := current())
        dock.enlarge.trigger()

    def hide() -> None:
        dock = current()
        if explore.panels.enlarged:
            explore.panels.set_shown(True)
        dock.hide()

    def reset() -> None:
        explore.inspect.setChecked(True)
        explore.panels.reset()

    jumps = view.addMenu("&Go to")
    jumps.addAction(Action(window, "Source text", explore.source.setFocus, keys="Ctrl+1"))
    jumps.addAction(Action(window, "Translation", explore.translation.setFocus, keys="Ctrl+2"))
    for number, dock in enumerate(explore.panels.docks, 3):
        keys = f"Ctrl+{number}" if number <= 9 else None
        jumps.addAction(Action(window, dock.windowTitle(), partial(go_to, dock), keys=keys))
    playback = explore.panels.playback
    add_items(view.addMenu("&Playback"), *playback.commands, None, *playback.jumps)
    add_items(
        view,
        Action(window, "&Enlarge or restore the current panel", enlarge, keys="Ctrl+E"),
        Action(window, "&Hide the current panel", hide),
        Action(window, "&Reset layout", reset),
        None,
    )


def _add_appearance(view: QMenu, window: QMainWindow) -> None:
    look = appearance()
    larger = Action(window, "&Larger text", lambda: look.apply(look.scheme, look.zoom + 0.1))
    larger.setShortcuts([QKeySequence("Ctrl++"), QKeySequence("Ctrl+=")])
    add_items(
        view,
        larger,
        Action(window, "S&maller text", lambda: look.apply(look.scheme, look.zoom - 0.1), keys="Ctrl+-"),
        Action(window, "&Normal text", lambda: look.apply(look.scheme, 1.0), keys="Ctrl+0"),
    )
    add_choices(
        view.addMenu("&Theme"), _SCHEMES, lambda: look.scheme, lambda scheme: look.apply(scheme, look.zoom)
    )


def _show_shortcuts(window: QMainWindow, workspaces: Workspaces) -> None:
    show_shortcuts(window.menuBar(), PANEL_KEYS if workspaces.name == "Explore" else {})
