"""Close matches: finding a segment's, and making a draft of one that says what it does not fit."""

from collections.abc import Mapping

import regex
from rapidfuzz.distance import Levenshtein

from beamscope.engine.document.drafts import Draft
from beamscope.engine.document.memory import Match, Memory, Pair, is_copy
from beamscope.engine.document.rows import Row, is_literal
from beamscope.engine.document.tags.raised import without_citations
from beamscope.engine.events import Flag
from beamscope.engine.formats.document import Document
from beamscope.engine.quality.numbers import number_flags
from beamscope.engine.text.tagged import TAG, Code, Side, plain, tag_fault, tags_in

CLOSE_SCORE = 75
# A number with its sign and inner marks, a word, or a symbol such as € or %.
_WORD = regex.compile(r"[-−–]?[.,]?\d(?:[\d.,:/–-]*\d)?|[\p{L}\p{M}]+|[\p{S}\p{N}%‰§&#@]")
_MOST_NAMED = 3


def close_match(document: Document, row: Row, *memories: Memory) -> Match | None:
    """The best match of CLOSE_SCORE or more. Of two with one score, that of the earlier memory."""
    if document.is_ambiguous(document.units[row.unit]) or is_literal(document, row):
        return None
    found = (match for memory in memories if (match := memory.closest(row.source, CLOSE_SCORE)))
    usable = (match for match in found if not is_copy(Pair(plain(match.source), plain(match.target))))
    return max(usable, key=lambda match: match.score, default=None)


def is_very_close(document: Document, row: Row, match: Match) -> bool:
    """Whether it differs in no word, number or placeholder, and the segment's tags have sure places in it."""
    codes = document.units[row.unit].codes
    own, other = (
        ([word.casefold() for word in _words(text)], sum(tag.side is Side.ALONE for tag in tags_in(text)))
        for text in (row.source, match.source)
    )
    is_alike = match.score < 100 and own == other
    return is_alike and not tag_fault(row.source, _with_outer_tags(row.source, match.target), codes)


def match_draft(document: Document, row: Row, match: Match) -> Draft:
    """The match's translation with all the segment's tags. Flags name the words and numbers that differ."""
    target, tag_flags = _with_tags(row.source, match.target, document.units[row.unit].codes)
    difference = _difference(match.source, row.source)
    flags = (
        [Flag("match", f"It comes from a match of {match.score}%, {difference}.")]
        if match.score < 100
        else []
    )
    return Draft(target, flags=(*flags, *changed_numbers(document, row, target), *tag_flags))


def changed_numbers(document: Document, row: Row, target: str) -> list[Flag]:
    """A flag if the numbers of a translation are not those of the row's source. It needs no model."""
    codes, file = document.units[row.unit].codes, document.file
    source, target = without_citations(row.source, codes), without_citations(target, codes)
    return list(number_flags(source, target, file.source, file.target))


def _words(tagged: str) -> list[str]:
    return _WORD.findall(plain(tagged))


def _difference(theirs: str, ours: str) -> str:
    old, new, changes = _words(theirs), _words(ours), []
    for change in Levenshtein.opcodes([word.casefold() for word in old], [word.casefold() for word in new]):
        gone = " ".join(old[change.src_start : change.src_end])
        come = " ".join(new[change.dest_start : change.dest_end])
        wordings = {"replace": f"“{gone}” for “{come}”", "delete": f"“{gone}” too", "insert": f"no “{come}”"}
        if change.tag in wordings:
            changes.append(wordings[change.tag])
    if not changes:
        return "whose source differs in punctuation, capitals or tags"
    more = ", and differs further" if len(changes) > _MOST_NAMED else ""
    return f"whose source has {', '.join(changes[:_MOST_NAMED])}{more}"


def _with_outer_tags(source: str, target: str) -> str:
    """The translation with the tags that it lacks and that stand at either end of the source."""
    letters = [index for index, each in enumerate(source) if each.isalnum()] or [0]
    before, after = (
        "".join(tag for tag in TAG.findall(end) if tag not in target)
        for end in (source[: letters[0]], source[letters[-1] :])
    )
    return before + target + after


def _with_tags(source: str, target: str, codes: Mapping[int, Code]) -> tuple[str, list[Flag]]:
    """A translation that can be exported, and a flag if any tag had to be put at its end for that."""
    outer = _with_outer_tags(source, target)
    if not tag_fault(source, outer, dict(codes)):
        return outer, []
    mended = target + "".join(tag for tag in TAG.findall(source) if tag not in target)
    if tag_fault(source, mended, dict(codes)):
        mended = plain(target) + "".join(TAG.findall(source))
    return mended, [Flag("tag", "The match has no place for some tags, so they stand at the end. Move them.")]
