"""The tokens of a word's rival."""

import regex

from beamscope.engine.errors import BeamscopeError
from beamscope.engine.findings import AttributionQuestion
from beamscope.engine.interpret.subject import Subject
from beamscope.engine.text.gaps import UNKNOWN_MARK
from beamscope.engine.text.spelling import word_label
from beamscope.engine.text.words import SPACED_LETTER

_CLOSING = regex.compile(r"[,.;:!?…\p{Pe}\p{Pf}、。，；：！？،؟]")
_NEUTRAL_LEADS = ("(", "1", "a")  # Texts to write a rival after, if it would merge with the real one.


def rival_tokens(subject: Subject, question: AttributionQuestion) -> tuple[int, ...]:
    """Their ids, or none if the question has no rival."""
    if question.rival is None or question.word is None:
        return ()
    if not (own := question.target_words[question.word]):
        raise BeamscopeError("The model did not choose this word, so it has no rival.")
    ids = question.rival
    if isinstance(ids, str):
        start, end = min(own), max(own) + 1
        before, word = (
            _text(subject, each) for each in (question.tokens[:start], question.tokens[start:end])
        )
        ids = _tokenise(subject, before, word, ids.strip())
    if not ids:
        raise BeamscopeError("The rival is empty. Give the word that you expected.")
    if not all(0 <= token < subject.job.model.outputs for token in ids):
        raise BeamscopeError(f"The rival has a token that {subject.job.model.info.name} cannot write.")
    return ids


def spell_rival(subject: Subject, question: AttributionQuestion) -> str:
    if isinstance(question.rival, str):
        return question.rival.strip()
    pieces = [subject.job.rules.piece(token) for token in question.rival or ()]
    text = _text(subject, question.rival or ()).strip()
    return text or "".join(word_label(piece, ()) for piece in pieces)


def _text(subject: Subject, ids: tuple[int, ...]) -> str:
    """What some tokens spell, without control tokens."""
    pieces = (piece for piece in map(subject.job.rules.piece, ids) if piece.kind in ("text", "unknown"))
    parts = (piece.data if piece.kind == "text" else UNKNOWN_MARK.encode() for piece in pieces)
    return b"".join(parts).decode(errors="replace")


def _tokenise(subject: Subject, before: str, word: str, rival: str) -> tuple[int, ...]:
    """The rival's tokens in the word's place. Those of the text before it stay as they are."""
    if not before.strip():
        leads: tuple[str, ...] = ("",)
    elif _has_space(word, rival):
        leads = ("THE " if rival.isupper() else "The ",)  # A text in capitals is shown in sentence case.
    else:
        leads = (before.split()[-1], *_NEUTRAL_LEADS)
    for lead in leads:
        tokens = subject.job.model.family.answer(subject.prompt, lead + rival)
        placed = [
            (token.piece.id, token.span) for token in tokens if token.span and token.span[1] > len(lead)
        ]
        if all(start >= len(lead.rstrip()) for _, (start, _) in placed):
            return tuple(token for token, _ in placed)
    raise BeamscopeError(f"{subject.job.model.info.name} cannot begin a token with {rival[:30]!r} there.")


def _has_space(word: str, rival: str) -> bool:
    """A rival is spaced as the word is, unless only one of the two is closing punctuation."""
    if bool(_CLOSING.match(word.lstrip())) == bool(_CLOSING.match(rival)):
        return word[:1].isspace()
    return bool(regex.match(SPACED_LETTER, rival))
