"""Starting a project, and taking a revised source into one. Whatever is replaced is kept aside."""

import hashlib
import os
from contextlib import closing
from enum import Enum, auto
from pathlib import Path

from beamscope.engine.document.carrying import carry_over
from beamscope.engine.document.memory import Pair
from beamscope.engine.document.migration import earlier_translations
from beamscope.engine.document.project import DocumentProject
from beamscope.engine.document.terminology.glossary import Entry
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import Document, Source
from beamscope.engine.storage.plaintext import read_file
from beamscope.engine.text.counting import counted


class Earlier(Enum):
    """What lies where a file's project is to be saved."""

    NOTHING = auto()
    SAME_FILE = auto()
    OTHER_VERSION = auto()  # A project for the same format and languages.
    OTHER_WORK = auto()


def earlier_work(path: Path, file: Source) -> tuple[Earlier, Source | None]:
    """How the project at `path` stands to a client's file, and the file that it was made from."""
    if not os.path.lexists(path):
        return Earlier.NOTHING, None
    try:
        with closing(DocumentProject(path, snapshot=True)) as project:
            own = project.original()
    except BeamscopeError:
        return Earlier.OTHER_WORK, None
    kinds = {(Path(each.name).suffix.lower(), each.source, each.target) for each in (own, file)}
    if len(kinds) > 1:
        return Earlier.OTHER_WORK, None
    return Earlier.SAME_FILE if own.data == file.data else Earlier.OTHER_VERSION, own


def revised_source(bench: Workbench) -> Path | None:
    """The client's file, if it has changed since the project took its copy, other than by an export."""
    origin = Path(bench.project.fact("origin"))
    if not os.path.isfile(origin):  # noqa: PTH113  Unlike Path's, it never raises.
        return None
    try:
        data = read_file(origin)
    except BeamscopeError:
        return None
    is_known = data == bench.document.file.data or digest(data) == bench.project.fact("exported")
    return None if is_known else origin


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def start_project(path: Path, document: Document, origin: Path) -> Workbench:
    bench = Workbench(DocumentProject.create(path, document, origin), document)
    if replaced := bench.project.replaced:
        bench.notes.insert(0, f"The earlier project is kept as {replaced.name}.")
    return bench


def revise_project(path: Path, document: Document, origin: Path) -> Workbench:
    """Unchanged segments keep their translations and states. The translator's others go into a memory."""
    old = Workbench.open(path, snapshot=True)
    with closing(old.project) as project:
        carried = carry_over(old.rows, document, is_revised=True)
        resources: dict[tuple[str, str], list[Entry] | list[Pair]] = {}
        resources |= {("glossary", name): each for name, each in project.resources("glossary", Entry).items()}
        resources |= {("memory", name): each for name, each in project.resources("memory", Pair).items()}
        resources |= earlier_translations(project, [row for row in carried.left if row.state != "machine"])
        model = project.fact("model")
    bench = Workbench(
        DocumentProject.create(path, document, origin, carried.rows, resources, model=model), document
    )
    bench.check_all()
    kept = sum(row.target is not None and row.origin != "file" for row in bench.rows)
    new = sum(row.state == "new" for row in bench.rows)
    note = f"This is the new version of {document.file.name}: {counted(kept, 'translation')} kept, "
    note += f"{counted(new, 'segment')} to translate."
    if replaced := bench.project.replaced:
        note += f" The earlier project is kept as {replaced.name}."
    bench.notes.insert(0, note)
    return bench
