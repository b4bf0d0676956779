"""Put Beamscope in a Linux desktop's applications menu, and have it open its own files."""

import argparse
import re
import shutil
import subprocess
import sys
from importlib import resources

import platformdirs

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.registry import OWN_TYPES
from beamscope.engine.storage.atomic import replacing

_ENTRY = """[Desktop Entry]
Type=Application
Name=Beamscope
GenericName=Translator
Comment=A translator that shows its work
Exec={python} -P -m beamscope.cli %f
Icon=beamscope
Terminal=false
Categories=Office;
Keywords=translation;beam search;attention;
MimeType={kinds}
StartupWMClass=Beamscope
"""
_KIND = """  <mime-type type="application/x-beamscope-{kind}">
    <comment>Beamscope {kind}</comment><icon name="beamscope"/><glob pattern="*{suffix}"/>
  </mime-type>
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--remove", action="store_true", help="take it out of the menu again")


def run(arguments: argparse.Namespace) -> int:
    if sys.platform in ("win32", "darwin"):
        raise BeamscopeError("Desktop entries are for Linux. Here, make a shortcut to the beamscope command.")
    data = platformdirs.user_data_path()
    for name, content in _files().items():
        path = data / name
        try:
            if arguments.remove:
                path.unlink(missing_ok=True)
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise BeamscopeError(f"Cannot change {path}: {error.strerror}.") from error
        with replacing(path) as file:
            file.write(content)
        print(path)
    for program, folder in (("update-mime-database", "mime"), ("update-desktop-database", "applications")):
        if shutil.which(program):
            subprocess.run([program, data / folder], capture_output=True, check=False)
    return 0


def _files() -> dict[str, bytes]:
    kinds = "".join(f"application/x-beamscope-{kind};" for kind in OWN_TYPES)
    described = "".join(_KIND.format(kind=kind, suffix=each.suffix) for kind, each in OWN_TYPES.items())
    namespace = "http://www.freedesktop.org/standards/shared-mime-info"
    return {
        "applications/beamscope.desktop": _ENTRY.format(python=_quoted(sys.executable), kinds=kinds).encode(),
        "icons/hicolor/scalable/apps/beamscope.svg": (
            resources.files("beamscope.resources").joinpath("beamscope.svg").read_bytes()
        ),
        "mime/packages/beamscope.xml": f'<mime-info xmlns="{namespace}">\n{described}</mime-info>\n'.encode(),
    }


def _quoted(argument: str) -> str:
    """The Desktop Entry Specification escapes twice: for the argument, then for the string."""
    escaped = re.sub(r'["`$\\]', r"\\\g<0>", argument)
    return '"' + escaped.replace("\\", "\\\\").replace("%", "%%") + '"'
