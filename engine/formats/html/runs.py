"""The text between two blocks' tags as one tagged text, and its translation as HTML."""

import html
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby

import regex

from beamscope.engine.events import Span
from beamscope.engine.formats.html.scopes import BLOCKS, VOID, Scoped
from beamscope.engine.formats.html.tokens import SPACE, TEMPLATE_CODE
from beamscope.engine.formats.written_codes import WrittenCode, element, mark
from beamscope.engine.formats.xliff.codes import short
from beamscope.engine.text.tagged import TAG, Code, Side, require_plain

_LETTER = regex.compile(r"\p{L}")
_SPACES = regex.compile(f"[{SPACE}]+")
_TEMPLATE = regex.compile(TEMPLATE_CODE, regex.DOTALL)
_BLANK = r"(?:\s|&(?:nbsp|ensp|emsp|thinsp|#0*(?:9|10|13|32|160)|#[xX]0*(?:9|[aAdD]|20|[aA]0));)*+"
_LEADING, _TRAILING = regex.compile(_BLANK), regex.compile(_BLANK, regex.REVERSE)
_OPENS_TEMPLATE = regex.compile(r"\{(?=[{%#])|(?<=\$)\{")
_QUERY = regex.compile(r"&(?=[A-Za-z0-9]++=)")  # In an attribute, "&copy=1" holds no reference.
_ANNOTATIONS = ("rt", "rp")


@dataclass(frozen=True)
class Run:
    span: Span  # In the page. It lacks the white space and the tags at either end.
    source: str
    codes: dict[int, Code]
    tags: dict[str, Span]  # Where each tag's markup stands in the page.
    block: str


def runs(page: str, tokens: Iterable[Scoped]) -> Iterator[Run]:
    for inline in _between_blocks(page, tokens):
        for part in _apart_if_links(page, inline):
            if any(_has_words(page, each) for each in part):
                yield _run(page, part)


def attribute_text(value: str) -> tuple[str, dict[int, Code], dict[str, str]]:
    """An attribute's value as a tagged text, with its codes and how each is written."""
    marked = mark(_with_templates(value))
    return marked.source, marked.codes, marked.written


def escaped(tagged: str, markup: Mapping[str, str], also: Mapping[str, str]) -> str:
    """A translation as HTML, in which only its tags are markup. `also` has more characters to replace."""
    text = html.escape(tagged.strip(SPACE), quote=False).translate(str.maketrans(dict(also)))
    return TAG.sub(lambda tag: markup[tag[0]], _OPENS_TEMPLATE.sub("&#123;", text))


def _between_blocks(page: str, tokens: Iterable[Scoped]) -> Iterator[list[Scoped]]:
    """Two <br> in a row end a text too, and so does a check box."""
    inline: list[Scoped] = []
    follows_break = False
    for each in tokens:
        token, scope = each
        is_block = token.name in BLOCKS and not scope.is_foreign
        is_choice = token.name == "input" and token.get("type") in ("checkbox", "radio")
        if is_block or is_choice or (token.name == "br" and follows_break):
            yield inline
            inline = []
        else:
            inline.append(each)
        if token.kind != "text" or not page[token.start : token.end].isspace():
            follows_break = token.name == "br"
    yield inline


def _apart_if_links(page: str, inline: list[Scoped]) -> list[list[Scoped]]:
    """Links with no words between them are a menu, and not a sentence."""
    parts: list[list[Scoped]] = [[]]
    in_link = False
    for each in inline:
        if not in_link and _has_words(page, each):
            return [inline]
        if each.token.name == "a":
            in_link = each.token.kind == "start"
            parts.append([])
        else:
            parts[-1].append(each)
    return parts


def _has_words(page: str, each: Scoped) -> bool:
    token, scope = each
    if token.kind != "text" or not scope.is_translated:
        return False
    return bool(_LETTER.search(_TEMPLATE.sub("", html.unescape(page[token.start : token.end]))))


def _run(page: str, inline: list[Scoped]) -> Run:
    spans: list[Span] = []

    def number(span: Span) -> str:
        """A code's text is its number in `spans`, since an attribute in it may yet be translated."""
        spans.append(span)
        return str(len(spans) - 1)

    marked = mark(_pieces(page, inline, number), is_outer=lambda code: not code.is_word)
    tags = {tag: spans[int(index)] for tag, index in marked.written.items()}
    texts = [each for each in inline if each.token.kind == "text" and each.scope.is_translated]
    trimmed = (_trimmed(page, each.token.start, each.token.end) for each in texts)
    inner = [*tags.values(), *(span for span in trimmed if span[0] < span[1])]
    block = texts[0].scope.block
    source = marked.source.replace("\r\n", "\n") if block == "textarea" else _SPACES.sub(" ", marked.source)
    return Run((min(inner)[0], max(inner)[1]), source, marked.codes, tags, block)


def _trimmed(page: str, start: int, end: int) -> Span:
    leading, trailing = _LEADING.match(page, start, end), _TRAILING.match(page, start, end)
    return leading.end() if leading else start, trailing.start() if trailing else end


def _pieces(page: str, inline: list[Scoped], number: Callable[[Span], str]) -> Iterator[str | WrittenCode]:
    for is_translated, group in groupby(inline, lambda each: each.scope.is_translated):
        tokens = [each.token for each in group]
        if not is_translated:
            texts = (page[token.start : token.end] for token in tokens if token.kind in ("text", "template"))
            words = short(html.unescape("".join(texts)))
            is_whole = tokens[0].name in VOID or (tokens[0].kind, tokens[-1].kind) == ("start", "end")
            is_word = bool(words) and tokens[0].name not in _ANNOTATIONS
            code = Code(words or tokens[0].name, is_word, is_fixed=not is_whole)
            yield WrittenCode(number((tokens[0].start, tokens[-1].end)), code)
            continue
        for token in tokens:
            written = page[token.start : token.end]
            if token.kind == "text":
                yield require_plain(html.unescape(written))
            elif token.kind == "template":
                yield WrittenCode(number((token.start, token.end)), _template_code(written))
            elif token.kind == "other":
                yield WrittenCode(number((token.start, token.end)), Code("comment", is_fixed=True))
            else:
                side = (
                    Side.ALONE if token.name in VOID else Side.OPEN if token.kind == "start" else Side.CLOSE
                )
                code = element(written, token.name).code
                yield WrittenCode(number((token.start, token.end)), code, side, token.name)


def _with_templates(text: str) -> Iterator[str | WrittenCode]:
    position = 0
    for found in _TEMPLATE.finditer(text):
        yield _value_text(text[position : found.start()])
        yield WrittenCode(found[0], _template_code(found[0]))
        position = found.end()
    yield _value_text(text[position:])


def _value_text(written: str) -> str:
    return require_plain(html.unescape(_QUERY.sub("&amp;", _SPACES.sub(" ", written))))


def _template_code(written: str) -> Code:
    """A value may move in its sentence. A statement, such as {% if %} or {{/each}}, may not."""
    is_value = bool(regex.match(r"\{\{+\s*+(?![#/^>!]|else\b)|\$\{|<[%?]=", written))
    return Code(short(written), is_word=is_value, is_fixed=not is_value)
