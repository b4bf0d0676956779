import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.storage.table import guard, read_table, unguard, write_table

ROWS = [["One, two", "Eins; zwei"], ['A "door"', "Eine\nTür"]]


def read(folder, text, **options):
    (folder / "t.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_table(folder / "t.csv", lambda cell: cell in ("src", "ref"), **options)


def saved(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("top", ["", "sep={}\r\n", "My test set{}\r\n\r\n"])
def test_a_table_reads_alike_however_it_was_saved(tmp_path, delimiter, encoding, top):
    text = top.format(delimiter) + saved([["src", "ref"], *ROWS, ["", ""]], delimiter=delimiter)
    table = read(tmp_path, text.encode(encoding))
    assert (table.headings, table.rows) == (["src", "ref"], ROWS)
    assert bool(table.notes) == top.startswith("My")


def test_bare_quotes_in_a_tsv_stay(tmp_path):
    table = read(tmp_path, 'src\tref\n"No," he said\t"Nein\nYes\tJa"\n')
    assert table.rows == [['"No," he said', '"Nein'], ["Yes", 'Ja"']]


def test_quotes_that_could_be_either_need_a_choice(tmp_path):
    text = 'src\tref\n"Go.\tGeh.\nNow."\tJetzt.\n'
    with pytest.raises(BeamscopeError, match="line 2"):
        read(tmp_path, text)
    assert read(tmp_path, text, separator="bare-tab").rows == [['"Go.', "Geh."], ['Now."', "Jetzt."]]


def test_short_rows_are_filled_and_long_cells_kept(tmp_path):
    table = read(tmp_path, f"src,ref\n{'a' * 200_000},b\nc\n")
    assert (table.rows, table.lines) == ([["a" * 200_000, "b"], ["c", ""]], [2, 3])
    assert "line 3" in table.notes[0]


def test_data_that_looks_like_headings_costs_no_rows(tmp_path):
    assert read(tmp_path, "a,b\nsrc,ref\n").rows == [["a", "b"], ["src", "ref"]]
    assert read(tmp_path, "a,b\nc,d\n", headed=True).headings == ["a", "b"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("src,ref\na,b,c\n", "Line 2 .* 3 cells"),
        ('src,ref\na,b\n"c,d\n', "line 3 .* not closed"),
        ("a,b;c\nd,e;f\n", "could be separated"),
        ("src,ref\n", "no rows"),
        ("\n", "empty"),
    ],
)
def test_refusals_name_the_cause(tmp_path, text, cause):
    with pytest.raises(BeamscopeError, match=cause):
        read(tmp_path, text)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text("=+-@' \ta\""))
def test_the_guard_disarms_and_can_be_undone(cell):
    assert not guard(cell).lstrip().startswith(tuple("=+-@"))
    assert unguard(guard(cell)) == unguard(guard(cell, is_bare=True), is_bare=True) == cell


def test_a_written_table_suits_excel(tmp_path):
    write_table(tmp_path / "t.csv", [["=1+1", -1.5, "ü", None]])
    assert (tmp_path / "t.csv").read_bytes() == "\ufeff'=1+1,-1.5,ü,\r\n".encode()


def test_the_commas_of_sentences_do_not_cut_a_tsv_with_one_column(tmp_path):
    lines = ["Well, it is late.", "No, it is not.", "Yes, by an hour."]
    (path := tmp_path / "sentences.tsv").write_text("\n".join(lines), "utf-8")
    assert read_table(path, lambda cell: False).rows == [[line] for line in lines]
