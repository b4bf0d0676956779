import os
import subprocess
import sys

import pytest

from beamscope.engine import BeamscopeError
from beamscope.engine.storage.atomic import replacing
from beamscope.engine.storage.plaintext import decode_text

TEXT = "Café “Größe”\r\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("named", [None, "cp1252"])
def test_a_byte_order_mark_names_the_encoding(encoding, named):
    assert decode_text(f"\ufeff{TEXT}".encode(encoding), "a.txt", named) == TEXT


@pytest.mark.parametrize("name", ["nonsense", "zip"])
def test_an_unknown_encoding_is_named(name):
    with pytest.raises(BeamscopeError, match=f"Unknown encoding '{name}'"):
        decode_text(b"a", "a.txt", name)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le"])
def test_an_unmarked_encoding_must_be_named(encoding):
    with pytest.raises(BeamscopeError, match=r"a\.txt is not .*--encoding"):
        decode_text(TEXT.encode(encoding), "a.txt")
    assert decode_text(TEXT.encode(encoding), "a.txt", encoding) == TEXT


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("old")

    def fail():
        with replacing(path) as file:
            file.write(b"new")
            raise OSError(28, "No space left on device")

    with pytest.raises(BeamscopeError, match="No space left"):
        fail()
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_a_read_only_file_is_not_replaced(tmp_path):
    (path := tmp_path / "a.txt").write_text("old")
    path.chmod(0o444)
    with pytest.raises(BeamscopeError, match="read-only"), replacing(path) as file:
        file.write(b"new")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_the_next_write_clears_a_killed_writers_draft_and_no_other(tmp_path):
    script = (
        "import sys\nfrom beamscope.engine.storage.atomic import replacing\n"
        "with replacing(sys.argv[1]):\n    print(flush=True)\n    input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    (recent := tmp_path / ".0123456789ab.part").touch()  # As another computer or an earlier release names it.
    for name in (".ba9876543210.part", ".download.part"):
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (0, 0))

    def drafts_after_a_write():
        with replacing(tmp_path / "b.txt"):
            pass
        return {each.name for each in tmp_path.glob("*.part")}

    with subprocess.Popen([sys.executable, "-c", script, tmp_path / "a.txt"], **pipes) as writer:
        writer.stdout.readline()
        assert len(drafts_after_a_write()) == 3
        writer.kill()
    assert drafts_after_a_write() == {recent.name, ".download.part"}
