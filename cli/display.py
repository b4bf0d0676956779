"""Checking that Qt can start. Without its system libraries or a display, it aborts the process."""

import ctypes
import os
import shutil
import sys

from beamscope.engine.errors import BeamscopeError

# Library: (Debian's package, Arch's package). dnf and zypper install by the library's name.
_QT = {
    "libEGL.so.1": ("libegl1", "libglvnd"),
    "libGL.so.1": ("libgl1", "libglvnd"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon"),
}
_X11 = {
    "libX11-xcb.so.1": ("libx11-xcb1", "libx11"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
    "libxcb-image.so.0": ("libxcb-image0", "xcb-util-image"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb"),
    "libxcb-render-util.so.0": ("libxcb-render-util0", "xcb-util-renderutil"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb"),
    "libxcb-sync.so.1": ("libxcb-sync1", "libxcb"),
    "libxcb-xfixes.so.0": ("libxcb-xfixes0", "libxcb"),
    "libxcb-xkb.so.1": ("libxcb-xkb1", "libxcb"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
}


def require_display() -> None:
    if sys.platform != "linux":
        return
    platform = os.environ.get("QT_QPA_PLATFORM") or (
        "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    )
    needed = _QT | _X11 if platform.startswith("xcb") else _QT
    if missing := {name: packages for name, packages in needed.items() if not _loads(name)}:
        raise BeamscopeError(f"The window needs {', '.join(missing)}. {_remedy(missing)}")
    if platform.startswith("xcb") and not _x_server_answers():
        raise BeamscopeError(
            "There is no display to open the window on. Run this on a desktop, or use 'beamscope translate'."
        )


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _x_server_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    # The connection stays open: when its only client leaves, an X server resets and refuses the next.
    return not xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None)))


def _remedy(missing: dict[str, tuple[str, str]]) -> str:
    by_name = [f"'{name}()(64bit)'" for name in missing]
    commands = {
        "apt-get": ["apt-get install", *(debian for debian, _ in missing.values())],
        "dnf": ["dnf install", *by_name],
        "zypper": ["zypper install", *by_name],
        "pacman": ["pacman -S", *(arch for _, arch in missing.values())],
    }
    for manager, words in commands.items():
        if shutil.which(manager):
            return f"Run: sudo {' '.join(dict.fromkeys(words))}"
    return "Install the packages of your distribution that provide them."
