"""One XLIFF source as a tagged text with as few tags as will do, and a translation's way back."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.xliff.codes import code_of, fixed_marks, markup_of, sequences, short
from beamscope.engine.formats.xliff.marks import InlineCode, Token
from beamscope.engine.text.tagged import TAG, Code, Side, Tag

BLANK = " \t\r\n"
_INDENTED = re.compile(r"(?<![ \t\n])[ \t]*\n[ \t\n]*(?<=[ \t])")
_TAGS = re.compile(f"({TAG.pattern})")


@dataclass
class Scope:
    """What a text inherits. A marker's `translate` lasts into the following segments, until its end."""

    translate: bool = True
    preserve: bool = False
    resegment: bool = True
    original: Mapping[str, str] = field(default_factory=dict)
    markers: dict[tuple[str, str], bool] = field(default_factory=dict)

    def protects(self, token: Token) -> bool:
        """Moves past a token, and says if it is text that must stay as it is."""
        if isinstance(token, str) or token.written:
            is_blank = isinstance(token, str) and token.isspace()
            return not (
                is_blank or (next(reversed(self.markers.values())) if self.markers else self.translate)
            )
        if token.role is Side.CLOSE:
            self.markers.pop(token.link, None)
        elif token.role is Side.OPEN and (said := token.translate) is not None:
            self.markers[token.link] = said
        return False


class _Kept(NamedTuple):
    """Words that are not translated, with the marks that belong to them."""

    tokens: list[Token]
    identity: tuple[object, ...]


class Content:
    def __init__(self, tokens: list[Token], scope: Scope, target: list[Token]) -> None:
        """`target` is the translation that the file has, if any."""
        self.tokens, self.existing = tokens, target
        self.scope = replace(scope, markers=scope.markers.copy())  # As it is where the text begins.
        self.codes: dict[int, Code] = {}
        self.meanings: dict[str, list[Token]] = {}
        self._tags: dict[tuple[object, ...], str] = {}  # By identity. Empty for the marks around it all.
        self._whole: set[tuple[object, ...]] = set()
        self._bare: dict[str, str] = {}  # Kept words with no marker of their own, by tag.
        protected = list(map(scope.protects, tokens))
        has_words = any(_is_text(token) and not no for token, no in zip(tokens, protected, strict=True))
        self.is_locked = any(protected) and not has_words
        self.is_empty = not (has_words or self.is_locked)
        pieces = list(_folded(tokens, protected) if has_words and any(protected) else tokens)
        self.before, pieces, self.after = self._peeled(pieces, target)
        self.source = self._tagged(pieces, scope)
        self.loses_codes = False
        self.target = self._existing(target) if target else None

    def markup(self) -> dict[str, str]:
        """The original markup of each tag, by its character."""
        return {
            tag: "".join(markup_of(token, self.scope.original) for token in tokens)
            for tag, tokens in self.meanings.items()
        }

    def tokens_inside(self, tokens: list[Token]) -> list[Token]:
        """A source or target without the pairs that stand around the whole source."""
        around = {token.identity for token in self.before + self.after if isinstance(token, InlineCode)}
        return [token for token in tokens if isinstance(token, str) or token.identity not in around]

    def tokens_for(self, text: str) -> list[Token]:
        tokens = self.before.copy()
        for part in _TAGS.split(text.strip(BLANK)):
            tokens += self.meanings.get(part, [part])
        tokens += self.after
        if self.codes and sequences(tokens) != sequences(self.tokens):
            raise BeamscopeError(
                "The file ties some of its tags together. Move the others out from between or around them."
            )
        return tokens

    def _peeled(
        self, pieces: list["Token | _Kept"], target: list[Token]
    ) -> tuple[list[Token], list["Token | _Kept"], list[Token]]:
        """White space at the ends, and pairs around the whole text, are set aside."""
        before: list[Token] = []
        after: list[Token] = []
        own = [
            getattr(token, "identity", None)
            for token in target
            if isinstance(token, InlineCode) or _is_text(token)
        ]
        depth = 0
        while pieces:
            first, last = pieces[0], pieces[-1]
            if isinstance(first, str) and (rest := first.lstrip(BLANK)) != first:
                before.append(first[: len(first) - len(rest)])
                pieces[:1] = [rest] if rest else []
            elif isinstance(last, str) and (rest := last.rstrip(BLANK)) != last:
                after.append(last[len(rest) :])
                pieces[-1:] = [rest] if rest else []
            elif isinstance(first, InlineCode) and isinstance(last, InlineCode) and first.partner is last:
                ends = own[depth : depth + 1] + own[len(own) - depth - 1 : len(own) - depth]
                if first.identity in own and ends != [first.identity, last.identity]:
                    break  # The file's translation has words outside this pair.
                self._tags[first.identity] = self._tags[last.identity] = ""
                before.append(first)
                after.append(last)
                pieces, depth = pieces[1:-1], depth + (first.identity in own)
            else:
                break
        return before, pieces, after[::-1]

    def _tagged(self, pieces: list["Token | _Kept"], scope: Scope) -> str:
        if len(pieces) == 1 and isinstance(pieces[0], str):
            return self._unwrapped(pieces[0])
        fixed = fixed_marks(self.tokens)
        # Where markers switch translating on and off, kept words must stay on their side of them.
        switches = {each for each in pieces if isinstance(each, InlineCode) and each.translate is not None}
        numbers: dict[InlineCode, int] = {}
        parts = []
        for piece in pieces:
            if isinstance(piece, str):
                parts.append(self._unwrapped(piece))
                continue
            tag = Tag(len(self.codes) + 1, Side.ALONE)
            if isinstance(piece, _Kept):
                is_bare = isinstance(piece.tokens[0], str)
                label = short("".join(t if isinstance(t, str) else _as_text(t) for t in piece.tokens))
                self.codes[tag.number] = Code(label, True, is_bare or not fixed.isdisjoint(piece.tokens))
                self._whole.add(piece.identity)
                if isinstance(piece.tokens[0], str):
                    self._bare[str(tag)] = piece.tokens[0]
            elif piece.partner in numbers:
                tag = Tag(numbers[piece.partner], Side.CLOSE)
            else:
                is_fixed = piece in fixed or piece in switches
                self.codes[tag.number] = code_of(piece, scope.original, is_fixed=is_fixed)
                if piece.partner:
                    numbers[piece], tag = tag.number, Tag(tag.number, Side.OPEN)
            parts.append(character := str(tag))
            self._tags[piece.identity] = character
            self.meanings[character] = piece.tokens if isinstance(piece, _Kept) else [piece]
        return "".join(parts)

    def _existing(self, tokens: list[Token]) -> str | None:
        parts = []
        waiting = self._bare.copy()
        skipping: InlineCode | None = None
        for token in tokens:
            if skipping:
                skipping = None if token is skipping else skipping
            elif isinstance(token, str):
                text = token
                for tag, words in list(waiting.items()):
                    if words in text:
                        text = text.replace(waiting.pop(tag), tag, 1)
                parts.append(self._unwrapped(text))
            elif token.identity in self._tags:
                parts.append(self._tags[token.identity])
                skipping = token.partner if token.identity in self._whole else None
            else:
                parts.append(character := _as_text(token))
                self.loses_codes |= not character
        text = "".join(parts).strip(BLANK)
        return text if TAG.sub("", text).strip() or any(map(_is_text, tokens)) else None

    def _unwrapped(self, text: str) -> str:
        """A line break with indentation is the XML's layout. A bare one is left, as many tools mean it."""
        return text if self.scope.preserve or "\n" not in text else _INDENTED.sub(" ", text)


def _is_text(token: Token) -> bool:
    return isinstance(token, str) and not token.isspace()


def _as_text(mark: InlineCode) -> str:
    """A mark as text, if it can be: a written code, or what a <cp/> stands for."""
    if mark.written:
        return mark.written.text
    found = re.fullmatch("0*([0-9a-f]|1[0-9a-f]|fff[ef])", mark.element.get("hex", "").lower())
    return chr(int(found[1], 16)) if found and mark.name == "cp" else ""


def _folded(tokens: list[Token], protected: list[bool]) -> Iterator["Token | _Kept"]:
    """A marker that protects all of its words becomes one piece with them."""
    places = {token: index for index, token in enumerate(tokens) if isinstance(token, InlineCode)}
    free = [0]  # How many texts to translate stand before each place.
    for token, is_protected in zip(tokens, protected, strict=True):
        free.append(free[-1] + (_is_text(token) and not is_protected))
    end = 0
    for index, token in enumerate(tokens):
        if index < end:
            continue
        if isinstance(token, str) and protected[index]:
            before, words, after = token.partition(token.strip())
            yield from filter(None, (before, _Kept([words], ()), after))
        elif (
            isinstance(token, InlineCode)
            and token.partner
            and token.translate is False
            and index < places[token.partner]
            and free[index] == free[places[token.partner]]
        ):
            end = places[token.partner] + 1
            yield _Kept(tokens[index:end], token.identity)
        else:
            yield token
