"""Finding and reading Hunspell dictionaries: NAME.dic with its NAME.aff."""

import os
import sys
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from babel.core import get_global

from beamscope.engine import languages
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.registry.register import config_folder
from beamscope.engine.storage.atomic import replacing
from beamscope.engine.storage.plaintext import read_file

_EXTENSIONS = "user/uno_packages/cache/uno_packages/*/*"  # Those that a user added to LibreOffice.
_PLACES = {
    "linux": (
        "/usr/share/hunspell",
        "/usr/local/share/hunspell",
        "/usr/share/myspell",
        "~/.local/share/hunspell",
        "/opt/libreoffice*/share/extensions/dict-*",
        "/snap/libreoffice/current/usr/share/hunspell",
        f"~/.config/libreoffice/*/{_EXTENSIONS}",
    ),
    "darwin": (
        "~/Library/Spelling",
        "/Library/Spelling",
        "/Applications/LibreOffice.app/Contents/Resources/extensions/dict-*",
        f"~/Library/Application Support/LibreOffice/*/{_EXTENSIONS}",
    ),
    "win32": (
        "${ProgramFiles}/LibreOffice*/share/extensions/dict-*",
        f"${{APPDATA}}/LibreOffice/*/{_EXTENSIONS}",
    ),
}


class Dictionary:
    def __init__(self, path: Path) -> None:
        from hunspell import Hunspell

        self.name = path.stem
        self._known: dict[object, bool] = {}
        first_line = read_file(path).partition(b"\n")[0].removeprefix(b"\xef\xbb\xbf").strip()
        if not first_line[:1].isdigit():  # Hunspell would read no word, and say nothing.
            raise BeamscopeError(f"{path} is not a Hunspell dictionary: it does not begin with its size.")
        try:
            self._hunspell = Hunspell(path.stem, str(path.parent), system_encoding="utf-8")
        except OSError as error:
            raise BeamscopeError(f"Cannot read the dictionary {path}: {error}.") from error

    def __contains__(self, word: object) -> bool:
        if word not in self._known:
            try:
                self._known[word] = self._hunspell.spell(word)
            except UnicodeError:  # The dictionary's encoding lacks one of its letters.
                self._known[word] = False
        return self._known[word]


def find_dictionary(language: str, folder: Path | None = None) -> Dictionary | None:
    """From `folder`, which must have one. Else one that was added, the system's or LibreOffice's."""
    path = _required(language, folder) if folder else _best(language, [added_folder(), *system_folders()])
    return _load(path, path.stat().st_mtime_ns) if path else None


def add_dictionary(language: str, folder: Path) -> None:
    """Copy a folder's dictionary for this language to where every project finds it."""
    path = _required(language, folder)
    Dictionary(path)
    try:
        added_folder().mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BeamscopeError(f"Cannot make the folder {added_folder()}: {error.strerror}.") from error
    for source in (path.with_suffix(".aff"), path):
        data = read_file(source)
        with replacing(added_folder() / source.name) as file:
            file.write(data)


def added_folder() -> Path:
    return config_folder() / "dictionaries"


def system_folders() -> list[Path]:
    """Those in DICPATH, as Hunspell has it, and where the system and LibreOffice keep theirs."""
    folders = [Path(each) for each in os.environ.get("DICPATH", "").split(os.pathsep) if each]
    for place in _PLACES.get(sys.platform, _PLACES["linux"]):
        pattern = Path(os.path.expandvars(place)).expanduser()
        if pattern.is_absolute():
            folders += sorted(Path(pattern.anchor).glob(str(pattern.relative_to(pattern.anchor))))
    return folders


@lru_cache(maxsize=2)
def _load(path: Path, modified: int) -> Dictionary:
    return Dictionary(path)


def _required(language: str, folder: Path) -> Path:
    if path := _best(language, [folder]):
        return path
    name = _usual(language).replace("-", "_")
    raise BeamscopeError(
        f"{folder} has no Hunspell dictionary for {languages.name(language)}, "
        f"such as {name}.dic with {name}.aff."
    )


def _best(language: str, folders: Iterable[Path]) -> Path | None:
    """That of the language's own region, or else its usual one. Among equals, the earlier folder's wins."""
    wanted = languages.base(language), languages.script(language)
    regions = [language, _usual(language), _usual(languages.base(language))]
    ranked = []
    for order, folder in enumerate(folders):
        for path in [*folder.glob("*.dic"), *folder.glob("*/*.dic")]:
            code = _language_of(path)
            is_whole = path.is_file() and path.with_suffix(".aff").is_file()
            if is_whole and (languages.base(code), languages.script(code)) == wanted:
                rank = regions.index(code) if code in regions else len(regions)
                ranked.append((rank, order, len(path.stem), path))
    return min(ranked)[-1] if ranked else None


def _language_of(path: Path) -> str:
    """From a name such as de_DE_frami, sr-Latn or fr-classique."""
    language, *rest = path.stem.replace("-", "_").split("_")
    subtags = [each for each in rest[:2] if (len(each) == 2 and each.isupper()) or each in ("Latn", "Cyrl")]
    return languages.canonical("-".join([language, *subtags])) or ""


def _usual(language: str) -> str:
    """With the region where it is most spoken, unless it names one."""
    likely = get_global("likely_subtags").get(language, language)
    return f"{language}-{likely.rpartition('_')[2]}" if "_" in likely else language
