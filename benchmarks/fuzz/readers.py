"""Each reader, with the first uses of its result and the files that its inputs come from."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from beamscope.engine import lessonfile
from beamscope.engine.alignment.gold import read_gold
from beamscope.engine.analysis.moments import key_moments
from beamscope.engine.analysis.narration import narrate
from beamscope.engine.decoding import Decoding
from beamscope.engine.document.clients import Client
from beamscope.engine.document.memory import Memory, Pair, read_memory, write_memory
from beamscope.engine.document.pretranslation import order_for
from beamscope.engine.document.rows import is_literal, rows_of, translations
from beamscope.engine.document.terminology.glossary import Entry, Glossary, read_glossary
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.evaluation.columns import assemble
from beamscope.engine.evaluation.gender.files import read_winomt
from beamscope.engine.evaluation.project import Project
from beamscope.engine.evaluation.reading import Options, read_files
from beamscope.engine.evaluation.sheet import Sheet
from beamscope.engine.formats.document import Document, Source
from beamscope.engine.formats.registry import declared_languages, open_document
from beamscope.engine.storage.parallel import read_parallel
from beamscope.engine.storage.plaintext import read_text
from beamscope.engine.storage.store import kind_of
from beamscope.engine.text.tagged import plain
from beamscope.engine.trace import TraceEntry, decode_entries, encode_entries, read_entries
from beamscope.engine.training.experiments import list_outcomes
from beamscope.engine.training.history import read_history

_WORD = re.compile(r"(?<![^ ])[A-Za-z]{3,}(?![^ .,!?])")


class RoundTripError(Exception):
    """What was written does not read back as it was."""


class Reader(NamedTuple):
    read: Callable[[Path], object]
    patterns: str  # Of its seeds, with spaces between. A folder's files are changed one at a time.
    libraries: tuple[str, ...] = ()  # Slow to import, so that is done before the clock starts.


def document(path: Path) -> None:
    """Untouched, it must read back the same. With a word changed in each segment, all changes must show."""
    source, target = declared_languages(path.name, data := path.read_bytes())
    file = open_document(Source(path.name, data, source or "en", target or "de"))
    if _sources(_reopened(file, file.write({}))) != _sources(file):
        raise RoundTripError("the untouched file has other texts")
    rows, marks = [], list[str]()
    for row in rows_of(file):
        if row.state == "new" and not is_literal(file, row) and _WORD.search(row.source):
            order_for(file, row, Glossary([]), Memory([]))
            marks.append(f"Qz{len(marks)}zq")
            rows.append(replace(row, target=_WORD.sub(marks[-1], row.source, 1), state="confirmed"))
        else:
            rows.append(row)
    units = _reopened(file, file.write(translations(file, rows))).units
    written = plain(" ".join(f"{unit.source} {unit.target}" for unit in units))
    if lost := set(marks) - set(re.findall(r"Qz\d+zq", written)):
        raise RoundTripError(f"a translation is lost: {min(lost)}")


def _reopened(file: Document, data: bytes) -> Document:
    try:
        return open_document(Source(file.file.name, data, file.file.source, file.file.target))
    except BeamscopeError as error:
        raise RoundTripError(f"the written file is refused: {error}") from error


def _sources(file: Document) -> list[str]:
    return [plain(unit.source) for unit in file.units]


def memory(path: Path) -> None:
    pairs, _ = read_memory(path, *(pair := _languages(path)))
    write_memory(copy := path.with_name("copy.tmx"), [(each, {}) for each in pairs], *pair)
    texts = [[tuple(map(plain, each)) for each in own] for own in (pairs, read_memory(copy, *pair)[0])]
    if texts[0] != texts[1]:
        raise RoundTripError("the memory has other pairs")


def glossary(path: Path) -> None:
    Glossary(read_glossary(path, *_languages(path))[0])


def _languages(path: Path) -> tuple[str, str]:
    codes = re.findall(r'lang="([a-z]{2})\b', read_text(path, "latin-1").lower())
    source, target, *_ = dict.fromkeys([*codes, "en", "de"])
    return source, target


def table(path: Path) -> None:
    assemble(read_files([path], Options(languages=("en", "de")))[0])


def gold(path: Path) -> None:
    read_gold([("a b c d e f", "a b c d e f", line) for (line,) in read_parallel([path])], path.name)


def trace(path: Path) -> None:
    _use_traces(read_entries(path))


def lesson(path: Path) -> None:
    for entries in lessonfile.read(path).recordings.values():
        _use_traces(entries)


def _use_traces(entries: Sequence[TraceEntry]) -> None:
    if encode_entries(decode_entries(content := encode_entries(entries))) != content:
        raise RoundTripError("the traces differ")
    for entry in entries:
        key_moments(entry.trace)
        for step in range(len(entry.trace.steps) + 1):
            narrate(entry.trace, step)


def project(path: Path) -> None:
    if kind_of(path) == "test set":
        with closing(Project(path)) as stored:
            sheet = Sheet(stored)
            for system in sheet.systems:
                for segment in range(len(sheet.lengths)):
                    sheet.item(system, segment)
        return
    bench = Workbench.open(path)
    with closing(bench.project):
        bench.check_all()
        for number, file in enumerate(bench.documents):
            file.write(translations(file, bench.rows_in(number)))


def client(path: Path) -> None:
    with closing(Client(path)) as stored:
        Memory(chain(stored.pairs(), *stored.resources("memory", Pair).values()))
        Glossary(chain(*stored.resources("glossary", Entry).values()))


def outcomes(folder: Path) -> None:
    list_outcomes(folder)
    read_history(folder)


def lab_model(folder: Path) -> None:
    read_history(folder)
    _translate(folder)


def taught_model(folder: Path) -> None:
    """The fixture names its base by a relative path, and a real one by an absolute path."""
    record, base = folder / "finished" / "taught.json", json.dumps(str(folder / "base"))
    record.write_bytes(record.read_bytes().replace(b'"../base"', base.encode()))
    _translate(record.parent)


def _translate(folder: Path) -> None:
    from beamscope.engine.inference.job import Job
    from beamscope.engine.models.loading import load_model

    job = Job(load_model(str(folder), "cpu", "exact"), "en", "de", Decoding(beams=2, max_length=4))
    list(job.stream("twenty-one, the ferry"))


_MODELS = ("beamscope.engine.translator", "transformers.models.marian.modeling_marian")
READERS = {
    "word": Reader(document, "*.docx"),
    "powerpoint": Reader(document, "*.pptx"),
    "excel": Reader(document, "*.xlsx"),
    "opendocument": Reader(document, "*.odt"),
    "xliff": Reader(document, "*.xlf *.sdlxliff"),
    "po": Reader(document, "*.po"),
    "qt": Reader(document, "*.ts"),
    "json": Reader(document, "json/*.json *.arb"),
    "html": Reader(document, "*.html"),
    "subtitles": Reader(document, "*.srt *.vtt"),
    "markdown": Reader(document, "*.md"),
    "text": Reader(document, "hyphens.txt"),
    "memory": Reader(memory, "*.tmx"),
    "glossary": Reader(glossary, "*.tbx glossary*.csv"),
    "table": Reader(table, "test-sets/*.[ct]sv *.jsonl"),
    "winomt": Reader(read_winomt, "winomt.txt"),
    "gold": Reader(gold, "*.gold"),
    "trace": Reader(trace, "*.beamtrace"),
    "lesson": Reader(lesson, "*.beamlesson"),
    "project": Reader(project, "*.beamproject"),
    "client": Reader(client, "*.beamclient"),
    "outcome": Reader(outcomes, "v2-lab"),
    "lab": Reader(lab_model, "v1-lab", _MODELS),
    "taught": Reader(taught_model, "v1-taught", _MODELS),
}
