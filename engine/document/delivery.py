"""Exporting a project's translation, and its confirmed segments as a memory."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path, PurePath

from beamscope.engine.document.checks.checker import Checked, check_delivery
from beamscope.engine.document.gathering import Skipped
from beamscope.engine.document.memory import Pair, write_memory
from beamscope.engine.document.revision import digest, revised_sources
from beamscope.engine.document.rows import Row, require_sound_tags, translations
from beamscope.engine.document.trees import make_folder, require_apart, require_no_original, write_tree
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.registry import MEMORY, by_suffix, require_suffix
from beamscope.engine.quality.flags import quoted, unrestored_words
from beamscope.engine.storage.atomic import is_same_file, replacing
from beamscope.engine.text.counting import counted
from beamscope.engine.text.gaps import UNKNOWN_MARK
from beamscope.engine.text.tagged import plain

_MOST_NAMED = 10


class OutdatedError(BeamscopeError):
    """The client's files have changed since their project was made."""

    def __init__(self, sources: Sequence[Path]) -> None:
        if len(sources) == 1:
            super().__init__(f"{sources[0]} has changed, and this project translates its earlier version.")
        else:
            others = counted(len(sources) - 1, "other file")
            super().__init__(
                f"{sources[0]} and {others} have changed, and this project translates their earlier versions."
            )


class IncompleteError(BeamscopeError):
    """Some files of a tree could not be read or written. The others were."""

    def __init__(self, failures: Sequence[Skipped], written: int) -> None:
        causes = " ".join(each.message for each in failures)
        super().__init__(f"Wrote {written:,} of {counted(written + len(failures), 'file')}. {causes}")
        self.failures = list(failures)


def export_project(
    project: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    outdated: bool = False,
    warn: Callable[[str], object] | None = None,
    checked: Callable[[Checked], object] | None = None,
    dictionaries: str | os.PathLike[str] | None = None,
) -> list[str]:
    """Write a document project's translation, and return warnings. The project is only read.

    `output` is a file or a folder, in which a project of many files writes their tree. A .tmx file gets the
    confirmed segments as a memory. If a client's file has changed since the project was made, the export is
    refused unless `outdated` is set.
    Words that still lack a character, and wrong numbers from a match, are named to `warn` before anything is
    written, or else in the warnings.
    If `checked` is given, it gets all the checks before delivery instead. They spell with a dictionary from
    the folder `dictionaries`, if one is named.
    """
    bench, path = Workbench.open(Path(project), snapshot=True), Path(output)
    with closing(bench.project):
        if not bench.is_tree and (path.is_dir() or os.fspath(output).endswith(("/", os.sep))):
            make_folder(path)
            path /= suggested_name(bench)
        require_no_original(path, (file.origin for file in bench.files))
        is_memory, notes = MEMORY.matches(path), list[str]()
        if checked and not is_memory:
            checked(check_delivery(bench, Path(dictionaries) if dictionaries else None))
        elif lacking := missing_characters(bench.rows, only_confirmed=is_memory):
            (warn or notes.append)(lacking)
        for message in () if is_memory or checked else reused_numbers(bench.rows):
            (warn or notes.append)(message)
        if is_memory:
            export_memory(bench, path)
            return [*notes, *bench.notes]
        unfinished = export_translation(bench, path, outdated=outdated)
        notes += dict.fromkeys(bench.notes + bench.file_notes())  # Writing may add to a file's notes.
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


def reused_numbers(rows: Sequence[Row]) -> list[str]:
    """A sentence for each translation that was made from an earlier one, and whose numbers are wrong."""
    return [
        f"Segment {number:,}: {flag.message}"
        for number, row in enumerate(rows, 1)
        if row.match or row.previous
        for flag in row.flags
        if flag.kind == "number"
    ]


def export_translation(bench: Workbench, path: Path, *, outdated: bool = False) -> str:
    """Write the translated file, or the tree of them in the folder `path`.

    Returns what is unfinished, as in "2 segments untranslated", or "".
    """
    _require_other(bench, path)
    if bench.is_tree:
        if by_suffix(path.suffix) and not path.is_dir():
            raise BeamscopeError(f"This project is exported as a folder, and {path.name} is a file's name.")
        require_apart(path, bench.client_folders, bench.files)
    else:
        require_suffix(bench.documents[0].file, path)
    if not outdated and (sources := revised_sources(bench)):
        raise OutdatedError(sources)
    if not bench.is_tree:
        _write_file(bench, path)
    elif failures := write_tree(path, bench.files, bench.rows):
        raise IncompleteError(failures, len(bench.files) - len(failures))
    return unfinished_work(bench.rows)


def require_exportable(bench: Workbench) -> None:
    """Raise a TagError for the first segment whose tags could not be written."""
    first = 1
    for number, file in enumerate(bench.files):
        require_sound_tags(file.document, rows := bench.rows_in(number), first)
        first += len(rows)


def _write_file(bench: Workbench, path: Path) -> None:
    ((document, origin),) = bench.files
    data = document.write(translations(document, bench.rows))
    if is_same_file(path, origin):
        bench.project.set_fact("exported", digest(data))
    with replacing(path) as file:
        file.write(data)


def unfinished_work(rows: Sequence[Row]) -> str:
    states = Counter(row.state for row in rows)
    unfinished = {
        "untranslated": states["new"],
        "not yet confirmed": states["machine"] + states["edited"],
        "taken unchanged from a close match": sum(row.is_close for row in rows),
        "flagged": sum(bool(row.flags) for row in rows),  # A flag can come after confirming.
    }
    return ", ".join(f"{counted(count, 'segment')} {what}" for what, count in unfinished.items() if count)


def export_memory(bench: Workbench, path: Path) -> int:
    """Write the confirmed segments as TMX, without exact repeats, and return the number of pairs."""
    _require_other(bench, path)
    require_confirmed(bench)
    pairs = {}
    for row in bench.rows:
        if row.state == "confirmed" and row.target and not bench.unit(row).is_locked:
            written = bench.document_of(row).markup(unit) if (unit := bench.unit(row)).codes else {}
            markup = {tag: text for tag, text in written.items() if tag in row.source}
            pair = Pair(row.source, row.target)
            pairs[pair, *markup.items()] = pair, markup
    write_memory(path, pairs.values(), *bench.pair)
    return len(pairs)


def require_confirmed(bench: Workbench) -> None:
    if not bench.confirmed():
        raise BeamscopeError("No segment is confirmed yet, so there is nothing to export as TMX.")


def suggested_name(bench: Workbench) -> str:
    """As in manual.de.docx, or manuals.de for a tree. A translated template is no template any more."""
    name, target = PurePath(bench.title), bench.pair[1]
    if bench.is_tree:
        return f"{bench.title.removesuffix(f'.{target}')}.{target}"
    return f"{name.stem}.{target}{'.po' if name.suffix.lower() == '.pot' else name.suffix}"


def _require_other(bench: Workbench, path: Path) -> None:
    if is_same_file(path, bench.project.path):
        raise BeamscopeError("That is the project's own file. Choose another name.")
