"""Texts read from files, the part that each plays, and the project that they make."""

import re
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from beamscope.engine import languages
from beamscope.engine.errors import BeamscopeError
from beamscope.engine.evaluation.project import Project
from beamscope.engine.evaluation.records import Corpus, Label
from beamscope.engine.evaluation.sheet import Sheet

Role = Literal["source", "reference", "system", "both", "ignore", ""]
"""Both is a reference that is also judged as a system. The empty role is still to be chosen."""

_WORDS: dict[Role, str] = {  # The first that a name holds decides: "source id" is no source.
    "ignore": "id index idx nr number segment doc domain comment note remark lang language score date",
    "system": "mt hyp hypothesis hypotheses output out system sys prediction pred candidate",
    "reference": "ref reference gold human",
    "source": "source src original input",
}


@dataclass
class Column:
    """A plain file, a table's column, a JSON key or one system of an MQM file."""

    path: Path
    heading: str  # Empty for a plain file.
    texts: list[str | None]  # None is missing.
    role: Role
    name: str  # As a system.
    labels: list[Label] = field(default_factory=list)  # Their system is not known yet.
    origins: list[tuple[str, ...]] | None = None

    @property
    def title(self) -> str:
        return f"“{self.heading}” in {self.path.name}" if self.heading else self.path.name


def guess_role(name: str, pair: tuple[str, str] = ("", "")) -> Role:
    """From a heading, given the source and target languages."""
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
    for role, known in _WORDS.items():
        if {*words, *(word.removesuffix("s") for word in words)} & set(known.split()):
            return role
    if {"target", "tgt", "trg"} & set(words):
        return "reference"
    if words in (["translation"], ["translations"]):
        return "system"
    return language_role(name.rpartition(".")[2], pair)


def language_role(name: str, pair: tuple[str, str]) -> Role:
    with suppress(BeamscopeError):
        code = languages.base(languages.resolve(name))
        source, target = map(languages.base, pair)
        if source != target and code in (source, target):
            return "source" if code == source else "reference"
    return ""


def is_heading(cell: str, pair: tuple[str, str] = ("", "")) -> bool:
    """Short, and no sentence."""
    is_name = len(cell) <= 40 and len(cell.split()) <= 2 and not cell.endswith((".", "!", "?"))
    return bool(cell) and is_name and bool(guess_role(cell, pair))


def squeezed(text: str) -> str:
    """For matching texts that differ only in their spaces."""
    return "".join(text.split())


def assemble(columns: Sequence[Column], sheet: Sheet | None = None) -> Corpus:
    """With a sheet, the columns are to be added to it, and need no source."""
    if undecided := [column for column in columns if not column.role]:
        raise BeamscopeError(f"Choose a role for {undecided[0].title}.")
    used = [column for column in columns if column.role != "ignore"]
    given = [column for column in used if column.role == "source"]
    if sheet:
        sources, title = sheet.sources, "the test set"
    elif given:
        sources, title = [text or "" for text in given[0].texts], given[0].title
    else:
        raise BeamscopeError("Choose the file or column that holds the source.")
    count = len(sources)  # Blank lines at the end of every file are no segments.
    while not sheet and count and not any(any(column.texts[count - 1 : count]) for column in used):
        count -= 1
    sources = sources[:count]
    for column in used:
        if len(column.texts) < count or any(column.texts[count:]):
            raise BeamscopeError(
                f"{column.title} has {len(column.texts):,} segments, but {title} has {len(sources):,}. "
                "They must pair up."
            )
    for column in given:
        for number, (own, text) in enumerate(zip(column.texts, sources, strict=False), 1):
            if own != text and squeezed(own or "") != squeezed(text):
                raise BeamscopeError(
                    f"A test set has one source, but {column.title} differs from {title} "
                    f"at segment {number:,}."
                )
    if not any(sources):
        raise BeamscopeError(f"The source, {title}, has no text.")
    numbered = sorted((c for c in used if c.role in ("reference", "both")), key=_number)
    references = [[text or "" for text in column.texts[:count]] for column in numbered]
    taken = {each.system.name for each in sheet.systems.values()} if sheet else set()
    outputs = {}
    for column in _systems(used):
        if not column.name or column.name in outputs or column.name in taken:
            cause = f"“{column.name}” is taken" if column.name else "it has none"
            raise BeamscopeError(f"Give {column.title} a name of its own: {cause}.")
        outputs[column.name] = column.texts[:count]
    if sheet and not references and not outputs:
        raise BeamscopeError("Choose at least one reference or system to add.")
    return Corpus(sources, references, outputs, next((c.origins[:count] for c in used if c.origins), None))


def create_project(path: Path, columns: Sequence[Column], source: str, target: str) -> None:
    with closing(Project.create(path, assemble(columns), source, target)) as project:
        _save_labels(project, columns)


def add_columns(sheet: Sheet, columns: Sequence[Column]) -> None:
    corpus = assemble(columns, sheet)
    sheet.project.add(corpus.references, corpus.outputs)
    try:
        _save_labels(sheet.project, columns)
    finally:
        sheet.reload()


def _number(reference: Column) -> int:
    """The first reference is special, so reference2 must not come before reference."""
    found = re.search(r"(?<!\d)\d{1,2}$", reference.heading)
    return int(found[0]) if found else 0


def _systems(columns: Sequence[Column]) -> list[Column]:
    return [column for column in columns if column.role in ("system", "both")]


def _save_labels(project: Project, columns: Sequence[Column]) -> None:
    ids = {system.name: system.id for system in project.systems()}
    project.save_labels(replace(label, system=ids[c.name]) for c in _systems(columns) for label in c.labels)
