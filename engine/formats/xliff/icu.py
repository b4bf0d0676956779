"""An XLIFF source that is an ICU message, as whole sentences with their inline codes, and back."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import groupby

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.formats.document import STATES, State, Translation
from beamscope.engine.formats.icu import syntax as icu_syntax
from beamscope.engine.formats.icu.stored import stored_translation
from beamscope.engine.formats.icu.syntax import IcuError
from beamscope.engine.formats.icu.variants import IcuMessage, Variant
from beamscope.engine.formats.plural_samples import with_samples
from beamscope.engine.formats.po import syntax as po_syntax
from beamscope.engine.formats.xliff.codes import code_of, sequences
from beamscope.engine.formats.xliff.content import BLANK, Content
from beamscope.engine.formats.xliff.copies import is_copy
from beamscope.engine.formats.xliff.marks import InlineCode, Token, scanned
from beamscope.engine.formats.xliff.repeats import as_codes_of, likeness, with_unique_ids
from beamscope.engine.formats.xliff.units import UnitPart, Written
from beamscope.engine.text.tagged import TAG, Side, Tag

_ANGULAR = re.compile(r"\{\s*VAR_(?:PLURAL|SELECT)(?:_\d+)?\s*,")  # It has no quoting, and no "#".
_STAND_IN = re.compile(f"({TAG.pattern})")


@dataclass
class _Branch:
    """One variant of the message, which is a unit."""

    variant: Variant
    part: UnitPart
    written: list[Token]  # What the target holds until it is translated: the file's own, or the source.


def is_message(content: Content) -> bool:
    """Whether it appears to be an ICU message with choices, and may be translated."""
    return not content.is_locked and icu_syntax.has_choice("".join(map(_text, content.tokens)))


class XliffMessage:
    """Raises IcuError if the source or the file's translation of it cannot be taken apart.

    ICU's parser reads text, so each inline code passes through it as one private character.
    """

    def __init__(self, part: UnitPart, source: str, target: str) -> None:
        self._whole = whole = part.content
        self._is_angular = bool(_ANGULAR.search("".join(map(_text, whole.tokens))))
        self._stand_ins: dict[Token, str] = {}
        self._tokens: dict[str, Token] = {}
        inner = whole.tokens_inside(whole.tokens)
        codes = [token for token in inner if isinstance(token, InlineCode) and not token.written]
        words = [mark for mark in codes if code_of(mark, whole.scope.original, is_fixed=False).is_word]
        has_translation = whole.target is not None and not part.is_copy
        existing = self._encoded(whole.tokens_inside(whole.existing)) if has_translation else ""
        self._icu = IcuMessage(
            self._encoded(inner).strip(BLANK), source, target, existing, self._encoded(words)
        )
        sources = [self._decoded(variant.source) for variant in self._icu.variants]
        _require_repeatable(codes, sources)
        self._branches = [
            self._branch(variant, variant.source if part.is_copy else text, part)
            for variant, text in zip(self._icu.variants, self._icu.split(existing), strict=True)
        ]
        self._add_samples(_count_code(words, self._icu.variants, sources))

    def parts(self) -> dict[str, UnitPart]:
        """The branches that have words to translate, by their variants' keys."""
        return {
            branch.variant.key: branch.part
            for branch in self._branches
            if not (branch.part.content.is_empty or branch.part.content.is_locked)
        }

    def written(self, translations: Mapping[str, Translation], ids: set[str] | None) -> Written:
        """The whole target, from translations by variant. `ids` are the unit's, if none may stand twice."""
        branches: list[list[Token]] = []
        states: list[State] = []
        for branch in self._branches:
            content = branch.part.content
            if translation := translations.get(branch.variant.key):
                branches.append(list(self._quoted(content.tokens_for(translation.text), branch.variant)))
                states.append(translation.state)
            else:
                branches.append(branch.written)
                is_done = content.target is not None and branch.part.is_final
                states.append("confirmed" if is_done or content.is_empty or content.is_locked else "edited")
        if ids is not None:
            branches = with_unique_ids(branches, ids)
        gap = str(Tag(0, Side.ALONE))
        first, *syntax = self._icu.join([gap] * len(branches)).split(gap)
        tokens = [*self._whole.before, first]
        for own, following in zip(branches, syntax, strict=True):
            tokens += [*own, following]
        return Written(tokens + self._whole.after, min(states, key=STATES.index))

    def recut(self, source: str, target: str) -> dict[str, str]:
        """Translations by variant, from one of the whole message that had its syntax as tags."""
        whole = self._whole
        text = stored_translation(whole.source, source, target, has_quoting=not self._is_angular)
        try:
            texts = self._icu.split(self._encoded(whole.tokens_inside(whole.tokens_for(text))))
            found = {
                variant.key: self._content(variant, own).target
                for variant, own in zip(self._icu.variants, texts, strict=True)
            }
        except IcuError:
            return {}
        return {key: own for key, own in found.items() if own and key in self.parts()}

    def _branch(self, variant: Variant, existing: str, whole: UnitPart) -> _Branch:
        content = self._content(variant, existing)
        is_copied = is_copy(content) and not whole.is_confirmed
        is_final = whole.is_final and not (is_copied or self._icu.lacks_category(variant))
        name = " · ".join(filter(None, [whole.name, variant.description]))
        part = UnitPart(content, is_final, whole.is_segment, name, is_copied)
        return _Branch(variant, part, self._decoded(existing if existing.strip() else variant.source))

    def _content(self, variant: Variant, existing: str) -> Content:
        first = "(?!)" if self._is_angular else icu_syntax.token_pattern(in_plural=variant.in_plural)
        scanner = po_syntax.scanner((), "", is_icu=False, first=first)
        source, target = (scanned(self._decoded(text), scanner) for text in (variant.source, existing))
        scope = replace(self._whole.scope, markers=self._whole.scope.markers.copy())
        for token in self._whole.before:
            scope.protects(token)
        return Content(source, scope, as_codes_of(source, target, variant.synonyms()))

    def _add_samples(self, count: InlineCode | None) -> None:
        """A model is shown the branch's own number, so that it inflects the words around it."""
        for branch in self._branches:
            content, samples = branch.part.content, branch.variant.samples()
            own = {}
            for tag, [token, *_] in content.meanings.items():
                number = Tag.of(tag).number
                label = content.codes[number].label
                if label == "#":  # Like every ICU placeholder, it may change places.
                    content.codes[number] = replace(content.codes[number], is_fixed=False)
                if count and isinstance(token, InlineCode) and likeness(token) == likeness(count):
                    label = "#"
                if label in samples:
                    own[tag] = samples[label]
            content.codes = with_samples(content.source, content.codes, own)

    def _encoded(self, tokens: Iterable[Token]) -> str:
        text = "".join(_text(token) or self._stand_in(token) for token in tokens if token)
        return re.sub("['#]", lambda found: self._stand_in(found[0]), text) if self._is_angular else text

    def _stand_in(self, token: Token) -> str:
        character = self._stand_ins.setdefault(token, str(Tag(len(self._stand_ins) + 1, Side.ALONE)))
        self._tokens[character] = token
        return character

    def _decoded(self, text: str) -> list[Token]:
        tokens = _joined(self._tokens.get(piece, piece) for piece in _STAND_IN.split(text) if piece)
        opened: list[InlineCode | None] = []
        for mark in tokens:
            if isinstance(mark, InlineCode) and mark.side is Side.OPEN:
                opened.append(mark.partner)
            elif isinstance(mark, InlineCode) and mark.side is Side.CLOSE and opened[-1:] == [mark]:
                opened.pop()
            elif isinstance(mark, InlineCode) and mark.side is Side.CLOSE:
                opened.append(None)
        if opened:
            raise IcuError("has a pair of tags that crosses its branches")
        return tokens

    def _quoted(self, tokens: list[Token], variant: Variant) -> Iterator[Token]:
        for token in _joined(tokens):
            if not isinstance(token, str):
                yield token
            elif not self._is_angular:
                yield icu_syntax.quote(token, in_plural=variant.in_plural)
            elif "{" in token or "}" in token:
                raise BeamscopeError("Angular cannot show a brace in a plural or select. Remove it.")
            else:
                yield token


def _text(token: Token) -> str:
    """Empty for an inline element."""
    if isinstance(token, str):
        return token
    return token.written.text if token.written else ""


def _joined(tokens: Iterable[Token]) -> list[Token]:
    """With each run of texts as one."""
    found: list[Token] = []
    for is_text, run in groupby(tokens, lambda token: isinstance(token, str)):
        own = list(run)
        found += ["".join(map(_text, own))] if is_text else own
    return found


def _require_repeatable(codes: list[InlineCode], sources: list[list[Token]]) -> None:
    """Each variant has its own copy of the codes around the choices, and some branches have no variant."""
    if sequences(codes):
        raise IcuError("has tags that may not be reordered")
    uses = Counter(token for tokens in sources for token in tokens)
    for mark in codes:
        get = mark.element.get
        if mark.side is Side.ALONE and mark.element.find(".//{*}sub") is not None:
            raise IcuError("has text inside a tag")
        is_half = mark.role is not Side.ALONE and mark.name != "x" and not mark.partner
        if uses[mark] > 1 and (is_half or "no" in (get("canCopy"), get("clone"))):
            raise IcuError("has a tag that cannot be repeated in each branch")
        if not uses[mark] and (is_half or get("canDelete") == "no"):
            raise IcuError("has a tag that must be kept, in a branch that the target language lacks")
        if mark.partner and any(mark in tokens and mark.partner not in tokens for tokens in sources):
            raise IcuError("has a pair of tags that crosses its branches")


def _count_code(
    words: list[InlineCode], variants: list[Variant], sources: list[list[Token]]
) -> InlineCode | None:
    """The inline code that seems to show a plural's number, as Angular's interpolations do.

    It is the only placeholder that the branches for exact numbers do without.
    """
    plurals = {switch for variant in variants for switch in variant.cases if switch.kind != "select"}
    candidates = {likeness(mark): mark for mark in words}
    for variant, tokens in zip(variants, sources, strict=True):
        text = "".join(map(_text, tokens))
        if any(spelling in text for spelling in variant.samples()):
            return None
        if "=" in variant.key and len(candidates) > 1:
            for mark in set(words).intersection(tokens):
                candidates.pop(likeness(mark), None)
    return next(iter(candidates.values())) if len(plurals) == len(candidates) == 1 else None
