"""Folders of files: translating them, exporting them, and taking their next version."""

import os
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beamscope.engine import BeamscopeError, Decoding, export_project, update_project
from beamscope.engine.document.changes import carry_job, predecessors
from beamscope.engine.document.drafts import Draft
from beamscope.engine.document.gathering import list_paths, read_files
from beamscope.engine.document.jobs import JobPlan, translate_job
from beamscope.engine.document.project import ClientFile, fresh_rows
from beamscope.engine.document.review import export_stored_review, import_review
from beamscope.engine.document.revision import Earlier, earlier_work, remove_file, revise_project
from beamscope.engine.document.rows import Row
from beamscope.engine.document.workbench import Workbench
from beamscope.engine.formats.document import Source
from beamscope.engine.formats.markdown.document import MarkdownDocument
from beamscope.engine.formats.registry import open_document

PAIR = "en", "de"
FILES = {
    "a.txt": "We sell boats. The warranty lasts 24 months.\n\nPlease sign here.\n",
    "empty.txt": "",
    "help/b.md": "# Care\n\nWash the deck.\n\nWe sell boats.\n",
    "help/c.srt": "1\n00:00:01,000 --> 00:00:03,000\nCast off.\n",
}
needs_links = pytest.mark.skipif(os.name == "nt", reason="Making links needs a privilege on Windows.")


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def tree(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_bytes().decode() for p in folder.rglob("*") if p.is_file()
    }


def shout(orders):
    assert len({order.source for order in orders}) == len(orders)
    return [(Draft(order.source.upper()), ()) for order in orders]


def run(source, **places):
    return translate_job(JobPlan(source, PAIR, **places), Decoding(), shout)


def opened(path):
    return Workbench.open(path, snapshot=True)


def work(bench):
    return [(bench.files[row.file].name, row.target, row.state, row.comment) for row in bench.rows]


@pytest.fixture
def job(tmp_path):
    return write(tmp_path / "job", FILES)


def review(job, path):
    """All but "Cast off." is confirmed, and the warranty has a comment."""
    run(job, project=path)
    bench = Workbench.open(path)
    with closing(bench.project):
        bench.confirm_all(bench.rows[:-1])
        bench.comment(bench.rows[1], "Ask.")
    return path


@pytest.fixture
def project(job, tmp_path):
    return review(job, tmp_path / "job.beamproject")


SHOUTED = {name: text.upper() for name, text in FILES.items()}


def test_bad_files_are_named_and_stop_nothing(job, tmp_path):
    bad = {"bad.docx": b"PK\x03\x04 cut short", "help/latin.txt": b"caf\xe9"}
    others = {"~$a.docx": b"lock", "logo.png": b"", "LICENSE": b"Text.", ".git": b"", "old.tmx": b""}
    write(job, bad | others | {"Thumbs.db": b""})
    result = run(job, output=tmp_path / "out/de", project=job / "job.beamproject")
    assert (result.translated, result.failed) == (list(FILES), list(bad))
    assert {each.name for each in result.skipped if each.name in each.message} == {*bad, *others}
    export_project(job / "job.beamproject", tmp_path / "again")
    assert tree(tmp_path / "out/de") == tree(tmp_path / "again") == SHOUTED
    assert earlier_work(job / "job.beamproject", PAIR, job) is Earlier.SAME_FILE


SITE = {
    "locales/en/settings.json": '{"ok": "Yes"}',
    "en/index.html": "<p>Hello.</p>",
    "it/help.md": "Ask the IT desk.",
    "ui.json": '{"menu": {"save": "Save the file", "ok": "Yes", "a": "", "b": null}}',
    "app_de.ts": "<TS><context><message><source>Open</source></message></context></TS>",
    "app_en.ts": "<TS><context><message><source>Open</source></message></context></TS>",
}
BESIDE_THE_SITE = {
    "locales/fr/settings.json": '{"ok": "Oui"}',
    "locales/package.json": '{"description": "Our own texts"}',
    "pt-BR/index.html": "<p>Olá.</p>",
    "main.ts": "export const greeting = 'Hello there';",
    "empty.ts": "",
    "tasks.json": '{\n  // Ours\n  "label": "Build it"\n}',
    "appsettings.json": '{"Logging": {"Default": "Information"}, "Title": "Our shop", "Hosts": "*"}',
    "books.json": '[{"title": "Moby Dick", "author": "Herman Melville"}]',
    "server.json": '{"name": "Main server", "port": 80}',
}


def test_a_programs_own_files_and_other_languages_are_left_out_unless_chosen(tmp_path):
    job = write(tmp_path / "site", SITE | BESIDE_THE_SITE | {"node_modules/a/README.md": "Theirs."})
    result = run(job, project=(project := tmp_path / "site.beamproject"))
    assert (set(result.translated), result.failed) == (set(SITE), [])
    assert {each.name for each in result.skipped} == {*BESIDE_THE_SITE, "node_modules"}
    assert earlier_work(project, PAIR, job) is Earlier.SAME_FILE
    assert len(read_files(list_paths([job / "books.json"]), PAIR).files) == 1
    update_project(project, job / "server.json")
    update_project(project, write(job, {"server.json": '{"name": "Spare server", "port": 80}'}))
    assert "Spare server" in [row.source for row in opened(project).rows]


def test_a_file_is_judged_by_its_place_in_the_job_and_beside_the_files_held(tmp_path):
    files = {"server.json": '{"name": "Main server", "port": 80}', "fr/a.html": "<p>Bonjour.</p>"}
    job = write(tmp_path / "translations" / "acme", files)
    gathered = read_files(list_paths([job], job.resolve()), PAIR, held={"en/a.html"})
    assert (gathered.files, {each.name for each in gathered.skipped}) == ([], set(files))


def test_a_review_table_still_fits_when_a_new_file_comes_first(job, project, tmp_path):
    export_stored_review(project, table := tmp_path / "review.docx")
    bench = revise_project(project, [write(job, {"0.txt": "Read me first."})])
    with closing(bench.project):
        assert import_review(bench, table).problems == ["The table lacks 1 segment of the project."]


def test_several_new_versions_do_not_replace_each_other(job, tmp_path):
    run(job / "a.txt", project=(project := tmp_path / "a.beamproject"))
    with pytest.raises(BeamscopeError, match="give help by itself"):
        revise_project(project, [job / "a.txt", job / "help"])
    revise_project(project, [job / "help/b.md", job / "a.txt"]).project.close()
    assert [file.name for file in opened(project).files] == ["a.txt", "b.md"]


@needs_links
def test_links_are_followed_only_to_files_within_the_folder(job, tmp_path):
    write(tmp_path, {"private.txt": "Private."})
    for name, place in {
        "loop": job,
        "out.txt": "../private.txt",
        "in.txt": "a.txt",
        "dead.txt": "no",
    }.items():
        (job / name).symlink_to(place)
    os.mkfifo(job / "pipe.txt")
    result = run(job, output=tmp_path / "out")
    assert [each.name for each in result.skipped] == ["dead.txt", "loop", "out.txt", "pipe.txt"]
    assert tree(tmp_path / "out") == SHOUTED | {"in.txt": SHOUTED["a.txt"]}


@needs_links
def test_no_output_touches_the_originals(job, project, tmp_path):
    (tmp_path / "alias").symlink_to(job)
    for name in ("linked", "hard"):
        (tmp_path / name).mkdir()
    (tmp_path / "linked/help").symlink_to(job / "help")
    (tmp_path / "hard/a.txt").hardlink_to(job / "a.txt")
    for name in ("job", "job/de", "job/help/../de", "alias", "linked", "hard", "job/a.txt"):
        for attempt in (lambda out: run(job, output=out), lambda out: export_project(project, out)):
            with pytest.raises(BeamscopeError, match=r"originals|client's own file|is a file"):
                attempt(tmp_path / name)
    with pytest.raises(BeamscopeError, match="exists"):
        run(job, project=project)
    assert tree(job) == FILES
    assert not (job / "de").exists()


def test_a_stored_name_cannot_lead_out_of_the_output(project, tmp_path):
    bench = Workbench.open(project)
    with closing(bench.project), bench.project.transaction() as database:
        database.execute("UPDATE files SET name = '../up.txt' WHERE id = 0")
    with pytest.raises(BeamscopeError, match="leads out"):
        export_project(project, tmp_path / "out")


def test_a_file_that_cannot_be_written_does_not_stop_the_export(project, tmp_path):
    (tmp_path / "out/a.txt").mkdir(parents=True)
    with pytest.raises(BeamscopeError, match=r"Wrote 3 of 4 files.*a\.txt"):
        export_project(project, tmp_path / "out")
    assert len(tree(tmp_path / "out")) == 3


def test_the_stored_version_3_opens_whole(project, fixtures, tmp_path):
    stored = shutil.copy(fixtures / "v3-document.beamproject", tmp_path)
    assert opened(fixtures / "v3-document.beamproject").rows == opened(project).rows
    export_project(stored, tmp_path / "out")
    assert tree(tmp_path / "out") == SHOUTED


def test_files_that_are_added_share_repeats(project, tmp_path):
    more = write(tmp_path / "more", {"d.txt": "Wash the deck. Dry it."})
    bench = Workbench.open(project)
    with closing(bench.project):
        bench.add_files(files := read_files(list_paths([more]), PAIR).files)
        assert work(bench)[-2:] == [
            ("more/d.txt", "WASH THE DECK.", "edited", ""),
            ("more/d.txt", None, "new", ""),
        ]
        bench.edit(bench.rows[4], "Deck waschen.")
        with pytest.raises(BeamscopeError, match="already"):
            bench.add_files(files)
    update_project(project, write(tmp_path / "next", FILES))
    assert work(opened(project))[-2][:2] == ("more/d.txt", "Deck waschen.")


def test_a_revised_folder_keeps_the_work(project, tmp_path):
    revised = {
        "terms.txt": "We sell boats. The warranty lasts 36 months.\n\nPlease sign here.\n",
        "empty.txt": "",
        "help/c.srt": b"1\n00:00:01,000 --> 00:00:03,000\nCaf\xe9\n",
        "new.md": "Be careful.\n\nMind the gap.\n\nStay dry.\n\nWash the deck.\n",
    }
    notes = " ".join(update_project(project, write(tmp_path / "next", revised)))
    bench = opened(project)
    assert work(bench) == [
        ("help/c.srt", "CAST OFF.", "machine", ""),
        *[("new.md", None, "new", "")] * 3,
        ("new.md", "WASH THE DECK.", "confirmed", ""),
        ("terms.txt", "WE SELL BOATS.", "confirmed", ""),
        ("terms.txt", None, "new", "Ask."),
        ("terms.txt", "PLEASE SIGN HERE.", "confirmed", ""),
    ]
    assert bench.rows[6].previous == ("The warranty lasts 24 months.", "THE WARRANTY LASTS 24 MONTHS.")
    assert bench.memory.exact("Care") == "CARE"
    for part in (
        "1 segment changed, 3 new",
        "a.txt is now terms.txt",
        "help/b.md is gone",
        "c.srt is not UTF-8",
    ):
        assert part in notes
    with pytest.raises(BeamscopeError, match="among the originals"):
        export_project(project, tmp_path / "job")
    revised["terms.txt"] = revised["terms.txt"].replace("36", "48")
    update_project(project, write(tmp_path / "next", revised))
    assert (opened(project).rows[6].previous, opened(project).rows[6].comment) == (
        bench.rows[6].previous,
        "Ask.",
    )


def test_one_revised_file_leaves_the_others_alone(project, job, tmp_path):
    before = work(opened(project))
    assert update_project(project, job) == ["Nothing has changed."]
    write(tmp_path / "mail", {"b-v2.md": FILES["help/b.md"] + "\nDry it.\n", "d.txt": "Hello."})
    for name in ("b-v2.md", "d.txt"):
        update_project(project, tmp_path / "mail" / name)
    after = work(opened(project))
    assert [each[1:] for each in after if each[1]] == [each[1:] for each in before]
    assert [each[0] for each in after if not each[1]] == ["help/b-v2.md", "d.txt"]


def test_a_removed_file_leaves_its_translations_and_names_its_comments(project):
    bench = remove_file(project, 0)
    bench.project.close()
    assert bench.memory.exact("Please sign here.") == "PLEASE SIGN HERE."
    assert bench.notes[-1].endswith("Its comment was: Ask.")


SENTENCES = ["Open it.", "Do not open it.", "Open it again.", "Yes.", "It costs -5.", "It costs 5."]
folders = st.dictionaries(
    st.sampled_from("abc"), st.lists(st.sampled_from(SENTENCES), max_size=4), min_size=1
)


@settings(max_examples=60)
@given(folders, folders)
def test_every_translation_and_comment_is_kept_whatever_moves(before, after):
    old, new = (
        [
            ClientFile(open_document(Source(f"{name}.txt", " ".join(text).encode(), *PAIR)), Path(name))
            for name, text in each.items()
        ]
        for each in (before, after)
    )
    rows = [
        Row(
            row.unit,
            row.start,
            row.source,
            f"{row.source}{n}",
            "confirmed",
            "user",
            file=row.file,
            comment=f"c{n}",
        )
        for n, row in enumerate(fresh_rows(old))
    ]
    carried = carry_job(old, rows, new, predecessors(old, rows, new, range(len(old))))
    assert [(row.key, row.source) for row in carried.rows] == [(r.key, r.source) for r in fresh_rows(new)]
    everything = carried.rows + carried.left
    assert sorted((r.source, r.target) for r in everything if r.target) == sorted(
        (r.source, r.target) for r in rows
    )
    assert {line for row in everything for line in row.comment.split()} == {row.comment for row in rows}
    assert not {row.source for row in carried.left} & {row.source for row in carried.rows if not row.target}


def test_a_fault_in_one_reader_costs_only_its_files(job, tmp_path, monkeypatch):
    monkeypatch.setattr(MarkdownDocument, "__init__", lambda *_: [][0])
    result = run(job, output=tmp_path / "out")
    assert (result.failed, len(tree(tmp_path / "out"))) == (["help/b.md"], 3)
    assert "help/b.md: Its reader failed (IndexError" in result.warnings[0]
