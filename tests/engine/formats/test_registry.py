import pytest

from beamscope.engine.formats.registry import UnknownFormatError, format_of


@pytest.mark.parametrize("name", ["a.txt", "A.TXT", "README", "news.en", "notes 1.2"])
@pytest.mark.parametrize(
    "text", ["Hello.", "[1] See <b> and {x}.", '["So," he said]', "# msgid is a word", "1\n2\n"]
)
def test_plain_text_is_known_by_its_name(name, text):
    assert format_of(name, text.encode(), "en-GB") == "text"


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.rst", "Hello.", "is reStructuredText, which is not a format that Beamscope reads.*--format text"),
        ("a.tex", "Hello.", "is LaTeX"),
        ("a.pl", "print 1;", "is not a format that Beamscope reads"),
        ("a.txt", "\n<!DOCTYPE html><p>Hello.", "holds HTML.*--format html"),
        ("a", '{"title": "Hello"}', "holds JSON"),
        ("a", "% A paper\n\\documentclass{article}", "is LaTeX"),
        ("a.txt", "1\r\n00:00:01,000 --> 00:00:02,000\r\nHello.", "holds SRT.*--format srt"),
        ("a", '# A note\nmsgid "a"', "holds PO.*--format po"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_any_other_file_is_refused_by_the_name_of_its_format(name, text, cause, encoding):
    with pytest.raises(UnknownFormatError, match=cause):
        format_of(name, text.encode(encoding), "en")
