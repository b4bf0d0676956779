"""What happens to the files: the client revises them, the translator delivers them, and the disk fills up."""

import shutil
from pathlib import Path

import docx

from benchmarks.stress.moves import Move, User
from benchmarks.stress.scene import SENTENCES, Fault, write_client_file


def revise(user: User) -> None:
    """A file gets other sentences. It may be new, and may be gone."""
    random, scene, document = user.random, user.scene, user.document()
    path = scene.client / random.choice(["notes.txt", "web/page.html", "web/news.md", "later.txt", "more.md"])
    if random.random() < 0.25:
        path.unlink(missing_ok=True)
    else:
        write_client_file(path, random.sample(SENTENCES[10:], 6))
    user.detail = path.name
    document.files.revise([scene.client])
    for aside in scene.folder.glob("*.before-*"):  # The work must be in the new project.
        aside.unlink()


def choose_file(user: User) -> None:
    document = user.document()
    if bench := document.bench:
        document.editing.choose_file(user.random.choice([None, *range(len(bench.files))]))


def deliver(user: User) -> None:
    """Each file is whole, or else the disk is full and the file is as it was."""
    document, folder = user.document(), user.scene.folder / "delivered"
    if not (bench := document.bench):
        return
    if not user.scene.is_disk_full:
        shutil.rmtree(folder, ignore_errors=True)
    before = {path: path.read_bytes() for path in folder.rglob("*.*")}
    document.delivery.export(folder, outdated=True)
    for number, file in enumerate(bench.files):
        path = folder / file.name
        data = path.read_bytes() if path.exists() else None
        if data == before.get(path) and user.scene.is_disk_full:
            continue
        if data is None:
            raise Fault(f"{file.name} was not delivered. {document.alert.label.text()}")
        text = _text_of(path)
        work = " ".join(row.target or "" for row in bench.rows_in(number))
        if lost := [word for word in user.typed if word in work and word not in text]:
            raise Fault(f"The delivered {file.name} lacks {lost}.")


def _text_of(path: Path) -> str:
    if path.suffix == ".docx":
        return " ".join(each.text for each in docx.Document(str(path)).paragraphs)
    return path.read_text("utf-8")


def fill_disk(user: User) -> None:
    """Until the next rest."""
    assert user.scene.disk is not None
    user.scene.disk.fill(user.random.choice([0, 0, 8_192, 40_000, 200_000]))


FILES = [Move(2, revise), Move(2, choose_file), Move(2, deliver)]
FULL_DISK = [Move(3, fill_disk)]
