"""Exporting a project's translation, and its confirmed segments as a memory."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from beamscope.engine.document.memory import Pair, write_memory
from beamscope.engine.document.revision import digest, revised_source
from beamscope.engine.document.rows import Row, translations
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.registry import MEMORY, require_suffix
from beamscope.engine.quality.flags import quoted, unrestored_words
from beamscope.engine.storage.atomic import is_same_file, replacing
from beamscope.engine.text.counting import counted
from beamscope.engine.text.gaps import UNKNOWN_MARK
from beamscope.engine.text.tagged import plain

_MOST_NAMED = 10


class OutdatedError(BeamscopeError):
    """The client's file has changed since its project was made."""

    def __init__(self, source: Path) -> None:
        super().__init__(f"{source} has changed, and this project translates its earlier version.")


def export_project(
    project: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    outdated: bool = False,
    warn: Callable[[str], object] | None = None,
) -> list[str]:
    """Write a document project's translation, and return warnings. The project is only read.

    `output` is a file or a folder. A .tmx file gets the confirmed segments as a memory. If the client's file
    has changed since the project was made, its translation is refused unless `outdated` is set.
    Words that still lack a character are named to `warn` before anything is written, or else in the warnings.
    """
    bench, path = Workbench.open(Path(project), snapshot=True), Path(output)
    with closing(bench.project):
        if path.is_dir():
            path /= suggested_name(bench)
        if is_same_file(path, Path(bench.project.fact("origin"))):
            raise BeamscopeError(f"{path} is the client's own file. Choose another name.")
        is_memory, notes = MEMORY.matches(path), list[str]()
        if lacking := missing_characters(bench.rows, only_confirmed=is_memory):
            (warn or notes.append)(lacking)
        if is_memory:
            export_memory(bench, path)
            return [*notes, *bench.notes]
        unfinished = export_translation(bench, path, outdated=outdated)
        notes += bench.notes
        return [*notes, f"{path} has {unfinished}."] if unfinished else notes


def missing_characters(rows: Sequence[Row], *, only_confirmed: bool = False) -> str:
    """A sentence that names the words with a mark in place of a character. Empty if there are none."""
    places = []
    for number, row in enumerate(rows, 1):
        target = plain(row.target or "")
        is_exported = row.state == "confirmed" or not only_confirmed
        if is_exported and target.count(UNKNOWN_MARK) > row.source.count(UNKNOWN_MARK):
            places.append(f"{quoted(target, unrestored_words(target))} in segment {number}")
    if len(places) > _MOST_NAMED:
        places[_MOST_NAMED:] = [f"and {counted(len(places) - _MOST_NAMED, 'more segment')}"]
    opening = f"{UNKNOWN_MARK} stands for a character that the model cannot write"
    return f"{opening}: {'; '.join(places)}." if places else ""


def export_translation(bench: Workbench, path: Path, *, outdated: bool = False) -> str:
    """Write the translated file. Returns what is unfinished, as in "2 segments untranslated", or ""."""
    _require_other(bench, path)
    require_suffix(bench.document.file, path)
    if not outdated and (source := revised_source(bench)):
        raise OutdatedError(source)
    data = bench.document.write(translations(bench.document, bench.rows))
    if is_same_file(path, Path(bench.project.fact("origin"))):
        bench.project.set_fact("exported", digest(data))
    with replacing(path) as file:
        file.write(data)
    states = Counter(row.state for row in bench.rows)
    unfinished = {
        "untranslated": states["new"],
        "not yet confirmed": states["machine"] + states["edited"],
        "flagged": sum(bool(row.flags) for row in bench.rows),  # A flag can come after confirming.
    }
    return ", ".join(f"{counted(count, 'segment')} {what}" for what, count in unfinished.items() if count)


def export_memory(bench: Workbench, path: Path) -> int:
    """Write the confirmed segments as TMX, without exact repeats, and return the number of pairs."""
    _require_other(bench, path)
    require_confirmed(bench)
    file, pairs = bench.document.file, {}
    for row in bench.rows:
        if row.state == "confirmed" and row.target and not bench.unit(row).is_locked:
            written = bench.document.markup(unit) if (unit := bench.unit(row)).codes else {}
            markup = {tag: text for tag, text in written.items() if tag in row.source}
            pair = Pair(row.source, row.target)
            pairs[pair, *markup.items()] = pair, markup
    write_memory(path, pairs.values(), file.source, file.target)
    return len(pairs)


def require_confirmed(bench: Workbench) -> None:
    if not bench.confirmed():
        raise BeamscopeError("No segment is confirmed yet, so there is nothing to export as TMX.")


def suggested_name(bench: Workbench) -> str:
    """As in manual.de.docx. A translated template is no template any more."""
    name, target = Path(bench.document.file.name), bench.document.file.target
    return f"{name.stem}.{target}{'.po' if name.suffix.lower() == '.pot' else name.suffix}"


def _require_other(bench: Workbench, path: Path) -> None:
    if is_same_file(path, bench.project.path):
        raise BeamscopeError("That is the project's own file. Choose another name.")
