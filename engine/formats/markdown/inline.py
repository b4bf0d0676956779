"""The content of a Markdown paragraph, heading or cell, as prose and the codes within it."""

from collections.abc import Iterator, Sequence

import regex
from markdown_it.common.utils import unescapeAll
from markdown_it.token import Token

from beamscope.engine.formats.markdown.parser import span_of
from beamscope.engine.formats.written_codes import WrittenCode, element
from beamscope.engine.text.line_breaks import IDEOGRAPHIC
from beamscope.engine.text.tagged import Code, Side, require_plain

HARD_BREAK = "\n"  # As a unit's text has it.
EMPHASES = {"em": "italic", "strong": "bold", "s": "struck out"}  # By the name of the HTML element.

_LITERAL_ELEMENTS = {"code", "kbd", "samp", "tt", "var", "math", "script", "style", "svg"}
_ELEMENT = regex.compile(r"</?([A-Za-z][\w:-]*)")
_SOFT_BREAK = regex.compile(r"[ \t]*\n[ \t]*")
_UNSPACED_BREAK = regex.compile(rf"(?<={IDEOGRAPHIC})\n[ \t]*(?={IDEOGRAPHIC})")
# What CommonMark takes for text, and GitHub or a site's generator does not.
_EXTENSION = regex.compile(
    r"(?P<marker>\A\[[ xX]\] +|\A\[!\w+\][+-]?\s*|\A:\s+| *\{[#:.][^{}]*\}|\{%.*?%\})"
    r"|(?:\b[a-z][a-z0-9+.-]{1,15}://|\bwww\.)(?:[^\s<>()\p{Lo}\u3000-\u303f\uff00-\uffef]|\([^\s<>()]*\))+"
    r"""(?<![.,:;!?'"”’»\]])"""
    r"|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
    r"|\{\{.*?\}\}|\[\[[^\[\]]+\]\]|\\\(.+?\\\)|(?<![\w:]):[a-z][a-z0-9_+-]+:(?![\w:])",
    regex.DOTALL,
)


def pieces(content: str, tokens: Sequence[Token], *, extensions: bool = True) -> Iterator[str | WrittenCode]:
    """Text, with its escapes and entities read, and codes as they are written.

    With `extensions`, bare addresses, templates' variables and the like are codes too.
    """
    position = 0
    for start, end, found in _codes(content, tokens):
        if start >= position:  # Otherwise it lies within a literal element.
            yield from _text(content, position, start, extensions=extensions)
            yield found
            position = end
    yield from _text(content, position, len(content), extensions=extensions)


def prose(written: str) -> str:
    """Text as it reads, on one line."""
    return require_plain(
        regex.sub(r"[\r\n]", " ", unescapeAll(_SOFT_BREAK.sub(" ", _UNSPACED_BREAK.sub("", written))))
    )


def _text(content: str, start: int, end: int, *, extensions: bool) -> Iterator[str | WrittenCode]:
    for found in _EXTENSION.finditer(content, start, end) if extensions else ():
        yield prose(content[start : found.start()])
        yield WrittenCode(found[0], Code(found[0].strip(), is_word=not found["marker"]))
        start = found.end()
    yield prose(content[start:end])


def _codes(content: str, tokens: Sequence[Token]) -> Iterator[tuple[int, int, str | WrittenCode]]:
    """Each with its start and end, in order."""
    link_text = 0  # Where that of the open link starts.
    for index, token in enumerate(tokens):
        if token.type in ("text", "softbreak") or (token.markup == "autolink" and token.nesting < 0):
            continue
        start, end = span_of(token)
        text = content[start:end]
        if token.type == "hardbreak":
            yield len(content[:start].rstrip(" ")), end, HARD_BREAK
        elif token.tag in EMPHASES:
            side = Side.OPEN if token.nesting > 0 else Side.CLOSE
            yield start, end, WrittenCode(text, Code(EMPHASES[token.tag]), side, token.tag)
        elif token.type == "link_open" and token.markup != "autolink":
            link_text = end
            yield start, end, WrittenCode(text, Code("link"), Side.OPEN, "[")
        elif token.type == "link_close":
            yield (
                start,
                end,
                WrittenCode(_labelled(text, content[link_text:start]), Code("link"), Side.CLOSE, "["),
            )
        elif token.type == "image" and token.content.strip():
            yield from _picture(token, text, start)
        elif token.type == "html_inline":
            yield _html(content, tokens, index)
        elif token.type == "footnote_ref":
            yield start, end, WrittenCode(text, Code("footnote"), name=token.type)
        else:  # Code, maths, an address in angle brackets, or a picture without a description.
            yield start, end, WrittenCode(text, Code(" ".join(text.split()), is_word=True), name=token.type)


def _picture(token: Token, text: str, start: int) -> Iterator[tuple[int, int, str | WrittenCode]]:
    inner, length = start + len("!["), len(token.content)
    yield start, inner, WrittenCode("![", Code("picture"), Side.OPEN, "![")
    for first, last, found in _codes(token.content, token.children or []):
        yield inner + first, inner + last, found
    closing = _labelled(text[len("![") + length :], token.content)
    yield inner + length, start + len(text), WrittenCode(closing, Code("picture"), Side.CLOSE, "![")


def _labelled(closing: str, text: str) -> str:
    """A link whose text is also its reference's label needs that label spelt out, once the text changes."""
    return f"][{text}]" if closing in ("]", "][]") else closing


def _html(content: str, tokens: Sequence[Token], index: int) -> tuple[int, int, WrittenCode]:
    """A tag, a comment, or the whole of an element such as <kbd>, whose content is no prose."""
    start, end = span_of(tokens[index])
    text = content[start:end]
    if not (named := _ELEMENT.match(text)):
        return start, end, WrittenCode(text, Code("comment"), name="comment")
    name = named[1].lower()
    if name in _LITERAL_ELEMENTS and not text.startswith("</"):
        for later in tokens[index:]:
            if later.type == "html_inline" and later.content.lower() == f"</{name}>":
                whole = content[start : span_of(later)[1]]
                return start, start + len(whole), WrittenCode(whole, Code(whole, is_word=True), name=name)
    return start, end, element(text, name)
